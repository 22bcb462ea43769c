package blocks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Condition shows a block or a section only to the readers whose field meets it.
type Condition struct {
	Field string `json:"field"`
	Op    string `json:"op"`
	Value string `json:"value,omitzero"`
}

var operators = []string{"is", "is_not", "contains", "lacks", "greater", "less", "set", "unset"}

func (c *Condition) check() error {
	if c == nil {
		return nil
	}
	if !slices.Contains(operators, c.Op) {
		return notOneOf("op", c.Op, operators)
	}
	return cmp.Or(checkFieldName(c.Field), checkLength("value", c.Value, maxShortText))
}

var plainNumber = regexp.MustCompile(`^-?\d{1,15}(\.\d{1,15})?$`)

// tags returns the Liquid that goes before and after what the condition shows.
// Like a segment, it takes no account of capitals.
func (c *Condition) tags() (before, after string) {
	if c == nil {
		return "", ""
	}
	value := strings.TrimSpace(c.Value)
	folded, lower, operand := "("+c.Field+" | downcase)", quote(strings.ToLower(value)), quote(value)
	if plainNumber.MatchString(value) {
		operand = value
	}
	tag, test := "if", c.Field
	switch c.Op {
	case "is", "is_not": // The first test is for a typed field, which a filter would turn into text.
		test = c.Field + " == " + quote(value) + " or " + folded + " == " + lower
	case "contains", "lacks":
		test = folded + " contains " + lower
	case "greater":
		test = c.Field + " > " + operand
	case "less":
		test = c.Field + " < " + operand
	}
	if c.Op == "is_not" || c.Op == "lacks" || c.Op == "unset" {
		tag = "unless"
	}
	return "{% " + tag + " " + test + " %}", "{% end" + tag + " %}"
}

var quoteEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ", "\r", " ")

// quote writes people's text as a Liquid string.
func quote(text string) string { return `"` + quoteEscaper.Replace(text) + `"` }
