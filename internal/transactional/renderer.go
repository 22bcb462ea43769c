package transactional

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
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

// MaxBatchBytes bounds what one request may grow to, by its templates, its layouts and its recipients.
const MaxBatchBytes = 64 << 20

func errBatchTooLarge() error {
	return problem.TooLarge("messages", "transactional.batch_too_large", "Max", strconv.Itoa(MaxBatchBytes>>20))
}

// Renderer makes messages from templates. That happens before a message is
// stored, so its sender hears of any error, and no later edit changes it.
type Renderer struct {
	db       db.Querier
	library  *content.Library
	compiled sync.Map // A branded template to its *cached.
}

// cached is locked while it compiles, so that a burst of messages compiles a template once.
type cached struct {
	sync.Mutex
	latest *compiled
}

// branded is a template in the name of a brand, and in a layout.
type branded struct{ id, brandID, layoutID int64 }

// version is one revision of that, with one version of the branding.
type version struct {
	branded
	brandingVersion int64
	revision        int
}

type compiled struct {
	version
	document.Document
	templates []*render.Template // One for each variant.
}

// NewRenderer returns a Renderer, which is safe for concurrent use.
func NewRenderer(q db.Querier, library *content.Library) *Renderer {
	return &Renderer{db: q, library: library}
}

// Render gives each item the subject and bodies of its Template, or sets its body
// in the layout that it names. An item for which that cannot be done gets a Refusal.
func (r *Renderer) Render(ctx context.Context, items ...*Item) error {
	items = slices.DeleteFunc(slices.Clone(items), func(item *Item) bool {
		return item.Refusal != nil || item.Template == "" && item.BrandID == 0 && item.LayoutID == 0
	})
	if len(items) == 0 {
		return nil
	}
	inputs, err := r.inputs(ctx, items)
	if err != nil {
		return err
	}
	var branding *content.Branding
	if slices.ContainsFunc(items, func(item *Item) bool { return item.BrandID != 0 || item.LayoutID != 0 }) {
		if branding, err = r.library.Current(ctx, r.db); err != nil {
			return err
		}
	}
	size := 0
	for i, item := range items {
		if err = checkDesign(branding, item); err == nil && item.Template != "" {
			err = r.renderTemplate(ctx, item, inputs[i])
		} else if err == nil && item.LayoutID != 0 {
			err = wrap(branding, item)
		}
		if _, isRefusal := problem.As(err); err != nil && !isRefusal {
			return err
		}
		item.Refusal, size = err, size+item.Size()
		if size > MaxBatchBytes {
			return errBatchTooLarge()
		}
		if len(items) > 1 {
			if err := memory.Need(ctx, 2*int64(size)); err != nil {
				return err
			}
		}
	}
	return nil
}

// input is what the database knows of an item: its template, if there is one of
// that name, and its first recipient, if they are a contact.
type input struct {
	version
	person contact.Profile
}

// inputs takes one round trip, as this runs for each request. Asking every time
// makes an edit count at once in every process.
func (r *Renderer) inputs(ctx context.Context, items []*Item) ([]input, error) {
	names, keys := make([]string, len(items)), make([]string, len(items))
	for i, item := range items {
		if item.Template = tidyName(item.Template); templateName.MatchString(item.Template) {
			names[i], keys[i] = item.Template, item.Recipients[0].Key()
		}
	}
	rows, _ := r.db.Query(ctx, `
		SELECT coalesce(t.id, 0), coalesce(t.revision, 0), coalesce(t.brand_id, 0), (SELECT version FROM content_version),
			coalesce(c.first_name, ''), coalesce(c.last_name, ''), coalesce(c.language, ''), c.fields, c.meanings
		FROM unnest($1::text[], $2::text[]) WITH ORDINALITY asked (name, key, place)
		LEFT JOIN message_templates t ON t.name = asked.name LEFT JOIN contacts c ON c.email_key = asked.key
		ORDER BY place`, names, keys)
	inputs, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (in input, err error) {
		err = row.Scan(&in.id, &in.revision, &in.brandID, &in.brandingVersion,
			&in.person.FirstName, &in.person.LastName, &in.person.Language, &in.person.Fields, &in.person.Meanings)
		return in, err
	})
	if err != nil {
		return nil, fmt.Errorf("find the templates of %d messages: %w", len(items), err)
	}
	return inputs, nil
}

// checkDesign needs the branding only for an item that names a brand or a layout.
func checkDesign(branding *content.Branding, item *Item) error {
	if item.BrandID != 0 && branding.Of(item.BrandID).Brand.ID != item.BrandID {
		return problem.Invalid("brand_id", "brand.not_found")
	}
	if item.LayoutID != 0 {
		if _, err := branding.Layout(item.LayoutID); err != nil {
			return problem.Invalid("layout_id", "content.no_layout")
		}
	}
	return nil
}

// wrap applies the layout now, so that it may be changed or deleted while the message waits.
func wrap(branding *content.Branding, item *Item) error {
	if err := item.checkContent(); err != nil {
		return err
	}
	frame, err := branding.Of(item.BrandID).Frame(item.LayoutID, item.Language)
	if err != nil {
		return err
	}
	wrapped, err := frame.Wrap(item.literal(), item.Recipients[0])
	item.HTML, item.Text = wrapped.HTML, wrapped.Text
	return err
}

// renderTemplate lays the contact's fields under the data. Their language counts unless
// the message has one, and so does the template's brand.
func (r *Renderer) renderTemplate(ctx context.Context, item *Item, in input) error {
	if in.id == 0 {
		return problem.Invalid("template", "transactional.unknown_template", "Name", fmt.Sprintf("%.70s", item.Template))
	}
	item.BrandID = cmp.Or(item.BrandID, in.brandID)
	in.brandID, in.layoutID = item.BrandID, item.LayoutID
	template, err := r.atVersion(ctx, in.version)
	if err != nil {
		return err
	}
	i := template.VariantIndex(cmp.Or(item.Language, in.person.Language))
	if item.Priority < delivery.PriorityReset {
		const perByte = memory.Heavy / render.MaxBody
		if err := memory.Need(ctx, perByte*int64(len(template.Variants[i].Body))); err != nil {
			return err
		}
	}
	mail, err := template.templates[i].Preview(reader(item.Recipients[0], in.person, item.Data))
	if err != nil {
		return problem.InField("data", err)
	}
	item.Subject, item.HTML, item.Text, item.Language, item.Data = mail.Subject, mail.HTML, mail.Text, template.Variants[i].Language, nil
	return nil
}

// Preview shows a template, saved or not, in a language and with its sample data.
func (r *Renderer) Preview(ctx context.Context, t Template, lang locale.Lang, to email.Address) (render.Preview, error) {
	data, err := ParseData([]byte(t.Sample))
	if err != nil {
		return render.Preview{}, problem.InField("sample", err)
	}
	branding, err := r.library.Current(ctx, r.db)
	if err != nil {
		return render.Preview{}, err
	}
	variant, err := t.compile(t.Variant(lang), branding.Of(t.BrandID).Design(0))
	if err != nil {
		return render.Preview{}, err
	}
	return variant.Preview(reader(to, contact.Profile{}, data))
}

// atVersion returns a template compiled at this version, or a later one.
func (r *Renderer) atVersion(ctx context.Context, wanted version) (*compiled, error) {
	entry, _ := r.compiled.LoadOrStore(wanted.branded, &cached{})
	cache := entry.(*cached)
	cache.Lock()
	defer cache.Unlock()
	if cache.latest != nil && cache.latest.version == wanted {
		return cache.latest, nil
	}
	branding, err := r.library.Current(ctx, r.db)
	if err != nil {
		return nil, err
	}
	t, err := GetTemplate(ctx, r.db, wanted.id)
	if err != nil {
		return nil, err
	}
	fresh := &compiled{version: version{wanted.branded, branding.Version, t.Revision}, Document: t.Document}
	for _, v := range t.Variants {
		variant, err := t.compile(v, branding.Of(wanted.brandID).Design(wanted.layoutID))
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
