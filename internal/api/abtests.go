package api

import (
	"cmp"
	"slices"

	"postlane/internal/campaign"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

// abTest is part of a Writing, so a missing field keeps its value.
type abTest struct {
	Varies      *campaign.Aspect   `json:"varies,omitempty" enum:"subject,sender,content" doc:"By default subject."`
	Share       *int               `json:"share,omitempty" doc:"The percentage of readers who get a test mail. By default 30."`
	Metric      *campaign.Reaction `json:"metric,omitempty" enum:"clicked,opened" doc:"What the winner is picked by. By default clicked."`
	WaitMinutes *int64             `json:"wait_minutes,omitempty" doc:"From the last test mail to the choice of the winner, which needs track. 0 leaves it to you. By default 240."`
	Versions    *[]alternative     `json:"versions,omitempty" maxItems:"3" doc:"B, C and D; the campaign itself is A. An empty list ends the test. Left out of listings."`
}

type alternative struct {
	From string `json:"from,omitempty" doc:"In a test of senders."`
	VersionText
	Translations []VersionText `json:"translations,omitempty" maxItems:"19"`
}

// VersionText is one language of a version. What it leaves out is as in the campaign.
type VersionText struct {
	Language  locale.Lang   `json:"language,omitempty"`
	Subject   string        `json:"subject,omitempty" doc:"In a test of subjects or of content."`
	Preheader string        `json:"preheader,omitempty" doc:"In a test of content, like the format and the body."`
	Format    render.Format `json:"format,omitempty" enum:"markdown,html,text,blocks"`
	Body      string        `json:"body,omitempty"`
}

func showABTest(t *campaign.ABTest) *abTest {
	if t == nil {
		return nil
	}
	shown := &abTest{Varies: &t.Varies, Share: &t.Share, Metric: &t.Metric, WaitMinutes: new(int64(t.Wait.Minutes()))}
	if len(t.Others) > 0 {
		shown.Versions = new(convert(t.Others, showAlternative))
	}
	return shown
}

func showAlternative(a campaign.Alternative) alternative {
	texts := convert(a.Variants, func(v document.Variant) VersionText {
		return VersionText{v.Language, v.Subject, v.Preheader, v.Format, v.Body}
	})
	if len(texts) == 0 {
		return alternative{From: a.From}
	}
	return alternative{VersionText: texts[0], Translations: texts[1:]}
}

func (t *abTest) apply(d *campaign.Draft) {
	if t == nil {
		return
	}
	test := campaign.NewABTest()
	patch(&test, d.AB)
	patch(&test.Varies, t.Varies)
	patch(&test.Share, t.Share)
	patch(&test.Metric, t.Metric)
	if t.WaitMinutes != nil {
		test.Wait = campaign.Minutes(*t.WaitMinutes)
	}
	if t.Versions != nil {
		test.Others = convert(*t.Versions, func(a alternative) campaign.Alternative { return a.over(d.Document, test.Varies) })
	}
	d.AB = &test
}

// over completes a version with the campaign's own document.
func (a alternative) over(own document.Document, varies campaign.Aspect) campaign.Alternative {
	variants := convert(append([]VersionText{a.VersionText}, a.Translations...), func(t VersionText) document.Variant {
		v := own.Variant(t.Language)
		if varies != campaign.Content {
			v.Subject = ""
		}
		v.Language, v.Format, v.Body = cmp.Or(t.Language, v.Language), cmp.Or(t.Format, v.Format), cmp.Or(t.Body, v.Body)
		v.Subject, v.Preheader = cmp.Or(t.Subject, v.Subject), cmp.Or(t.Preheader, v.Preheader)
		return v
	})
	// A reader must not get another language for being in the test.
	for _, v := range own.Variants {
		if varies == campaign.Content && !slices.ContainsFunc(variants, func(given document.Variant) bool { return given.Language == v.Language }) {
			variants = append(variants, v)
		}
	}
	return campaign.Alternative{From: a.From, Variants: variants}
}
