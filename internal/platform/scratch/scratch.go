// Package scratch gives a process a folder of its own for temporary files, those
// of libraries too, and clears away the folders of processes that have ended.
// A crash during an import would otherwise leave people's data there for good.
package scratch

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"time"

	"postlane/internal/platform/ops"
)

const (
	prefix = "postlane-web-"
	// abandonedAfter is long beside the minute after which an owner touches its folder.
	abandonedAfter = time.Hour
)

// Job points TMPDIR at a new folder within it, and returns the job that looks after that.
func Job() ops.Job {
	own := filepath.Join(os.TempDir(), prefix+rand.Text())
	_ = claim(own, time.Now()) // The job tries again, and logs why it cannot.
	return ops.Job{Name: "temporary files", Every: time.Minute, Step: func(_ context.Context, now time.Time) (bool, error) {
		err := claim(own, now)
		sweep(filepath.Dir(own), now)
		return false, err
	}}
}

// claim also makes the folder again, should the system's own cleaner take it.
func claim(folder string, now time.Time) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return errors.Join(os.Chtimes(folder, now, now), os.Setenv("TMPDIR", folder))
}

func sweep(parent string, now time.Time) {
	folders, _ := filepath.Glob(filepath.Join(parent, prefix+"*"))
	for _, folder := range folders {
		if info, err := os.Lstat(folder); err == nil && info.IsDir() && now.Sub(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(folder) // It may be another user's.
		}
	}
}
