package dispatch

import (
	"time"

	"postlane/internal/queue"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/quota"
	"postlane/internal/smtp"
)

// job is a claimed mail on its way. One stage has it at a time, and the last
// gives it to recorder.finish.
type job struct {
	mail    delivery.Mail
	message queue.Delivery
	class   quota.Class
	relay   *relay
	slot    quota.Slot

	draft     delivery.Draft
	checkedAt time.Time // When its pause and consent were read.
	wire      smtp.Mail
	// stalled is set when the relay is slow to answer. Its message is then
	// already acknowledged, and only the lease keeps the mail.
	stalled bool

	result delivery.Result
}

// The results that need no relay.

// requeued gives a mail that was not started back to the queue.
func requeued() delivery.Result {
	return delivery.Result{Outcome: delivery.OutcomeReleased, Route: delivery.ByQueue}
}

// parked leaves a mail to the outbox, which publishes it again when it can go.
func parked(wait time.Duration) delivery.Result {
	return delivery.Result{Outcome: delivery.OutcomeReleased, Wait: wait}
}

func skipped(reason delivery.Reason) delivery.Result {
	return delivery.Result{Outcome: delivery.OutcomeSkipped, Reason: reason}
}

func failed(reason delivery.Reason) delivery.Result {
	return delivery.Result{Outcome: delivery.OutcomeFailed, Reason: reason}
}
