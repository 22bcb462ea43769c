package contact

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/field"
	"postlane/internal/audience/history"
)

// understand makes the edits' new fields known, and completes their Meanings,
// which until then hold only those that came with the new values.
func understand(ctx context.Context, tx pgx.Tx, source history.Source, edits []*edit) error {
	var written []*edit
	for _, e := range edits {
		if len(e.Meanings) == 0 && maps.Equal(e.Fields, e.before.Fields) {
			e.Meanings = e.before.Meanings
		} else {
			written = append(written, e)
		}
	}
	if len(written) == 0 {
		return nil
	}
	formats, err := formatsFor(ctx, tx, written)
	if err != nil {
		return err
	}
	for _, e := range written {
		var meanings map[string]field.Meaning
		for name := range e.Fields {
			if format := formats[name]; format.Type != field.Text {
				if meanings == nil {
					meanings = map[string]field.Meaning{}
				}
				meanings[name] = e.meaning(name, format, source)
			}
		}
		e.Meanings = meanings
	}
	return nil
}

// meaning reads only a new value. One that has not changed keeps its stored meaning.
func (e *edit) meaning(name string, format field.Format, source history.Source) field.Meaning {
	text, had := e.Fields[name], e.before.Meanings[name]
	switch {
	case e.Meanings[name].Type() == format.Type:
		return e.Meanings[name]
	case text == e.before.Fields[name] && had != field.Misfit:
		return had
	case source == history.ByAPI && format.Spelling == "":
		return format.ReadPlainFirst(text)
	}
	return format.Read(text)
}

// formatsFor returns the format of every field. One that is new gets the type
// that its values show, or is text if they leave a doubt.
func formatsFor(ctx context.Context, tx pgx.Tx, edits []*edit) (map[string]field.Format, error) {
	known, err := Fields(ctx, tx)
	if err != nil {
		return nil, err
	}
	formats, columns := make(map[string]field.Format, len(known)), map[string]*field.Column{}
	for _, f := range known {
		formats[f.Name] = f.Format
	}
	for _, e := range edits {
		for name, text := range e.Fields {
			if _, isKnown := formats[name]; isKnown {
				continue
			}
			if columns[name] == nil {
				columns[name] = &field.Column{Heading: name}
			}
			columns[name].AddValue(field.Value{Text: text, Meaning: e.Meanings[name]})
		}
	}
	if len(columns) > 0 && len(known)+len(columns) > MaxKnownFields {
		return nil, errTooManyFields()
	}
	var added []Field
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		formats[name] = field.Format{Type: field.Text}
		if found := columns[name].Guess(); found.Choices == nil && name != ExternalIDField {
			formats[name] = found.For(name)
		}
		added = append(added, Field{Name: name, Format: formats[name]})
	}
	return formats, AddFields(ctx, tx, added...)
}

// FieldValue is a custom field as a template takes it: text, or for another
// type a field.Value.
func FieldValue(name string, fields map[string]string, meanings map[string]field.Meaning) any {
	if meaning, isTyped := meanings[name]; isTyped {
		return field.Value{Text: fields[name], Meaning: meaning}
	}
	return fields[name]
}
