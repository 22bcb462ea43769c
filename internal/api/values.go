package api

import (
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"
)

// object is a JSON object of any shape, left unparsed.
type object struct{ json.RawMessage }

// Schema implements huma.SchemaProvider.
func (object) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
}

// objectOf shows stored JSON, which may be empty.
func objectOf(text string) (shown object) {
	if text != "" {
		shown.RawMessage = []byte(text)
	}
	return shown
}

// convert never returns nil, which JSON would show as null.
func convert[From, To any](from []From, one func(From) To) []To {
	to := make([]To, len(from))
	for i, item := range from {
		to[i] = one(item)
	}
	return to
}

func orEmpty[T any](items []T) []T { return append([]T{}, items...) }

// patch applies one field of a PATCH, where a missing field changes nothing.
func patch[T any](stored, given *T) {
	if given != nil {
		*stored = *given
	}
}
