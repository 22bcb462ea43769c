// Package delivery is the ledger: one row per mail, and the truth about it.
//
// A row is waiting or retrying until it is sent, failed or skipped. The outbox
// publishes it, a mailer claims it with a lease and records the result, and a
// sweep hands it back to the outbox if its message was lost. Every step is
// guarded, so a message that comes twice, or a step that runs twice, is harmless.
//
// Leases and due times use the database's clock, the only one that all
// processes share.
package delivery

import (
	"context"
	"time"

	"postlane/internal/platform/locale"
	"postlane/internal/sending/quota"
)

// Kind says who composes a mail, and what its SourceID refers to.
type Kind string

// The kinds of mail.
const (
	Newsletter   Kind = "newsletter"
	Automated    Kind = "automation" // A step's. Its SourceID is the round of its run.
	Message      Kind = "message"
	Reset        Kind = "reset"
	Invitation   Kind = "invitation"
	Confirmation Kind = "confirmation"
)

// Kinds lists every kind.
func Kinds() []Kind { return []Kind{Newsletter, Automated, Message, Reset, Invitation, Confirmation} }

// Priority orders mail in the queue, the highest first.
type Priority int16

// The priorities. The first two are bulk, the others urgent.
const (
	PriorityNewsletter    Priority = 0
	PrioritySendAhead     Priority = 1
	PriorityTransactional Priority = 2
	PriorityReset         Priority = 3

	// Priorities is how many there are.
	Priorities = 4
)

// Urgent reports whether mail of this priority overtakes every stream.
func (p Priority) Urgent() bool { return p >= PriorityTransactional }

// Class is how much of the quota's reserve mail of this priority may use.
func (p Priority) Class() quota.Class {
	return [Priorities]quota.Class{quota.Bulk, quota.Bulk, quota.Urgent, quota.Reset}[p]
}

// State is where a mail stands.
type State string

// The states. The last three are final.
const (
	Waiting  State = "waiting"
	Retrying State = "retrying"
	Sent     State = "sent"
	Failed   State = "failed"
	Skipped  State = "skipped"
)

// States lists every state.
func States() []State { return []State{Waiting, Retrying, Sent, Failed, Skipped} }

// Reason says why a mail was skipped or failed.
type Reason string

// The reasons to skip a mail.
const (
	Unsubscribed Reason = "unsubscribed"
	Suppressed   Reason = "suppressed"
	Cancelled    Reason = "cancelled"
	Exited       Reason = "exited" // From its automation.
	Expired      Reason = "expired"
	Erased       Reason = "erased"
	Staging      Reason = "staging" // Its recipient is not in POSTLANE_ONLY_TO.
	Gone         Reason = "gone"    // Its contact, account or content is no longer stored.
)

// The reasons for which a mail fails.
const (
	Refused      Reason = "refused"
	NoMailbox    Reason = "no_mailbox"
	AttemptsUsed Reason = "attempts_used"
	Unrenderable Reason = "unrenderable"
	// MayHaveArrived is for a mail whose body the relay took without a reply.
	MayHaveArrived Reason = "may_have_arrived"
	Rejected       Reason = "rejected" // The provider accepted it, and then did not send it.
	GivenUp        Reason = "given_up" // By staff.
)

// Text explains the reason to an admin.
func (r Reason) Text(lang locale.Lang) string {
	if r == "" {
		return ""
	}
	return locale.T(lang, "delivery.reason."+string(r))
}

// Mail is a claimed row, as a Composer gets it.
type Mail struct {
	ID         int64
	Kind       Kind
	Priority   Priority
	StreamID   int64 // Or NoStream.
	BrandID    int64 // As its Entry had it. A stream's owner knows the brand of its mail.
	ContactID  int64
	SourceID   int64
	To         string // As email.Address.String gives it.
	Retries    int    // How many of the retry delays it has used.
	Unanswered int    // How often its body was sent and got no reply.
	// TriedAt is when it was last offered to a relay, or zero. LastReply is the
	// start of that relay's words.
	TriedAt   time.Time
	LastReply string
	// Held reports that its stream is not sending.
	Held      bool
	CreatedAt time.Time
	ExpiresAt time.Time // Zero if it never expires.
	// Reference is the local part of the Message-ID and the value of the
	// X-Postlane-Id header. It is the same on every attempt.
	Reference string
}

// Expired reports whether the mail is of no use any more.
func (m Mail) Expired(now time.Time) bool {
	return !m.ExpiresAt.IsZero() && now.After(m.ExpiresAt)
}

// Composer prepares the mail of one Kind, just before it is sent.
type Composer interface {
	// Compose returns one Draft for each mail, in the same order, with a
	// number of queries that does not grow with the batch. An error means that
	// the database failed, and the mails are tried again.
	Compose(ctx context.Context, mails []Mail) ([]Draft, error)
}

// Draft is a Composer's answer for one mail: Skip, or Hold, or From and Write.
type Draft struct {
	Skip Reason
	Hold bool   // Not now: it goes back to the outbox.
	From string // The envelope sender, as email.Address.Wire gives it.
	// Write appends the whole message to dst, with CRLF line ends and without
	// dot-stuffing. It does no I/O, and runs beside the Write of other drafts.
	// An error fails this one mail.
	Write func(dst []byte) ([]byte, error)
}
