// Package content keeps what all mails share: the brands, the layouts, the
// uploaded images, the wording of the system mails and the corrected texts.
package content

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

// Library keeps the Branding in memory for one process.
type Library struct {
	links   link.Builder
	current atomic.Pointer[Branding]
}

// NewLibrary returns a Library whose mails link to this site.
func NewLibrary(links link.Builder) *Library { return &Library{links: links} }

// Current returns the first brand's Branding as it is stored now. Unless that has
// changed, it costs one small query.
func (l *Library) Current(ctx context.Context, q db.Querier) (*Branding, error) {
	var version int64
	if err := q.QueryRow(ctx, `SELECT version FROM content_version`).Scan(&version); err != nil {
		return nil, fmt.Errorf("read the content's version: %w", err)
	}
	if branding := l.current.Load(); branding != nil && branding.Version == version {
		return branding, nil
	}
	// A change during these reads has a later version, so the next call sees it.
	branding, err := loadBranding(ctx, q, &common{Version: version, links: l.links})
	if err == nil {
		l.current.Store(branding)
	}
	return branding, err
}

// StoreImages applies StorePastedImages to each body of a document, in place.
func (l *Library) StoreImages(ctx context.Context, q db.Querier, d document.Document) error {
	for i, v := range d.Variants {
		body, err := StorePastedImages(ctx, q, l.links, v.Body)
		if err != nil {
			return document.InVariant(i, err)
		}
		d.Variants[i].Body = body
	}
	return nil
}

// Branding is one brand with the layouts and the system mails, at one moment.
// It is safe for concurrent use.
type Branding struct {
	Brand Brand
	*common

	// Each is compiled on first use.
	frames      map[frameKey]func() (*render.Frame, error)
	systemMails map[SystemMail][]func() (*render.Template, error)
}

type frameKey struct {
	layoutID int64
	lang     locale.Lang
}

// common is what the Brandings of all brands share.
type common struct {
	Version int64 // Grows with every change.
	Texts   locale.Corrections

	links     link.Builder
	zone      *time.Location
	brandings []*Branding // In the order of Brands.
	layouts   []Layout
	wordings  map[SystemMail]Wording
}

func loadBranding(ctx context.Context, q db.Querier, shared *common) (*Branding, error) {
	brands, err := Brands(ctx, q)
	if err != nil {
		return nil, err
	}
	if shared.layouts, err = loadLayouts(ctx, q); err != nil {
		return nil, err
	}
	if shared.wordings, err = loadWordings(ctx, q); err != nil {
		return nil, err
	}
	if shared.Texts, err = loadCorrections(ctx, q); err != nil {
		return nil, err
	}
	if shared.zone, err = db.TimeZone(ctx, q); err != nil {
		return nil, err
	}
	for _, brand := range brands {
		branding := &Branding{Brand: brand, common: shared}
		branding.prepare()
		shared.brandings = append(shared.brandings, branding)
	}
	return shared.brandings[0], nil
}

// Of returns the Branding of a brand at the same moment. An id that names none,
// such as 0, means the first brand.
func (l *Branding) Of(brandID int64) *Branding {
	for _, branding := range l.brandings {
		if branding.Brand.ID == brandID {
			return branding
		}
	}
	return l.brandings[0]
}

// Brands returns the first brand, and then the others by name.
func (l *Branding) Brands() []Brand {
	brands := make([]Brand, len(l.brandings))
	for i, branding := range l.brandings {
		brands[i] = branding.Brand
	}
	return brands
}

// HasBrands reports whether there are several.
func (l *Branding) HasBrands() bool { return len(l.brandings) > 1 }

// BrandAt returns the brand that has or had this slug.
func (l *Branding) BrandAt(slug string) (Brand, bool) {
	for _, branding := range l.brandings {
		if branding.Brand.answersTo(slug) {
			return branding.Brand, true
		}
	}
	return Brand{}, false
}

func (l *Branding) prepare() {
	l.frames = map[frameKey]func() (*render.Frame, error){}
	l.systemMails = map[SystemMail][]func() (*render.Template, error){}
	for _, lang := range l.Texts.Langs() {
		for _, layout := range l.layouts {
			compile := func() (*render.Frame, error) { return render.NewFrame(l.Design(layout.ID), lang) }
			l.frames[frameKey{layout.ID, lang}] = sync.OnceValues(compile)
		}
	}
	for mail, wording := range l.wordings {
		for _, v := range wording.Variants {
			compile := func() (*render.Template, error) { return render.Compile(v.Source(l.Design(0))) }
			l.systemMails[mail] = append(l.systemMails[mail], sync.OnceValues(compile))
		}
	}
}

// Frame returns the brand in a layout, for literal bodies. Zero is the brand's own layout.
func (l *Branding) Frame(layoutID int64, lang locale.Lang) (*render.Frame, error) {
	compile := l.frames[frameKey{cmp.Or(layoutID, l.Brand.LayoutID), l.Texts.Match(string(lang))}]
	if compile == nil {
		return nil, errNoLayout()
	}
	return compile()
}

// SystemMail returns a system mail in the language that suits lang.
func (l *Branding) SystemMail(mail SystemMail, lang locale.Lang) (*render.Template, error) {
	wording, err := l.Wording(mail)
	if err != nil {
		return nil, err
	}
	return l.systemMails[mail][wording.VariantIndex(lang)]()
}

// LanguageOf picks the language of a system mail that suits the first usable preference.
func (l *Branding) LanguageOf(mail SystemMail, preferences ...string) locale.Lang {
	var written []locale.Lang
	for _, v := range l.wordings[mail].Variants {
		written = append(written, v.Language)
	}
	return locale.Best(written, preferences...)
}

// change runs a write and gives the content a new version. Taking that
// row first also puts concurrent changes in order.
func change(ctx context.Context, q db.Querier, write func(tx pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE content_version SET version = version + 1`); err != nil {
			return err
		}
		return write(tx)
	})
}
