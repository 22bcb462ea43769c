package campaign_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
)

func TestWinnerGoesToTheRestAfterTheWait(t *testing.T) {
	f := setUp(t)
	list := f.List("News", 100)
	id, now := f.Send(campaigntest.SubjectTest(list, 20, "Second")), time.Now()
	f.Exec(`INSERT INTO contacts (email, email_key, subscribed) VALUES ('late@example.org', 'late@example.org', ARRAY[$1::bigint])`, list)

	tested := f.Deliver(id, 19)
	stepAt(t, now, f.Worker.Decide)
	if due := f.Get(id).ABState.DueAt; !due.IsZero() {
		t.Fatalf("the winner is due at %s, while a test mail waits", due)
	}
	tested = append(tested, f.Deliver(id, 100)...)
	a, b := campaigntest.OfVersion(tested, 0), campaigntest.OfVersion(tested, 1)
	if len(a) != 10 || len(b) != 10 {
		t.Fatalf("A went to %d readers and B to %d, want 10 each", len(a), len(b))
	}
	f.Visit(a, "", now)
	f.Visit(a[:1], "https://example.org", now)
	f.Visit(b[:3], "https://example.org", now)

	for _, later := range []time.Duration{0, 4*time.Hour - time.Second} {
		stepAt(t, now.Add(later), f.Worker.Decide)
		f.Drain(f.Worker.FanOut)
		f.Drain(f.Worker.Finish)
	}
	if c := wantStatus(t, f, id, campaign.Sending); c.ABState.Decided() || c.ABState.Held != 80 || f.Counts(id).Total() != 20 {
		t.Fatalf("before the wait is over: %+v", c.ABState)
	}

	stepAt(t, now.Add(4*time.Hour), f.Worker.Decide)
	f.Drain(f.Worker.FanOut)
	rest := f.Deliver(id, 200)
	f.Visit(rest, "https://example.org", now)
	f.Drain(f.Worker.Finish)

	c := wantStatus(t, f, id, campaign.Finished)
	if len(rest) != 80 || len(campaigntest.OfVersion(rest, 1)) != 80 || c.Final().Variants[0].Subject != "Second" {
		t.Errorf("%d got the winner, which is %+v", len(rest), c.ABState)
	}
	report, err := campaign.LoadReport(t.Context(), f.DB, c)
	testenv.Must(t, err)
	want := []campaign.Results{{Sent: 10, Opened: 10, Clicked: 1}, {Sent: 10, Opened: 3, Clicked: 3}}
	if !slices.Equal(report.Versions.Results, want) || report.Clicked != 84 {
		t.Errorf("the versions have %+v, and the campaign %+v", report.Versions.Results, report.Results)
	}
}

func TestEachReaderGetsExactlyOneVersion(t *testing.T) {
	f := setUp(t)
	sizes := []int{1, 3, 7, 250, 251, 600}
	lists := map[int]int64{}
	for _, size := range sizes {
		lists[size] = f.List(fmt.Sprint(size), size)
	}
	cases := rapid.Custom(func(t *rapid.T) [3]int {
		return [3]int{rapid.SampledFrom(sizes).Draw(t, "size"), rapid.IntRange(1, 100).Draw(t, "share"), rapid.IntRange(2, 4).Draw(t, "versions")}
	})
	twoProcesses := func() {
		var both sync.WaitGroup
		both.Go(func() { f.Drain(f.Worker.FanOut) })
		f.Drain(f.Worker.FanOut)
		both.Wait()
	}
	for seed := range 20 {
		drawn := cases.Example(seed)
		size, share, versions := drawn[0], drawn[1], drawn[2]
		id := f.Start(campaigntest.SubjectTest(lists[size], share, []string{"B", "C", "D"}[:versions-1]...))

		twoProcesses()
		tested := f.Deliver(id, size)
		if f.Get(id).AwaitsWinner() {
			applied(t)(campaign.PickWinner(t.Context(), f.DB, staff.Operator(), id, "B"))
		}
		twoProcesses()
		rest := f.Deliver(id, size)
		f.Drain(f.Worker.Finish)

		wantStatus(t, f, id, campaign.Finished)
		readers := map[int64]bool{}
		for _, mail := range slices.Concat(tested, rest) {
			readers[mail.ContactID] = true
		}
		if len(readers) != size || f.Counts(id) != (delivery.Counts{Sent: int64(size)}) || len(campaigntest.OfVersion(rest, 1)) != len(rest) {
			t.Errorf("%v: %d readers got %+v", drawn, len(readers), f.Counts(id))
		}
		if want := max((size*share+99)/100, min(size, versions)); len(tested) != want {
			t.Errorf("%v: %d were tested, want %d", drawn, len(tested), want)
		}
		for version := range versions {
			if got := len(campaigntest.OfVersion(tested, int64(version))); got < len(tested)/versions || got > len(tested)/versions+1 {
				t.Errorf("%v: version %d went to %d of %d", drawn, version, got, len(tested))
			}
		}
	}
}

func TestTestedReadersAreDrawnAtRandom(t *testing.T) {
	f := setUp(t)
	list := f.List("News", 200)
	draw := func() (ids []int64) {
		for _, mail := range campaigntest.OfVersion(f.Deliver(f.Send(campaigntest.SubjectTest(list, 50, "B")), 200), 0) {
			ids = append(ids, mail.ContactID)
		}
		slices.Sort(ids)
		return ids
	}
	if first, second := draw(), draw(); slices.Equal(first, second) || first[0] > 100 || first[len(first)-1] <= 100 {
		t.Errorf("version A went to %v, and then to %v", first, second)
	}
}

func TestFirstDecisionStandsAndAPauseHoldsIt(t *testing.T) {
	f, ctx, by, now := setUp(t), t.Context(), staff.Operator(), time.Now()
	id := f.Send(campaigntest.SubjectTest(f.List("News", 10), 20, "Second"))
	f.Deliver(id, 2)
	stepAt(t, now, f.Worker.Decide)
	applied(t)(campaign.Pause(ctx, f.DB, by, id))
	stepAt(t, now.Add(5*time.Hour), f.Worker.Decide)
	_, err := campaign.GiveUp(ctx, f.DB, by, id)
	testenv.Must(t, err)
	if c := wantStatus(t, f, id, campaign.Paused); c.ABState.Decided() {
		t.Fatal("a paused test picked its winner")
	}

	_, err = campaign.PickWinner(ctx, f.DB, by, id, "C")
	wantProblem(t, err, "version", "abtest.no_such_version")
	applied(t)(campaign.PickWinner(ctx, f.DB, by, id, "B"))
	if changed, err := campaign.PickWinner(ctx, f.DB, by, id, "B"); changed || err != nil {
		t.Errorf("a second click gave %v, %v", changed, err)
	}
	_, err = campaign.PickWinner(ctx, f.DB, by, id, "A")
	wantProblem(t, err, "", "abtest.already_decided")
}

func TestCancelledTestSendsNoWinner(t *testing.T) {
	f := setUp(t)
	id := f.Send(campaigntest.SubjectTest(f.List("News", 10), 20, "Second"))
	f.Deliver(id, 2)
	stepAt(t, time.Now(), f.Worker.Decide)

	applied(t)(campaign.Cancel(t.Context(), f.DB, staff.Operator(), id))
	f.Drain(f.Worker.Clear)
	stepAt(t, time.Now().Add(5*time.Hour), f.Worker.Decide)
	f.Drain(f.Worker.FanOut)

	_, err := campaign.PickWinner(t.Context(), f.DB, staff.Operator(), id, "B")
	wantProblem(t, err, "", "abtest.nobody_waits")
	if counts := f.Counts(id); counts != (delivery.Counts{Sent: 2}) {
		t.Errorf("it has %+v", counts)
	}
}

func TestEveryVersionMustBeFitToSend(t *testing.T) {
	f := setUp(t)
	list := f.List("News", 2)
	send := func(d campaign.Draft) error {
		_, err := f.Launcher.Send(t.Context(), f.DB, staff.Operator(), f.Create(d), campaign.AnyRevision, time.Now())
		return err
	}
	wantProblem(t, send(campaigntest.SubjectTest(list, 20, "Fine", "For {{ frist_name }}")), "C:subject", "render.unknown_field")

	untracked := campaigntest.SubjectTest(list, 20, "Second")
	untracked.Track = false
	wantProblem(t, send(untracked), "track", "abtest.needs_tracking")
	untracked.AB.Wait = 0
	testenv.Must(t, send(untracked))

	senders := campaigntest.SubjectTest(list, 20)
	senders.AB.Varies, senders.AB.Others = campaign.Sender, []campaign.Alternative{{From: "Ana"}}
	if err := send(senders); err == nil {
		t.Error("a version with a malformed sender was sent")
	}
}

func TestResendReachesOnlyThoseWhoWereSentItAndDidNotOpen(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	list := f.List("News", 7)
	draft := campaigntest.Draft("Spring", list)
	draft.Track, draft.InArchive = true, true
	id := f.Send(draft)
	mails := f.Deliver(id, 6)
	_, err := campaign.Resend(ctx, f.DB, id, "Again", "en")
	wantProblem(t, err, "", "report.cannot_resend")
	f.Record(f.Claim(id, 1), delivery.Result{Outcome: delivery.OutcomeFailed, Reason: delivery.Refused})
	f.Drain(f.Worker.Finish)
	f.Visit(mails[:1], "", time.Now())
	f.Exec(`UPDATE contacts SET tracking_refused = true WHERE id = $1`, mails[1].ContactID)
	_, err = contact.UnsubscribeAll(ctx, f.DB, mails[2].ContactID, history.Cause{Source: history.ByStaff})
	testenv.Must(t, err)
	f.Exec(`INSERT INTO contacts (email, email_key, subscribed) VALUES ('late@example.org', 'late@example.org', ARRAY[$1::bigint])`, list)

	resend, err := campaign.Resend(ctx, f.DB, id, "Did you miss this?", "en")
	testenv.Must(t, err)
	f.Visit(mails[3:4], "https://example.org", time.Now())
	tally, err := segment.Count(ctx, f.DB, resend.Audience, segment.Details{})
	testenv.Must(t, err)
	applied(t)(f.Launcher.Send(ctx, f.DB, staff.Operator(), resend.ID, resend.Revision, time.Now()))
	f.Drain(f.Worker.FanOut)

	var got []int64
	for _, mail := range f.Deliver(resend.ID, 10) {
		got = append(got, mail.ContactID)
	}
	if slices.Sort(got); !slices.Equal(got, []int64{mails[4].ContactID, mails[5].ContactID}) || tally.Recipients != 2 {
		t.Errorf("the review counted %d, and it went to the contacts %v", tally.Recipients, got)
	}
	if resend.Name != "Resend of Spring" || resend.Variants[0].Subject != "Did you miss this?" || resend.InArchive {
		t.Errorf("the resend is %+v", resend.Draft)
	}
	if again, err := campaign.Resend(ctx, f.DB, id, "A third time", "en"); err != nil || again.ID != resend.ID {
		t.Errorf("asking again gave campaign %d, %v", again.ID, err)
	}
	if twin, err := campaign.Duplicate(ctx, f.DB, resend.ID, "Copy"); err != nil || len(twin.Audience.ListIDs) > 0 {
		t.Errorf("a copy of the resend goes to %+v (%v)", twin.Audience, err)
	}
}
