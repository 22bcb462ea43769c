package liquid

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/osteele/liquid/expressions"
	"github.com/osteele/liquid/render"
	"github.com/osteele/liquid/values"
)

// The variables of a loop. The library's "for" reads the first, and sets the second.
const (
	itemsVariable = "_items_of_the_loop"
	forloop       = "forloop"
	tablerowloop  = "tablerowloop"
)

// sequence is what the library's "for" can go through.
type sequence interface {
	Len() int
	Index(int) any
}

type itemList []any

func (l itemList) Len() int        { return len(l) }
func (l itemList) Index(i int) any { return l[i] }

// loop is the part of a sequence that its limit and offset leave.
type loop struct {
	items         sequence
	offset, count int
	reversed      bool

	name                string // Of the field that has the items, if the part requires its fields.
	parent              any    // The forloop around this one.
	columns, iterations int    // Of a "tablerow".
}

func (l *loop) Len() int { return l.count }

func (l *loop) Index(i int) any { return newLibraryValue(l.items.Index(l.position(i))) }

// position is that of the i-th iteration's item in the whole sequence.
func (l *loop) position(i int) int {
	if l.reversed {
		i = l.count - 1 - i
	}
	return l.offset + i
}

func sequenceOf(v any) sequence {
	switch v := v.(type) {
	case values.Range:
		return v
	case []any:
		return itemList(v)
	case map[string]any:
		var pairs itemList
		for _, key := range slices.Sorted(maps.Keys(v)) {
			pairs = append(pairs, []any{key, v[key]})
		}
		return pairs
	}
	if text, isText := textOf(v); isText && text != "" {
		return itemList{v}
	}
	return itemList{}
}

// startLoop chooses the items, as Liquid is specified to. The library would
// refuse a limit that is text, and pass over the "else" of a missing list.
func (r *Run) startLoop(w io.Writer, ctx render.Context, index int) error {
	s, err := r.begin(ctx, index)
	var settings [4]any
	for i, e := range [...]expressions.Expression{s.loop.Expr, s.loop.Offset, s.loop.Limit, s.loop.Cols} {
		if err == nil && e != nil {
			settings[i], err = ctx.Evaluate(e)
		}
	}
	if err != nil {
		return err
	}
	items, offset, limit, columns := sequenceOf(settings[0]), settings[1], settings[2], settings[3]
	l := &loop{items: items, reversed: s.loop.Reversed, parent: ctx.Get(forloop), offset: max(0, toInt(offset)), columns: toInt(columns)}
	if offset == keyword("continue") {
		l.offset = r.positions[s.loopName]
	}
	l.count = max(0, max(0, items.Len())-l.offset)
	if !isNothing(limit) {
		l.count = min(l.count, max(0, toInt(limit)))
	}
	r.missing = r.findMissing(r.missing, ctx, settings[0])
	if s.origin != nil {
		l.name = r.nameOf(*s.origin)
	}
	r.loops[index], r.positions[s.loopName] = l, l.offset+l.count
	ctx.Set(itemsVariable, l)
	if s.name == "tablerow" {
		return r.writeMarkup(w, "<tr class=\"row1\">\n")
	}
	return nil
}

// iterate charges one iteration of a loop, even if its body is empty, and completes the library's forloop.
func (r *Run) iterate(w io.Writer, ctx render.Context, index int) error {
	r.current = &r.program.steps[index]
	l := r.loops[index]
	loopObject, _ := ctx.Get(forloop).(map[string]any)
	if l.iterations++; l.iterations == 1 {
		loopObject["parentloop"], loopObject["name"] = l.parent, r.current.loopName
	}
	r.bindItem(l)
	if err := r.charge(stepCost); err != nil || r.current.name != "tablerow" {
		return err
	}
	columns := l.columns
	if columns <= 0 {
		columns = l.count
	}
	row, column := (l.iterations-1)/columns+1, (l.iterations-1)%columns+1
	loopObject["row"], loopObject["col"], loopObject["col0"], loopObject["col_first"], loopObject["col_last"] = row, column, column-1, column == 1, column == columns
	ctx.Set(tablerowloop, loopObject)
	var markup strings.Builder
	if l.iterations > 1 {
		markup.WriteString("</td>")
		if column == 1 {
			fmt.Fprintf(&markup, "</tr>\n<tr class=\"row%d\">", row)
		}
	}
	fmt.Fprintf(&markup, `<td class="col%d">`, column)
	return r.writeMarkup(w, markup.String())
}

func (r *Run) endRows(w io.Writer, _ render.Context, index int) error {
	if r.loops[index].iterations == 0 {
		return r.writeMarkup(w, "</tr>\n")
	}
	return r.writeMarkup(w, "</td></tr>\n")
}

// cycle shows the next of its options. Cycles with the same name, or without
// one and with the same options, take turns together.
func (r *Run) cycle(w io.Writer, ctx render.Context, index int) error {
	s, err := r.begin(ctx, index)
	if err != nil {
		return err
	}
	name := any(s.args)
	if s.expression != nil {
		if name, err = s.expression(ctx); err != nil {
			return err
		}
	}
	key := "cycle " + Show(name).Text
	turn := r.positions[key] % len(s.options)
	r.positions[key] = (turn + 1) % len(s.options)
	result, err := s.options[turn](ctx)
	switch {
	case err != nil:
		return err
	case len(s.reads)+len(s.filters) == 0:
		return r.writeMarkup(w, Show(result).Text)
	}
	return r.show(w, result, index)
}
