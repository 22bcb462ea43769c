package dispatch

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"postlane/internal/delivery"
	"postlane/internal/pace"
	"postlane/internal/smtp"
)

const (
	firstProbe = time.Second
	// Refusals further apart than this are not one fault.
	streakTime = 10 * time.Minute
	// maxRemembered bounds the memory of a long fault.
	maxRemembered = 100_000
)

// watch tells a fault of one relay from a fault of one mail.
//
// Some replies say so themselves. For the others the sign is the same refusal
// for several new recipients in a row. Their attempts are then taken back, and
// the class stops until a probe is accepted. A mail that meets the same refusal
// again after the relay has accepted another was refused for itself.
type watch struct {
	mu    sync.Mutex
	stops [pace.Classes]stop

	refusal refusal   // What the streak has in common.
	streak  []suspect // It stays after the fault is recognised.
	// othersPass is whether mail of another class was accepted since then.
	othersPass bool
	// tried holds the mails that met the present fault, and cleared those that
	// met one which has ended, each with what it met.
	tried, cleared map[int64]refusal
	// putOff counts the new mails told only to try later since one was accepted.
	putOff int
}

// stop is a class of mail that waits for a fault to end. The zero stop is none.
type stop struct {
	since   time.Time
	cause   refusal
	words   string
	backoff time.Duration
	probeAt time.Time
}

func (s stop) active() bool { return !s.since.IsZero() }

type refusal struct {
	verdict    smtp.Verdict
	stage      smtp.Stage
	code       int
	enhanced   string
	campaignID int64 // Only for refused content.
}

type suspect struct {
	id    int64
	class pace.Class
	at    time.Time
}

type attempt struct {
	mail      delivery.Mail
	class     pace.Class
	reply     smtp.Result
	ownSender bool // The sender is not the default one.
}

func (a attempt) refusal() refusal {
	r := refusal{verdict: a.reply.Verdict, stage: a.reply.Stage, code: a.reply.Code, enhanced: a.reply.Enhanced}
	if r.verdict == smtp.ContentRefused {
		r.campaignID = a.mail.StreamID
	}
	return r
}

// isRepeat reports whether the mail has met this kind of reply before: it is
// deferred again, or had failed and is retried by hand. Such mails come back
// together, and prove nothing about the relay.
func (a attempt) isRepeat() bool {
	return a.mail.Attempts > a.mail.Retries || a.mail.Retries > 0 && isTemporary(a.reply)
}

func isTemporary(reply smtp.Result) bool {
	return reply.Verdict == smtp.Deferred || reply.Verdict == smtp.Unconfirmed || reply.Verdict == smtp.Unreachable
}

// ruling is zero when the reply is about the mail alone.
type ruling struct {
	relayFault    bool
	campaignFault bool
	wait          time.Duration // Before this mail is tried again, so that others probe.
	excused       []int64       // Mails that spent an attempt on this fault.
}

func newWatch() *watch { return &watch{tried: map[int64]refusal{}, cleared: map[int64]refusal{}} }

func (w *watch) stopOf(class pace.Class) stop {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.stops[class]
}

// hasTried reports whether a mail has met the present fault.
func (w *watch) hasTried(id int64) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, tried := w.tried[id]
	return tried
}

func (w *watch) judge(a attempt, now time.Time) ruling {
	w.mu.Lock()
	defer w.mu.Unlock()
	isNewsletter := a.mail.Kind == delivery.Newsletter
	switch verdict := a.reply.Verdict; {
	case verdict == smtp.Accepted:
		w.accepted(a.class)
	case verdict == smtp.Unreachable && w.stumblesAgain(a):
	case verdict == smtp.Unreachable:
		for class := range w.stops {
			if !w.stops[class].active() {
				w.stops[class] = stop{since: now, words: a.reply.Words()}
			}
		}
		w.stop(a, now)
		return ruling{relayFault: true}
	case verdict == smtp.AccountRefused, verdict == smtp.SenderRefused && !a.ownSender:
		return ruling{relayFault: true, wait: w.stop(a, now)}
	case verdict == smtp.SenderRefused:
		return ruling{campaignFault: isNewsletter}
	case verdict == smtp.ContentRefused && !isNewsletter, isAboutMailbox(a.reply):
	default:
		return w.weigh(a, now)
	}
	return ruling{}
}

func (w *watch) accepted(class pace.Class) {
	w.stops, w.putOff = [pace.Classes]stop{}, 0
	w.streak = slices.DeleteFunc(w.streak, func(s suspect) bool { return s.class == class || class == pace.Bulk })
	w.othersPass = len(w.streak) >= w.refusal.threshold()
	if len(w.tried) > 0 && len(w.cleared) > maxRemembered {
		clear(w.cleared)
	}
	for id, met := range w.tried {
		// A relay that was out of reach for several mails was so for none in particular.
		if met.verdict != smtp.Unreachable || len(w.tried) < met.threshold() {
			w.cleared[id] = met
		}
	}
	clear(w.tried)
}

// stumblesAgain reports whether a relay that takes other mail has fallen silent
// on this one a second time. Some do so while they look up a recipient's dead
// domain, and may hold back the pipelined reply to MAIL too.
func (w *watch) stumblesAgain(a attempt) bool {
	inTransaction := slices.Contains([]smtp.Stage{smtp.StageSender, smtp.StageRecipient, smtp.StageData, smtp.StageBody}, a.reply.Stage)
	return inTransaction && a.reply.Code == 0 && w.cleared[a.mail.ID] == a.refusal() && !w.stops[a.class].active()
}

// weigh judges a refusal that may be about the mail or about the relay.
func (w *watch) weigh(a attempt, now time.Time) ruling {
	this := a.refusal()
	known := slices.ContainsFunc(w.stops[:], func(s stop) bool { return s.cause == this })
	if !known && a.reply.Verdict == smtp.Deferred && onlyTryLater.MatchString(a.reply.Text) {
		return w.weighPutOff(a, now)
	}
	if !known && (a.isRepeat() || w.cleared[a.mail.ID] == this) {
		return ruling{}
	}
	if last := len(w.streak) - 1; this != w.refusal || last >= 0 && now.Sub(w.streak[last].at) > streakTime {
		w.refusal, w.streak, w.othersPass = this, nil, false
	}
	w.streak = append(w.streak, suspect{a.mail.ID, a.class, now})
	threshold := this.threshold()
	if len(w.streak) < threshold && !known {
		return ruling{}
	}
	var r ruling
	if len(w.streak) == threshold && !known {
		for _, s := range w.streak[:threshold-1] {
			r.excused = append(r.excused, s.id)
		}
	}
	w.streak = w.streak[max(0, len(w.streak)-threshold-1):]
	bodyRefused := this.verdict == smtp.Refused && this.stage == smtp.StageBody
	if this.verdict == smtp.ContentRefused || bodyRefused && w.othersPass && a.mail.Kind == delivery.Newsletter {
		r.campaignFault = true
		return r
	}
	for _, id := range r.excused {
		w.tried[id] = this
	}
	r.relayFault, r.wait = true, w.stop(a, now)
	return r
}

// weighPutOff judges a bare "try again later". That is how Rspamd greylists,
// deferring every new recipient, so a run of them proves no fault. The retry
// tells: greylisting lets it pass, and a broken relay defers it again.
func (w *watch) weighPutOff(a attempt, now time.Time) ruling {
	if !a.isRepeat() {
		w.putOff++
	} else if w.putOff >= a.refusal().threshold() {
		return ruling{relayFault: true, wait: w.stop(a, now)}
	}
	return ruling{}
}

// stop starts or prolongs the stop of a class, and returns the time to the
// next probe. The longest is short enough to recover within a minute.
func (w *watch) stop(a attempt, now time.Time) time.Duration {
	if len(w.tried) < maxRemembered {
		w.tried[a.mail.ID] = a.refusal()
	}
	s := &w.stops[a.class]
	if !s.active() {
		s.since = now
	}
	s.cause = a.refusal()
	longest := 20 * time.Second
	if a.class == pace.Reset || a.reply.Verdict == smtp.Unreachable && a.reply.Stage != smtp.StageLogin {
		longest = 5 * time.Second
	}
	// Mail that was already on the wire does not lengthen the wait.
	if s.words = a.reply.Words(); !now.Before(s.probeAt) {
		s.backoff = min(max(2*s.backoff, firstProbe), longest)
		s.probeAt = now.Add(s.backoff)
	}
	return s.backoff
}

// threshold is how many such refusals in a row make a fault. It is low where
// each may be a duplicate, and high where each costs only a delay.
func (r refusal) threshold() int {
	switch r.verdict {
	case smtp.Unconfirmed, smtp.Unreachable, smtp.ContentRefused:
		return 3
	case smtp.Deferred:
		return 10
	default:
		return 5
	}
}

// isAboutMailbox reports whether a refusal can only be about its recipient
// (RFC 3463, sections 3.2 and 3.3), or is ours and not the relay's.
func isAboutMailbox(reply smtp.Result) bool {
	if reply.Verdict == smtp.Unconfirmed || reply.Verdict == smtp.ContentRefused {
		return false
	}
	_, subject, _ := strings.Cut(reply.Enhanced, ".")
	return reply.Verdict == smtp.NoMailbox || reply.Code == 0 ||
		slices.Contains([]string{"1.1", "1.2", "1.3", "2.1", "2.2"}, subject) ||
		reply.Stage == smtp.StageRecipient && mailboxWords.MatchString(reply.Text) ||
		reply.Verdict == smtp.Deferred && greylistWords.MatchString(reply.Text)
}

var (
	// Servers that give no enhanced code say it in words.
	mailboxWords = regexp.MustCompile(`(?i)unroute?able|user unknown|unknown (user|recipient)|no such (user|mailbox|recipient)|mailbox (is )?full`)
	// Greylisting defers every new recipient, so no probe would ever pass.
	greylistWords = regexp.MustCompile(`(?i)gr[ae]y-?list`)
	onlyTryLater  = regexp.MustCompile(`(?i)^(please )?try (again )?later\.?$`)
)
