package page

// This file serves handlers that keep a page for many visitors.

// HTML returns one block of a page, without the layout, and answers nothing.
func (r *Request) HTML(name, block string, view any) (body []byte, err error) {
	err = r.site.templates.use(name, r, func(page *renderer) error {
		body, err = page.execute(block, view)
		return err
	})
	return body, err
}

// BrandStylesheet is the path of the CSS that sets the brand's colour.
func (r *Request) BrandStylesheet() string { return brand{r.Brand()}.Stylesheet() }
