package page

import (
	"bytes"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/platform/locale"
)

// functions are what templates may call.
func (p *renderer) functions() template.FuncMap {
	return template.FuncMap{
		"t": func(id any, args ...any) string { return p.r.T(fmt.Sprint(id), texts(args)...) },
		"n": func(id string, count reflect.Value, args ...any) string {
			return p.r.N(id, count.Int(), texts(args)...)
		},
		"lang": func() locale.Lang { return p.r.Lang },
		"direction": func() string {
			direction, _, _ := p.r.Lang.Direction()
			return direction
		},
		"languages": func() []Choice { return NamedLanguages(locale.Langs()) },

		"number":   func(n reflect.Value) string { return locale.Number(p.r.Lang, n.Int()) },
		"percent":  func(part, whole reflect.Value) string { return p.r.Percent(part.Int(), whole.Int()) },
		"bytes":    func(size reflect.Value) string { return p.r.Bytes(size.Int()) },
		"date":     func(t time.Time) string { return p.r.Date(t) },
		"datetime": func(t time.Time) string { return p.r.DateTime(t) },
		"ago":      func(t time.Time) string { return p.r.Relative(t, time.Now()) },
		"duration": func(d time.Duration) string { return p.r.Duration(d) },
		"zone":     func() string { return p.r.Zone.String() },

		"url":   p.url,
		"query": func(changes ...any) string { return p.r.Here(texts(changes)...) },
		"param": func(name string) string { return p.r.URL.Query().Get(name) },
		"asset": p.asset,
		"icon":  p.icon,

		"brands":    func() ([]Choice, error) { return p.r.Brands() },
		"brandName": func(id int64) (string, error) { return p.r.brandName(id) },
		"brandPath": func(id int64) string { return p.r.BrandOf(id).Path() },

		"member": func() staff.Member { return p.r.Member },
		"can":    func(least staff.Role) bool { return p.r.Member.Role.Includes(least) },
		"isGet":  func() bool { return p.r.Method == http.MethodGet },

		"field": p.field, "value": p.value, "refusal": p.refusal, "shown": p.shown,
		"listChoices": listChoices,
		"hint":        withHint, "option": withOption, "options": withOptions, "id": withID, "maxBytes": withMaxBytes,
		"link": p.link, "empty": newEmptyState, "action": p.withAction, "stat": newStat, "note": withNote,
	}
}

func texts(values []any) []string {
	written := make([]string, len(values))
	for i, value := range values {
		written[i] = fmt.Sprint(value)
	}
	return written
}

// url joins a path of this site and further segments, which it escapes.
func (p *renderer) url(path string, segments ...any) string {
	parts := []string{path}
	for _, segment := range texts(segments) {
		parts = append(parts, url.PathEscape(segment))
	}
	return p.r.Path(strings.Join(parts, "/"))
}

func (p *renderer) asset(name string) (string, error) {
	path, err := p.r.site.assets.path(name)
	return p.r.Path(path), err
}

func (p *renderer) icon(name string) (template.HTML, error) {
	const sprite = "icons.svg"
	if !bytes.Contains(p.r.site.assets.files[sprite], []byte(`id="`+name+`"`)) {
		return "", fmt.Errorf("%s has no %q", sprite, name)
	}
	address, err := p.asset(sprite)
	return template.HTML(`<svg class="icon" aria-hidden="true"><use href="` + template.HTMLEscapeString(address+"#"+name) + `"/></svg>`), err
}
