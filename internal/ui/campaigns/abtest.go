package campaigns

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"postlane/internal/campaign"
	"postlane/internal/page"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/document"
)

type abTestView struct {
	campaign.Campaign
	Test       campaign.ABTest // The stored one, or the defaults.
	Aspects    []campaign.Aspect
	Rows       []versionRow
	Waits      []page.Choice
	Wait       int64 // In minutes.
	Correcting bool
	CanAdd     bool
}

// versionRow is a version in the form. One that is not Used yet is offered empty.
type versionRow struct {
	Letter string
	Used   bool
	Lines  []versionLine
}

// versionLine is a subject in one language, or the sender.
type versionLine struct{ Field, Language, Value string }

func (h handlers) abTest(r *page.Request) error {
	c, err := h.get(r)
	if err != nil {
		return err
	}
	view := abTestView{Campaign: c, Test: campaign.NewABTest(), Aspects: campaign.Aspects(), Correcting: isCorrectable(c)}
	if r.Method == http.MethodGet && c.Status != campaign.Drafting && (!view.Correcting || c.AB == nil) {
		return r.Redirect(pathOf(c.ID, ""))
	}
	if c.AB != nil {
		view.Test = *c.AB
	} else if varies := campaign.Aspect(r.Field("varies")); slices.Contains(view.Aspects, varies) {
		view.Test.Varies = varies
	}
	view.CanAdd = !view.Correcting && c.Versions() < campaign.MaxVersions
	for version := range campaign.MaxVersions {
		if used := version < c.Versions(); used || view.CanAdd && view.Test.Varies != campaign.Content {
			view.Rows = append(view.Rows, h.versionRow(r, c, view.Test.Varies, version, used))
		}
	}
	view.Wait, view.Waits = int64(view.Test.Wait.Minutes()), waitChoices(r, view.Test.Wait)
	return r.Render("campaigns/abtest", view)
}

func (h handlers) versionRow(r *page.Request, c campaign.Campaign, varies campaign.Aspect, version int, used bool) versionRow {
	c = c.Version(version)
	row := versionRow{Letter: campaign.Letter(version), Used: used}
	add := func(field, language, value string) {
		if !used {
			value = ""
		}
		row.Lines = append(row.Lines, versionLine{campaign.VersionField(version, field), language, value})
	}
	if varies == campaign.Sender {
		add("from", "", h.sender(r, c))
		return row
	}
	for i, v := range c.Variants {
		language := ""
		if len(c.Variants) > 1 {
			language = r.LanguageName(v.Language)
		}
		add(document.Field("subject", i), language, v.Subject)
	}
	return row
}

func waitChoices(r *page.Request, chosen time.Duration) (choices []page.Choice) {
	waits := []time.Duration{time.Hour, 2 * time.Hour, 4 * time.Hour, 8 * time.Hour, 24 * time.Hour, 48 * time.Hour, 7 * 24 * time.Hour}
	if chosen != 0 && !slices.Contains(waits, chosen) {
		waits = append(waits, chosen)
		slices.Sort(waits)
	}
	for _, wait := range waits {
		choices = append(choices, page.Choice{Value: strconv.Itoa(int(wait.Minutes())), Label: r.T("abtest.after", "Duration", r.Duration(wait))})
	}
	return append(choices, page.Choice{Value: "0", Label: r.T("abtest.by_hand")})
}

// saveABTest stores the form. The field "then" names the button that was pressed.
func (h handlers) saveABTest(r *page.Request) error {
	c, err := h.get(r)
	if err != nil {
		return err
	}
	revision, next := int(r.Int("revision")), pathOf(c.ID, "/review")
	if r.Checked("correcting") && c.AB != nil {
		c.AB.Others = readAlternatives(r, c, c.AB.Varies)
		if _, err := campaign.Correct(r.Context(), h.db, r.Member.Actor(), c.ID, revision, c.Draft, false); err != nil {
			return err
		}
		return r.Done(pathOf(c.ID, ""), "campaign.corrected")
	}
	test := campaign.ABTest{
		Varies: campaign.Aspect(r.Field("varies")), Share: int(r.Int("share")), Metric: campaign.Reaction(r.Field("metric")), Wait: campaign.Minutes(r.Int("wait")),
	}
	test.Others = readAlternatives(r, c, test.Varies)
	switch removed, _ := c.VersionNamed(r.Field("remove")); {
	case r.Field("then") == "end":
		test.Others = nil
	case r.Field("then") == "add":
		test.Others = append(test.Others, campaign.Alternative{Variants: c.Variants})
		next = versionPath(c.ID, campaign.Letter(min(len(test.Others), campaign.MaxVersions-1)), "/edit")
	case r.Checked("edit"):
		next = versionPath(c.ID, r.Field("edit"), "/edit")
	case 0 < removed && removed <= len(test.Others):
		test.Others, next = slices.Delete(test.Others, removed-1, removed), pathOf(c.ID, "/ab-test?varies=content")
	case len(test.Others) == 0:
		return problem.Invalid("versions", "abtest.needs_two")
	}
	// The form says that picking the winner by itself turns tracking on.
	c.AB, c.Track = &test, c.Track || len(test.Others) > 0 && test.Wait > 0
	if _, err := campaign.Update(r.Context(), h.db, c.ID, revision, c.Draft); err != nil {
		return err
	}
	return r.Redirect(next)
}

// readAlternatives leaves out the versions that the form has empty. Whole mails are written in the editor.
func readAlternatives(r *page.Request, c campaign.Campaign, varies campaign.Aspect) (others []campaign.Alternative) {
	if varies == campaign.Content {
		if c.AB != nil && c.AB.Varies == campaign.Content {
			return c.AB.Others
		}
		return nil
	}
	for version := 1; version < campaign.MaxVersions; version++ {
		other := campaign.Alternative{From: r.Field(campaign.VersionField(version, "from"))}
		filled := other.From != ""
		for i, v := range c.Variants {
			subject := r.Field(campaign.VersionField(version, document.Field("subject", i)))
			other.Variants, filled = append(other.Variants, document.Variant{Language: v.Language, Subject: subject}), filled || subject != ""
		}
		if filled {
			others = append(others, other)
		}
	}
	return others
}

func (h handlers) pickWinner(r *page.Request) error {
	changed, err := campaign.PickWinner(r.Context(), h.db, r.Member.Actor(), r.ID("id"), r.Field("version"))
	return goOn(r, "", changed, err)
}
