package liquid

import (
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"postlane/internal/audience/field"
)

// decimal is an exact number, so that 19.99 times 5 is 99.95.
type decimal struct {
	apd.Decimal
	// As in Liquid, whatever is computed from a fraction is one, and prints as 12.0 if it is whole.
	isFraction bool
}

var (
	// The limits keep the work of any operation small.
	exact = apd.Context{Precision: 40, MaxExponent: 100, MinExponent: -100, Rounding: apd.RoundHalfUp,
		Traps: apd.DefaultTraps &^ (apd.Underflow | apd.Subnormal)}
	// A quotient that never ends shows as many digits as in other Liquids.
	forQuotients = exact.WithPrecision(16)

	errDivisionByZero = errors.New("division by zero")

	plainNumber = regexp.MustCompile(`^[-+]?(\d{1,40}(\.\d{0,40})?|\.\d{1,40})$`)
)

func isNumber(v any) bool {
	switch v.(type) {
	case int, float64, json.Number, *decimal:
		return true
	}
	return false
}

// toDecimal reads a number, a typed field that is one, or text that is nothing else.
func toDecimal(v any) (_ *decimal, ok bool) {
	var n decimal
	var digits string
	switch v := v.(type) {
	case *decimal:
		return v, true
	case int:
		n.SetInt64(int64(v))
		return &n, true
	case float64:
		digits, n.isFraction = strconv.FormatFloat(v, 'g', -1, 64), true
	case json.Number:
		digits = string(v)
	case field.Value:
		digits = string(v.Meaning)
	default:
		digits, _ = textOf(v)
		if digits = strings.TrimSpace(digits); !plainNumber.MatchString(digits) {
			return nil, false
		}
	}
	if len(digits) > 100 {
		return nil, false
	}
	_, _, err := exact.SetString(&n.Decimal, digits)
	n.isFraction = n.isFraction || n.Exponent < 0
	return &n, err == nil && n.Form == apd.Finite
}

// orZero is how Liquid's arithmetic reads an operand.
func orZero(v any) *decimal {
	if n, ok := toDecimal(v); ok {
		return n
	}
	return &decimal{}
}

func toInt(v any) int {
	if whole, ok := v.(int); ok || v == nil {
		return whole
	}
	return orZero(v).int()
}

// int drops the fraction, and stops far from where a sum of two would overflow.
func (n *decimal) int() int {
	f, _ := n.Float64() // Out of range, it is an infinity.
	return int(math.Max(-1<<53, math.Min(f, 1<<53)))
}

func (n *decimal) compare(other *decimal) int { return n.Cmp(&other.Decimal) }

func (n *decimal) String() string {
	var reduced apd.Decimal
	reduced.Reduce(&n.Decimal)
	if n.isFraction && reduced.Exponent >= 0 {
		return reduced.Text('f') + ".0"
	}
	return reduced.Text('f')
}

func (n *decimal) MarshalJSON() ([]byte, error) { return []byte(n.String()), nil }

// result gives a whole number as an int, which is what the library's filters take.
func (n *decimal) result(_ apd.Condition, err error) (any, error) {
	if whole, tooLarge := n.Int64(); !n.isFraction && tooLarge == nil {
		return int(whole), err
	}
	return n, err
}

// arithmetic makes a filter of an operation on two numbers. A typed field whose
// value is no number stays as written, and does not pass for zero.
func arithmetic(operate func(result, a, b *apd.Decimal) (apd.Condition, error)) filter {
	return filter{1, func(_ *Run, input any, args arguments) (any, error) {
		if isMisfit(input) {
			return input, nil
		}
		a, b := orZero(input), orZero(args.at(0))
		n := &decimal{isFraction: a.isFraction || b.isFraction}
		return n.result(operate(&n.Decimal, &a.Decimal, &b.Decimal))
	}}
}

func isMisfit(v any) bool {
	typed, ok := v.(field.Value)
	return ok && typed.Meaning.Type() != field.Number
}

// divide rounds down if both numbers are whole, as Liquid does. If the divisor is a text
// or a contact's field, the author did not choose a whole number, so the division is exact.
func divide(_ *Run, input any, args arguments) (any, error) {
	a, b := orZero(input), orZero(args.at(0))
	n := &decimal{isFraction: a.isFraction || b.isFraction}
	switch {
	case isMisfit(input):
		return input, nil
	case isNothing(args.at(0)), isMisfit(args.at(0)):
		return nil, nil // A missing value shows nothing, and fails no mail.
	case b.IsZero():
		return nil, errDivisionByZero
	case n.isFraction || hasText(args.at(0)):
		return n.result(forQuotients.Quo(&n.Decimal, &a.Decimal, &b.Decimal))
	}
	if _, err := exact.Quo(&n.Decimal, &a.Decimal, &b.Decimal); err != nil {
		return nil, err
	}
	return n.result(exact.Floor(&n.Decimal, &n.Decimal))
}

// modulo has the sign of the divisor.
func modulo(result, a, b *apd.Decimal) (apd.Condition, error) {
	if b.IsZero() {
		return 0, errDivisionByZero
	}
	condition, err := exact.Rem(result, a, b)
	if err == nil && result.Sign()*b.Sign() < 0 {
		return exact.Add(result, result, b)
	}
	return condition, err
}

// bound is the filter "at_least" for the sign 1, and "at_most" for -1.
func bound(sign int) filter {
	return filter{1, func(_ *Run, input any, args arguments) (any, error) {
		if isMisfit(input) {
			return input, nil
		}
		a, b := orZero(input), orZero(args.at(0))
		if b.compare(a) == sign {
			return b.result(0, nil)
		}
		return a.result(0, nil)
	}}
}

// unary makes a filter of an operation on one number.
func unary(operate func(result, a *apd.Decimal) (apd.Condition, error), keepsFraction bool) filter {
	return filter{0, func(_ *Run, input any, _ arguments) (any, error) {
		if isMisfit(input) {
			return input, nil
		}
		a := orZero(input)
		n := &decimal{isFraction: a.isFraction && keepsFraction}
		return n.result(operate(&n.Decimal, &a.Decimal))
	}}
}

func round(r *Run, input any, args arguments) (any, error) {
	places := max(-15, min(toInt(args.at(0)), 15))
	return unary(func(result, a *apd.Decimal) (apd.Condition, error) {
		return exact.Quantize(result, a, int32(-places))
	}, places > 0).apply(r, input, nil)
}

func sum(_ *Run, input any, args arguments) (any, error) {
	total := &decimal{}
	for _, item := range listOf(input) {
		n := orZero(keyOf(item, args.at(0)))
		total.isFraction = total.isFraction || n.isFraction
		if _, err := exact.Add(&total.Decimal, &total.Decimal, &n.Decimal); err != nil {
			return nil, err
		}
	}
	return total.result(0, nil)
}
