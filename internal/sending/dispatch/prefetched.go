package dispatch

import (
	"slices"
	"sync"
	"time"

	"postlane/internal/queue"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/quota"
)

// maxHold is how long a message waits in a mailer before it goes back to the
// broker. So mail that cannot leave neither blocks the prefetch nor meets the
// broker's consumer timeout, and a lost ring of the doorbell costs no more.
const maxHold = 1500 * time.Millisecond

// prefetched holds the messages that the broker has delivered, from then until they are settled.
type prefetched struct {
	mu      sync.Mutex
	waiting [delivery.Priorities][]held // Those that no feeder has taken yet.
	started [quota.Classes]int          // How many others there are.
	// rungAt is when the doorbell rang while no message was held. A newsletter may just
	// have been on its way here, and is then given back when it arrives.
	rungAt time.Time

	// For the sweep: the unsettled messages, started or not, by their time of
	// publishing, and what presence.Report says of them.
	unsettled      [delivery.Priorities]map[time.Time]int
	newest, oldest delivery.Horizon
}

type held struct {
	queue.Delivery
	since time.Time
}

// add reports whether a ring is still to be answered.
func (f *prefetched) add(message queue.Delivery, now time.Time) (rung bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	p := message.Priority
	f.waiting[p] = append(f.waiting[p], held{message, now})
	if f.unsettled[p] == nil {
		f.unsettled[p] = map[time.Time]int{}
	}
	f.unsettled[p][message.QueuedAt]++
	f.oldest[p] = earlier(f.oldest[p], message.QueuedAt)
	rung = classOf(message) == quota.Bulk && now.Sub(f.rungAt) < tick
	f.rungAt = time.Time{}
	return rung
}

// count returns how many messages of a class wait and how many are started, and
// whether any of a more urgent class wait.
func (f *prefetched) count(class quota.Class) (waiting, started int, outranked bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for p, messages := range f.waiting {
		if of := delivery.Priority(p).Class(); of == class {
			waiting += len(messages)
		} else if of > class && len(messages) > 0 {
			outranked = true
		}
	}
	return waiting, f.started[class], outranked
}

// take removes the best messages of a class.
func (f *prefetched) take(class quota.Class, limit int) (taken []queue.Delivery) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range prioritiesOf(class) {
		taken = f.takeFirst(taken, p, min(limit-len(taken), len(f.waiting[p])))
	}
	for _, message := range taken {
		if message.QueuedAt.After(f.newest[message.Priority]) {
			f.newest[message.Priority] = message.QueuedAt
		}
	}
	return taken
}

// yield removes the message that would have gone last, unless it is a reset.
func (f *prefetched) yield(now time.Time) []queue.Delivery {
	f.mu.Lock()
	defer f.mu.Unlock()
	for p, messages := range f.waiting[:delivery.PriorityReset] {
		if last := len(messages) - 1; last >= 0 {
			f.waiting[p] = messages[:last]
			f.started[delivery.Priority(p).Class()]++
			return []queue.Delivery{messages[last].Delivery}
		}
	}
	f.rungAt = now
	return nil
}

func (f *prefetched) takeStale(now time.Time) (taken []queue.Delivery) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for p, messages := range f.waiting {
		stale, _ := slices.BinarySearchFunc(messages, now.Add(-maxHold), func(m held, t time.Time) int { return m.since.Compare(t) })
		taken = f.takeFirst(taken, delivery.Priority(p), stale)
	}
	return taken
}

// dropAll lets go of the messages of a lost connection, which the broker requeues.
func (f *prefetched) dropAll() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for p, messages := range f.waiting {
		for _, message := range f.takeFirst(nil, delivery.Priority(p), len(messages)) {
			f.forgetOne(message)
		}
	}
}

// settle acknowledges, requeues or rejects messages that were taken.
func (f *prefetched) settle(settlements []queue.Settlement) {
	if len(settlements) == 0 {
		return
	}
	f.mu.Lock()
	for _, s := range settlements {
		f.forgetOne(s.Delivery)
	}
	f.mu.Unlock()
	queue.Settle(settlements)
}

// settleAll is settle with one disposition for all.
func (f *prefetched) settleAll(disposition queue.Disposition, messages ...queue.Delivery) {
	settlements := make([]queue.Settlement, len(messages))
	for i, message := range messages {
		settlements[i] = queue.Settlement{Delivery: message, Disposition: disposition}
	}
	f.settle(settlements)
}

// answerDoorbell makes room for urgent mail. Priority works only on messages
// still in the broker, so one held message goes back, and the broker hands
// over the best that it has.
func (f *prefetched) answerDoorbell(now time.Time) { f.settleAll(queue.Requeue, f.yield(now)...) }

// span returns Newest and Oldest for a presence.Report.
func (f *prefetched) span() (newest, oldest delivery.Horizon) {
	f.mu.Lock()
	defer f.mu.Unlock()
	newest, oldest, f.oldest = f.newest, f.oldest, delivery.Horizon{}
	for p, counts := range f.unsettled {
		for queuedAt := range counts {
			f.oldest[p] = earlier(f.oldest[p], queuedAt)
		}
	}
	return newest, oldest
}

func (f *prefetched) takeFirst(taken []queue.Delivery, p delivery.Priority, count int) []queue.Delivery {
	for _, message := range f.waiting[p][:count] {
		taken = append(taken, message.Delivery)
	}
	f.waiting[p] = f.waiting[p][count:]
	f.started[p.Class()] += count
	return taken
}

func (f *prefetched) forgetOne(message queue.Delivery) {
	f.started[classOf(message)]--
	counts := f.unsettled[message.Priority]
	if counts[message.QueuedAt]--; counts[message.QueuedAt] == 0 {
		delete(counts, message.QueuedAt)
	}
}

func classOf(message queue.Delivery) quota.Class { return delivery.Priority(message.Priority).Class() }

// prioritiesOf lists a class's priorities, the highest first.
func prioritiesOf(class quota.Class) []delivery.Priority {
	return [quota.Classes][]delivery.Priority{
		quota.Bulk:   {delivery.PrioritySendAhead, delivery.PriorityNewsletter},
		quota.Urgent: {delivery.PriorityTransactional},
		quota.Reset:  {delivery.PriorityReset},
	}[class]
}

// earlier takes the zero time for "none".
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
