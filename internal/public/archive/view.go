package archive

import (
	"postlane/internal/page"
	"postlane/internal/platform/problem"
)

// view shows a reader their own copy of a mail.
func (h handlers) view(r *page.Request) error {
	recipient, signed := h.links.ReadView(r.PathValue("token"))
	if !signed {
		return problem.NotFound("campaign.view_invalid")
	}
	mail, err := h.newsletters.View(r.Context(), recipient)
	if err != nil {
		return err
	}
	return private(r, mail.HTML)
}

func (h handlers) viewTest(r *page.Request) error {
	html, err := h.newsletters.ViewTest(r.Context(), r.PathValue("token"))
	if err != nil {
		return err
	}
	return private(r, html)
}

// private answers with a mail that holds one reader's data.
func private(r *page.Request, html string) error {
	r.W.Header().Set("X-Robots-Tag", "noindex")
	return r.Sandboxed([]byte(html))
}
