package subscribe

import (
	"strings"

	"postlane/internal/audience/form"
	"postlane/internal/campaign/tracking"
	"postlane/internal/page"
	"postlane/internal/platform/email"
)

func isInFrame(r *page.Request) bool { return strings.Contains(r.URL.Path, form.FramePath) }

func bareInFrame(next page.Handler) page.Handler {
	return func(r *page.Request) error {
		if isInFrame(r) {
			r.Bare()
		}
		return next(r)
	}
}

// open gives the page the form's brand and language.
func (h handlers) open(r *page.Request) (v form.Page, err error) {
	v.Given = given(r)
	f, err := form.Get(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return v, err
	}
	if f.Language != "" {
		r.Speak(f.Language)
	}
	if v.Open, err = f.Open(r.Context(), h.db); err != nil {
		return v, err
	}
	// A page that the form leads on to needs the whole window.
	if v.Action = f.Path(); isInFrame(r) && f.ThanksURL == "" {
		v.Action += form.FramePath
	}
	if len(v.Lists) == 0 {
		return v, nil
	}
	return v, r.ShowAs(v.BrandID())
}

func (h handlers) showForm(r *page.Request) error {
	v, err := h.open(r)
	if err != nil {
		return err
	}
	if !tracking.IsMachine(r.Request) && !r.URL.Query().Has("lang") { // Changing the language is no further view.
		h.views.Add(v.ID, 1)
	}
	return show(r, v)
}

func (h handlers) submitForm(r *page.Request) error {
	v, err := h.open(r)
	if err != nil {
		return err
	}
	if _, err := email.Parse(r.Field("email")); err != nil { // Its field is the first, and so is its fault.
		return err
	}
	answers, err := v.Read(r.PostForm)
	if err != nil {
		return err
	}
	return h.submit(r, v.Form, answers)
}
