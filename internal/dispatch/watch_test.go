package dispatch

import (
	"slices"
	"testing"
	"time"

	"postlane/internal/delivery"
	"postlane/internal/pace"
	"postlane/internal/smtp"
)

var (
	noon     = time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC)
	accepted = smtp.Result{Verdict: smtp.Accepted, Code: 250}
	blocked  = smtp.Result{Verdict: smtp.Refused, Stage: smtp.StageRecipient, Code: 550, Enhanced: "5.7.1", Text: "No"}
)

func newsletter(id int64, reply smtp.Result) attempt {
	return attempt{mail: delivery.Mail{ID: id, Kind: delivery.Newsletter, StreamID: 1}, class: pace.Bulk, reply: reply}
}

func receipt(id int64, reply smtp.Result) attempt {
	return attempt{mail: delivery.Mail{ID: id, Kind: delivery.Message}, class: pace.Urgent, reply: reply}
}

// refuse gives the newsletters 1 to count the same reply, and returns the last ruling.
func refuse(w *watch, count int64, reply smtp.Result) (last ruling) {
	for id := range count {
		last = w.judge(newsletter(id+1, reply), noon)
	}
	return last
}

func TestSameRefusalInARowIsTheRelaysFault(t *testing.T) {
	w := newWatch()
	if r := refuse(w, 5, blocked); !r.relayFault || !slices.Equal(r.excused, []int64{1, 2, 3, 4}) {
		t.Fatalf("got %+v", r)
	}
	if !w.stopOf(pace.Bulk).active() || w.stopOf(pace.Urgent).active() {
		t.Error("only bulk mail should have stopped")
	}
	for id := int64(6); id < 30; id++ {
		if r := w.judge(receipt(id, blocked), noon); !r.relayFault || len(r.excused) > 0 {
			t.Fatalf("during the fault, mail %d got %+v", id, r)
		}
	}
}

func TestRefusalsBetweenAcceptancesOrAboutMailboxesAreNoFault(t *testing.T) {
	w := newWatch()
	for range 5 {
		w.judge(newsletter(99, accepted), noon)
		if r := refuse(w, 4, blocked); r.relayFault {
			t.Fatal("four refusals stopped the relay")
		}
	}
	for _, reply := range []smtp.Result{
		{Verdict: smtp.NoMailbox, Code: 550, Enhanced: "5.1.1"}, {Verdict: smtp.Deferred, Code: 452, Enhanced: "4.2.2"},
		{Verdict: smtp.Deferred, Stage: smtp.StageRecipient, Code: 450, Text: "Greylisted"},
		{Verdict: smtp.Deferred, Stage: smtp.StageBody, Code: 451, Enhanced: "4.7.1", Text: "Try again later"},
		{Verdict: smtp.Refused, Stage: smtp.StageRecipient, Code: 550, Text: "Unrouteable address"}, {Verdict: smtp.Refused, Text: "too large for the relay"},
	} {
		if r := refuse(newWatch(), 50, reply); r.relayFault || r.campaignFault {
			t.Errorf("%+v gave %+v", reply, r)
		}
	}
}

func TestBareTryLaterIsAFaultOnceARetryMeetsItToo(t *testing.T) {
	later := smtp.Result{Verdict: smtp.Deferred, Stage: smtp.StageBody, Code: 451, Enhanced: "4.3.0", Text: "Try again later"}
	again := newsletter(1, later)
	again.mail.Attempts, again.mail.Retries = 1, 1
	for othersPass, want := range map[bool]bool{false: true, true: false} {
		w := newWatch()
		refuse(w, 10, later)
		if othersPass {
			w.judge(newsletter(11, accepted), noon)
		}
		if got := w.judge(again, noon).relayFault; got != want || w.stopOf(pace.Bulk).active() != want {
			t.Errorf("when other mail passes (%v), the relay is at fault: %v", othersPass, got)
		}
	}
}

func TestRecipientsRefusedAgainAfterAnAcceptanceFail(t *testing.T) {
	w := newWatch()
	refuse(w, 20, blocked)
	w.judge(newsletter(21, accepted), noon)
	if r := refuse(w, 20, blocked); r.relayFault || w.stopOf(pace.Bulk).active() {
		t.Errorf("a run of blocked recipients would never end: %+v", r)
	}
}

func TestMailThatMetOneFaultStillShowsAnother(t *testing.T) {
	w := newWatch()
	refuse(w, 20, smtp.Result{Verdict: smtp.Unreachable, Stage: smtp.StageConnect})
	w.judge(newsletter(21, accepted), noon)
	if r := refuse(w, 5, blocked); !r.relayFault || len(r.excused) != 4 {
		t.Errorf("everyone who probed in the outage would fail: %+v", r)
	}
}

func TestFaultThatChangesItsWordsFailsNobody(t *testing.T) {
	w := newWatch()
	w.judge(newsletter(9, smtp.Result{Verdict: smtp.Unreachable, Stage: smtp.StageConnect}), noon)
	if r := refuse(w, 5, blocked); !slices.Equal(r.excused, []int64{1, 2, 3, 4}) {
		t.Errorf("took back %v", r.excused)
	}
}

func TestRecognisedFaultSpendsNoRetryOfAnotherClass(t *testing.T) {
	w, broken := newWatch(), smtp.Result{Verdict: smtp.Deferred, Code: 451, Enhanced: "4.7.1", Text: "Service unavailable - try again later"}
	refuse(w, 10, broken)
	again := receipt(11, broken)
	again.mail.Attempts, again.mail.Retries = 1, 1
	if !w.judge(again, noon).relayFault {
		t.Error("the receipt would use up its attempts")
	}
}

func TestMailOnWhichAWorkingRelayStumblesAgainIsDeferred(t *testing.T) {
	for reply, relayFault := range map[smtp.Result]bool{
		{Stage: smtp.StageRecipient}:            false,
		{Stage: smtp.StageSender}:               false,
		{Stage: smtp.StageRecipient, Code: 421}: true,
		{Stage: smtp.StageGreeting}:             true,
	} {
		w := newWatch()
		reply.Verdict = smtp.Unreachable
		refuse(w, 1, reply)
		if !refuse(w, 1, reply).relayFault {
			t.Errorf("%+v was blamed on the mail before the relay took another", reply)
		}
		w.judge(newsletter(2, accepted), noon)
		if r := refuse(w, 1, reply); r.relayFault != relayFault {
			t.Errorf("%+v gave %+v", reply, r)
		}
	}
}

func TestRelayThatComesAndGoesIsAlwaysAtFault(t *testing.T) {
	w, silence := newWatch(), smtp.Result{Verdict: smtp.Unreachable, Stage: smtp.StageRecipient}
	refuse(w, 3, silence)
	w.judge(newsletter(4, accepted), noon)
	if !refuse(w, 1, silence).relayFault {
		t.Error("the mails that met the last outage would spend their attempts on this one")
	}
}

func TestRetriesThatComeBackTogetherAreNoFault(t *testing.T) {
	w := newWatch()
	for id := range int64(50) {
		again := newsletter(id, smtp.Result{Verdict: smtp.Deferred, Code: 451})
		again.mail.Attempts, again.mail.Retries = 1, 1
		if w.judge(again, noon).relayFault {
			t.Fatal("they would never use up their attempts")
		}
	}
}

func TestDeferredMailStillShowsANewFaultButMailRetriedByHandDoesNot(t *testing.T) {
	for retries, want := range map[int]bool{1: true, 0: false} {
		w := newWatch()
		for id := range int64(5) {
			again := newsletter(id, blocked)
			again.mail.Attempts, again.mail.Retries = 1, retries
			w.judge(again, noon)
		}
		if stopped := w.stopOf(pace.Bulk).active(); stopped != want {
			t.Errorf("with %d retries used, stopped is %v", retries, stopped)
		}
	}
}

func TestRefusedSenderOrContentPausesOnlyItsCampaign(t *testing.T) {
	own := newsletter(1, smtp.Result{Verdict: smtp.SenderRefused, Code: 550})
	if r := newWatch().judge(own, noon); !r.relayFault {
		t.Errorf("the default sender is that of all mail: %+v", r)
	}
	own.ownSender = true
	if r := newWatch().judge(own, noon); !r.campaignFault || r.relayFault {
		t.Errorf("own sender: %+v", r)
	}
	if r := refuse(newWatch(), 3, smtp.Result{Verdict: smtp.ContentRefused, Code: 554}); !r.campaignFault || len(r.excused) != 2 {
		t.Errorf("content: %+v", r)
	}
	w, unexplained := newWatch(), smtp.Result{Verdict: smtp.Refused, Stage: smtp.StageBody, Code: 554}
	refuse(w, 5, unexplained)
	w.judge(receipt(50, accepted), noon)
	if r := w.judge(newsletter(6, unexplained), noon); !r.campaignFault {
		t.Errorf("the relay takes other bodies, but not this campaign's: %+v", r)
	}
}

func TestProbesBackOffButStayWellWithinAMinute(t *testing.T) {
	w, now := newWatch(), noon
	var waits []time.Duration
	for id := range int64(7) {
		w.judge(newsletter(id, smtp.Result{Verdict: smtp.AccountRefused, Code: 550}), now)
		probeAt := w.stopOf(pace.Bulk).probeAt
		waits, now = append(waits, probeAt.Sub(now)/time.Second), probeAt
	}
	if !slices.Equal(waits, []time.Duration{1, 2, 4, 8, 16, 20, 20}) || !w.stopOf(pace.Bulk).since.Equal(noon) {
		t.Errorf("the waits are %d seconds", waits)
	}
}
