// Package archive shows newsletters as web pages: a reader's own copy, and the
// public archive with its feed.
package archive

import (
	"cmp"
	"strconv"
	"time"

	"postlane/internal/campaign"
	"postlane/internal/contact"
	"postlane/internal/db"
	"postlane/internal/link"
	"postlane/internal/locale"
	"postlane/internal/newsletter"
	"postlane/internal/page"
	"postlane/internal/problem"
	"postlane/internal/render"
)

const pageSize = 20

type handlers struct {
	db    db.Querier
	links link.Builder
	press *newsletter.Press
}

// Mount adds the pages to the site.
func Mount(site *page.Site, q db.Querier, links link.Builder, press *newsletter.Press) {
	h := handlers{db: q, links: links, press: press}
	site.Get("/view/{token}", h.view, page.Heavy)
	site.Get(newsletter.TestViewPath+"{token}", h.viewTest, page.Heavy)
	site.Get("/archive", h.index, page.Heavy)
	site.Get("/archive/feed.xml", h.feed, page.Heavy)
	site.Get("/archive/{id}", h.show, page.Heavy)
}

func (h handlers) view(r *page.Request) error {
	recipient, signed := h.links.ReadView(r.PathValue("token"))
	if !signed {
		return problem.NotFound("campaign.view_invalid")
	}
	mail, err := h.press.View(r.Context(), recipient)
	if err != nil {
		return err
	}
	return private(r, mail.HTML)
}

func (h handlers) viewTest(r *page.Request) error {
	html, err := h.press.ViewTest(r.Context(), r.PathValue("token"))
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

func (h handlers) show(r *page.Request) error {
	c, err := campaign.Get(r.Context(), h.db, r.ID("id"))
	if problem.Is(err, problem.KindNotFound) || err == nil && !c.Public() {
		return problem.NotFound("campaign.archive_missing") // One answer, so that drafts cannot be counted.
	}
	if err != nil {
		return err
	}
	mail, err := h.press.Archive(r.Context(), c, wanted(r))
	if err != nil {
		return err
	}
	return r.Sandboxed([]byte(mail.HTML))
}

// wanted is the visitor's language. The address may name one that only campaigns have.
func wanted(r *page.Request) locale.Lang {
	if lang := r.Field("lang"); lang != "" {
		return locale.Lang(lang)
	}
	return r.Lang
}

// issue is a campaign as the public sees it.
type issue struct {
	render.Preview
	Path     string
	Language locale.Lang
	Date     time.Time
}

type indexView struct {
	Issues       []issue
	Pager        page.Pager
	CanSubscribe bool
}

func (h handlers) index(r *page.Request) error {
	issues, more, err := h.issues(r, r.Offset(pageSize))
	if err != nil {
		return err
	}
	lists, err := contact.PublicLists(r.Context(), h.db)
	if err != nil {
		return err
	}
	return r.Render("archive/index", indexView{Issues: issues, Pager: r.Pages(more), CanSubscribe: len(lists) > 0})
}

func (h handlers) issues(r *page.Request, offset int) (issues []issue, more bool, err error) {
	campaigns, err := campaign.Archived(r.Context(), h.db, offset, pageSize+1)
	if err != nil {
		return nil, false, err
	}
	for _, c := range campaigns[:min(len(campaigns), pageSize)] {
		lang := c.Variant(wanted(r)).Language
		mail, err := h.press.Archive(r.Context(), c, lang)
		if _, needsAReader := problem.As(err); needsAReader {
			continue // One such template must not take the whole archive down.
		}
		if err != nil {
			return nil, false, err
		}
		mail.Subject = cmp.Or(mail.Subject, r.Date(c.StartedAt)) // A subject may be nothing but fields.
		issues = append(issues, issue{Preview: mail, Path: "/archive/" + strconv.FormatInt(c.ID, 10), Language: lang, Date: c.StartedAt})
	}
	return issues, len(campaigns) > pageSize, nil
}
