package page

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
)

// Each brand has its own public pages: "/b/tea/subscribe" is "/subscribe" in
// the brand "tea". The router and the handlers see only the latter, and
// Request.Path puts the brand back, so a visitor's links stay within it.

// ForEachBrand gives every brand its own pages at and below these paths. Each
// has one segment, or is the home page "/".
func (s *Site) ForEachBrand(paths ...string) {
	for _, path := range paths {
		s.branded[section(path)] = true
	}
}

// section is the first segment of a path, which may have a query.
func section(path string) string {
	path = strings.TrimPrefix(path, "/")
	if end := strings.IndexAny(path, "/?#"); end >= 0 {
		return path[:end]
	}
	return path
}

type slugKey struct{}

// enterBrand moves the brand from the path to the context. Pages that brands
// do not have, such as the admin, keep their one address.
func (s *Site) enterBrand(w http.ResponseWriter, r *http.Request) {
	if inside, isBrands := strings.CutPrefix(r.URL.Path, content.BrandsPath); isBrands {
		slug, path, _ := strings.Cut(inside, "/")
		r = r.Clone(context.WithValue(r.Context(), slugKey{}, slug))
		if slug != "" && s.branded[section(path)] {
			r.URL.Path, r.URL.RawPath = "/"+path, ""
		}
	}
	s.Router.ServeHTTP(w, r)
}

// Branding reads the brands and texts once for a request. The languages that an
// admin has added come with it.
func (r *Request) Branding() (*content.Branding, error) {
	if r.branding == nil {
		branding, err := r.site.branding.Get(r.Context())
		r.branding = func() (*content.Branding, error) { return branding, err }
		if err == nil && branding.Texts != nil {
			r.language.texts = branding.Texts
			r.chooseLanguage()
		}
	}
	return r.branding()
}

// findBrand reads the brand that the address names, if it names one.
func (r *Request) findBrand() error {
	slug, _ := r.Context().Value(slugKey{}).(string)
	if slug == "" {
		return nil
	}
	r.HideBrand()
	branding, err := r.Branding()
	if err != nil {
		return err
	}
	found, exists := branding.BrandAt(slug)
	if !exists {
		return problem.NotFound("page.not_found")
	}
	r.brand = &found
	return nil
}

// BrandID names the brand whose page this is.
func (r *Request) BrandID() int64 {
	if r.brand == nil {
		return content.FirstBrand
	}
	return r.brand.ID
}

// Brand is the brand whose page this is. It returns no error, so that an error page
// can be shown while the database is down.
func (r *Request) Brand() content.Brand {
	if r.brand == nil {
		if err := r.ShowAs(content.FirstBrand); err != nil {
			r.Report(err)
			return content.Brand{Name: "Postlane"}
		}
	}
	return *r.brand
}

// BrandOf returns a brand for a page to describe. Like Brand, it does not fail.
func (r *Request) BrandOf(id int64) content.Brand {
	branding, err := r.Branding()
	if err != nil {
		r.Report(err)
		return content.Brand{}
	}
	return branding.Of(id).Brand
}

// ShowAs makes this a page of the given brand, whatever the address says. It is
// for a page about something that belongs to a brand, such as a mail or a list.
func (r *Request) ShowAs(brandID int64) error {
	branding, err := r.Branding()
	if err == nil {
		r.brand = &branding.Of(brandID).Brand
	}
	return err
}

// HideBrand is for an answer that cannot tell which brand its visitor knows.
func (r *Request) HideBrand() { r.brand = &content.Brand{} }

// Path turns a path that starts with "/" into the address that a browser needs:
// under the base path, and within the brand if brands have such a page.
func (r *Request) Path(path string) string {
	if r.brand != nil && r.site.branded[section(path)] {
		path = r.brand.Path() + path
	}
	return r.site.Path(path)
}

// Brands offers the brands to choose from. It is empty if there is only one,
// since then no page asks.
func (r *Request) Brands() ([]Choice, error) {
	branding, err := r.Branding()
	if err != nil || !branding.HasBrands() {
		return nil, err
	}
	var choices []Choice
	for _, b := range branding.Brands() {
		choices = append(choices, Choice{Value: strconv.FormatInt(b.ID, 10), Label: b.Name})
	}
	return choices, nil
}

// brandName is empty if there is only one brand.
func (r *Request) brandName(id int64) (string, error) {
	branding, err := r.Branding()
	if err != nil || !branding.HasBrands() {
		return "", err
	}
	return branding.Of(id).Brand.Name, nil
}

// brand is what a layout shows of one.
type brand struct{ content.Brand }

// Stylesheet is the path of the CSS that sets the brand's colour, or empty.
func (b brand) Stylesheet() string {
	if b.Color == "" {
		return ""
	}
	return "/static/brand/" + strings.TrimPrefix(b.Color, "#") + ".css"
}
