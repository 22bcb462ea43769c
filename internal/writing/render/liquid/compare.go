package liquid

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/osteele/liquid/values"

	"postlane/internal/audience/field"
)

// isTrue departs from Liquid in taking the empty text for false, since an
// author cannot know whether a contact's field will be missing or empty.
func isTrue(v any) bool {
	switch v := v.(type) {
	case nil:
		return false
	case bool:
		return v
	case field.Value:
		return v.Meaning != field.No && v.Text != ""
	}
	text, isText := textOf(v)
	return !isText || text != ""
}

// isNothing holds for a missing field, an empty text and an empty list, which are all equal.
func isNothing(v any) bool {
	if items, ok := v.([]any); ok {
		return len(items) == 0
	}
	text, isText := textOf(v)
	return v == nil || isText && text == ""
}

func (k keyword) matches(v any) bool {
	if object, ok := v.(map[string]any); ok {
		return len(object) == 0
	}
	text, isText := textOf(v)
	return isNothing(v) || v == k || k == "blank" && (!isTrue(v) || isText && strings.TrimSpace(text) == "")
}

// holds compares two values. Texts that both read as numbers are ordered as
// numbers, unless the author has quoted one of them.
func holds(a any, operator string, b any, quoted bool, zone *time.Location) bool {
	switch operator {
	case "==":
		return equal(a, b, zone)
	case "!=", "<>":
		return !equal(a, b, zone)
	case "contains":
		return contains(a, b, zone)
	}
	sign, ok := order(a, b, quoted, zone)
	switch operator {
	case "<":
		return ok && sign < 0
	case "<=":
		return ok && sign <= 0
	case ">":
		return ok && sign > 0
	}
	return ok && sign >= 0
}

func equal(a, b any, zone *time.Location) bool {
	if k, ok := b.(keyword); ok {
		return k.matches(a)
	}
	switch first := a.(type) {
	case keyword:
		return first.matches(b)
	case []any:
		if second, ok := b.([]any); ok {
			return slices.EqualFunc(first, second, func(x, y any) bool { return equal(normalize(x), normalize(y), zone) })
		}
	case map[string]any, values.Range:
		return reflect.DeepEqual(a, b)
	}
	if isNothing(a) || isNothing(b) {
		return isNothing(a) && isNothing(b)
	}
	if hasText(a) && hasText(b) && Show(a).Text == Show(b).Text {
		return true
	}
	sign, ok := order(a, b, true, zone)
	return ok && sign == 0
}

// hasText holds for text, and for a typed field, which keeps the text that it was written as.
func hasText(v any) bool {
	_, isText := textOf(v)
	_, isTyped := v.(field.Value)
	return isText || isTyped
}

// typeOf returns the type that a value asks to be compared as.
func typeOf(v any) field.Type {
	switch v := v.(type) {
	case field.Value:
		return v.Meaning.Type()
	case bool:
		return field.Boolean
	}
	if isNumber(v) {
		return field.Number
	}
	return field.Text
}

// order compares by the type of whichever value has one. It fails if the other cannot be read as that.
func order(a, b any, quoted bool, zone *time.Location) (sign int, ok bool) {
	if x, ok := a.(int); ok {
		if y, ok := b.(int); ok {
			return cmp.Compare(x, y), true
		}
	}
	kind := typeOf(a)
	if kind == field.Text {
		kind = typeOf(b)
	}
	if kind != field.Text {
		a, b = readAs(kind, a, b), readAs(kind, b, a)
	}
	switch kind {
	case field.Boolean:
		return cmp.Compare(oneIfTrue(a), oneIfTrue(b)), typeOf(a) == typeOf(b)
	case field.Date:
		return orderOf(a, b, func(v any) (time.Time, bool) { return toTime(v, zone) }, time.Time.Compare)
	case field.Text:
		if quoted {
			return orderOf(a, b, textOf, strings.Compare)
		}
	}
	if sign, ok = orderOf(a, b, toDecimal, (*decimal).compare); ok || kind == field.Number {
		return sign, ok
	}
	return orderOf(a, b, textOf, strings.Compare)
}

func orderOf[T any](a, b any, read func(any) (T, bool), compare func(T, T) int) (sign int, ok bool) {
	x, isX := read(a)
	y, isY := read(b)
	if !isX || !isY {
		return 0, false
	}
	return compare(x, y), true
}

// readAs understands a text that is compared with a typed field as that field's values are understood.
func readAs(kind field.Type, v, other any) any {
	text, isText := textOf(v)
	if _, isTyped := other.(field.Value); isText && isTyped {
		if meaning := (field.Format{Type: kind}).Read(text); meaning != field.Misfit {
			return field.Value{Text: text, Meaning: meaning}
		}
	}
	return v
}

func oneIfTrue(v any) int {
	if isTrue(v) {
		return 1
	}
	return 0
}

func contains(whole, part any, zone *time.Location) bool {
	switch whole := whole.(type) {
	case []any:
		return part != nil && slices.ContainsFunc(whole, func(item any) bool { return equal(normalize(item), part, zone) })
	case map[string]any:
		_, found := whole[Show(part).Text]
		return found
	}
	return hasText(whole) && part != nil && strings.Contains(Show(whole).Text, Show(part).Text)
}
