package ops

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"
)

func TestJobOutlivesAPanicInItsStep(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var log strings.Builder
	runs := 0
	Job{Name: "fragile", Step: func(context.Context, time.Time) (bool, error) {
		if runs++; runs == 1 {
			panic("odd input")
		}
		stop()
		return false, nil
	}}.Run(ctx, slog.New(slog.NewTextHandler(&log, nil)))
	if runs != 2 || !strings.Contains(log.String(), "odd input") {
		t.Errorf("ran %d times and logged %q", runs, log.String())
	}
}
