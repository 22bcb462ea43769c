package importer

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/spreadsheet"
)

// readJSONFields reads the object in which listmonk, Keila and Buttondown keep
// custom fields. Those go to setField, and built-in details into the profile.
func readJSONFields(profile *contact.Profile, cell string, setField func(name string, value field.Value)) error {
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(cell), &object); err != nil {
		return err
	}
	add := func(key string, value field.Value) {
		switch use := headerUses[fold(key)]; {
		case use == FirstName:
			profile.FirstName = cmp.Or(profile.FirstName, value.Text)
		case use == LastName:
			profile.LastName = cmp.Or(profile.LastName, value.Text)
		case use == Language && !isNoLanguage(value.Text):
			profile.Language = cmp.Or(profile.Language, locale.Lang(value.Text))
		case use == Tags:
			profile.Tags = append(profile.Tags, value.Text)
		case value.Text != "":
			setField(freeFieldName(cmp.Or(contact.FieldName(key), "field"), nil), value)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		var inner map[string]json.RawMessage
		if json.Unmarshal(object[key], &inner) != nil {
			add(key, jsonValue(object[key]))
		}
		for _, innerKey := range slices.Sorted(maps.Keys(inner)) {
			add(key+"_"+innerKey, jsonValue(inner[innerKey]))
		}
	}
	return nil
}

// jsonValue shows a value as a person would type it in a cell. A number in JSON
// has one reading, so it comes with its meaning.
func jsonValue(value json.RawMessage) field.Value {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return field.Value{Text: spreadsheet.Clean(text)}
	}
	var texts []string
	if json.Unmarshal(value, &texts) == nil {
		return field.Value{Text: spreadsheet.Clean(strings.Join(texts, ", "))}
	}
	if number, err := strconv.ParseFloat(string(value), 64); err == nil {
		return field.Value{Text: string(value), Meaning: field.OfNumber(number)}
	}
	return field.Value{Text: string(value)}
}
