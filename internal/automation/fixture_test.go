package automation_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/automation"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/relay"
	"postlane/internal/writing/document"
)

const day = 24 * time.Hour

var byStaff = history.Cause{Source: history.ByStaff}

// fixture has a list, a clock of its own, and stands in for the mailer.
type fixture struct {
	campaigntest.Fixture
	t           *testing.T
	ctx         context.Context //nolint:containedctx // The test's.
	editor      automation.Editor
	worker      automation.Worker
	events      *automation.Events
	newsletters *newsletter.Composer
	list        int64
	now         time.Time
	// inboxes has the mails that have left, by the name before the "@".
	inboxes map[string][]relay.Message
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	cfg, pool := testenv.Config(t), testenv.DB(t)
	f := &fixture{
		Fixture: campaigntest.New(t, pool, cfg), t: t, ctx: t.Context(), worker: automation.Worker{DB: pool}, now: time.Now(),
		events: automation.NewEvents(pool), newsletters: newsletter.NewComposer(pool, cfg, testenv.Links(cfg), testenv.Signer()), inboxes: map[string][]relay.Message{},
	}
	f.editor, f.list = automation.Editor{Launcher: f.Launcher, By: staff.Operator()}, f.List("News", 0)
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	testenv.Must(f.t, err)
}

// do takes the result of an action that may have been done already.
func (f *fixture) do(_ bool, err error) {
	f.t.Helper()
	f.must(err)
}

func mail(subject string) automation.Step {
	return mailWith(subject, "The text of "+subject)
}

func mailWith(subject, body string) automation.Step {
	return automation.Step{Type: automation.SendMail, Mail: automation.Mail{Document: document.Of(document.Variant{Subject: subject, Body: body})}}
}

func wait(d time.Duration) automation.Step {
	return automation.Step{Type: automation.Wait, Seconds: int(d.Seconds())}
}

func addTag(tag string) automation.Step { return automation.Step{Type: automation.AddTag, Tag: tag} }
func removeTag(tag string) automation.Step {
	return automation.Step{Type: automation.RemoveTag, Tag: tag}
}

var onJoining = automation.Trigger{Type: automation.OnSubscribed}

func onEvent(name string) automation.Trigger {
	return automation.Trigger{Type: automation.OnEvent, Name: name}
}

func onTag(tag string) automation.Trigger {
	return automation.Trigger{Type: automation.OnTagged, Tag: tag}
}

func (f *fixture) plan(trigger automation.Trigger, steps ...automation.Step) automation.Plan {
	return automation.Plan{Name: "Series", ListID: f.list, Trigger: trigger, Steps: steps, Mailing: automation.Mailing{Track: true}}
}

func (f *fixture) create(plan automation.Plan) int64 {
	f.t.Helper()
	a, err := f.editor.Create(f.ctx, f.DB, plan)
	f.must(err)
	return a.ID
}

func (f *fixture) start(plan automation.Plan) int64 {
	f.t.Helper()
	id := f.create(plan)
	f.do(f.editor.Start(f.ctx, f.DB, id, f.now))
	return id
}

func (f *fixture) get(id int64) automation.Automation {
	f.t.Helper()
	a, err := automation.Get(f.ctx, f.DB, id)
	f.must(err)
	return a
}

func (f *fixture) edit(id int64, change func(*automation.Plan)) {
	f.t.Helper()
	_, err := f.editor.Edit(f.ctx, f.DB, id, func(p *automation.Plan) error { change(p); return nil })
	f.must(err)
}

func (f *fixture) counts(id int64) automation.Counts {
	f.t.Helper()
	counts, err := f.get(id).Counts(f.ctx, f.DB)
	f.must(err)
	return counts
}

func (f *fixture) address(name string) email.Address {
	address, err := email.Parse(name + "@example.org")
	f.must(err)
	return address
}

// join subscribes a person to the list, as a confirmation does.
func (f *fixture) join(name string, profile ...contact.Profile) int64 {
	f.t.Helper()
	c, err := contact.Join(f.ctx, f.DB, f.address(name), append(profile, contact.Profile{})[0], []int64{f.list}, history.Cause{Source: history.ByConfirmation})
	f.must(err)
	return c.ID
}

func (f *fixture) leave(id int64) {
	f.t.Helper()
	_, err := contact.Unsubscribe(f.ctx, f.DB, id, []int64{f.list}, history.Cause{Source: history.ByLink})
	f.must(err)
}

func (f *fixture) setTags(id int64, tags ...string) {
	f.t.Helper()
	_, err := contact.Update(f.ctx, f.DB, id, byStaff, func(p *contact.Profile) { p.Tags = tags })
	f.must(err)
}

func (f *fixture) contact(id int64) contact.Contact {
	f.t.Helper()
	c, err := contact.Get(f.ctx, f.DB, id)
	f.must(err)
	return c
}

func (f *fixture) report(name, event, data string) {
	f.t.Helper()
	_, err := f.events.Record(f.ctx, history.AppEvent{Address: f.address(name), Name: event, Data: data})
	f.must(err)
}

// visit opens a step's mail, or clicks a link in it.
func (f *fixture) visit(stepID, contactID int64, url string) {
	f.t.Helper()
	f.must(tracking.Store(f.ctx, f.DB, []tracking.Visit{{Reader: tracking.Reader{CampaignID: stepID, ContactID: contactID}, URL: url, At: time.Now()}}))
}

func tagRule(operator segment.Operator, tag string) segment.Rule {
	return segment.Rule{Match: segment.All, Conditions: []segment.Condition{{Subject: segment.OnTag, Operator: operator, Value: tag}}}
}

func (f *fixture) segment(rule segment.Rule) int64 {
	f.t.Helper()
	saved, err := segment.Create(f.ctx, f.DB, testenv.UniqueName("Segment "), rule)
	f.must(err)
	return saved.ID
}

// work does all of web's work that is due, while no mailer runs.
func (f *fixture) work() {
	f.t.Helper()
	for _, step := range []func(context.Context, time.Time) (bool, error){f.Worker.Clear, f.worker.Watch, f.worker.Advance, f.Worker.Finish} {
		f.Drain(func(ctx context.Context, _ time.Time) (bool, error) { return step(ctx, f.now) })
	}
}

// send does what a mailer would with the waiting mail, and reports whether there was any.
func (f *fixture) send() bool {
	f.t.Helper()
	rows, _ := f.DB.Query(f.ctx, `
		SELECT d.id FROM deliveries d JOIN streams s ON s.id = stream_id WHERE d.state = 'waiting' AND s.state = 'sending' ORDER BY d.id`)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	f.must(err)
	if len(ids) == 0 {
		return false
	}
	mails, err := delivery.Claim(f.ctx, f.DB, testenv.Signer(), 1, ids)
	f.must(err)
	drafts, err := f.newsletters.Compose(f.ctx, mails)
	f.must(err)
	for i, draft := range drafts {
		if draft.Skip != "" {
			f.Record(mails[i:i+1], delivery.Result{Outcome: delivery.OutcomeSkipped, Reason: draft.Skip})
			continue
		}
		data, err := draft.Write(nil)
		if err != nil {
			f.Record(mails[i:i+1], delivery.Result{Outcome: delivery.OutcomeFailed, Reason: delivery.Unrenderable, Reply: err.Error()})
			continue
		}
		name, _, _ := strings.Cut(mails[i].To, "@")
		f.inboxes[name] = append(f.inboxes[name], relay.Mail{Data: data}.Parse(f.t))
		f.Record(mails[i:i+1], delivery.Result{Outcome: delivery.OutcomeSent, Reply: "250 Queued"})
	}
	return true
}

// pass lets time pass at one stroke, and then web and the mailer work until nothing is due.
func (f *fixture) pass(d time.Duration) {
	f.t.Helper()
	f.now = f.now.Add(d)
	for f.work(); f.send(); {
		f.work()
	}
}

func (f *fixture) subjects(name string) (subjects []string) {
	for _, message := range f.inboxes[name] {
		subjects = append(subjects, message.Subject)
	}
	return subjects
}

// wantMail takes everybody's subjects so far, as "ana: A B; bo: A".
func (f *fixture) wantMail(want string) {
	f.t.Helper()
	var got []string
	for _, name := range slices.Sorted(maps.Keys(f.inboxes)) {
		got = append(got, fmt.Sprintf("%s: %s", name, strings.Join(f.subjects(name), " ")))
	}
	if got := strings.Join(got, "; "); got != want {
		f.t.Fatalf("the mail so far is %q, want %q", got, want)
	}
}

func (f *fixture) wantEnded(id int64, want map[automation.State]int64) {
	f.t.Helper()
	if got := f.counts(id).Ended; !maps.Equal(got, want) {
		f.t.Errorf("the runs have ended as %v, want %v", got, want)
	}
}

func (f *fixture) wantRefusal(err error, want string) {
	f.t.Helper()
	if _, ok := problem.As(err); !ok || !strings.Contains(err.Error(), want) {
		f.t.Errorf("got %v, want a problem with %q", err, want)
	}
}

// priorities counts the ledger's mails of each bulk priority.
func (f *fixture) priorities() (inTurn, ahead int) {
	f.t.Helper()
	f.must(f.DB.QueryRow(f.ctx, `SELECT count(*) FILTER (WHERE priority = 0), count(*) FILTER (WHERE priority = 1) FROM deliveries`).Scan(&inTurn, &ahead))
	return inTurn, ahead
}
