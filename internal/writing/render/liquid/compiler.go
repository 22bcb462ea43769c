package liquid

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/osteele/liquid/parser"
)

const maxNesting = 30

// parents lists, for each tag that continues a block, the blocks it may be in.
var parents = map[string][]string{
	"else": {"if", "unless", "case", "for"}, "elsif": {"if", "unless"}, "when": {"case"},
	"endif": {"if"}, "endunless": {"unless"}, "endcase": {"case"},
	"endfor": {"for"}, "endtablerow": {"tablerow"}, "endcapture": {"capture"},
}

// compiler makes a Program of chunks, and checks that their blocks nest.
type compiler struct {
	Program
	source    Source
	tags      strings.Builder // For the library.
	text      text            // Not yet among the tags.
	open      []int           // The steps that began the open blocks.
	constants *Run            // For the objects that read only constants.

	requires bool            // The part being read requires its fields.
	assigned map[string]bool // The variables that "assign" and "capture" have set so far.
}

// Compile checks a source. Its error is a problem that names the cause and the line.
func Compile(source Source) (*Program, error) {
	c := compiler{source: source, assigned: map[string]bool{}, Program: Program{language: newLanguage(source.Language, cmp.Or(source.Zone, time.UTC)), preset: Fields{}}}
	for _, part := range source.Parts {
		if err := c.writePart(part); err != nil {
			return nil, err
		}
	}
	c.flush()
	p := c.Program
	var err error
	if p.root, err = libraryConfig().Compile(c.tags.String(), parser.SourceLoc{}); err != nil {
		return nil, fmt.Errorf("compile checked Liquid: %w", err)
	}
	for _, name := range p.reads {
		if value, ok := source.Constants[name]; ok {
			p.preset[name] = newLibraryValue(value)
		} else if word, ok := keywordValues[name]; ok {
			p.preset[name] = newLibraryValue(word)
		}
	}
	return &p, nil
}

func (c *compiler) writePart(part Part) error {
	chunks, err := scan(part.Name, part.Text)
	if err != nil {
		return err
	}
	filled := map[string]int{}
	c.requires = part.RequireFields
	for _, piece := range chunks {
		slot := slices.IndexFunc(part.Slots, func(s Slot) bool { return piece.kind == objectChunk && piece.args == s.Name })
		switch {
		case piece.kind == textChunk:
			c.text.add(piece.source, nil)
		case slot < 0:
			err = c.writeStep(piece)
		case len(c.open) > 0 && part.Slots[slot].Misplaced != nil:
			err = part.Slots[slot].Misplaced
		default:
			filled[piece.args]++
			c.text.add(part.Slots[slot].Text, nil)
		}
		if err != nil {
			return err
		}
	}
	if len(c.open) > 0 {
		unclosed := c.innermost()
		return unclosed.problem("render.block_not_closed", "End", "{% end"+unclosed.name+" %}")
	}
	for _, slot := range part.Slots {
		if slot.Misplaced != nil && filled[slot.Name] != 1 {
			return slot.Misplaced
		}
	}
	c.text.add(partEnd, nil)
	return nil
}

func (c *compiler) writeStep(piece chunk) error {
	s, err := parseStep(piece)
	_, continuesBlock := parents[s.name]
	switch {
	case err != nil:
		return err
	case s.kind == objectChunk:
		return c.writeObject(s)
	case s.sets != "" && (s.sets == c.source.Reserved || c.source.Constants[s.sets] != nil):
		return s.problem("render.reserved", "Name", s.sets)
	case continuesBlock:
		return c.continueBlock(s)
	}
	return c.writeTag(s)
}

func (c *compiler) writeObject(s step) error {
	isConstant := len(s.reads) > 0 && !slices.ContainsFunc(s.reads, func(name string) bool { return c.source.Constants[name] == nil })
	if isConstant && !c.inside("capture") {
		value, err := c.evaluateOnce(&s)
		c.text.add("", &Hole{Variable: s.bareVariable(), Constant: &value, chunk: &s.chunk})
		return err
	}
	s.guarded = len(s.reads) > 0 && slices.ContainsFunc(c.open, func(id int) bool {
		return slices.Contains(c.steps[id].tests, s.reads[0])
	})
	id := c.add(s)
	c.allBranches = appendValueCode(c.allBranches, id, 0)
	c.call(valueTag, id)
	return nil
}

func (c *compiler) writeTag(s step) error {
	id := c.add(s)
	switch s.name {
	case "assign":
		c.call(assignTag, id)
		return nil
	case "cycle":
		c.call(cycleTag, id)
		return nil
	case "break", "continue":
		if !c.inside("for") && !c.inside("tablerow") {
			return s.problem("render.misplaced")
		}
		c.tag(s.name, "")
		return nil
	case "capture":
		c.call(captureTag, id)
	case "if", "unless", "case":
		c.call(choiceTag, id)
	case "for", "tablerow":
		c.call(loopTag, id)
		c.tag("for", s.sets+" in "+itemsVariable)
		c.call(iterateTag, id)
	default: // Among them "include" and "render", which read files.
		return s.problem("render.unknown_tag", "Name", s.name)
	}
	if c.open = append(c.open, id); len(c.open) > maxNesting {
		return s.problem("render.too_deep", "Limit", strconv.Itoa(maxNesting))
	}
	return nil
}

func (c *compiler) continueBlock(s step) error {
	if len(c.open) == 0 || !slices.Contains(parents[s.name], c.innermost().name) {
		return s.problem("render.misplaced")
	}
	id, start := c.add(s), c.open[len(c.open)-1]
	block := &c.steps[start]
	block.tests = append(block.tests, s.reads...)
	switch s.name {
	case "else", "elsif", "when":
		if block.name == "for" {
			c.tag("else", "")
		} else {
			c.call(branchTag, id)
		}
		return nil
	case "endfor":
		c.tag("endfor", "")
	case "endtablerow":
		c.tag("endfor", "")
		c.call(rowsEndTag, start)
	case "endcapture":
		c.tag("end"+captureTag, "")
	default:
		c.tag("end"+choiceTag, "")
	}
	c.open = c.open[:len(c.open)-1]
	return nil
}

func (c *compiler) tag(name, args string) { c.tags.WriteString("{% " + name + " " + args + " %}") }

// call writes one of the tags in run.go.
func (c *compiler) call(name string, index int) { c.tag(name, strconv.Itoa(index)) }

// add registers a step, after the text that precedes it.
func (c *compiler) add(s step) int {
	c.flush()
	if c.requires {
		c.require(&s)
	}
	for _, name := range s.reads {
		if !slices.Contains(c.reads, name) {
			c.reads = append(c.reads, name)
		}
	}
	c.steps = append(c.steps, s)
	return len(c.steps) - 1
}

func (c *compiler) flush() {
	if c.text.size == 0 {
		return
	}
	c.allBranches = appendTextCode(c.allBranches, len(c.texts))
	c.call(textTag, len(c.texts))
	c.texts, c.text = append(c.texts, c.text), text{}
}

func (c *compiler) innermost() *step { return &c.steps[c.open[len(c.open)-1]] }

func (c *compiler) inside(block string) bool {
	return slices.ContainsFunc(c.open, func(id int) bool { return c.steps[id].name == block })
}
