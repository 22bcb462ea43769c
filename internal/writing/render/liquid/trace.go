package liquid

import (
	"encoding/binary"
	"strings"
)

// A trace is a string of codes. Any other byte stands for itself: "cycle" and
// "tablerow" write some. The author's text has no control characters.
const (
	textCode  = 0 // Then the index of a text, in two bytes.
	valueCode = 1 // Then the index of a step, in two bytes, and of a value, in four.
	partEnd   = "\x04"
)

func appendTextCode(trace []byte, text int) []byte {
	return binary.BigEndian.AppendUint16(append(trace, textCode), uint16(text))
}

func appendValueCode(trace []byte, step, value int) []byte {
	trace = binary.BigEndian.AppendUint16(append(trace, valueCode), uint16(step))
	return binary.BigEndian.AppendUint32(trace, uint32(value))
}

// text is what stands between two steps, and is the same for every reader.
type text struct {
	pieces []piece
	size   int
}

type piece struct {
	written  string
	constant *Hole // It follows what is written.
}

func (t *text) add(written string, constant *Hole) {
	t.pieces, t.size = append(t.pieces, piece{written, constant}), t.size+len(written)
	if constant != nil {
		t.size += itemCost
	}
}

// Hole is the place of one value.
type Hole struct {
	Variable string // Set if the object holds nothing but this name.
	Index    int    // Among the Values of a run.
	Constant *Value // Set, instead of Index, when it is the same for every reader.
	chunk    *chunk
}

// Source is the object as its author wrote it.
func (h Hole) Source() string { return h.chunk.source }

// Problem reports a fault in the object, with its line and its text.
func (h Hole) Problem(id string) error { return h.chunk.problem(id) }

// AllBranches returns a trace that takes each branch once.
func (p *Program) AllBranches() []byte { return p.allBranches }

// Expand returns the text of each part along a trace, with the result of show in each hole.
func (p *Program) Expand(trace []byte, show func(Hole) string) []string {
	return strings.Split(p.expand(trace, show), partEnd)
}

func (p *Program) expand(trace []byte, show func(Hole) string) string {
	var expanded strings.Builder
	for len(trace) > 0 {
		switch trace[0] {
		case textCode:
			for _, piece := range p.texts[binary.BigEndian.Uint16(trace[1:])].pieces {
				expanded.WriteString(piece.written)
				if piece.constant != nil {
					expanded.WriteString(show(*piece.constant))
				}
			}
			trace = trace[3:]
		case valueCode:
			s := &p.steps[binary.BigEndian.Uint16(trace[1:])]
			expanded.WriteString(show(Hole{Variable: s.bareVariable(), Index: int(binary.BigEndian.Uint32(trace[3:])), chunk: &s.chunk}))
			trace = trace[7:]
		default:
			expanded.WriteByte(trace[0])
			trace = trace[1:]
		}
	}
	return expanded.String()
}
