package design

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/page"
	"postlane/internal/platform/locale"
	"postlane/internal/ui/editor"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

// systemMail is one of the system mails with its text.
type systemMail struct {
	Mail content.SystemMail
	content.Wording
	design render.Design
}

func (m systemMail) Path() string { return systemMailsPath + "/" + string(m.Mail) }

// Edited reports whether any language differs from the original.
func (m systemMail) Edited() bool {
	return slices.ContainsFunc(m.Variants, func(v document.Variant) bool { return !m.Mail.IsOriginal(v) })
}

type systemMailView struct {
	systemMail
	Editor editor.View
}

func (h handlers) storedSystemMail(r *page.Request, mail content.SystemMail) (systemMail, error) {
	branding, err := h.branding(r)
	if err != nil {
		return systemMail{}, err
	}
	wording, err := branding.Wording(mail)
	return systemMail{Mail: mail, Wording: wording, design: branding.Design(0)}, err
}

func (h handlers) systemMails(r *page.Request) error {
	var rows []systemMail
	for _, mail := range content.SystemMails() {
		row, err := h.storedSystemMail(r, mail)
		if err != nil {
			return err
		}
		rows = append(rows, row)
	}
	return r.Render("design/system-mails", rows)
}

// openSystemMail returns the mail that the path names, as the form has it if
// there is one, and its preview with sample values.
func (h handlers) openSystemMail(r *page.Request) (m systemMail, shown editor.Mail, err error) {
	if m, err = h.storedSystemMail(r, content.SystemMail(r.PathValue("mail"))); err != nil {
		return m, shown, err
	}
	shown = editor.Mail{PreviewPath: m.Path() + "/preview", TestPath: m.Path() + "/test"}
	m.Document, shown.Variant = editor.Open(r, m.Document)
	v := m.Variants[shown.Variant]
	preview, err := editor.Preview(v.Source(m.design), m.Mail.Sample(v.Language))
	err = shown.Show(r, preview, cmp.Or(err, m.Mail.Check(document.Of(v))))
	return m, shown, err
}

func (h handlers) editSystemMail(r *page.Request) error {
	m, shown, err := h.openSystemMail(r)
	if err != nil {
		return err
	}
	return r.Render("design/system-mail", systemMailView{m, editor.View{
		Document: m.Document, Revision: m.Revision, Path: m.Path(), Mail: shown,
		Fields: m.Mail.FieldNames(), Design: m.design, FixedLanguages: len(m.Mail.Langs()),
	}.For(r)})
}

func (h handlers) previewSystemMail(r *page.Request) error {
	m, shown, err := h.openSystemMail(r)
	if err != nil {
		return err
	}
	if err := shown.Review(r, m.Document, m.design, m.Mail.FieldNames()); err != nil {
		return err
	}
	return shown.Answer(r)
}

func (h handlers) testSystemMail(r *page.Request) error {
	_, shown, err := h.openSystemMail(r)
	if err != nil {
		return err
	}
	return shown.SendTest(r, h.db)
}

// saveSystemMail stores the form. The button "restore" first puts the original
// text in the place of the language that is shown.
func (h handlers) saveSystemMail(r *page.Request) error {
	m, err := h.storedSystemMail(r, content.SystemMail(r.PathValue("mail")))
	if err != nil {
		return err
	}
	m.Document = editor.Read(r)
	if err := h.library.StoreImages(r.Context(), h.db, m.Document); err != nil {
		return err
	}
	shown, done := editor.Shown(r, m.Document), "design.system_mail_saved"
	if lang := m.Variants[shown].Language; r.Field("then") == "restore" {
		m.Variants[shown], done = m.Mail.Original(locale.Best(m.Mail.Langs(), string(lang))), "design.system_mail_restored"
		m.Variants[shown].Language = lang
	}
	_, err = document.Save(r.Context(), h.db, m.Path(), editor.Edit(r, m.Revision), func(tx pgx.Tx, revision int) (int, error) {
		return content.SaveWording(r.Context(), tx, r.Member.Actor(), m.Mail, content.Wording{Document: m.Document, Revision: revision})
	})
	if err != nil {
		return err
	}
	return r.Done(fmt.Sprintf("%s?variant=%d", m.Path(), shown), done)
}
