package scratch_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"postlane/internal/platform/ops"
	"postlane/internal/platform/scratch"
	"postlane/internal/testenv"
)

func TestOnlyTheFilesOfAProcessThatHasEndedAreRemoved(t *testing.T) {
	shared := t.TempDir()
	write := func() string {
		file, err := os.CreateTemp("", "upload-") //nolint:usetesting // Where it lands is under test.
		testenv.Must(t, err)
		testenv.Must(t, file.Close())
		return file.Name()
	}
	start := func() (ops.Job, string) {
		t.Setenv("TMPDIR", shared)
		return scratch.Job(), write()
	}
	run := func(job ops.Job, after time.Duration) {
		_, err := job.Step(t.Context(), time.Now().Add(after))
		testenv.Must(t, err)
	}
	t.Setenv("TMPDIR", shared)
	unrelated := write()
	_, ofCrashed := start()
	neighbour, ofNeighbour := start()
	job, own := start()

	run(neighbour, 59*time.Minute)
	run(job, 61*time.Minute)

	for path, stays := range map[string]bool{unrelated: true, ofCrashed: false, ofNeighbour: true, own: true} {
		if _, err := os.Stat(path); (err == nil) != stays {
			t.Errorf("%s: %v, but it should stay: %t", path, err, stays)
		}
	}
	testenv.Must(t, os.RemoveAll(filepath.Dir(own)))
	run(job, 62*time.Minute)
	if again := write(); filepath.Dir(again) != filepath.Dir(own) {
		t.Errorf("after its folder was removed, it writes %s", again)
	}
}
