package usage

import (
	"context"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/segment"
	"postlane/internal/audience/task"
	"postlane/internal/platform/db"
)

// ResumeTask is task.Resume for every kind: this package's deletions, and those of package contact.
func ResumeTask(ctx context.Context, q db.Querier) (found bool, err error) {
	return task.Resume(ctx, q, append(contact.BlankTasks(segment.Members), &deletion{})...)
}
