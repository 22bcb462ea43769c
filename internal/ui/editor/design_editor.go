package editor

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"

	"github.com/jackc/pgx/v5"

	"postlane/internal/page"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

type designView struct {
	content.SavedDesign
	Editor View
}

func designPath(d content.SavedDesign) string {
	if d.ID == 0 {
		return designsPath + "/new"
	}
	return fmt.Sprintf("%s/%d", designsPath, d.ID)
}

// newDesign shows the gallery, and then the editor with the chosen start.
func (g Gallery) newDesign(r *page.Request) error {
	if r.Checked("design") {
		return g.editDesign(r)
	}
	return g.Show(r, Target{
		Title: r.T("editor.new_design"), Back: page.Choice{Value: designsPath, Label: r.T("editor.designs")}, Method: "get", Path: designsPath + "/new",
	})
}

// storedDesign returns the design that the path names, or the start of a new one.
func (g Gallery) storedDesign(r *page.Request) (content.SavedDesign, error) {
	if r.PathValue("id") != "" {
		return content.GetSavedDesign(r.Context(), g.DB, r.ID("id"))
	}
	start, err := g.Start(r, r.Field("design"))
	return content.SavedDesign{Format: start.Format, Body: start.Body}, err
}

// showDesign previews a design as a newsletter. A design has no subject, so its name stands in.
func (g Gallery) showDesign(r *page.Request, name string, d document.Document, mail *Mail) (render.Design, error) {
	branding, err := g.Library.Current(r.Context(), g.DB)
	if err != nil {
		return render.Design{}, err
	}
	d.Variants[0].Subject = cmp.Or(name, r.T("editor.new_design"))
	preview, err := Preview(d.Variants[0].Source(branding.Design(0)), content.SampleReader())
	return branding.Design(0), mail.Show(r, preview, err)
}

func (g Gallery) editDesign(r *page.Request) error {
	saved, err := g.storedDesign(r)
	if err != nil {
		return err
	}
	key := url.PathEscape(cmp.Or(r.PathValue("id"), r.Field("design"), string(render.Markdown)))
	view := View{Revision: saved.Revision, Path: designPath(saved), Fields: render.NewsletterFields(), Newsletter: true, BodyOnly: true}
	view.Mail = Mail{PreviewPath: designsPath + "/" + key + "/preview", TestPath: designsPath + "/test"}
	if view.Document, _ = Open(r, document.Of(document.Variant{Language: r.Lang, Format: saved.Format, Body: saved.Body})); r.Method == http.MethodPost {
		saved.Name = r.Field("name")
	}
	if view.Design, err = g.showDesign(r, saved.Name, view.Document, &view.Mail); err != nil {
		return err
	}
	return r.Render("editor/design", designView{saved, view.For(r)})
}

func (g Gallery) previewDesign(r *page.Request) error {
	var mail Mail
	d, _ := Open(r, document.Document{})
	design, err := g.showDesign(r, r.Field("name"), d, &mail)
	if err != nil {
		return err
	}
	if err := mail.Review(r, d, design, nil); err != nil {
		return err
	}
	return mail.Answer(r)
}

func (g Gallery) testDesign(r *page.Request) error {
	var mail Mail
	d, _ := Open(r, document.Document{})
	if _, err := g.showDesign(r, r.Field("name"), d, &mail); err != nil {
		return err
	}
	return mail.SendTest(r, g.DB)
}

func (g Gallery) saveDesign(r *page.Request) error {
	saved, err := g.storedDesign(r)
	if err != nil {
		return err
	}
	if err := g.readDesign(r, &saved); err != nil {
		return err
	}
	if saved.ID == 0 {
		saved, err = content.SaveDesign(r.Context(), g.DB, r.Member.Actor(), saved)
	} else {
		_, err = document.Save(r.Context(), g.DB, designPath(saved), Edit(r, saved.Revision), func(tx pgx.Tx, revision int) (int, error) {
			saved.Revision = revision
			changed, err := content.SaveDesign(r.Context(), tx, r.Member.Actor(), saved)
			return changed.Revision, err
		})
	}
	if err != nil {
		return err
	}
	return r.Done(designPath(saved), "editor.design_saved")
}

// readDesign takes the name and the body from the form, and stores the images that were pasted in it.
func (g Gallery) readDesign(r *page.Request, saved *content.SavedDesign) error {
	d := Read(r)
	err := g.Library.StoreImages(r.Context(), g.DB, d)
	saved.Name, saved.Format, saved.Body = r.Field("name"), d.Variants[0].Format, d.Variants[0].Body
	return err
}
