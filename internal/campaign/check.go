package campaign

import (
	"cmp"
	"context"
	"slices"

	"postlane/internal/contact"
	"postlane/internal/content"
	"postlane/internal/db"
	"postlane/internal/document"
	"postlane/internal/problem"
	"postlane/internal/render"
)

// Check returns the first reason for which a campaign must not be sent.
func (l Launcher) Check(ctx context.Context, q db.Querier, c Campaign) error {
	faults, err := l.Faults(ctx, q, c)
	if err != nil {
		return err
	}
	if len(faults) > 0 {
		return faults[0]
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

// Faults returns every reason for which a campaign must not be sent, but for
// an audience without a subscriber, which can take a scan to find out.
func (l Launcher) Faults(ctx context.Context, q db.Querier, c Campaign) ([]*problem.Problem, error) {
	known, err := MergeFields(ctx, q)
	if err != nil {
		return nil, err
	}
	verdicts := c.checkContent(known)
	for i := range c.Variants {
		verdicts = append(verdicts, l.checkImages(ctx, q, c.Draft, i))
	}
	if !c.Started() {
		verdicts = append(verdicts, checkAudience(ctx, q, c.Audience))
	}
	if !l.Config.LinksReachReaders() {
		verdicts = append(verdicts, problem.Conflict("campaign.links_unreachable", "URL", l.Config.BaseURL.String()))
	}
	var faults []*problem.Problem
	for _, verdict := range verdicts {
		if fault, ok := problem.As(verdict); ok {
			faults = append(faults, fault)
		} else if verdict != nil {
			return nil, verdict
		}
	}
	return faults, nil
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
	return cmp.Or(d.checkContent(known)...)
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

// checkContent returns one verdict for each rule, which is nil if it holds.
func (d Draft) checkContent(known []string) []error {
	_, fromProblem := render.ParseMailbox("from", d.From)
	_, replyToProblem := render.ParseMailbox("reply_to", d.ReplyTo)
	return append([]error{fromProblem, replyToProblem}, d.Faults(known)...)
}

func (l Launcher) checkImages(ctx context.Context, q db.Querier, d Draft, i int) error {
	address, err := content.MissingImage(ctx, q, l.Config.BaseURL, d.Variants[i].Body)
	if address != "" {
		return problem.Invalid(document.Field("body", i), "campaign.image_deleted", "URL", address)
	}
	return err
}

func checkAudience(ctx context.Context, q db.Querier, audience contact.Audience) error {
	if len(audience.ListIDs)+len(audience.SegmentIDs) == 0 {
		return problem.Invalid("list_ids", "campaign.no_audience")
	}
	return audience.Check(ctx, q)
}
