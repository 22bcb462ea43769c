package transactional

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/memory"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

// Filler makes messages from templates. That happens before a message is
// stored, so its sender hears of any error, and no later edit changes it.
type Filler struct {
	db       db.Querier
	library  *content.Library
	compiled sync.Map // A branded template to its *cached.
}

// cached is locked while it compiles, so that a burst of messages compiles a template once.
type cached struct {
	sync.Mutex
	latest *compiled
}

// branded is a template in the name of a brand.
type branded struct{ id, brandID int64 }

// version is one revision of that in one look.
type version struct {
	branded
	look     int64
	revision int
}

type compiled struct {
	version
	document.Document
	templates []*render.Template // One for each variant.
}

// NewFiller returns a Filler, which is safe for concurrent use.
func NewFiller(q db.Querier, library *content.Library) *Filler {
	return &Filler{db: q, library: library}
}

// Fill gives a message for one recipient the subject and bodies of the named
// template. If the recipient is a contact, their fields lie under the data,
// and their language counts unless the message has one. So does the template's brand.
func (f *Filler) Fill(ctx context.Context, m *Message, name string, data render.Fields) error {
	// One round trip, as this runs for each request. Asking every time makes an
	// edit count at once in every process.
	var stored version
	var person contact.Profile
	err := f.db.QueryRow(ctx, `
		SELECT t.id, t.revision, t.brand_id, (SELECT version FROM content_version),
			coalesce(c.first_name, ''), coalesce(c.last_name, ''), coalesce(c.language, ''), c.fields, c.meanings
		FROM message_templates t LEFT JOIN contacts c ON c.email_key = $2 WHERE t.name = $1`,
		strings.ToLower(name), m.To[0].Key()).
		Scan(&stored.id, &stored.revision, &stored.brandID, &stored.look,
			&person.FirstName, &person.LastName, &person.Language, &person.Fields, &person.Meanings)
	if errors.Is(err, pgx.ErrNoRows) {
		return problem.Invalid("template", "transactional.unknown_template", "Name", fmt.Sprintf("%.70s", name))
	}
	if err != nil {
		return fmt.Errorf("find a template: %w", err)
	}
	m.BrandID = cmp.Or(m.BrandID, stored.brandID)
	stored.brandID = m.BrandID
	template, err := f.atVersion(ctx, stored)
	if err != nil {
		return err
	}
	i := template.VariantIndex(cmp.Or(m.Language, person.Language))
	if m.Priority < delivery.PriorityReset {
		const perByte = memory.Heavy / render.MaxBody
		if err := memory.Need(ctx, perByte*int64(len(template.Variants[i].Body))); err != nil {
			return err
		}
	}
	mail, err := template.templates[i].Preview(reader(m.To[0], person, data))
	if err != nil {
		return problem.InField("data", err)
	}
	m.Subject, m.HTML, m.Text, m.Language = mail.Subject, mail.HTML, mail.Text, template.Variants[i].Language
	return nil
}

// Preview shows a template, saved or not, in a language and with its sample data.
func (f *Filler) Preview(ctx context.Context, t Template, lang locale.Lang, to email.Address) (render.Preview, error) {
	data, err := ParseData([]byte(t.Sample))
	if err != nil {
		return render.Preview{}, problem.InField("sample", err)
	}
	look, err := f.library.Current(ctx, f.db)
	if err != nil {
		return render.Preview{}, err
	}
	variant, err := t.compile(t.Variant(lang), look.Of(t.BrandID).Design(0))
	if err != nil {
		return render.Preview{}, err
	}
	return variant.Preview(reader(to, contact.Profile{}, data))
}

// atVersion returns a template compiled at this version, or a later one.
func (f *Filler) atVersion(ctx context.Context, wanted version) (*compiled, error) {
	entry, _ := f.compiled.LoadOrStore(wanted.branded, &cached{})
	cache := entry.(*cached)
	cache.Lock()
	defer cache.Unlock()
	if cache.latest != nil && cache.latest.version == wanted {
		return cache.latest, nil
	}
	look, err := f.library.Current(ctx, f.db)
	if err != nil {
		return nil, err
	}
	t, err := GetTemplate(ctx, f.db, wanted.id)
	if err != nil {
		return nil, err
	}
	fresh := &compiled{version: version{wanted.branded, look.Version, t.Revision}, Document: t.Document}
	for _, v := range t.Variants {
		variant, err := t.compile(v, look.Of(wanted.brandID).Design(0))
		if err != nil {
			return nil, err
		}
		fresh.templates = append(fresh.templates, variant)
	}
	cache.latest = fresh
	return fresh, nil
}

func reader(to email.Address, profile contact.Profile, data render.Fields) render.Reader {
	fields := render.Fields{render.FieldEmail: to.String(), render.FieldFirstName: profile.FirstName, render.FieldLastName: profile.LastName}
	for name := range profile.Fields {
		fields[name] = contact.FieldValue(name, profile.Fields, profile.Meanings)
	}
	maps.Copy(fields, data)
	return render.Reader{Fields: fields}
}
