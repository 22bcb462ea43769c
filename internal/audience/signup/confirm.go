package signup

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/form"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// Offer is what a confirmation link subscribes to, and where its holder stands.
type Offer struct {
	confirmation.Pending
	Lists []contact.List
	// Answers are those to the forms' questions. An application's fields are not shown.
	Answers form.Inputs
	// Onward is the page that the form wants shown after the confirmation, if any.
	Onward string

	Contact   contact.Contact // Zero for an address that is none.
	IsBlocked bool            // By staff, which no confirmation undoes.
}

// Receiving returns those of the lists that send to the holder now.
func (o Offer) Receiving() []contact.List {
	return slices.DeleteFunc(slices.Clone(o.Lists), func(list contact.List) bool { return o.Contact.StatusOn(list.ID) != contact.Subscribed })
}

// Read returns a link's offer, and changes nothing.
func Read(ctx context.Context, q db.Querier, secret string, now time.Time) (o Offer, err error) {
	if o.Pending, err = confirmation.Read(ctx, q, confirmation.Subscribe, secret, now); err != nil {
		return o, err
	}
	lists, err := contact.Lists(ctx, q)
	if err != nil {
		return o, err
	}
	if o.Lists = only(lists, o.ListIDs()); len(o.Lists) == 0 {
		return o, problem.NotFound("reader.list_closed")
	}
	if o.Contact, err = known(ctx, q, o.Address); err != nil {
		return o, err
	}
	o.Language = cmp.Or(o.Contact.Language, o.Language) // A form's or a browser's only fills a gap.
	reasons, err := suppression.Lookup(ctx, q, o.Address)
	if err != nil {
		return o, err
	}
	o.IsBlocked = slices.Contains(reasons[0], suppression.Manual)
	for i := range o.Signups {
		if err := o.addForm(ctx, q, &o.Signups[i]); err != nil {
			return o, err
		}
	}
	return o, nil
}

// addForm notes a form's answers. It drops those to fields that staff have deleted since.
func (o *Offer) addForm(ctx context.Context, q db.Querier, s *confirmation.Signup) error {
	if s.FormID == 0 {
		return nil
	}
	f, err := form.Get(ctx, q, s.FormID)
	if err != nil && !problem.Is(err, problem.KindNotFound) {
		return err
	}
	o.Onward = f.ConfirmedURL
	existing, err := contact.FieldNames(ctx, q)
	if err != nil {
		return err
	}
	maps.DeleteFunc(s.Fields, func(name, _ string) bool { return !slices.Contains(existing, name) })
	answered := slices.DeleteFunc(f.Questions, func(question form.Question) bool { return s.Fields[question.Field] == "" })
	for _, name := range slices.Sorted(maps.Keys(s.Fields)) {
		if !answered.Asks(name) { // The form has changed.
			answered = append(answered, form.Question{Field: name})
		}
	}
	inputs, err := answered.Inputs(ctx, q)
	o.Answers = slices.DeleteFunc(o.Answers, func(earlier form.Input) bool { return answered.Asks(earlier.Field) })
	o.Answers = append(o.Answers, inputs.Showing(contact.Profile{Fields: s.Fields, Meanings: s.Meanings})...)
	return err
}

// Confirm subscribes the owner of a link. A link does so once, so that it
// cannot undo a later opt-out. Shown is the revision that their page showed, if
// they came by one: a stranger's form may have changed the request since.
func Confirm(ctx context.Context, q db.Querier, secret string, shown int64, ip string, now time.Time) (Offer, error) {
	o, err := Read(ctx, q, secret, now)
	if err != nil || o.Used {
		return o, err
	}
	err = suppression.Exclusively(ctx, q, func(tx pgx.Tx) error {
		if first, err := confirmation.Use(ctx, tx, o.ID, cmp.Or(shown, o.Revision)); err != nil || !first {
			return err
		}
		// The detail is the other half of the evidence: when and from where the form came.
		cause := history.Cause{Source: history.ByConfirmation, IP: ip, Detail: o.CreatedAt.UTC().Format(time.RFC3339) + " " + o.IP}
		for _, s := range o.Signups {
			profile := contact.Profile{FirstName: o.FirstName, LastName: o.LastName, Language: o.Language, Fields: s.Fields, Meanings: s.Meanings, Tags: s.Tags}
			cause.Wording = s.Consent
			if o.Contact, err = contact.Join(ctx, tx, o.Address, profile, idsOf(only(o.Lists, s.ListIDs)), cause); err != nil {
				return err
			}
			if err := form.Count(ctx, tx, s.FormID, form.Counts{Confirmations: 1}, now); err != nil {
				return err
			}
		}
		return contact.NoteReturn(ctx, tx, o.Contact)
	})
	return o, err
}
