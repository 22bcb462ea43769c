package editor

import (
	"cmp"
	"net/url"
	"strconv"

	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

// Gallery has what a new mail can start from. A key names each: a format for a
// blank mail, the name of a built-in design, or the id of a saved one.
type Gallery struct {
	DB      db.Querier
	Library *content.Library
}

// Start is the beginning of a new mail.
type Start struct {
	document.Variant
	Sample string // The application's data that the design reads, as JSON, if any.
}

// Start returns what a key names, in the member's language. No key is blank Markdown.
func (g Gallery) Start(r *page.Request, key string) (Start, error) {
	start := Start{Variant: document.Variant{Language: r.Lang, Format: cmp.Or(render.Format(key), render.Markdown)}}
	if start.Format == render.Blocks {
		start.Body = blocks.Blank(r.Lang)
	}
	if start.Format.Valid() {
		return start, nil
	}
	if id, err := strconv.ParseInt(key, 10, 64); err == nil {
		saved, err := content.GetSavedDesign(r.Context(), g.DB, id)
		start.Format, start.Body = saved.Format, saved.Body
		return start, err
	}
	designs, err := g.builtIn(r)
	for _, design := range designs {
		if design.Name == key {
			start.Format, start.Subject, start.Preheader, start.Body, start.Sample = render.Blocks, design.Subject, design.Preheader, design.Body, design.Sample
			return start, nil
		}
	}
	return start, cmp.Or(err, problem.NotFound("editor.no_design"))
}

func (g Gallery) builtIn(r *page.Request) ([]blocks.Design, error) {
	branding, err := g.Library.Current(r.Context(), g.DB)
	if err != nil {
		return nil, err
	}
	return blocks.Designs(r.Lang, branding.Design(0).Brand.URL), nil
}

// Target is where the gallery sends the chosen key, as the field "design".
type Target struct {
	Title        string      // Of the gallery's page.
	Back         page.Choice // Zero on the page of designs itself.
	Method, Path string
	Fields       url.Values // Sent along.
	HasData      bool       // The mail gets an application's data.
}

type card struct {
	Target
	Key, Name string
	Saved     bool
}

type galleryView struct {
	Target
	Designs, Saved []card
}

// Show answers with the gallery's page.
func (g Gallery) Show(r *page.Request, target Target) error {
	designs, err := g.builtIn(r)
	if err != nil {
		return err
	}
	saved, err := content.SavedDesigns(r.Context(), g.DB, content.WholeDesign)
	if err != nil {
		return err
	}
	view := galleryView{Target: target}
	for _, design := range designs {
		if design.Sample == "" || target.HasData {
			view.Designs = append(view.Designs, card{Target: target, Key: design.Name, Name: design.Title})
		}
	}
	for _, design := range saved {
		view.Saved = append(view.Saved, card{Target: target, Key: strconv.FormatInt(design.ID, 10), Name: design.Name, Saved: true})
	}
	return r.Render("editor/gallery", view)
}
