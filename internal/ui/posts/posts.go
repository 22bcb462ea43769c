// Package posts has the page on which a campaign gets its public title, and is
// published in the archive or withdrawn from it.
package posts

import (
	"strconv"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/campaign/newsletter/post"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/ui"
	"postlane/internal/writing/content"
)

type handlers struct {
	db        db.Querier
	links     link.Builder
	publisher post.Publisher
}

// Mount adds the page to the admin.
func Mount(admin *ui.Admin, q db.Querier, links link.Builder, publisher post.Publisher) {
	h := handlers{db: q, links: links, publisher: publisher}
	const path = "/admin/campaigns/{id}/post"
	admin.Get(staff.Editor, path, h.show, page.Heavy)
	admin.Post(staff.Editor, path, page.Form(h.publish, h.show), page.Heavy)
	admin.Post(staff.Editor, path+"/withdraw", h.withdraw)
}

func pathOf(id int64) string { return "/admin/campaigns/" + strconv.FormatInt(id, 10) + "/post" }

type view struct {
	campaign.Campaign
	CanPublish bool
	Titles     []title
	// These are zero unless the archive shows it.
	Post post.Post
	URL  string
}

// title is the field for one language.
type title struct{ Field, Language, Value, Subject string }

func titleField(lang locale.Lang) string { return "title." + string(lang) }

func (h handlers) show(r *page.Request) error {
	ctx := r.Context()
	c, err := campaign.Get(ctx, h.db, r.ID("id"))
	if err != nil {
		return err
	}
	v := view{Campaign: c, CanPublish: post.CanPublish(c)}
	for _, variant := range c.Variants {
		v.Titles = append(v.Titles, title{titleField(variant.Language), r.LanguageName(variant.Language), variant.Title, variant.Subject})
	}
	if v.Post, err = h.publisher.Current(ctx, c.ID); err == nil {
		brand, err := content.GetBrand(ctx, h.db, v.Post.BrandID)
		if err != nil {
			return err
		}
		v.URL = brand.Links(h.links).URL(v.Post.Path())
	} else if !problem.Is(err, problem.KindNotFound) {
		return err
	}
	return r.Render("posts/post", v)
}

func (h handlers) publish(r *page.Request) error {
	c, err := campaign.Get(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	titles := map[locale.Lang]string{}
	for _, variant := range c.Variants {
		titles[variant.Language] = r.Field(titleField(variant.Language))
	}
	if _, err := h.publisher.Publish(r.Context(), r.Member.Actor(), c.ID, int(r.Int("revision")), titles); err != nil {
		return err
	}
	return r.Done(pathOf(c.ID), "post.published")
}

func (h handlers) withdraw(r *page.Request) error {
	changed, err := campaign.SetInArchive(r.Context(), h.db, r.Member.Actor(), r.ID("id"), false)
	return ui.Confirm(r, pathOf(r.ID("id")), r.T("post.withdrawn"), changed, err)
}
