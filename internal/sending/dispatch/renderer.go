package dispatch

import (
	"context"
	"fmt"
	"sync"
	"time"

	"postlane/internal/platform/email"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/dkim"
	"postlane/internal/smtp"
	"postlane/internal/writing/plaintext"
)

// buffers holds the memory of mail that has left, for the next to be rendered into.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// A buffer that held a large attachment is not kept.
const maxKeptBuffer = 1 << 20

// renderer writes and signs composed mail, and gives it to its relay's pool.
// It runs once for each core and class.
type renderer struct {
	dkim          *dkim.Signer
	bounceAddress email.Address // Zero for each mail's own sender.
	recorder      *recorder
}

// run works until composed is closed. Once ctx has ended it only gives the jobs back.
func (r renderer) run(ctx context.Context, composed <-chan *job) {
	for j := range composed {
		now := time.Now()
		if ctx.Err() != nil || now.Sub(j.checkedAt) > staleTime {
			r.recorder.finish(j, requeued())
		} else if result, held := j.relay.health.holdsBack(j, now); held {
			r.recorder.finish(j, result)
		} else if err := r.render(j); err != nil {
			result := failed(delivery.Unrenderable)
			result.Reply = plaintext.Storable(err.Error()) // It can quote a contact's field.
			r.recorder.finish(j, result)
		} else {
			j.relay.pool.add(j)
		}
	}
}

func (r renderer) render(j *job) (err error) {
	// One mail that crashes a library would otherwise crash every mailer in turn.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	to, err := email.Parse(j.mail.To)
	if err != nil {
		return err
	}
	j.wire = smtp.Mail{Envelope: smtp.Envelope{From: j.draft.From, To: to.Wire()}, Reference: j.mail.Reference, BodyAfter: j.slot.BodyAfter}
	if !r.bounceAddress.IsZero() {
		j.wire.From = r.bounceAddress.Wire()
	}
	if j.wire.Data, err = j.draft.Write(*buffers.Get().(*[]byte)); err == nil {
		j.wire.Data, err = r.dkim.Sign(j.wire.Data)
	}
	return err
}

func recycle(data []byte) {
	if cap(data) > 0 && cap(data) <= maxKeptBuffer {
		buffers.Put(new(data[:0]))
	}
}
