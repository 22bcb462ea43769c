package campaign

import (
	"cmp"
	"context"
	"slices"

	"postlane/internal/contact"
	"postlane/internal/content"
	"postlane/internal/db"
	"postlane/internal/document"
	"postlane/internal/link"
	"postlane/internal/locale"
	"postlane/internal/problem"
	"postlane/internal/render"
)

// Check returns the first reason for which a campaign must not be sent.
func (l Launcher) Check(ctx context.Context, q db.Querier, c Campaign) error {
	review, err := l.Review(ctx, q, c)
	if err != nil {
		return err
	}
	if len(review.Faults) > 0 {
		return review.Faults[0]
	}
	if c.Started() {
		return nil
	}
	first, err := contact.Recipients(ctx, q, c.Audience, 0, 1)
	if err == nil && len(first) == 0 {
		return problem.Invalid("list_ids", "campaign.no_recipients")
	}
	return err
}

// Review looks over a campaign as it will be sent. Its faults are every reason
// for which it must not be, but for an audience without a subscriber, which can
// take a scan to find out.
func (l Launcher) Review(ctx context.Context, q db.Querier, c Campaign) (review document.Review, err error) {
	known, err := MergeFields(ctx, q)
	if err == nil && c.Look == nil {
		c.Look, err = content.TakeSnapshot(ctx, q, c.LayoutID)
	}
	if err != nil {
		return review, err
	}
	design := c.Look.Design(link.New(l.Config.BaseURL, nil)) // A design has no signed links.
	if review, err = c.Review(design, known); err != nil {
		return review, err
	}
	verdicts := c.checkSender()
	for i, v := range c.Variants {
		verdicts = append(verdicts, document.InVariant(i, l.checkImages(ctx, q, v.Body)))
	}
	if review.HasLayout {
		verdicts = append(verdicts, document.InLayout(l.checkImages(ctx, q, design.Layout)))
	}
	if !c.Started() {
		verdicts = append(verdicts, checkAudience(ctx, q, c.Audience))
	}
	if !l.Config.LinksReachReaders() {
		verdicts = append(verdicts, problem.Conflict("campaign.links_unreachable", "URL", l.Config.BaseURL.String()))
	}
	for _, verdict := range verdicts {
		if fault, ok := problem.As(verdict); ok {
			review.Faults = append(review.Faults, fault)
		} else if verdict != nil {
			return review, verdict
		}
	}
	return review, nil
}

// CheckContent returns the first fault in a draft's sender and texts.
func CheckContent(ctx context.Context, q db.Querier, d Draft) error {
	d, err := d.tidy()
	if err != nil {
		return err
	}
	known, err := MergeFields(ctx, q)
	if err != nil {
		return err
	}
	return cmp.Or(append(d.checkSender(), d.Faults(known)...)...)
}

// MergeFields returns the fields that a campaign may use: the built-in ones,
// then the contacts' own.
func MergeFields(ctx context.Context, q db.Querier) ([]string, error) {
	custom, err := contact.FieldNames(ctx, q)
	return slices.Concat(render.NewsletterFields(), custom), err
}

// Source is the i-th variant as render takes it, still without design and attachments.
func (d Draft) Source(i int) render.Source {
	source := d.Variants[i].Source(render.Design{})
	source.Newsletter = true
	return source
}

// checkSender returns one verdict for each address, which is nil if it is well formed.
func (d Draft) checkSender() []error {
	_, fromProblem := render.ParseMailbox("from", d.From)
	_, replyToProblem := render.ParseMailbox("reply_to", d.ReplyTo)
	return []error{fromProblem, replyToProblem}
}

func (l Launcher) checkImages(ctx context.Context, q db.Querier, text string) error {
	address, err := content.MissingImage(ctx, q, l.Config.BaseURL, text)
	if address != "" {
		return problem.Invalid("body", "campaign.image_deleted", "URL", address)
	}
	return err
}

func checkAudience(ctx context.Context, q db.Querier, audience contact.Audience) error {
	if len(audience.ListIDs)+len(audience.SegmentIDs) == 0 {
		return problem.Invalid("list_ids", "campaign.no_audience")
	}
	return audience.Check(ctx, q)
}

// ReadersByLanguage counts the recipients of each variant, by its language.
func (d Draft) ReadersByLanguage(tally contact.Tally) map[locale.Lang]int64 {
	readers := make(map[locale.Lang]int64, len(d.Variants))
	for lang, count := range tally.Languages {
		readers[d.Variant(lang).Language] += count
	}
	return readers
}
