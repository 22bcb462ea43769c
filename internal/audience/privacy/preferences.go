package privacy

import (
	"cmp"
	"context"
	"maps"
	"net/url"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/form"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
)

// Reader is a person at their own preferences.
type Reader struct {
	// Contact has no ID once staff have deleted it, and no Email either once
	// the ledger has lost their mail. KeyHash then stands for the address.
	contact.Contact
	KeyHash  []byte
	IsErased bool
	// Proven is false for the holder of a newsletter's link, who may be somebody else.
	Proven bool
	// BrandID names the one brand that they see. Zero is the first.
	BrandID int64
	// MailedTo are the lists of the newsletter whose link they hold.
	MailedTo []int64
}

// MayChooseLists is false where a link of unknown origin would undo an opt-out
// from everything, or a complaint.
func (r Reader) MayChooseLists() bool {
	return r.Suppression == "" ||
		r.Proven && (r.Suppression == suppression.Unsubscribed || r.Suppression == suppression.Complained)
}

// HasOptedOut reports whether the suppression list keeps every newsletter from
// them for good. A bounce may be lifted.
func (r Reader) HasOptedOut() bool {
	return r.Suppression != "" && r.Suppression != suppression.Bounced
}

// Inputs returns the custom fields that are the reader's to edit, with their values.
func (r Reader) Inputs(ctx context.Context, q db.Querier) (form.Inputs, error) {
	inputs, err := form.ReaderInputs(ctx, q, cmp.Or(r.BrandID, content.FirstBrand))
	return inputs.Showing(r.Profile), err
}

// Preferences is what a reader chooses.
type Preferences struct {
	FirstName, LastName string
	Language            locale.Lang
	TrackingRefused     bool
	// Join and Leave name only what the reader changed, so that a page left
	// open does not undo what happened meanwhile.
	Join, Leave []int64
	// Answers is what the page has sent. Only the reader's Inputs are read from it.
	Answers url.Values
}

// Save stores a reader's choices.
func (r Reader) Save(ctx context.Context, q db.Querier, chosen Preferences, ip string) error {
	offered, err := r.Lists(ctx, q)
	if err != nil {
		return err
	}
	for _, id := range chosen.Join {
		if !hasList(offered, id) {
			return problem.Invalid("", "reader.list_closed")
		}
	}
	consent := history.Cause{Source: history.ByPreferences, IP: ip}
	inputs, err := r.Inputs(ctx, q)
	if err != nil {
		return err
	}
	edited, err := inputs.Edited(chosen.Answers).Read(chosen.Answers)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		_, err := contact.Update(ctx, tx, r.ID, consent, func(p *contact.Profile) {
			p.FirstName, p.LastName, p.Language, p.TrackingRefused = chosen.FirstName, chosen.LastName, chosen.Language, chosen.TrackingRefused
			maps.Copy(p.Fields, edited.Fields)
			p.Meanings = edited.Meanings
		})
		if err != nil {
			return err
		}
		if _, err := contact.Subscribe(ctx, tx, r.ID, chosen.Join, consent); err != nil {
			return err
		}
		_, err = contact.Unsubscribe(ctx, tx, r.ID, chosen.Leave, consent)
		return err
	})
}
