package api

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// reference is the OpenAPI document as the reference page shows it.
type reference struct {
	URL      string
	Sections []referenceSection
}

type referenceSection struct {
	Title, Description string
	Calls              []referenceCall
}

type referenceCall struct {
	*huma.Operation
	Scopes           []string
	Status           string
	Takes, Gives     []referenceField
	TakesAs, GivesAs string // The media type, unless it is JSON.
	Example          string
}

type referenceField struct {
	Name, Place, Type, Description string
	Values                         []any
	Required                       bool
}

// describer flattens schemas into rows.
type describer struct{ schemas huma.Registry }

func newReference(document *huma.OpenAPI, operations []*huma.Operation) reference {
	r := reference{URL: document.Servers[0].URL}
	d := describer{document.Components.Schemas}
	for _, tag := range document.Tags {
		section := referenceSection{Title: tag.Name, Description: tag.Description}
		for _, op := range operations {
			if op.Tags[0] == tag.Name {
				section.Calls = append(section.Calls, d.call(op, r.URL))
			}
		}
		r.Sections = append(r.Sections, section)
	}
	return r
}

func (d describer) call(op *huma.Operation, baseURL string) referenceCall {
	c := referenceCall{Operation: op, Status: slices.Min(slices.Collect(maps.Keys(op.Responses)))}
	for _, alternative := range op.Security {
		c.Scopes = append(c.Scopes, alternative[keyScheme]...)
	}
	path := op.Path
	for _, p := range op.Parameters {
		value := "1" // An id.
		if len(p.Schema.Examples) > 0 {
			value = fmt.Sprint(p.Schema.Examples[0])
		}
		if p.In == "path" {
			path = strings.Replace(path, "{"+p.Name+"}", value, 1)
			continue
		}
		if p.In == "query" && p.Required {
			path += "?" + p.Name + "=" + value
		}
		field := d.field(p.Name, p.Schema, p.Required)
		field.Place, field.Description = p.In, p.Description
		c.Takes = append(c.Takes, field)
	}
	c.Example = fmt.Sprintf("curl -X %s %s%s \\\n  -H \"Authorization: Bearer $KEY\"", op.Method, baseURL, path)
	c.Example = strings.Replace(c.Example, "-X "+http.MethodGet+" ", "", 1)
	if op.RequestBody != nil {
		var schema *huma.Schema
		if schema, c.TakesAs = bodyOf(op.RequestBody.Content); schema == nil {
			c.Example += " \\\n  --data-binary @FILE"
		} else {
			c.Takes = append(c.Takes, d.fields("", schema)...)
			example, _ := json.Marshal(d.example(schema)) // It was parsed from JSON.
			c.Example += " \\\n  -d '" + string(example) + "'"
		}
	}
	var schema *huma.Schema
	if schema, c.GivesAs = bodyOf(op.Responses[c.Status].Content); schema != nil {
		c.Gives = d.fields("", schema)
		for i := range c.Gives {
			c.Gives[i].Required = false // It would only say that the field is always there.
		}
	}
	return c
}

// bodyOf returns the schema of a JSON body, or else the media type.
func bodyOf(content map[string]*huma.MediaType) (*huma.Schema, string) {
	if body := content[jsonType]; body != nil {
		return body.Schema, ""
	}
	return nil, strings.Join(slices.Sorted(maps.Keys(content)), ", ")
}

func (d describer) resolve(schema *huma.Schema) *huma.Schema {
	if schema.Ref != "" {
		return d.schemas.SchemaFromRef(schema.Ref)
	}
	return schema
}

// fields lists an object's properties in the order of its Go type, and the
// nested ones under names such as counts.sent and items[].id.
func (d describer) fields(prefix string, schema *huma.Schema) (fields []referenceField) {
	if schema.Items != nil {
		return d.fields(strings.TrimSuffix(prefix, ".")+"[].", schema.Items)
	}
	if schema.Ref == "" {
		return nil
	}
	object := d.resolve(schema)
	for _, goField := range reflect.VisibleFields(d.schemas.TypeFromRef(schema.Ref)) {
		name, _, _ := strings.Cut(goField.Tag.Get("json"), ",")
		if property := object.Properties[name]; property != nil {
			fields = append(fields, d.field(prefix+name, property, slices.Contains(object.Required, name)))
			if property.Items == nil || property.Items.Ref != schema.Ref { // A list of its own kind, as a branch's steps are, would never end.
				fields = append(fields, d.fields(prefix+name+".", property)...)
			}
		}
	}
	return fields
}

func (d describer) field(name string, schema *huma.Schema, required bool) referenceField {
	f := referenceField{Name: name, Type: d.resolve(schema).Type, Description: schema.Description, Values: schema.Enum, Required: required}
	if schema.Format == "date-time" {
		f.Type = schema.Format
	}
	if schema.Items != nil {
		f.Type, f.Values = d.resolve(schema.Items).Type+"[]", schema.Items.Enum
	}
	return f
}

// example builds a body from the properties that have an example or are required.
func (d describer) example(schema *huma.Schema) any {
	if len(schema.Examples) > 0 {
		return schema.Examples[0]
	}
	if schema = d.resolve(schema); schema.Items != nil {
		return []any{d.example(schema.Items)}
	}
	body := map[string]any{}
	for name, property := range schema.Properties {
		if len(property.Examples) > 0 || slices.Contains(schema.Required, name) {
			body[name] = d.example(property)
		}
	}
	return body
}
