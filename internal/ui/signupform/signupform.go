// Package signupform serves the settings page with the address of the hosted
// sign-up page and the form to embed on another site.
package signupform

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"postlane/internal/confirmation"
	"postlane/internal/contact"
	"postlane/internal/content"
	"postlane/internal/db"
	"postlane/internal/link"
	"postlane/internal/locale"
	"postlane/internal/page"
	"postlane/internal/staff"
	"postlane/internal/ui"
)

//go:embed form.html
var formSource string

var formTemplate = template.Must(template.New("form").Parse(formSource))

type handlers struct {
	db    db.Querier
	links link.Builder
}

// Mount adds the page to the admin.
func Mount(admin *ui.Admin, q db.Querier, links link.Builder) {
	admin.Get(staff.Editor, "/admin/settings/signup", handlers{db: q, links: links}.show)
}

// form is the data that form.html is executed with.
type form struct {
	Action    string
	Lists     []contact.List
	Language  locale.Lang
	WithNames bool
}

// T is in the form's language, not the admin's.
func (f form) T(id string) string { return locale.T(f.Language, id) }

type view struct {
	form
	BrandID   int64
	Choices   []page.Choice
	Chosen    []int64
	HostedURL string
	HTML      string
	Waiting   int64
}

func (h handlers) show(r *page.Request) error {
	public, err := contact.PublicLists(r.Context(), h.db)
	if err != nil {
		return err
	}
	brand, err := content.GetBrand(r.Context(), h.db, cmp.Or(r.Int("brand_id"), content.FirstBrand))
	if err != nil {
		return err
	}
	public = contact.OfBrand(public, brand.ID)
	v := view{BrandID: brand.ID, form: form{Language: locale.Match(r.Field("language"), string(r.Lang)), WithNames: r.Checked("names")}}
	if v.Waiting, err = confirmation.Waiting(r.Context(), h.db, time.Now()); err != nil {
		return err
	}
	ticked, query := r.IDs("list"), url.Values{}
	for _, list := range public {
		id := strconv.FormatInt(list.ID, 10)
		v.Choices = append(v.Choices, page.Choice{Value: id, Label: list.Label()})
		if len(ticked) == 0 || slices.Contains(ticked, list.ID) {
			v.Lists, v.Chosen = append(v.Lists, list), append(v.Chosen, list.ID)
			query.Add("list", id)
		}
	}
	v.Action = brand.Links(h.links).URL("/subscribe")
	v.HostedURL = v.Action
	if len(v.Lists) < len(public) {
		v.HostedURL += "?" + query.Encode()
	}
	var html strings.Builder
	if err := formTemplate.Execute(&html, v.form); err != nil {
		return fmt.Errorf("write the sign-up form: %w", err)
	}
	v.HTML = strings.TrimSpace(html.String())
	return r.Render("signup/embed", v)
}
