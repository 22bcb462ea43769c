package api

import (
	"context"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/segment"
	"postlane/internal/usage"
)

type fieldFormat struct {
	Type     field.Type     `json:"type" enum:"text,number,date,boolean" example:"date"`
	Spelling field.Spelling `json:"spelling,omitempty" enum:"decimal_point,decimal_comma,day_first,month_first,serial" doc:"Decides values that have two readings, such as 1,200 or 03/04/2026. Needed only if the stored values leave a doubt."`
}

type customField struct {
	Name     string         `json:"name"`
	Type     field.Type     `json:"type" enum:"text,number,date,boolean"`
	Spelling field.Spelling `json:"spelling,omitempty"`
	Values   int64          `json:"values" doc:"The contacts that have a value."`
	Misfits  int64          `json:"misfits" doc:"The values that do not fit the type, and so match no comparison."`
}

func showField(f contact.FieldCount) customField {
	return customField{f.Name, f.Type, f.Spelling, f.Values, f.Misfits}
}

type byFieldName struct {
	Name string `path:"name" maxLength:"200" example:"joined"`
}

type fieldChange struct {
	Name string `path:"name" maxLength:"200" example:"joined"`
	Body fieldFormat
}

func (s *server) addFields() {
	fields := s.section("Fields", "A custom field holds text, numbers, dates or booleans. A value is stored and printed as written; "+
		"segments and Liquid conditions use its meaning. A new field takes the type of its first values.")
	const scope = staff.ScopeAudience
	handle(fields, call{Route: "GET /fields", Summary: "List custom fields", Scope: scope}, s.listFields)
	handle(fields, call{
		Route: "PUT /fields/{name}", Summary: "Set a field's type", Scope: scope,
		Details: "Makes the field, or reads its stored values again. It answers when all are read.",
	}, s.setFieldType)
	handle(fields, call{Route: "DELETE /fields/{name}", Summary: "Delete a field", Scope: scope, Details: "Takes it off every contact. " + refusedInUse}, s.deleteField)
}

// listFields needs no paging, since there are at most contact.MaxKnownFields.
func (s *server) listFields(ctx context.Context, _ *nothing) (*reply[pageOf[customField]], error) {
	fields, err := contact.Fields(ctx, s.Pool)
	if err != nil {
		return nil, err
	}
	counts, err := contact.CountValues(ctx, s.Pool, fields...)
	return newPage(counts, 0, showField), err
}

func (s *server) setFieldType(ctx context.Context, in *fieldChange) (*reply[customField], error) {
	name := contact.FieldName(in.Name)
	if err := segment.SetFieldFormat(ctx, s.Pool, callerOf(ctx).key.Actor(), name, field.Format{Type: in.Body.Type, Spelling: in.Body.Spelling}); err != nil {
		return nil, err
	}
	f, err := contact.GetField(ctx, s.Pool, name)
	if err != nil {
		return nil, err
	}
	counts, err := contact.CountValues(ctx, s.Pool, f)
	if err != nil {
		return nil, err
	}
	return &reply[customField]{showField(counts[0])}, nil
}

func (s *server) deleteField(ctx context.Context, in *byFieldName) (*nothing, error) {
	return s.deleteUnused(ctx, usage.Thing{Kind: usage.Field, Name: contact.FieldName(in.Name)})
}
