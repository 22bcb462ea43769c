package design

import (
	"postlane/internal/page"
	"postlane/internal/ui/editor"
	"postlane/internal/writing/content"
	"postlane/internal/writing/render"
)

// sampleNewsletter shows a design with a little of everything in it.
func sampleNewsletter(r *page.Request, design render.Design) (render.Preview, error) {
	fields := content.SampleReader()
	for _, name := range []string{render.FieldUnsubscribeURL, render.FieldPreferencesURL, render.FieldViewURL} {
		fields[name] = "#"
	}
	return editor.Preview(render.Source{
		Subject: r.T("design.sample_subject"), Body: r.T("design.sample_body", "Name", content.SampleFirstName),
		Format: render.Markdown, Language: r.Lang, Design: design, Newsletter: true,
	}, fields)
}

// answerPreview answers design.js, which shows a form's mail while it is typed.
func answerPreview(r *page.Request, preview render.Preview, err error) error {
	if err != nil {
		return err
	}
	return r.JSON(map[string]string{"html": preview.HTML})
}
