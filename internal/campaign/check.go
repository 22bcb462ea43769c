package campaign

import (
	"cmp"
	"context"
	"slices"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/segment"
	"postlane/internal/platform/db"
	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/mimemail"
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
	// A feed may run before its first subscriber. Its issues then finish without a mail.
	if c.Started() || c.IsTemplate() || c.FeedID != 0 && c.Status == Scheduled {
		return nil
	}
	first, err := segment.Recipients(ctx, q, c.Audience, 0, 1)
	if err == nil && len(first) == 0 {
		return problem.Invalid("list_ids", "campaign.no_recipients")
	}
	return err
}

// Review finds the faults of a campaign as it will be sent. Unlike Check, it does not
// ask whether the audience has any subscriber, since that can take a scan.
func (l Launcher) Review(ctx context.Context, q db.Querier, c Campaign) (review document.Review, err error) {
	known, err := c.MergeFields(ctx, q)
	if err == nil && c.Snapshot == nil {
		c.Snapshot, err = c.takeSnapshot(ctx, q)
	}
	if err != nil {
		return review, err
	}
	var results []error
	for i, version := range c.AllVersions() {
		found, err := l.reviewVersion(ctx, q, version, known)
		if err != nil {
			return review, err
		}
		if i == 0 {
			review = found
		} else {
			review.Faults, review.Advice = addNew(review.Faults, i, found.Faults), addNew(review.Advice, i, found.Advice)
			review.BareFields = append(review.BareFields, slices.DeleteFunc(found.BareFields, func(f string) bool { return slices.Contains(review.BareFields, f) })...)
		}
		if slices.ContainsFunc(c.AllVersions()[:i], version.readsLike) {
			review.Advice = addNew(review.Advice, i, []*problem.Problem{{Kind: problem.KindInvalid, Field: "versions", ID: "abtest.same_as_another"}})
		}
	}
	if c.IsTemplate() && c.InArchive && l.RepeatsArchive(c.Draft) {
		review.Advice = append(review.Advice, &problem.Problem{Kind: problem.KindInvalid, Field: "in_archive", ID: "feed.repeats_archive"})
	}
	if c.AB != nil && c.AB.Wait > 0 && !c.Track {
		results = append(results, problem.Invalid("track", "abtest.needs_tracking"))
	}
	if !c.Started() {
		results = append(results, checkAudience(ctx, q, c.Audience))
	}
	if !l.Config.LinksReachReaders() {
		results = append(results, problem.Conflict("campaign.links_unreachable", "URL", l.Config.BaseURL.String()))
	}
	err = review.AddFaults(results...)
	return review, err
}

// reviewVersion looks over the sender and the texts of one Version.
func (l Launcher) reviewVersion(ctx context.Context, q db.Querier, c Campaign, known []string) (document.Review, error) {
	design := l.design(c)
	review, err := c.Review(design, known)
	if err != nil {
		return review, err
	}
	results := append(c.checkSender(), c.checkPosts())
	for i, v := range c.Variants {
		results = append(results, document.InVariant(i, l.checkImages(ctx, q, v.Body)))
	}
	if review.HasLayout {
		results = append(results, document.InLayout(l.checkImages(ctx, q, design.Layout)))
	}
	err = review.AddFaults(results...)
	return review, err
}

// design is Campaign.Design for a campaign with a Snapshot. It needs no key, since a design has no signed links.
func (l Launcher) design(c Campaign) render.Design {
	design := c.Snapshot.Design(link.New(l.Config.BaseURL, nil))
	design.Feed = c.Posts
	return design
}

// addNew adds the problems of a later version, but not those that it shares with A.
func addNew(all []*problem.Problem, version int, found []*problem.Problem) []*problem.Problem {
	for _, p := range found {
		if !slices.ContainsFunc(all, func(q *problem.Problem) bool { return p.Field == q.Field && p.Error() == q.Error() }) {
			placed, _ := problem.As(inVersion(version, p))
			all = append(all, placed)
		}
	}
	return all
}

func (c Campaign) readsLike(other Campaign) bool {
	return c.From == other.From && slices.Equal(c.Variants, other.Variants)
}

// CheckDraft is for a caller who gives a whole draft at once. It is stricter
// than Create and Update, which must save an editor's unfinished work.
func CheckDraft(ctx context.Context, q db.Querier, d Draft) error {
	if err := CheckContent(ctx, q, d); err != nil {
		return err
	}
	return d.Audience.Check(ctx, q)
}

// CheckContent returns the first fault in the sender and the texts of any version.
func CheckContent(ctx context.Context, q db.Querier, d Draft) error {
	d, err := d.tidy()
	if err != nil {
		return err
	}
	known, err := d.MergeFields(ctx, q)
	if err != nil {
		return err
	}
	for i, version := range (Campaign{Draft: d}).AllVersions() {
		if err := cmp.Or(append(version.checkSender(), version.Faults(known)...)...); err != nil {
			return inVersion(i, err)
		}
	}
	return nil
}

// MergeFields returns the fields that a campaign may use: the built-in ones,
// then the contacts' own.
func (d Draft) MergeFields(ctx context.Context, q db.Querier) ([]string, error) {
	custom, err := contact.FieldNames(ctx, q)
	if d.Posts != nil {
		return slices.Concat(render.NewsletterFields(), render.FeedFields(), custom), err
	}
	return slices.Concat(render.NewsletterFields(), d.DataFields, custom), err
}

// Source is the i-th variant as render takes it, still without design and attachments.
func (d Draft) Source(i int) render.Source {
	source := d.Variants[i].Source(render.Design{})
	source.Newsletter = true
	return source
}

// checkSender returns one result for each address, which is nil if it is well formed.
func (d Draft) checkSender() []error {
	_, fromProblem := mimemail.ParseMailbox("from", d.From)
	_, replyToProblem := mimemail.ParseMailbox("reply_to", d.ReplyTo)
	return []error{fromProblem, replyToProblem}
}

func (l Launcher) checkImages(ctx context.Context, q db.Querier, text string) error {
	address, err := content.MissingImage(ctx, q, l.Config.BaseURL.String(), text)
	if address != "" {
		return problem.Invalid("body", "campaign.image_deleted", "URL", address)
	}
	return err
}

func checkAudience(ctx context.Context, q db.Querier, audience segment.Audience) error {
	if len(audience.ListIDs)+len(audience.SegmentIDs) == 0 {
		return problem.Invalid("list_ids", "campaign.no_audience")
	}
	return audience.Check(ctx, q)
}

// ReadersByLanguage counts the recipients of each variant, by its language.
func (d Draft) ReadersByLanguage(tally segment.Tally) map[locale.Lang]int64 {
	readers := make(map[locale.Lang]int64, len(d.Variants))
	for lang, count := range tally.Languages {
		readers[d.Variant(lang).Language] += count
	}
	return readers
}
