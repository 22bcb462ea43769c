package api

import (
	"errors"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
)

// fieldValues are a contact's custom fields as a request gives them.
type fieldValues map[string]fieldValue

// fieldValue is kept as it is written, and null is empty. A JSON number or
// boolean also brings its meaning, whatever the field's spelling.
type fieldValue field.Value

// Schema implements huma.SchemaProvider.
func (fieldValue) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{AnyOf: []*huma.Schema{
		{Type: huma.TypeString, Nullable: true}, {Type: huma.TypeNumber}, {Type: huma.TypeBoolean},
	}}
}

var errNotAValue = errors.New("neither text nor a number")

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (v *fieldValue) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if kind := decoder.PeekKind(); kind == '{' || kind == '[' {
		return errNotAValue
	}
	token, err := decoder.ReadToken()
	if err != nil || token.Kind() == jsontext.Null.Kind() {
		return err
	}
	switch v.Text = token.String(); token.Kind() {
	case '0':
		v.Meaning = field.Format{Type: field.Number}.ReadPlainFirst(v.Text)
	case 't', 'f':
		v.Meaning = field.OfBool(token.Bool())
	default:
	}
	return nil
}

// externalID is text, which a request may write as a number.
type externalID string

// Schema implements huma.SchemaProvider.
func (externalID) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{AnyOf: []*huma.Schema{{Type: huma.TypeString, Nullable: true}, {Type: huma.TypeInteger}}}
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (id *externalID) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if kind := decoder.PeekKind(); kind == 't' || kind == 'f' {
		return errNotAValue
	}
	var value fieldValue
	err := value.UnmarshalJSONFrom(decoder)
	*id = externalID(value.Text)
	return err
}

// putInto gives the profile these values, under the names that name makes of theirs.
func (f fieldValues) putInto(p *contact.Profile, name func(string) string) {
	if p.Fields == nil {
		p.Fields = make(map[string]string, len(f))
	}
	p.Meanings = make(map[string]field.Meaning, len(f))
	for given, value := range f {
		p.Fields[name(given)], p.Meanings[name(given)] = value.Text, value.Meaning
	}
}
