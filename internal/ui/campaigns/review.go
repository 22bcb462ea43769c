package campaigns

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/campaign/feed"
	"postlane/internal/page"
	"postlane/internal/platform/problem"
	"postlane/internal/ui"
	"postlane/internal/ui/editor"
	"postlane/internal/writing/document"
)

const maxFindings = 20

type reviewView struct {
	campaign.Campaign
	Shown            campaign.Campaign // The version in the preview.
	Mail             editor.Mail
	Faults, Warnings []finding
	NoAddress        bool // The brand has no postal address.
	Addressees       addressees
	Attachments      []campaign.Attachment
	Reach            *reach    // Nil until it is counted.
	Feed             feed.Feed // Of a template.
	Quota            string
	Language         string // Its name, if there is only one.
	At, Zone         string // What the schedule's form starts with.
}

// finding is a remark of the review, with the place in the editor to mend it.
// Where names the language or field, if the text does not.
type finding struct{ Where, Text, EditPath string }

// reach is who gets a campaign, and when.
type reach struct {
	segment.Tally
	campaign.Forecast
	ByLanguage, EmptyFields []share
	Misfits                 []contact.FieldCount // of the fields that its segments compare
}

type share struct {
	Name  string
	Count int64
}

// addressees names an audience's lists and segments.
type addressees struct{ Included, Excluded string }

// FieldsInOrder reports whether every reader is known to have the fields that the mail shows.
func (v reviewView) FieldsInOrder() bool {
	return len(v.Faults) == 0 && v.Reach != nil && len(v.Reach.EmptyFields) == 0
}

// ShownPath is the address of one of the pages of the version in the preview.
func (v reviewView) ShownPath(suffix string) string {
	return versionPath(v.ID, v.Shown.Letter(), suffix)
}

// Blocked reports whether the campaign is known to be unfit to send.
func (v reviewView) Blocked() bool {
	return len(v.Faults) > 0 || v.Reach != nil && v.Reach.Recipients == 0 && !v.IsTemplate()
}

func (h handlers) review(r *page.Request) error {
	c, err := h.get(r)
	if err != nil {
		return err
	}
	if c.Started() || c.Status == campaign.Cancelled || c.Status == campaign.Recurring {
		return h.report(r)
	}
	view := reviewView{Campaign: c, Quota: h.config.Rate.String(), Zone: r.Member.TimeZone}
	if len(c.Variants) == 1 {
		view.Language = r.LanguageName(c.Variants[0].Language)
	}
	if c.IsTemplate() {
		view.InArchive = c.InArchive && !h.launcher.RepeatsArchive(c.Draft)
		if view.Feed, err = feed.Get(r.Context(), h.db, c.ID); err != nil {
			return err
		}
	}
	if c.ScheduleZone != "" {
		view.Zone = c.ScheduleZone
	}
	if c.Status == campaign.Scheduled {
		view.At = c.ScheduledLocally().Format(campaign.WallClock)
	}
	version, _ := c.VersionNamed(r.PathValue("version")) // A, if that one has been removed.
	view.Shown = c.Version(version)
	if view.Mail, err = h.mail(r, view.Shown, editor.Shown(r, view.Shown.Document)); err != nil {
		return err
	}
	review, err := h.inspect(r, c)
	if err != nil {
		return err
	}
	view.Faults, view.Warnings = findings(r, c, review.Faults), findings(r, c, review.Advice)
	branding, err := h.library.Current(r.Context(), h.db)
	if err != nil {
		return err
	}
	view.NoAddress = branding.Of(c.Audience.BrandID).Brand.Address == ""
	if view.Addressees, err = h.addressees(r, c.Audience); err != nil {
		return err
	}
	if view.Attachments, err = campaign.ListAttachments(r.Context(), h.db, c.ID); err != nil {
		return err
	}
	if view.Reach, err = h.reach(r, c, review.BareFields); err != nil {
		return err
	}
	return r.Render("campaigns/review", view)
}

// inspect adds to the campaign's review the size of each language, as a sample reader gets it.
func (h handlers) inspect(r *page.Request, c campaign.Campaign) (document.Review, error) {
	review, err := h.launcher.Review(r.Context(), h.db, c)
	if err != nil {
		return review, err
	}
	for i := range c.Variants {
		preview, err := h.preview(r, c, i, 0)
		if _, isFault := problem.As(err); err != nil && !isFault {
			return review, err
		}
		review.AddSize(i, len(preview.HTML))
	}
	return review, nil
}

func findings(r *page.Request, c campaign.Campaign, problems []*problem.Problem) (all []finding) {
	for _, p := range problems[:min(len(problems), maxFindings)] {
		all = append(all, newFinding(r, c, p))
	}
	if extra := len(problems) - maxFindings; extra > 0 {
		all = append(all, finding{Text: r.N("campaign.more_warnings", int64(extra))})
	}
	return all
}

func newFinding(r *page.Request, c campaign.Campaign, p *problem.Problem) finding {
	letter, field := campaign.CutVersionField(p.Field)
	version, _ := c.VersionNamed(letter)
	f, variant, variants := finding{Text: p.Text(r.Lang)}, document.IndexOf(field), c.Version(version).Variants
	if field != "" {
		query := url.Values{"variant": {strconv.Itoa(variant)}}
		if id := p.Arg("BlockID"); id != "" {
			query.Set("block", id)
		}
		f.EditPath = r.Path(versionPath(c.ID, letter, "/edit?"+query.Encode()+"#"+field))
	}
	if name, _, _ := strings.Cut(field, "."); len(variants) > 1 && slices.Contains([]string{"subject", "preheader", "body"}, name) {
		f.Where = r.LanguageName(variants[variant].Language)
	} else if field == "from" || field == "reply_to" {
		f.Where = r.T("campaign." + field)
	}
	if letter != "" && p.Place != campaign.InVersion { // Its text names another place, such as a line.
		f.Where = strings.TrimSuffix(r.T("abtest.version", "Version", letter)+" · "+f.Where, " · ")
	}
	return f
}

func (h handlers) reach(r *page.Request, c campaign.Campaign, fields []string) (*reach, error) {
	if later, err := ui.ScansLater(r, h.db); err != nil || later {
		return nil, err
	}
	tally, err := segment.Count(r.Context(), h.db, c.Audience, segment.Details{Languages: len(c.Variants) > 1, Empty: fields})
	if err != nil {
		return nil, err
	}
	queue, err := h.queue(r)
	if err != nil {
		return nil, err
	}
	counted := &reach{Tally: tally, Forecast: queue.Next(tally.Recipients, c.SendAhead)}
	if readers := c.ReadersByLanguage(tally); len(c.Variants) > 1 {
		for _, v := range c.Variants {
			counted.ByLanguage = append(counted.ByLanguage, share{r.LanguageName(v.Language), readers[v.Language]})
		}
	}
	if counted.Misfits, err = c.Audience.Misfits(r.Context(), h.db); err != nil {
		return nil, err
	}
	known, err := c.MergeFields(r.Context(), h.db)
	for _, field := range fields {
		if tally.Empty[field] > 0 && slices.Contains(known, field) {
			counted.EmptyFields = append(counted.EmptyFields, share{field, tally.Empty[field]})
		}
	}
	return counted, err
}

func (h handlers) addressees(r *page.Request, audience segment.Audience) (addressees, error) {
	all, err := h.audienceChoices(r, audience.BrandID)
	lists, segments := all.ListsToExclude, all.Segments
	names := func(choices []page.Choice, ids []int64) (chosen []string) {
		for _, choice := range choices {
			if slices.ContainsFunc(ids, func(id int64) bool { return fmt.Sprint(id) == choice.Value }) {
				chosen = append(chosen, choice.Label)
			}
		}
		return chosen
	}
	return addressees{
		Included: strings.Join(append(names(lists, audience.ListIDs), names(segments, audience.SegmentIDs)...), ", "),
		Excluded: strings.Join(append(names(lists, audience.ExcludeListIDs), names(segments, audience.ExcludeSegmentIDs)...), ", "),
	}, err
}

// sendAhead marks the draft under review to overtake the campaigns that are sending.
func (h handlers) sendAhead(r *page.Request) error {
	c, err := h.get(r)
	if err != nil {
		return err
	}
	c.SendAhead = true
	if _, err := campaign.Update(r.Context(), h.db, c.ID, int(r.Int("revision")), c.Draft); err != nil {
		return err
	}
	return r.Redirect(pathOf(c.ID, "/review"))
}
