package liquid

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/osteele/liquid/expressions"
	"github.com/osteele/liquid/filters"
	"github.com/osteele/liquid/values"

	"postlane/internal/audience/field"
)

type filter struct {
	maxArgs int
	apply   func(r *Run, input any, args arguments) (any, error)
}

type arguments []any

func (a arguments) at(i int) any {
	if i >= len(a) {
		return nil
	}
	return a[i]
}

func (a arguments) text(i int) string { return Show(a.at(i)).Text }

type filterSet map[string]filter

// allFilters has the library's filters for text. Those for numbers, lists and
// dates are ours, since they must know decimals, typed fields and the language.
var allFilters = sync.OnceValue(func() filterSet {
	set := filterSet{}
	filters.AddStandardFilters(set)
	delete(set, "inspect") // These two show Go's types.
	delete(set, "type")
	maps.Copy(set, filterSet{
		"plus": arithmetic(exact.Add), "minus": arithmetic(exact.Sub), "times": arithmetic(exact.Mul),
		"divided_by": {1, divide}, "modulo": arithmetic(modulo), "at_least": bound(1), "at_most": bound(-1),
		"abs": unary(exact.Abs, true), "ceil": unary(exact.Ceil, false), "floor": unary(exact.Floor, false),
		"round": {1, round}, "sum": {1, sum}, "money": {1, money}, "date": {1, date}, "pluralize": {2, pluralize},

		"where": search(where), "reject": search(reject), "has": search(has), "find": search(find), "find_index": search(findIndex),
		"map": byKey(mapItems), "compact": byKey(compact), "uniq": byKey(uniq),
		"sort": sorted(byValue), "sort_natural": sorted(ignoringCase), "reverse": ofValue(reverse), "concat": {1, concat}, "join": {1, join},
		"first": ofProperty("first"), "last": ofProperty("last"), "size": ofProperty("size"),

		"default": {2, orDefault}, "json": {0, toJSON},
		"strip_html":    ofText(func(text string) any { return htmlPieces.ReplaceAllString(text, "") }),
		"base64_encode": toBase64(base64.StdEncoding), "base64_url_safe_encode": toBase64(base64.URLEncoding),
		"base64_decode": fromBase64(base64.StdEncoding), "base64_url_safe_decode": fromBase64(base64.URLEncoding),

		// Escaping happens where the value lands, so these only say what it is.
		"escape": ofKind(Plain), "escape_once": ofKind(Plain), "raw": ofKind(Markup), "newline_to_br": ofKind(Lines),
		"url_encode": ofText(func(text string) any { return Value{url.QueryEscape(text), URLEncoded} }),
	})
	return set
})

// AddFilter takes one of the library's filters, which gets text in the place of our own types.
func (set filterSet) AddFilter(name string, function any) {
	call := reflect.ValueOf(function)
	set[name] = filter{math.MaxInt, func(r *Run, input any, args arguments) (result any, err error) {
		given := append([]any{input}, args...)
		for i, v := range given {
			switch v.(type) {
			case nil, int, []any, values.Range:
			default:
				given[i] = Show(v).Text
			}
		}
		// A value of the wrong type stays as it is.
		defer func() {
			if recover() != nil {
				result, err = input, nil
			}
		}()
		result, err = values.Call(call, given)
		if _, ok := errors.AsType[*values.CallParityError](err); ok {
			return nil, r.fail("render.filter_arguments", "Name", name)
		}
		return normalize(result), err
	}}
}

// chargedFilters are all filters, each counting its work against this run.
func (r *Run) chargedFilters() expressions.Config {
	config := expressions.NewConfig()
	for name, f := range allFilters() {
		config.AddFilter(name, func(all ...any) (any, error) {
			if len(all)-1 > f.maxArgs {
				return nil, r.fail("render.filter_arguments", "Name", name)
			}
			if err := r.charge(stepCost + deepCost(all)); err != nil {
				return nil, err
			}
			if err := r.charge(extraCost(name, all)); err != nil {
				return nil, err
			}
			result, err := f.apply(r, all[0], all[1:])
			return libraryValue{result}, err
		})
	}
	return config
}

var paddedDate = regexp.MustCompile(`%\W*\d{3}`)

// extraCost is the further work of the filters whose result or effort can far exceed
// their input. It takes the input, followed by the arguments.
func extraCost(name string, all arguments) int {
	switch name {
	case "replace":
		return strings.Count(all.text(0), all.text(1)) * len(all.text(2))
	case "split":
		return strings.Count(all.text(0), all.text(1)) * 4 * itemCost
	case "join":
		return deepCost(all[0]) / itemCost * len(all.text(1))
	case "sort", "sort_natural":
		return 16 * deepCost(all[0])
	case "date":
		if paddedDate.MatchString(strings.ReplaceAll(all.text(1), "_", "")) {
			return maxWork
		}
	}
	return 0
}

func ofValue(apply func(any) any) filter {
	return filter{0, func(_ *Run, input any, _ arguments) (any, error) { return apply(input), nil }}
}

func ofText(apply func(string) any) filter {
	return ofValue(func(input any) any { return apply(Show(input).Text) })
}

func ofKind(kind Kind) filter { return ofText(func(text string) any { return Value{text, kind} }) }

func ofProperty(name string) filter {
	return ofValue(func(input any) any {
		if _, isObject := input.(map[string]any); isObject { // Its own keys must not answer.
			input = []any(sequenceOf(input).(itemList))
		}
		return property(input, name)
	})
}

var htmlPieces = regexp.MustCompile(`(?is)<script.*?</script>|<style.*?</style>|<!--.*?-->|<.*?>`)

func toBase64(encoding *base64.Encoding) filter {
	return ofText(func(text string) any { return encoding.EncodeToString([]byte(text)) })
}

func fromBase64(encoding *base64.Encoding) filter {
	return filter{0, func(_ *Run, input any, _ arguments) (any, error) {
		decoded, err := encoding.DecodeString(Show(input).Text)
		return strings.ToValidUTF8(string(decoded), "\uFFFD"), err
	}}
}

// needsDefault does not hold for a typed field that says no, which is filled
// and prints as written.
func needsDefault(v any) bool { return v == false || keyword("empty").matches(v) }

func orDefault(_ *Run, input any, args arguments) (any, error) {
	options, _ := args.at(1).(map[string]any)
	if !needsDefault(input) || input == false && isTrue(options["allow_false"]) {
		return input, nil
	}
	return args.at(0), nil
}

func pluralize(r *Run, input any, args arguments) (any, error) {
	if equal(input, 1, r.language.zone) {
		return args.at(0), nil
	}
	return args.at(1), nil
}

func toJSON(_ *Run, input any, _ arguments) (any, error) {
	if typed, ok := input.(field.Value); ok {
		input = typed.Text
	}
	encoded, err := json.Marshal(input)
	return string(encoded), err
}
