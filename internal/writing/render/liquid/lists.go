package liquid

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/osteele/liquid/values"
)

// listOf is how a filter for lists reads its input: flattened, and with anything
// else as a list of one.
func listOf(v any) []any {
	switch v := v.(type) {
	case values.Range:
		if v.Len() > 0 {
			return v.AsArray()
		}
		return nil
	case []any:
		flat := make([]any, 0, len(v))
		for _, item := range v {
			if inner, ok := item.([]any); ok {
				flat = append(flat, listOf(inner)...)
			} else {
				flat = append(flat, normalize(item))
			}
		}
		return flat
	}
	if isNothing(v) {
		return nil
	}
	return []any{v}
}

// keyOf returns a property of an item, or the item itself if none is named.
// The "property" of a text is a part of it.
func keyOf(item, name any) any {
	if name == nil {
		return item
	}
	key := Show(name).Text
	if text, isText := textOf(item); isText && key != "size" && strings.Contains(text, key) {
		return key
	}
	return property(item, key)
}

// search makes a filter that takes a property, and perhaps the value that it must have.
func search(result func(items []any, matches func(any) bool) any) filter {
	return filter{2, func(r *Run, input any, args arguments) (any, error) {
		name, wanted := args.at(0), args.at(1)
		return result(listOf(input), func(item any) bool {
			if wanted == nil {
				return name != nil && isTrue(keyOf(item, name))
			}
			return equal(keyOf(item, name), wanted, r.language.zone)
		}), nil
	}}
}

func where(items []any, matches func(any) bool) any {
	return slices.DeleteFunc(items, func(item any) bool { return !matches(item) })
}

func reject(items []any, matches func(any) bool) any { return slices.DeleteFunc(items, matches) }

func has(items []any, matches func(any) bool) any { return slices.ContainsFunc(items, matches) }

func find(items []any, matches func(any) bool) any {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return nil
}

func findIndex(items []any, matches func(any) bool) any {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return i
	}
	return nil
}

// byKey makes a filter that may take the name of a property.
func byKey(result func(items []any, key func(any) any) []any) filter {
	return filter{1, func(_ *Run, input any, args arguments) (any, error) {
		return result(listOf(input), func(item any) any { return keyOf(item, args.at(0)) }), nil
	}}
}

func mapItems(items []any, key func(any) any) []any {
	for i, item := range items {
		items[i] = key(item)
	}
	return items
}

func compact(items []any, key func(any) any) []any {
	return slices.DeleteFunc(items, func(item any) bool { return key(item) == nil })
}

func uniq(items []any, key func(any) any) []any {
	type identity struct {
		text   string
		isText bool
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(items, func(item any) bool {
		k := key(item)
		id := identity{Show(k).Text, hasText(k)}
		defer func() { seen[id] = true }()
		return seen[id]
	})
}

// sorted puts last the items that lack the key.
func sorted(compare func(a, b any) int) filter {
	return byKey(func(items []any, key func(any) any) []any {
		slices.SortStableFunc(items, func(x, y any) int {
			a, b := key(x), key(y)
			return cmp.Or(cmp.Compare(oneIfTrue(a == nil), oneIfTrue(b == nil)), compare(a, b))
		})
		return items
	})
}

func byValue(a, b any) int {
	sign, _ := order(a, b, true, time.UTC) // No list holds a typed field, so none has dates.
	return sign
}

func ignoringCase(a, b any) int {
	return strings.Compare(strings.ToLower(Show(a).Text), strings.ToLower(Show(b).Text))
}

func reverse(input any) any {
	items := listOf(input)
	slices.Reverse(items)
	return items
}

func concat(_ *Run, input any, args arguments) (any, error) {
	return slices.Concat(listOf(input), listOf(args.at(0))), nil
}

func join(_ *Run, input any, args arguments) (any, error) {
	separator := " "
	if len(args) > 0 {
		separator = args.text(0)
	}
	var texts []string
	for _, item := range listOf(input) {
		texts = append(texts, Show(item).Text)
	}
	return strings.Join(texts, separator), nil
}
