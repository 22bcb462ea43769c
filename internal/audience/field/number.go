package field

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/currency"
)

// maxDigits is how many digits a float64 keeps. A longer whole number is an id.
const maxDigits = 15

var (
	// These group digits, and never start the decimals.
	spaces   = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ")
	exponent = regexp.MustCompile(`^\d([.,]\d+)?[eE][-+]?\d\d?$`)
)

func readNumber(text string) reading {
	digits, sign, _ := splitAmount(text)
	if digits == "" {
		return reading{}
	}
	if strings.ContainsAny(digits, "eE") {
		if !exponent.MatchString(digits) {
			return reading{}
		}
		n, _ := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64) // The pattern has checked it.
		// Written out, it has the limits of any other number.
		if digits = string(OfNumber(n)); len(sign+digits) > maxValueBytes {
			return reading{}
		}
		return reading{meaning: plainNumber(sign, digits, ",", ".")}
	}
	if !isDigits(digits) {
		digits = spaces.Replace(digits)
	}
	point, comma := plainNumber(sign, digits, ",", "."), plainNumber(sign, digits, ".", ",")
	switch point {
	case comma:
		return reading{meaning: point}
	case Misfit:
		return reading{meaning: comma, spelling: DecimalComma}
	}
	return reading{meaning: point, spelling: DecimalPoint, otherwise: comma}
}

// splitAmount takes the sign and the currency or percent sign off a number:
// "-$5", "$-5", "5,00- €" and "($5)". Digits is empty if there is anything else.
func splitAmount(text string) (digits, sign string, isMoney bool) {
	first, last := strings.IndexFunc(text, isDigit), strings.LastIndexFunc(text, isDigit)
	if first < 0 {
		return "", "", false
	}
	before, digits, after := text[:first], text[first:last+1], text[last+1:]
	if before == "" && after == "" {
		return digits, "", false
	}
	// "$.50" has no whole part, but "Fr.50" has.
	if rest, found := strings.CutSuffix(before, "."); found && !strings.ContainsFunc(rest, unicode.IsLetter) {
		before, digits = rest, "0."+digits
	}
	// "50,-" is a round price.
	after = strings.TrimPrefix(strings.TrimPrefix(after, ",-"), ".-")
	unit := before + " " + after
	if strings.Contains(before, "(") && strings.Contains(after, ")") {
		unit = strings.Replace(strings.Replace(unit, "(", "-", 1), ")", "", 1)
	}
	for _, mark := range []string{"-", "−", "–", "+"} {
		if left, right, found := strings.Cut(unit, mark); found {
			if unit = left + right; mark != "+" {
				sign = "-"
			}
			break
		}
	}
	switch unit = strings.TrimSpace(unit); {
	case unit == "" || unit == "%":
		return digits, sign, false
	case isCurrency(unit):
		return digits, sign, true
	}
	return "", "", false
}

// isCurrency knows signs such as "€" and "US$", codes such as "CHF", and some names.
func isCurrency(unit string) bool {
	if sign := []rune(strings.Trim(unit, "ABCDEFGHIJKLMNOPQRSTUVWXYZ \u00a0")); len(sign) == 1 && unicode.Is(unicode.Sc, sign[0]) {
		return true
	}
	if slices.Contains(currencyNames, strings.ToLower(strings.TrimSuffix(unit, "."))) {
		return true
	}
	_, err := currency.ParseISO(unit)
	return err == nil && unit == strings.ToUpper(unit)
}

// plainNumber reads digits with the given marks for groups and for decimals.
func plainNumber(sign, digits, group, decimal string) Meaning {
	whole, fraction, hasFraction := strings.Cut(digits, decimal)
	if !strings.Contains(whole, group) {
		group = " "
	}
	if strings.Contains(whole, group) {
		if !isGrouped(strings.Split(whole, group)) {
			return Misfit
		}
		whole = strings.ReplaceAll(whole, group, "")
	}
	if !isDigits(whole) || hasFraction && !isDigits(fraction) {
		return Misfit
	}
	whole, fraction = strings.TrimLeft(whole, "0"), strings.TrimRight(fraction, "0")
	switch {
	case len(whole) > maxDigits:
		return Misfit
	case whole == "" && fraction == "":
		return "0"
	case whole == "":
		whole = "0"
	}
	if fraction != "" {
		whole += "." + fraction
	}
	return Meaning(sign + whole)
}

// isGrouped takes threes, and the twos of India's 12,34,567.
func isGrouped(groups []string) bool {
	first, middle, last := groups[0], groups[1:len(groups)-1], groups[len(groups)-1]
	size := 3
	if len(middle) > 0 && len(middle[0]) == 2 {
		size = 2
	}
	return first != "" && first[0] != '0' && len(first) <= size && len(last) == 3 &&
		!slices.ContainsFunc(middle, func(group string) bool { return len(group) != size })
}

// looksLikeCode reports whether a number is rather a postcode, a phone number
// or an id: "01234", "+33612345678", or more digits than a number keeps.
func looksLikeCode(text string) bool {
	digits, hasPlus := strings.CutPrefix(strings.ReplaceAll(inASCII(text), " ", ""), "+")
	return isDigits(digits) && (digits[0] == '0' && len(digits) > 1 || hasPlus && len(digits) > 6 || len(digits) > maxDigits)
}
