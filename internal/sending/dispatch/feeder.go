package dispatch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/token"
	"postlane/internal/queue"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/dkim"
	"postlane/internal/sending/quota"
)

const (
	maxClaim = 500
	// idleWait is the longest that a feeder goes without a look.
	idleWait = time.Second
	// composeRetry is how long mail waits after its Composer failed.
	composeRetry = 3 * time.Second
)

// feeder turns the messages of one class into composed jobs, as the quotas and
// the relays allow. Each class has its own, so a reset never waits for a batch of newsletters.
type feeder struct {
	mailerID  int64
	db        db.Querier
	signer    *token.Signer
	dkim      *dkim.Signer
	composers map[delivery.Kind]delivery.Composer
	onlyTo    config.OnlyTo
	broker    queue.Broker
	log       *slog.Logger

	route    *route
	lower    []*route // Those of the less urgent classes.
	messages *prefetched
	flow     *flow
	recorder *recorder
	wake     signal
	wakeAll  func()
	composed chan<- *job
}

func (f *feeder) run(ctx context.Context) {
	for ctx.Err() == nil {
		// A stop lets the batch under way end, so that no claim is left behind.
		batch, cancel := context.WithTimeout(context.WithoutCancel(ctx), databaseTimeout)
		fed, wait, err := f.feed(batch)
		cancel()
		switch gather := f.flow.gatherTime(); {
		case err != nil:
			f.log.WarnContext(ctx, "cannot start mail", "error", err)
			sleep(ctx, idleWait, nil)
		case gather > 0 && fed < maxClaim && f.route.class != quota.Reset:
			sleep(ctx, gather, nil)
		case fed == 0:
			sleep(ctx, wait, f.wake)
		}
	}
}

// feed deals with one batch of messages. If there was none, wait says when there may be one.
func (f *feeder) feed(ctx context.Context) (fed int, wait time.Duration, err error) {
	class, ahead := f.route.class, f.flow.ahead()
	want, started, outranked := f.messages.count(class)
	if prefetch := f.flow.prefetch(); class == quota.Bulk && prefetch > 1 {
		want = min(want, prefetch-1-started) // One stays unstarted, for the doorbell.
	}
	// After a crash, mail whose result was not recorded is sent again. So at most ahead
	// results may wait to be recorded.
	ahead = min(ahead, 2*ahead-f.recorder.unrecorded(class))
	if want <= 0 || outranked {
		return 0, idleWait, nil
	}
	relay, slots, wait, err := f.route.take(ctx, min(want, maxClaim), ahead)
	if err != nil {
		return 0, 0, err
	}
	if len(slots) == 0 {
		return 0, wait, f.makeWay(ctx, wait)
	}
	// The messages are chosen only now that the slots are there.
	messages := f.take(len(slots))
	jobs, err := f.claim(ctx, messages, relay, slots)
	for i := len(jobs); i < len(slots); i++ {
		slots[i].Settle(quota.Unused, time.Time{})
	}
	return len(messages), 0, errors.Join(err, f.compose(ctx, jobs))
}

func (f *feeder) take(limit int) []queue.Delivery {
	messages := f.messages.take(f.route.class, limit)
	if len(f.lower) > 0 {
		f.wakeAll() // The lower classes wait while this one has messages.
	}
	return messages
}

// makeWay parks the messages of a class that no relay takes, if they would
// otherwise fill the prefetch and keep out mail of a lower class that can go.
func (f *feeder) makeWay(ctx context.Context, delay time.Duration) error {
	hasOwnRelay := func(lower *route) bool {
		return lower.relays[0] != f.route.relays[0] && lower.relays[0].isUsable(lower.class)
	}
	if f.route.hasUsable(nil) || !slices.ContainsFunc(f.lower, hasOwnRelay) {
		return nil
	}
	messages, disposition := f.take(mostPrefetch), queue.Ack
	err := delivery.Park(ctx, f.db, idsOf(messages), max(delay, time.Second))
	if err != nil {
		disposition = queue.Requeue
	}
	f.messages.settleAll(disposition, messages...)
	return err
}

// claim returns a job for each message whose mail is now ours, and settles the rest.
func (f *feeder) claim(ctx context.Context, messages []queue.Delivery, relay *relay, slots []quota.Slot) ([]*job, error) {
	mails, err := delivery.Claim(ctx, f.db, f.signer, f.mailerID, idsOf(messages))
	if err != nil {
		f.messages.settleAll(queue.Requeue, messages...)
		return nil, err
	}
	unmatched := make(map[int64]*delivery.Mail, len(mails))
	for i := range mails {
		unmatched[mails[i].ID] = &mails[i]
	}
	var refused []queue.Delivery
	jobs := make([]*job, 0, len(mails))
	for _, message := range messages {
		if mail := unmatched[message.ID]; mail != nil {
			jobs = append(jobs, &job{mail: *mail, message: message, class: f.route.class, relay: relay, slot: slots[len(jobs)]})
			delete(unmatched, message.ID)
		} else {
			refused = append(refused, message)
		}
	}
	f.recorder.begin(jobs)
	return jobs, f.postpone(ctx, refused)
}

func (f *feeder) postpone(ctx context.Context, messages []queue.Delivery) error {
	if len(messages) == 0 {
		return nil
	}
	postponed, err := delivery.Postpone(ctx, f.db, idsOf(messages), f.broker.RetryDelay(messages[0].Priority))
	if err != nil {
		f.messages.settleAll(queue.Requeue, messages...)
		return err
	}
	settlements := make([]queue.Settlement, len(messages))
	for i, message := range messages {
		settlements[i] = queue.Settlement{Delivery: message, Disposition: queue.Ack}
		if slices.Contains(postponed, message.ID) {
			settlements[i].Disposition = queue.DeadLetter
		} else if message.ID == 0 {
			f.log.WarnContext(ctx, "dropped a malformed queue message")
		}
	}
	f.messages.settle(settlements)
	return nil
}

// compose passes on the jobs that are to be sent, and finishes the others.
func (f *feeder) compose(ctx context.Context, jobs []*job) (err error) {
	byKind := map[delivery.Kind][]*job{}
	for _, j := range jobs {
		switch {
		case j.mail.Held:
			f.recorder.finish(j, parked(0))
		case !f.onlyTo.Allows(j.mail.To):
			f.recorder.finish(j, skipped(delivery.Staging))
		case j.mail.Expired(time.Now()):
			f.recorder.finish(j, skipped(delivery.Expired))
		default:
			byKind[j.mail.Kind] = append(byKind[j.mail.Kind], j)
		}
	}
	for kind, jobs := range byKind {
		drafts, kindErr := f.drafts(ctx, kind, jobs)
		err = errors.Join(err, kindErr)
		now := time.Now()
		for i, j := range jobs {
			switch {
			case kindErr != nil:
				f.recorder.finish(j, parked(composeRetry))
			case drafts[i].Skip != "":
				f.recorder.finish(j, skipped(drafts[i].Skip))
			case drafts[i].Hold:
				f.recorder.finish(j, parked(0))
			default:
				j.draft, j.checkedAt = drafts[i], now
				f.composed <- j
			}
		}
	}
	return err
}

func (f *feeder) drafts(ctx context.Context, kind delivery.Kind, jobs []*job) ([]delivery.Draft, error) {
	composer := f.composers[kind]
	if composer == nil {
		return nil, fmt.Errorf("this mailer knows no mail of the kind %q: is it older than the web app?", kind)
	}
	if err := f.dkim.Refresh(ctx); err != nil {
		return nil, err
	}
	mails := make([]delivery.Mail, len(jobs))
	for i, j := range jobs {
		mails[i] = j.mail
	}
	drafts, err := composer.Compose(ctx, mails)
	// Past the deadline, too little of the leases is left to start sending.
	return drafts, errors.Join(err, ctx.Err())
}

func idsOf(messages []queue.Delivery) []int64 {
	ids := make([]int64, len(messages))
	for i, message := range messages {
		ids[i] = message.ID
	}
	return ids
}
