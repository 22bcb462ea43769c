package automations

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/automation"
	"postlane/internal/campaign"
	"postlane/internal/page"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/transactional"
	"postlane/internal/ui/editor"
	"postlane/internal/writing/document"
)

// mailView is a step's mail as a request has it: stored, new, or as typed.
type mailView struct {
	Automation automation.Automation
	Campaign   campaign.Campaign
	Editor     editor.View
	Layouts    []page.Choice

	known []string // The fields that it may use.
}

func (h handlers) gallery() editor.Gallery { return editor.Gallery{DB: h.db, Library: h.library} }

func mailPath(r *page.Request) string {
	return pathOf(r.ID("id"), "/mails/"+url.PathEscape(r.PathValue("key")))
}

func (h handlers) openMail(r *page.Request) (v mailView, err error) {
	if v.Automation, err = h.get(r); err != nil {
		return v, err
	}
	step := automation.Step{Type: automation.SendMail}
	if n, err := v.Automation.Steps.Find(r.PathValue("key")); err == nil && n.Type == automation.SendMail {
		step = *n.Step
	} else { // New, or deleted while its text was being typed.
		start, err := h.gallery().Start(r, r.Field("design"))
		if err != nil {
			return v, err
		}
		step.Mail.Document = document.Of(start.Variant)
	}
	path := mailPath(r)
	mail := editor.Mail{PreviewPath: path + "/preview", TestPath: path + "/test"}
	if step.Mail.Document, mail.Variant = editor.Open(r, step.Mail.Document); r.Method == http.MethodPost {
		step.Mail.LayoutID = r.Int("layout_id")
	}
	if v.Campaign = v.Automation.Campaign(step); step.ID == 0 {
		path += "?" + addition(r).Encode()
	}
	preview, err := h.newsletters.Preview(r.Context(), v.Campaign, v.Campaign.Variants[mail.Variant].Language, 0)
	if err := mail.Show(r, preview, err); err != nil {
		return v, err
	}
	fields, err := v.Campaign.MergeFields(r.Context(), h.db)
	if err != nil {
		return v, err
	}
	branding, err := h.library.Current(r.Context(), h.db)
	if err != nil {
		return v, err
	}
	branding = branding.Of(v.Automation.BrandID)
	mail.From = cmp.Or(v.Campaign.From, branding.Brand.Sender(h.config.From).String())
	for _, layout := range branding.Layouts() {
		v.Layouts = append(v.Layouts, page.Choice{Value: text(layout.ID), Label: layout.Title(r.Lang)})
	}
	sample, _ := transactional.ParseData([]byte(v.Automation.Trigger.Sample)) // Saving has checked it.
	v.known = fields
	v.Editor = editor.View{
		Document: v.Campaign.Document, Revision: step.Revision, Path: path, Mail: mail, Design: v.Campaign.Design(branding), Newsletter: true,
		Fields: slices.Concat(fields, editor.DataFields(automation.EventField+".", sample)),
	}
	return v, nil
}

func (h handlers) mail(r *page.Request) error {
	view, err := h.openMail(r)
	if err != nil {
		return err
	}
	if view.Campaign.ID == 0 && r.Method == http.MethodGet && !r.Checked("type") {
		return problem.NotFound("automation.step_gone")
	}
	view.Editor = view.Editor.For(r)
	return r.Render("automations/mail", view)
}

func (h handlers) preview(r *page.Request) error {
	view, err := h.openMail(r)
	if err != nil {
		return err
	}
	mail := view.Editor.Mail
	if err := mail.Review(r, view.Campaign.Document, view.Editor.Design, view.known); err != nil {
		return err
	}
	return mail.Answer(r)
}

func (h handlers) saveMail(r *page.Request) error {
	written := editor.Read(r)
	if err := h.library.StoreImages(r.Context(), h.db, written); err != nil {
		return err
	}
	_, err := document.Save(r.Context(), h.db, mailPath(r), editor.Edit(r, 0), func(tx pgx.Tx, revision int) (int, error) {
		saved, err := h.editor(r).Edit(r.Context(), tx, r.ID("id"), func(p *automation.Plan) error {
			n, err := open(r, p)
			if err != nil {
				return err
			}
			if n.Revision != revision && r.Field("then") != "overwrite" {
				return document.ChangedMeanwhile()
			}
			n.Mail.Document, n.Mail.LayoutID = written, r.Int("layout_id")
			return nil
		})
		if err != nil {
			return 0, err
		}
		n, err := saved.Steps.Find(r.PathValue("key"))
		return n.Revision, err
	})
	if err != nil {
		return aboutThisStep(r, err)
	}
	return r.Done(pathOf(r.ID("id"), "#step-"+url.PathEscape(r.PathValue("key"))), "automation.saved")
}

// testMail answers the editor's script.
func (h handlers) testMail(r *page.Request) error {
	view, err := h.openMail(r)
	if err != nil {
		return err
	}
	to, err := editor.ReadTest(r)
	if err != nil {
		return err
	}
	if err := h.library.StoreImages(r.Context(), h.db, view.Campaign.Document); err != nil {
		return err
	}
	ids, err := h.newsletters.SendTest(r.Context(), view.Campaign, view.Campaign.Variants[view.Editor.Mail.Variant].Language, 0, to)
	if err != nil {
		return err
	}
	message, err := to.Await(r, h.db, ids)
	if err != nil {
		return err
	}
	return r.JSON(map[string]string{"message": message})
}

// testAll sends every mail of the automation to the member, at once.
func (h handlers) testAll(r *page.Request) error {
	a, err := h.get(r)
	if err != nil {
		return err
	}
	to, err := email.Parse(r.Member.Email)
	if err != nil {
		return err
	}
	ids, err := h.newsletters.SendTests(r.Context(), a, r.Lang, []email.Address{to})
	if err != nil {
		return err
	}
	message, err := editor.Test{to}.Await(r, h.db, ids)
	if err != nil {
		return err
	}
	r.Flash(message)
	return r.Redirect(pathOf(a.ID, ""))
}
