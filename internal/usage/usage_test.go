package usage_test

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"slices"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/transactional"
	"postlane/internal/usage"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
)

type fixture struct {
	*testing.T
	campaigntest.Fixture
}

// setUp makes list 1, whose one subscriber has the field "code" and the tag "élève".
func setUp(t *testing.T) fixture {
	t.Parallel()
	f := fixture{t, campaigntest.New(t, testenv.DB(t), testenv.Config(t))}
	f.List("News", 1)
	_, err := contact.Update(t.Context(), f.DB, 1, history.Cause{}, func(p *contact.Profile) { p.Fields["code"], p.Tags = "A1", []string{"élève"} })
	testenv.Must(t, err)
	return f
}

func (f fixture) segment(name string, c segment.Condition) int64 {
	rule := segment.Rule{Match: segment.All, Groups: []segment.Group{{Match: segment.Any, Conditions: []segment.Condition{c}}}}
	saved, err := segment.Create(f.Context(), f.DB, name, rule)
	testenv.Must(f, err)
	return saved.ID
}

func (f fixture) draft(name, body string) {
	d := campaigntest.Draft(name, 1)
	d.Variants = append(d.Variants, document.Variant{Language: "fr", Subject: "Bonjour", Body: body})
	f.Create(d)
}

func (f fixture) template(name, body, sample string) {
	text := document.Of(document.Variant{Subject: "Hello", Body: body})
	_, err := transactional.CreateTemplate(f.Context(), f.DB, staff.Operator(), transactional.Template{Name: name, Document: text, Sample: sample})
	testenv.Must(f, err)
}

// wantDelete holds if exactly these users refuse the deletion, or it is done when none are given.
func (f fixture) wantDelete(thing usage.Thing, users ...string) {
	f.Helper()
	_, err := usage.Delete(f.Context(), f.DB, thing, staff.Operator(), history.Cause{})
	var got []string
	if inUse, ok := errors.AsType[*usage.InUseError](err); ok && problem.Is(err, problem.KindConflict) {
		for _, user := range inUse.Users {
			got = append(got, string(user.Kind)+" "+user.Name)
		}
	} else {
		testenv.Must(f, err)
	}
	if !slices.Equal(got, users) {
		f.Errorf("deleting %+v was refused by %q, want %q", thing, got, users)
	}
}

func TestATagIsUsedInAnySpelling(t *testing.T) {
	f := setUp(t)
	tag := usage.Thing{Kind: usage.Tag, Name: "élève"}
	saved := f.segment("Adults", segment.Condition{Subject: segment.OnTag, Operator: segment.IsNot, Value: "ELEVE"})
	f.segment("Others", segment.Condition{Subject: segment.OnLastName, Operator: segment.Is, Value: "élève"})

	f.wantDelete(tag, "segment Adults")
	f.wantDelete(usage.Thing{Kind: usage.Segment, ID: saved})
	f.wantDelete(tag)
}

func TestListsAndSegmentsAreUsedByAnyCampaignThatHasNotEnded(t *testing.T) {
	f := setUp(t)
	paid := usage.Thing{Kind: usage.List, ID: f.List("Paid", 1)}
	saved := usage.Thing{Kind: usage.Segment, ID: f.segment("Payers", segment.Condition{Subject: segment.OnList, Operator: segment.Is, Value: "2"})}
	d := campaigntest.Draft("Reminder", 1)
	d.Audience.ExcludeSegmentIDs = []int64{saved.ID}
	f.Start(d)
	d.Name, d.Audience.ExcludeListIDs = "Draft", []int64{paid.ID}
	f.Create(d)
	f.Exec(`INSERT INTO imports (list_id, name, status) VALUES (2, 'late.csv', 'running')`)
	// The campaign that has started keeps the rule that names the list.
	_, err := segment.Update(t.Context(), f.DB, saved.ID, "Payers",
		segment.Rule{Match: segment.All, Conditions: []segment.Condition{{Subject: segment.OnTag, Operator: segment.Is, Value: "paid"}}})
	testenv.Must(t, err)

	f.wantDelete(saved, "campaign Reminder", "campaign Draft")
	f.wantDelete(paid, "campaign Draft", "segment Payers", "import late.csv")

	f.Exec(`UPDATE campaigns SET status = 'cancelled'`)
	f.Exec(`UPDATE imports SET status = 'done'`)
	f.wantDelete(paid)
	f.wantDelete(saved)
}

func TestAFieldIsUsedWhereItIsPrintedOrTested(t *testing.T) {
	f := setUp(t)
	f.draft("Prints", "{% if code %}Yes{% endif %}")
	f.draft("Only the word", "Your code is {{ first_name }}")
	f.draft("Unfinished", "{% if code")
	tested, ab := campaigntest.Draft("In version B", 1), campaign.NewABTest()
	ab.Varies, ab.Others = campaign.Content, []campaign.Alternative{{Variants: []document.Variant{{Subject: "{{ code }}", Body: "Hello"}}}}
	tested.AB = &ab
	f.Create(tested)
	f.segment("Has one", segment.Condition{Subject: segment.OnField, Field: "code", Operator: segment.NotEmpty})
	f.template("from-the-contact", "{{ code }}", "")
	f.template("from-the-application", "{{ code }}", `{"code": "123"}`)
	f.Exec(`INSERT INTO layouts (name, html) VALUES ('Mine', '{{ content }} {{ code }}'), ('Plain', '<code>{{ content }}</code>')`)

	f.wantDelete(usage.Thing{Kind: usage.Field, Name: "code"},
		"campaign Prints", "campaign Unfinished", "campaign In version B", "segment Has one", "template from-the-contact", "layout Mine")
}

func TestSentCampaignsKeepTheirImagesUnlessOneIsTakenDown(t *testing.T) {
	f := setUp(t)
	var file bytes.Buffer
	testenv.Must(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 2, 2))))
	upload, err := content.SaveImage(t.Context(), f.DB, "cup.png", file.Bytes())
	testenv.Must(t, err)
	inBody := campaigntest.Draft("In the body", 1)
	inBody.Variants[0].Body = "![Cup](https://example.com" + upload.Path + ")"
	f.Start(inBody)
	f.Start(campaigntest.Draft("Without it", 1))
	f.Exec(`UPDATE brands SET logo_id = $1`, upload.ID)
	f.Start(campaigntest.Draft("As its logo", 1))
	f.Exec(`UPDATE brands SET logo_id = NULL`)
	f.Exec(`UPDATE campaigns SET status = 'finished'`)

	f.wantDelete(usage.Thing{Kind: usage.Image, ID: upload.ID}, "sent_campaign As its logo", "sent_campaign In the body")
	f.wantDelete(usage.Thing{Kind: usage.Image, ID: upload.ID, EvenIfSent: true})
}

func TestImagesAndLayouts(t *testing.T) {
	f := setUp(t)
	var file bytes.Buffer
	testenv.Must(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 2, 2))))
	upload, err := content.SaveImage(t.Context(), f.DB, "cup.png", file.Bytes())
	testenv.Must(t, err)
	cup, layout := usage.Thing{Kind: usage.Image, ID: upload.ID}, usage.Thing{Kind: usage.Layout}
	body := "![Cup](https://example.com" + upload.Path + ")"
	f.draft("Spring", body)
	f.template("receipt", body, "")
	f.Exec(`INSERT INTO system_mails (name, variants) VALUES ('reset', jsonb_build_array(jsonb_build_object('language', 'en', 'subject', 'Reset', 'body', $1::text)))`, body)
	f.Exec(`INSERT INTO saved_designs (kind, name, format, body) VALUES ('design', 'Tea', 'markdown', $1)`, body)
	testenv.Must(t, f.DB.QueryRow(t.Context(), `INSERT INTO layouts (name, html) VALUES ('Mine', $1) RETURNING id`, body).Scan(&layout.ID))
	f.Exec(`UPDATE campaigns SET layout_id = $1`, layout.ID)

	f.wantDelete(cup, "campaign Spring", "template receipt", "system_mail Reset", "layout Mine", "saved_design Tea")
	f.wantDelete(layout, "campaign Spring")

	f.Exec(`TRUNCATE campaigns, message_templates, system_mails, saved_designs CASCADE`)
	f.wantDelete(layout)
	f.wantDelete(cup)
	if _, err := usage.Delete(t.Context(), f.DB, cup, staff.Operator(), history.Cause{}); !problem.Is(err, problem.KindNotFound) {
		t.Errorf("deleting it again gives %v", err)
	}
}
