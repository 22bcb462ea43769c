package liquid

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/osteele/liquid/expressions"
)

// scope is where an expression is evaluated. The library's context is one.
type scope interface {
	Get(name string) any
	Evaluate(expressions.Expression) (any, error)
}

// expression gives one of the types listed in values.go.
type expression func(scope) (any, error)

var (
	conjunction = regexp.MustCompile(`[\s)'"](and|or)[\s('"]`)
	comparison  = regexp.MustCompile(`[=!<>]=|<>|<|>|[\s)'"](contains)[\s('"]`)
	group       = regexp.MustCompile(`^\(_*\)$`)
	rangeDots   = regexp.MustCompile(`\.\.`)
	onlyString  = regexp.MustCompile(`^(?:` + stringLiteral + `)$`)
	// Nearly every object in a mail is one of these two.
	plainField = regexp.MustCompile(`^(` + identifier + `)(?:\s*\|\s*default:\s*(` + stringLiteral + `))?$`)
	// The library would count the bytes of a quoted text.
	sizeOfString = regexp.MustCompile(`^(` + stringLiteral + `)\.size\b`)

	errTooDeep = errors.New("too many parentheses")
)

// parseExpression leaves operands and their filters to the library. It reads
// "and", "or" and comparisons itself, since the library offers no hook for them:
// it groups from the left, and cannot compare a literal with a typed field.
func parseExpression(text string) (expression, error) { return newMasked(text).parse(0) }

func (m masked) parse(depth int) (expression, error) {
	if depth > maxNesting {
		return nil, errTooDeep
	}
	left, operator, right := m.cut(conjunction)
	if operator == "" {
		left, operator, right = m.cut(comparison)
	}
	if operator == "" {
		return m.parseOperand(depth)
	}
	first, err := left.parse(depth)
	if err != nil {
		return nil, err
	}
	second, err := right.parse(depth)
	if operator == "and" || operator == "or" {
		return shortCircuit(first, operator == "or", second), err
	}
	quoted := onlyString.MatchString(left.text) || onlyString.MatchString(right.text)
	return func(s scope) (any, error) {
		a, err := first(s)
		if err != nil {
			return nil, err
		}
		b, err := second(s)
		r, _ := s.Get(runVariable).(*Run)
		return holds(a, operator, b, quoted, r.language.zone), err
	}, err
}

// shortCircuit is "or" if isOr holds, and else "and". It evaluates the second expression only if needed.
func shortCircuit(first expression, isOr bool, second expression) expression {
	return func(s scope) (any, error) {
		result, err := first(s)
		if err == nil && isTrue(result) != isOr {
			result, err = second(s)
		}
		return isTrue(result), err
	}
}

func (m masked) parseOperand(depth int) (expression, error) {
	if group.MatchString(m.mask) {
		if inner := newMasked(m.text[1 : len(m.text)-1]); !rangeDots.MatchString(inner.mask) {
			return inner.parse(depth + 1)
		}
	}
	if match := plainField.FindStringSubmatch(m.text); match != nil && !slices.Contains(keywords, match[1]) {
		return parsePlainField(match[1], match[2])
	}
	parsed, err := expressions.Parse(sizeOfString.ReplaceAllString(m.text, "($1 | size)"))
	return func(s scope) (any, error) { return s.Evaluate(parsed) }, err
}

// parsePlainField spares each reader the library's calls by reflection.
func parsePlainField(name, quotedDefault string) (_ expression, err error) {
	var fallback any
	if quotedDefault != "" {
		fallback, err = expressions.EvaluateString(quotedDefault, nil)
	}
	return func(s scope) (any, error) {
		value := unwrap(s.Get(name))
		if fallback != nil && needsDefault(value) {
			return fallback, nil
		}
		return value, nil
	}, err
}

// masked is an expression and its mask: a copy in which whatever stands between quotes
// or brackets is blanked out, so that a pattern finds only the outermost level.
type masked struct{ text, mask string }

var quotedOrBracket = regexp.MustCompile(stringLiteral + `|[()\[\]]`)

func newMasked(text string) masked {
	text = strings.TrimSpace(text)
	mask := []byte(text)
	depth, start := 0, 0
	for _, match := range quotedOrBracket.FindAllStringIndex(text, -1) {
		if depth == 0 {
			start = match[0] + 1
		}
		switch text[match[0]] {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		for i := start; depth == 0 && i < match[1]-1; i++ {
			mask[i] = '_'
		}
	}
	return masked{text, string(mask)}
}

// cut splits around the first match of a pattern, or of its group if that takes part.
func (m masked) cut(pattern *regexp.Regexp) (before masked, separator string, after masked) {
	match := pattern.FindStringSubmatchIndex(m.mask)
	if match == nil {
		return m, "", masked{}
	}
	if len(match) > 2 && match[2] >= 0 {
		match = match[2:]
	}
	return m.slice(0, match[0]), m.text[match[0]:match[1]], m.slice(match[1], len(m.text))
}

func (m masked) slice(from, to int) masked {
	return masked{strings.TrimSpace(m.text[from:to]), strings.TrimSpace(m.mask[from:to])}
}
