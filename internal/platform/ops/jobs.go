// Package ops is what an operator sees of a running program: logs, health,
// metrics and error reports. It also runs the background jobs.
package ops

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"
)

// Job is background work that repeats.
type Job struct {
	Name  string
	Every time.Duration   // The pause between two runs.
	Wake  <-chan struct{} // Ends the pause early. It may be nil.
	// Timeout bounds one run, so that a frozen connection cannot stop the job
	// for good. Zero means 30 seconds.
	Timeout time.Duration
	// Step does one bounded piece of work. If it reports more, it runs again at once.
	Step func(ctx context.Context, now time.Time) (more bool, err error)
}

// Run repeats the job until ctx ends. A failed step is logged and tried again.
func (j Job) Run(ctx context.Context, log *slog.Logger) {
	for ctx.Err() == nil {
		stepCtx, cancel := context.WithTimeout(ctx, cmp.Or(j.Timeout, 30*time.Second))
		more, err := j.step(stepCtx)
		cancel()
		pause, wake := j.Every, j.Wake
		switch {
		case err != nil && ctx.Err() == nil:
			log.WarnContext(ctx, "background job failed", "job", j.Name, "error", err)
			pause, wake = min(max(j.Every, time.Second), time.Minute), nil
		case more:
			continue
		}
		select {
		case <-ctx.Done():
		case <-wake:
		case <-time.After(pause):
		}
	}
}

// step turns a panic into an error. Stored input that crashes a library would
// otherwise end the program again at each start.
func (j Job) step(ctx context.Context) (more bool, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return j.Step(ctx, time.Now())
}
