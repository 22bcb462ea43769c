package liquid

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/osteele/liquid/expressions"
	"github.com/osteele/liquid/render"

	"postlane/internal/audience/field"
	"postlane/internal/writing/plaintext"
)

// A part can require its fields. A run then notes each field that the mail would
// show and that has no value. It follows the run, so a branch that is not taken
// requires nothing, and each item of a loop is looked at.

// Limits of what is noted.
const (
	maxMissing    = 200
	maxPerField   = 10 // Of the items of a list that lack the same field.
	maxNameLength = 200
)

// path is a variable with its properties, such as "order.lines[0].price".
type path struct {
	variable, properties string
	value                expressions.Expression
	// isFallback holds in the argument of a "default", which counts only if that is used.
	isFallback bool
	// isOwn holds for a whole variable that the template sets, and may leave empty.
	isOwn bool
}

func (p path) String() string { return p.variable + p.properties }

// As in nameInExpression, the groups tell a variable from a filter and a keyword.
var pathInExpression = regexp.MustCompile(stringLiteral + `|\.\.|([.|]?)\s*(` + identifier + `)((?:\.` + identifier + `|\[[^\[\]]*\])*)(:?)`)

// paths returns those of a step, but for the ones that a "default" follows.
func (s *step) paths() (found []path) {
	isFallback := false
	for _, match := range pathInExpression.FindAllStringSubmatch(strings.TrimPrefix(s.args, s.sets), -1) {
		before, name, after := match[1], match[2], match[4]
		if before == "|" && name == "default" {
			found, isFallback = nil, true
		}
		if before != "" || after != "" || !slices.Contains(s.reads, name) {
			continue
		}
		// Even a missing list has a size, so it is the list that counts.
		p := path{variable: name, properties: strings.TrimSuffix(match[3], ".size"), isFallback: isFallback}
		if value, err := expressions.Parse(p.String()); err == nil {
			p.value = value
			found = append(found, p)
		}
	}
	return found
}

// require finds what a step needs: its paths, less those that a condition around it tests.
func (c *compiler) require(s *step) {
	paths := slices.DeleteFunc(s.paths(), func(p path) bool {
		_, isKeyword := keywordValues[p.variable]
		return isKeyword || c.source.Constants[p.variable] != nil || p.variable == forloop || p.variable == tablerowloop
	})
	for i, p := range paths {
		paths[i].isOwn = p.properties == "" && c.assigned[p.variable]
	}
	switch s.name {
	case "if", "unless", "case":
		s.testedPaths = paths
	case "elsif", "when":
		c.innermost().testedPaths = append(c.innermost().testedPaths, paths...)
	case "else":
		c.innermost().required = nil // A loop with an "else" provides for a missing list.
	default:
		if len(paths) > 0 && len(s.filters) == 0 {
			s.origin = &paths[0]
		}
		s.required = slices.DeleteFunc(slices.Clone(paths), c.isTested)
		c.assigned[s.sets] = s.name == "assign" || s.name == "capture"
	}
}

func (c *compiler) isTested(p path) bool {
	return slices.ContainsFunc(c.open, func(id int) bool {
		return slices.ContainsFunc(c.steps[id].testedPaths, func(tested path) bool { return tested.String() == p.String() })
	})
}

// missingField is a field without a value.
type missingField struct {
	written string // As the template has it: "item.price".
	name    string // As the data has it: "items[2].price".
}

// binding is what a run knows of a variable that the template has set.
type binding struct {
	name    string         // Of the field that it stands for, if it is one unchanged.
	missing []missingField // The fields that it was made from, which count once it is shown.
}

// MissingFields names the required fields for which Execute found no value.
func (r *Run) MissingFields() (names []string) {
	for _, f := range r.missing {
		names = append(names, f.name)
	}
	return names
}

// findMissing adds to found what the current step requires and lacks. Result is that of the step.
func (r *Run) findMissing(found []missingField, ctx render.Context, result any) []missingField {
	for _, p := range r.current.required {
		if p.isFallback && !isEmpty(result) {
			continue
		}
		if made := r.bindings[p.variable].missing; len(made) > 0 {
			found = addMissing(found, made...)
		} else if value, err := ctx.Evaluate(p.value); err == nil && isEmpty(value) && !p.isOwn {
			found = addMissing(found, missingField{p.String(), r.nameOf(p)})
		}
	}
	return found
}

// isEmpty does not hold for 0, false or an empty list, which are values.
func isEmpty(v any) bool {
	v = unwrap(v)
	text, isText := textOf(v)
	if typed, ok := v.(field.Value); ok {
		text, isText = typed.Text, true
	}
	return v == nil || isText && strings.TrimSpace(text) == ""
}

func addMissing(found []missingField, more ...missingField) []missingField {
	for _, f := range more {
		alike, known := 0, false
		for _, other := range found {
			if known = known || other.name == f.name; other.written == f.written {
				alike++
			}
		}
		if !known && alike < maxPerField && len(found) < maxMissing {
			found = append(found, f)
		}
	}
	return found
}

func (r *Run) nameOf(p path) string {
	return plaintext.Clip(cmp.Or(r.bindings[p.variable].name, p.variable)+p.properties, maxNameLength)
}

// bindAssigned notes where the variable of an "assign" comes from.
func (r *Run) bindAssigned(ctx render.Context, result any) {
	made := binding{missing: r.findMissing(nil, ctx, result)}
	if r.current.origin != nil {
		made.name = r.nameOf(*r.current.origin)
	}
	r.bindings[r.current.sets] = made
}

// bindItem names the variable of a loop after the item that it holds in this iteration.
func (r *Run) bindItem(l *loop) {
	var item binding
	if l.name != "" {
		item.name = fmt.Sprintf("%s[%d]", l.name, l.position(l.iterations-1))
	}
	r.bindings[r.current.sets] = item
}
