package page

import "postlane/internal/content"

// This file serves handlers that keep a page for many visitors.

// HTML returns one block of a page, without the layout, and answers nothing.
func (r *Request) HTML(name, block string, view any) (body []byte, err error) {
	err = r.site.templates.use(name, r, func(page *renderer) error {
		body, err = page.execute(block, view)
		return err
	})
	return body, err
}

// LookVersion tells apart the states of the brands and texts that a page can be written with.
func (r *Request) LookVersion() (int64, error) {
	look, err := r.site.look.Get(r.Context())
	if err != nil {
		return 0, err
	}
	return look.Version, nil
}

// BrandStylesheet is the path of the CSS that sets the brand's colour.
func (r *Request) BrandStylesheet() string { return brand{r.Brand()}.Stylesheet() }

// BrandOf returns a brand for a page to describe. Like Brand, it does not fail.
func (r *Request) BrandOf(id int64) content.Brand {
	look, err := r.site.look.Get(r.Context())
	if err != nil {
		r.Report(err)
		return content.Brand{}
	}
	return look.Of(id).Brand
}
