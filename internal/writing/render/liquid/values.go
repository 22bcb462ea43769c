package liquid

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/osteele/liquid/values"

	"postlane/internal/audience/field"
)

// An expression gives nil, a bool, a string, a number (int, float64 for a
// literal, json.Number or *decimal), a field.Value, a list ([]any or
// values.Range), a map[string]any, or one of the types in this file.

// Kind says how a Value is to be escaped.
type Kind int

// The kinds of Value.
const (
	Plain      Kind = iota
	Markup          // From "raw": HTML that is not to be escaped.
	Lines           // From "newline_to_br".
	URLEncoded      // From "url_encode": not to be encoded again.
)

// Value is what an object shows, before it is escaped for its place.
type Value struct {
	Text string
	Kind Kind
}

// captured is the variable of a "capture" block. Shown as it is, it keeps the
// author's markup apart from the values in it; a filter gets its text.
type captured struct {
	text  string
	trace []byte
}

// keyword is a word of Liquid's that the library takes for a variable.
type keyword string

var keywordValues = Fields{"blank": keyword("blank"), "empty": keyword("empty"), "continue": keyword("continue"), "null": nil}

// MarshalText lets the filter "json" show it.
func (v Value) MarshalText() ([]byte, error) { return []byte(v.Text), nil }

func (c captured) MarshalText() ([]byte, error) { return []byte(c.text), nil }

// Show returns how a field, or the result of an expression, prints.
func Show(result any) Value {
	switch v := result.(type) {
	case string:
		return Value{Text: v}
	case nil, keyword:
		return Value{}
	case Value:
		return v
	case field.Value:
		return Value{Text: v.Text}
	case captured:
		return Value{Text: v.text}
	case int:
		return Value{Text: strconv.Itoa(v)}
	case *decimal:
		return Value{Text: v.String()}
	case json.Number:
		if n, ok := toDecimal(v); ok && strings.ContainsAny(string(v), "eE") {
			return Value{Text: n.Text('f')}
		}
	case float64:
		if n, ok := toDecimal(v); ok {
			return Value{Text: n.String()}
		}
	case values.Range:
		return Value{Text: fmt.Sprint(v.Index(0), "..", v.Index(v.Len()-1))}
	case []any:
		var text strings.Builder
		for _, item := range v {
			text.WriteString(Show(normalize(item)).Text)
		}
		return Value{Text: text.String()}
	case map[string]any:
		text, _ := json.Marshal(v) // It came from JSON.
		return Value{Text: string(text)}
	}
	return Value{Text: fmt.Sprint(result)}
}

// textOf returns a value that is text and has no other meaning.
func textOf(v any) (text string, isText bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case Value:
		return v.Text, true
	case captured:
		return v.text, true
	}
	return "", false
}

// normalize converts a caller's data to one of the types above.
func normalize(v any) any {
	switch v := v.(type) {
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < 1<<53 {
			return int(v)
		}
	case int64:
		return int(v)
	case json.Number:
		if whole, err := strconv.Atoi(string(v)); err == nil {
			return whole
		}
	case []string:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = item
		}
		return items
	}
	return v
}

// libraryValue is a value as the library holds it. Through this hook, properties,
// indexes and the bounds of a range follow our rules. The library compares only
// inside a filter's argument or an index, and has no time zone to give.
type libraryValue struct{ value any }

func newLibraryValue(v any) libraryValue { return libraryValue{normalize(v)} }

func unwrap(v any) any {
	if d, ok := v.(libraryValue); ok {
		return d.value
	}
	return v
}

func (d libraryValue) Interface() any { return d.value }
func (d libraryValue) Int() int       { return toInt(d.value) }
func (d libraryValue) Test() bool     { return isTrue(d.value) }
func (d libraryValue) Equal(other values.Value) bool {
	return equal(d.value, other.Interface(), time.UTC)
}
func (d libraryValue) Less(other values.Value) bool {
	return holds(d.value, "<", other.Interface(), false, time.UTC)
}
func (d libraryValue) Contains(other values.Value) bool {
	return contains(d.value, other.Interface(), time.UTC)
}

func (d libraryValue) PropertyValue(name values.Value) values.Value {
	return libraryValue{property(d.value, Show(name.Interface()).Text)}
}

func (d libraryValue) IndexValue(index values.Value) values.Value {
	switch v := d.value.(type) {
	case map[string]any:
		return newLibraryValue(v[Show(index.Interface()).Text])
	case []any:
		if n, ok := toDecimal(index.Interface()); ok {
			return libraryValue{item(itemList(v), n.int())}
		}
	}
	return libraryValue{}
}

func property(v any, name string) any {
	if object, ok := v.(map[string]any); ok {
		if found, ok := object[name]; ok {
			return normalize(found)
		}
	}
	_, isText := textOf(v)
	switch {
	case name == "size":
		return size(v)
	case name == "first" && !isText:
		return item(sequenceOf(v), 0)
	case name == "last" && !isText:
		return item(sequenceOf(v), -1)
	}
	return nil
}

// item counts from the end if its index is negative.
func item(items sequence, index int) any {
	if index < 0 {
		index += items.Len()
	}
	if index < 0 || index >= items.Len() {
		return nil
	}
	return normalize(items.Index(index))
}

func size(v any) int {
	switch v := v.(type) {
	case map[string]any:
		return len(v)
	case string, Value, captured, field.Value:
		return utf8.RuneCountInString(Show(v).Text)
	}
	return max(0, sequenceOf(v).Len())
}

// itemCost is the work of one item of a list, beside that of its text.
const itemCost = 8

// shallowCost is the work of searching or comparing v.
func shallowCost(v any) int {
	switch v := v.(type) {
	case []any:
		return len(v) * itemCost
	case map[string]any:
		return len(v) * itemCost
	}
	text, _ := textOf(v)
	return len(text)
}

// deepCost is the work of going through v and all that is nested in it.
func deepCost(v any) int {
	total := shallowCost(v)
	switch v := v.(type) {
	case values.Range:
		if first, _ := v.Index(0).(int); first < -maxWork || first > maxWork*maxWork || v.Len() > maxWork {
			return maxWork
		}
		return max(0, v.Len()) * stepCost
	case map[string]any:
		for key, item := range v {
			total += len(key) + deepCost(item)
		}
	case []any:
		for _, item := range v {
			total += itemCost + deepCost(item)
		}
	}
	return total
}
