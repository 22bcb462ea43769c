package status

import (
	"context"
	"time"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/presence"
)

// answerTime is how long a person is kept waiting for a relay's answer.
const answerTime = 5 * time.Second

// AwaitAnswer waits a moment for the first attempt at mails that someone has just
// asked for, such as a test. If one did not leave, the error is a problem that says
// why. Mail that no relay has answered by then is no error: it is on its way.
func AwaitAnswer(ctx context.Context, q db.Querier, ids ...int64) error {
	mailers, err := presence.Live(ctx, q, presence.Mailer)
	if err != nil || len(mailers) == 0 { // The banner says that none runs.
		return err
	}
	for deadline := time.Now().Add(answerTime); len(ids) > 0; {
		row, err := delivery.Get(ctx, q, ids[0])
		switch isLate := time.Now().After(deadline); {
		case err != nil:
			return err
		case row.State == delivery.Skipped:
			return problem.Conflict("status.answer_skipped", "Address", row.To)
		case row.State == delivery.Failed:
			return problem.Conflict("status.answer_failed", "Address", row.To, "Words", row.Reply)
		// A mail that still waits after a reply may be on its way to a spare.
		case row.State == delivery.Retrying, row.State == delivery.Waiting && isLate && row.Reply != "":
			return problem.Conflict("status.answer_deferred", "Address", row.To, "Words", row.Reply)
		case row.State == delivery.Sent, isLate:
			ids = ids[1:]
		default:
			time.Sleep(10 * time.Millisecond)
		}
	}
	return nil
}
