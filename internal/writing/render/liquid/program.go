// Package liquid runs the Liquid of a mail. It does not write the mail: a run
// yields the values to show, and a trace of where they go among the author's
// text (trace.go).
//
// The source is cut into chunks (scan.go), each tag is parsed (step.go,
// expression.go), and all become one Program (program.go), which runs for each
// reader (run.go, loop.go). The library parses and evaluates operands, and walks
// blocks and loops. Through its hooks for tags, values and filters, this package
// counts the work done, compares by meaning (values.go, compare.go), and computes
// in decimals and in the mail's language (filters.go and the files beside it).
package liquid

import (
	"slices"
	"time"

	"github.com/osteele/liquid/render"

	"postlane/internal/platform/locale"
)

// Fields are the values of variables: strings, a field.Value, or whatever JSON decodes to.
type Fields = map[string]any

// Source is what a Program is made of.
type Source struct {
	Parts     []Part // They run in order, and share their variables.
	Constants Fields // The fields that are the same for every reader.
	Reserved  string // A field of the reader's that no part may assign.
	Language  locale.Lang
	Zone      *time.Location // Nil is UTC.
}

// Part is one text, such as the subject.
type Part struct {
	Name, Text string // A problem in the Text has the Name as its field.
	Slots      []Slot
	// RequireFields makes a run note the fields that this part shows and the reader lacks.
	RequireFields bool
}

// Slot is an object, such as {{ content }}, that stands for a fixed text.
type Slot struct {
	Name, Text string
	// Misplaced, if set, is the error unless the slot stands once, outside any block.
	Misplaced error
}

// Program is the Liquid of all parts. Each tag of the author's becomes one of
// those in run.go, with the index of its step. So
//
//	Hi {% if vip %}{{ name }}{% endif %}
//
// runs as
//
//	{% _text 0 %}{% _choice 0 %}{% _value 1 %}{% end_choice %}
type Program struct {
	root     render.Node
	texts    []text
	steps    []step
	reads    []string // Every variable that a step names.
	preset   Fields   // Those of them that no reader changes.
	language *language
	// allBranches is a trace that takes each branch once.
	allBranches []byte
}

// Reads reports whether the program names a variable.
func (p *Program) Reads(name string) bool { return slices.Contains(p.reads, name) }

// Field is a variable that the reader supplies, with the line where it first appears in a part.
type Field struct {
	Name string
	Part string
	Line int
	// Optional holds when the author has provided for an empty value, with a
	// default or a condition, wherever the part has the field.
	Optional bool
}

// Fields lists the variables that are read before the program itself sets them.
func (p *Program) Fields() []Field {
	var fields []Field
	own := map[string]bool{forloop: true, tablerowloop: true}
	positions := map[Field]int{} // By name and part.
	for _, s := range p.steps {
		isShown := s.kind == objectChunk || s.name == "assign"
		optional := !isShown || s.guarded || slices.Contains(s.filters, "default")
		for _, name := range s.reads {
			if _, isPreset := p.preset[name]; isPreset || own[name] {
				continue
			}
			key := Field{Name: name, Part: s.part}
			if i, seen := positions[key]; seen {
				fields[i].Optional = fields[i].Optional && optional
			} else {
				positions[key], fields = len(fields), append(fields, Field{name, s.part, s.line, optional})
			}
		}
		own[s.sets] = true
	}
	return fields
}
