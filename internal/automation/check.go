package automation

import (
	"context"
	"slices"
	"strings"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render/mimemail"
)

// check returns the first of the Review's faults.
func (e Editor) check(ctx context.Context, q db.Querier, a Automation) error {
	review, err := e.Review(ctx, q, a)
	if err == nil && len(review.Faults) > 0 {
		return review.Faults[0]
	}
	return err
}

// Review looks over an automation and its mails. A problem in a step has the
// step's key as its argument "StepKey".
func (e Editor) Review(ctx context.Context, q db.Querier, a Automation) (review document.Review, err error) {
	trigger := problem.Inside(a.checkTrigger(ctx, q), "automation.at_trigger")
	results := slices.Concat([]error{checkList(ctx, q, "list_id", a.ListID), trigger}, a.checkSettings(ctx, q))
	for _, n := range a.Steps.Nodes() {
		if n.Type != SendMail {
			results = append(results, n.locate(a.checkStep(ctx, q, n)))
			continue
		}
		mail, err := e.Launcher.Review(ctx, q, a.Campaign(*n.Step))
		for _, fault := range mail.Faults {
			if !slices.Contains([]string{"from", "reply_to", "list_ids"}, fault.Field) { // These belong to the settings, which are checked once, above.
				results = append(results, n.locate(fault))
			}
		}
		results = append(results, n.locate(err))
		for _, advice := range mail.Advice {
			placed, _ := problem.As(n.locate(advice))
			review.Advice = append(review.Advice, placed)
		}
	}
	err = review.AddFaults(append(results, a.checkLoops(ctx, q))...)
	return review, err
}

// Testable returns its mails from top to bottom, or the first fault that keeps one from being rendered.
func (a Automation) Testable(ctx context.Context, q db.Querier) (mails []campaign.Campaign, err error) {
	for _, n := range a.Steps.Nodes() {
		if n.Type != SendMail {
			continue
		}
		c := a.Campaign(*n.Step)
		if err := campaign.CheckContent(ctx, q, c.Draft); err != nil {
			return nil, n.locate(err)
		}
		mails = append(mails, c)
	}
	return mails, nil
}

func (a Automation) checkSettings(ctx context.Context, q db.Querier) []error {
	_, from := mimemail.ParseMailbox("from", a.From)
	_, replyTo := mimemail.ParseMailbox("reply_to", a.ReplyTo)
	results := []error{from, replyTo,
		require(len(a.Steps) > 0, "steps", "automation.no_steps"),
		require(a.StopOnEvent == "" || a.StopOnEvent != a.Trigger.Name, "stop_on_event", "automation.stops_at_once"),
	}
	if a.ExitSegmentID != 0 {
		results = append(results, checkSegment(ctx, q, "exit_segment_id", a.ExitSegmentID),
			require(a.ExitSegmentID != a.Trigger.SegmentID, "exit_segment_id", "automation.stops_at_once"))
	}
	return results
}

func (a Automation) checkTrigger(ctx context.Context, q db.Querier) error {
	switch t := a.Trigger; t.Type {
	case OnTagged:
		return require(t.Tag != "", "trigger.tag", "automation.no_tag")
	case OnSegment:
		return checkSegment(ctx, q, "trigger.segment_id", t.SegmentID)
	case OnDate:
		f, err := knownField(ctx, q, "trigger.field", t.Field)
		if err != nil {
			return err
		}
		return require(f.Type == field.Date, "trigger.field", "automation.not_a_date", "Name", t.Field)
	case OnClicked:
		return require(strings.HasPrefix(t.URL, "https://") || strings.HasPrefix(t.URL, "http://"), "trigger.url", "automation.no_url")
	case OnEvent:
		return require(t.Name != "", "trigger.name", "automation.no_event_name")
	default:
		return nil
	}
}

func (a Automation) checkStep(ctx context.Context, q db.Querier, n Node) error {
	switch n.Type {
	case Branch:
		return a.checkBranch(ctx, q, n)
	case AddTag, RemoveTag:
		return require(n.Tag != "", "tag", "automation.no_tag")
	case AddToList, RemoveFromList:
		return checkList(ctx, q, "list_id", n.ListID)
	case SetField, ClearField:
		f, err := knownField(ctx, q, "field", n.Field)
		if err == nil && n.Type == SetField {
			fits := n.Value != "" && (f.Type == field.Text || f.Read(n.Value) != field.Misfit)
			err = require(fits, "value", "automation.value_misfits", "Name", n.Field)
		}
		return err
	default:
		return nil
	}
}

func (a Automation) checkBranch(ctx context.Context, q db.Querier, n Node) error {
	if n.If == InSegment {
		return checkSegment(ctx, q, "segment_id", n.SegmentID)
	}
	mail := slices.IndexFunc(n.Before, func(s *Step) bool { return s.Type == SendMail && s.Key == n.MailKey })
	switch {
	case mail < 0:
		return problem.Invalid("mail", "automation.no_earlier_mail")
	case !a.Track:
		return problem.Invalid("if", "automation.not_tracked")
	}
	return require(slices.ContainsFunc(n.Before[mail:], (*Step).isWait), "mail", "automation.no_time_to_read")
}

// require returns a problem if the condition does not hold.
func require(ok bool, field, id string, args ...string) error {
	if ok {
		return nil
	}
	return problem.Invalid(field, id, args...)
}

// notFoundAsInvalid turns "not found" into a problem of the input that named the thing.
func notFoundAsInvalid(err error, field, id string, args ...string) error {
	if problem.Is(err, problem.KindNotFound) {
		return problem.Invalid(field, id, args...)
	}
	return err
}

func checkList(ctx context.Context, q db.Querier, field string, id int64) error {
	_, err := contact.GetList(ctx, q, id)
	return notFoundAsInvalid(err, field, "automation.no_list")
}

func checkSegment(ctx context.Context, q db.Querier, field string, id int64) error {
	_, err := segment.Get(ctx, q, id)
	return notFoundAsInvalid(err, field, "automation.no_segment")
}

func knownField(ctx context.Context, q db.Querier, input, name string) (contact.Field, error) {
	if name == "" {
		return contact.Field{}, problem.Invalid(input, "automation.no_field")
	}
	f, err := contact.GetField(ctx, q, name)
	return f, notFoundAsInvalid(err, input, "automation.unknown_field", "Name", name)
}
