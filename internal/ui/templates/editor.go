package templates

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/page"
	"postlane/internal/platform/email"
	"postlane/internal/transactional"
	"postlane/internal/ui/editor"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

type editorView struct {
	transactional.Template
	Editor  editor.View
	Example string // A call that sends it.
}

func isNew(r *page.Request) bool { return cmp.Or(r.PathValue("id"), "new") == "new" }

func pathOf(t transactional.Template) string {
	if t.ID == 0 {
		return root + "/new"
	}
	return fmt.Sprintf("%s/%d", root, t.ID)
}

// stored returns the template that the path names, or a new one to start from.
func (h handlers) stored(r *page.Request) (transactional.Template, error) {
	if !isNew(r) {
		return transactional.GetTemplate(r.Context(), h.db, r.ID("id"))
	}
	start, err := h.gallery().Start(r, r.Field("design"))
	if start.Body == "" {
		// The merge fields are passed in, since the catalog has its own use for double braces.
		starter := func(id string) string {
			return r.T(id, "Name", "{% if first_name %} {{ first_name }}{% endif %}", "Number", "{{ order.number }}", "URL", "{{ order.url }}")
		}
		if start.Subject = starter("transactional.starter_subject"); start.Format == render.Markdown {
			start.Body = starter("transactional.starter_body")
		}
	}
	return transactional.Template{Document: document.Of(start.Variant), Sample: cmp.Or(start.Sample, starterSample), RequireFields: true}, err
}

const starterSample = `{"first_name": "Ana", "order": {"number": 1042, "url": "https://example.com/orders/1042"}}`

func (h handlers) gallery() editor.Gallery { return editor.Gallery{DB: h.db, Library: h.library} }

// start shows the gallery, and then the editor with the chosen design.
func (h handlers) start(r *page.Request) error {
	if r.Checked("design") {
		return h.edit(r)
	}
	return h.gallery().Show(r, editor.Target{
		Title: r.T("transactional.new"), Back: page.Choice{Value: root, Label: r.T("nav.transactional")}, Method: "get", Path: root + "/new", HasData: true,
	})
}

// open returns the template that a request is about, as its form has it if it
// has one, and its preview.
func (h handlers) open(r *page.Request) (t transactional.Template, mail editor.Mail, err error) {
	if t, err = h.stored(r); err != nil {
		return t, mail, err
	}
	mail = editor.Mail{PreviewPath: pathOf(t) + "/preview", TestPath: pathOf(t) + "/test"}
	if t.Document, mail.Variant = editor.Open(r, t.Document); r.Method == http.MethodPost {
		readSettings(r, &t)
	}
	err = h.show(r, t, &mail)
	return t, mail, err
}

func readSettings(r *page.Request, t *transactional.Template) {
	t.Name, t.Sample, t.BrandID, t.RequireFields = r.Field("name"), r.Field("sample"), cmp.Or(r.Int("brand_id"), t.BrandID), r.Checked("require_fields")
}

// show fills the mail's variant with the template's sample data.
func (h handlers) show(r *page.Request, t transactional.Template, mail *editor.Mail) error {
	branding, err := h.library.Current(r.Context(), h.db)
	if err != nil {
		return err
	}
	mail.BrandID, mail.From = t.BrandID, branding.Of(t.BrandID).Brand.Sender(h.from).String()
	to, err := email.Parse(r.Member.Email)
	if err != nil {
		return err
	}
	preview, err := h.renderer.Preview(r.Context(), t, t.Variants[mail.Variant].Language, to)
	return mail.Show(r, preview, err)
}

func (h handlers) edit(r *page.Request) error {
	t, mail, err := h.open(r)
	if err != nil {
		return err
	}
	branding, err := h.library.Current(r.Context(), h.db)
	if err != nil {
		return err
	}
	view := editorView{Template: t, Editor: editor.View{
		Document: t.Document, Revision: t.Revision, Path: pathOf(t), Mail: mail, Fields: fieldsOf(t), Design: branding.Of(t.BrandID).Design(0),
	}.For(r)}
	if !isNew(r) {
		view.Example = h.example(t)
	}
	return r.Render("templates/edit", view)
}

func (h handlers) preview(r *page.Request) error {
	t, mail, err := h.open(r)
	if err != nil {
		return err
	}
	branding, err := h.library.Current(r.Context(), h.db)
	if err != nil {
		return err
	}
	if err := mail.Review(r, t.Document, branding.Of(t.BrandID).Design(0), nil); err != nil {
		return err
	}
	return mail.Answer(r)
}

func (h handlers) test(r *page.Request) error {
	_, mail, err := h.open(r)
	if err != nil {
		return err
	}
	return mail.SendTest(r, h.db)
}

func (h handlers) save(r *page.Request) error {
	t, err := h.stored(r)
	if err != nil {
		return err
	}
	readSettings(r, &t)
	t.Document = editor.Read(r)
	if err := h.library.StoreImages(r.Context(), h.db, t.Document); err != nil {
		return err
	}
	before := t.Revision
	if isNew(r) {
		t, err = transactional.CreateTemplate(r.Context(), h.db, r.Member.Actor(), t)
	} else {
		t.Revision, err = document.Save(r.Context(), h.db, pathOf(t), editor.Edit(r, before), func(tx pgx.Tx, revision int) (int, error) {
			t.Revision = revision
			saved, err := transactional.UpdateTemplate(r.Context(), tx, r.Member.Actor(), t)
			return saved.Revision, err
		})
	}
	if err != nil {
		return err
	}
	next := fmt.Sprintf("%s?variant=%d", pathOf(t), editor.Shown(r, t.Document))
	if t.Revision == before {
		return r.Done(next, "transactional.saved_nothing")
	}
	return r.Done(next, "transactional.saved", "Number", strconv.Itoa(t.Revision))
}

// fieldsOf lists what a template can print: the recipient's fields, and the
// values in its sample data, such as "order.number".
func fieldsOf(t transactional.Template) []string {
	names := []string{render.FieldFirstName, render.FieldLastName, render.FieldEmail}
	data, _ := transactional.ParseData([]byte(t.Sample)) // The preview reports a broken sample.
	return append(names, slices.DeleteFunc(editor.DataFields("", data), func(name string) bool { return slices.Contains(names, name) })...)
}

func (h handlers) example(t transactional.Template) string {
	var data bytes.Buffer
	if err := json.Compact(&data, []byte(t.Sample)); err != nil {
		data.WriteString("{}")
	}
	body := fmt.Sprintf(`{"to":"ana@example.org","template":%q,"data":%s}`, t.Name, &data)
	return fmt.Sprintf("curl %s \\\n  -H \"Authorization: Bearer $KEY\" \\\n  -d '%s'",
		h.links.URL("/api/v1/messages"), strings.ReplaceAll(body, `'`, `\u0027`))
}
