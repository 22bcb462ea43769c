package liquid

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

const (
	maxTags    = 5000 // In one part of a source.
	maxTagSize = 2000
)

type chunkKind int

const (
	textChunk   chunkKind = iota
	objectChunk           // {{ … }}
	tagChunk              // {% … %}
)

// chunk is a run of the author's text, or one piece of Liquid.
type chunk struct {
	kind   chunkKind
	source string // As written.
	name   string // Of a tag.
	args   string // Of a tag; the expression of an object.
	part   string
	line   int
}

// problem reports a fault in the chunk, with its line and its text.
func (c chunk) problem(id string, args ...string) error {
	shown := strings.Join(strings.Fields(plaintext.Clip(c.source, 120)), " ")
	return OnLine(c.line, problem.Invalid(c.part, id, append(args, "Source", shown)...))
}

// OnLine makes a problem name a line.
func OnLine(line int, err error) error {
	return problem.At(err, "render.at_line", "Line", strconv.Itoa(line))
}

// scanner cuts a source into chunks. The library's own scanner takes for text,
// which would go to every reader, a tag that lacks its end, an object that spans
// lines and a "{% # comment %}". It also looks for tags inside "raw", where a
// lone "{%" swallows the "endraw".
type scanner struct {
	part, source string
	position     int
	line         int
	chunks       []chunk
}

// scan also applies white space control, "raw" and "comment".
func scan(part, source string) ([]chunk, error) {
	s := scanner{part: part, source: tidy(source), line: 1}
	for tags := 0; ; tags++ {
		start := s.nextOpening(s.position)
		if start < 0 {
			s.text(s.advance(len(s.source)))
			return s.chunks, nil
		}
		if tags == maxTags {
			return nil, problem.TooLarge(part, "render.too_many_tags", "Limit", strconv.Itoa(maxTags))
		}
		c, err := s.liquid(start)
		switch {
		case err != nil:
		case c.name == "raw" || c.name == "comment":
			err = s.verbatim(c)
		case !strings.HasPrefix(c.name, "#"):
			s.chunks = append(s.chunks, c)
		}
		if err != nil {
			return nil, err
		}
	}
}

// tidy leaves one kind of line end, and no control character that a trace
// uses or that a mail cannot carry.
func tidy(source string) string {
	source = strings.ReplaceAll(strings.TrimPrefix(source, "\uFEFF"), "\r\n", "\n")
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r < ' ' && r != '\n' && r != '\t':
			return -1
		}
		return r
	}, source)
}

func (s *scanner) nextOpening(from int) int {
	for {
		i := strings.IndexByte(s.source[from:], '{')
		if i < 0 || from+i+1 == len(s.source) {
			return -1
		}
		from += i + 1
		if s.source[from] == '{' || s.source[from] == '%' {
			return from - 1
		}
	}
}

func (s *scanner) advance(to int) string {
	passed := s.source[s.position:to]
	s.position, s.line = to, s.line+strings.Count(passed, "\n")
	return passed
}

func (s *scanner) text(text string) {
	if text != "" {
		s.chunks = append(s.chunks, chunk{kind: textChunk, source: text})
	}
}

// liquid reads the text up to start, and then the object or tag there.
func (s *scanner) liquid(start int) (chunk, error) {
	before := s.advance(start)
	c, closing := chunk{kind: objectChunk, part: s.part, line: s.line}, "}}"
	if s.source[start+1] == '%' {
		c.kind, closing = tagChunk, "%}"
	}
	inside, closed := cutAtClosing(s.source[start+2:min(start+maxTagSize, len(s.source))], closing)
	if !closed {
		c.source, _, _ = strings.Cut(s.source[start:], "\n")
		return c, c.problem("render.tag_not_closed", "End", closing)
	}
	c.source = s.advance(start + len(inside) + 4)

	// A tag alone on its line takes the line with it, so that a loop can stand
	// inside a Markdown list or table.
	lead := strings.TrimRight(s.source[:start], " \t")
	rest := strings.TrimLeft(s.source[s.position:], " \t")
	if c.kind == tagChunk && (lead == "" || lead[len(lead)-1] == '\n') && strings.HasPrefix(rest, "\n") {
		before = strings.TrimRight(before, " \t")
		s.advance(len(s.source) - len(rest) + 1)
	}
	if trimmed, ok := strings.CutPrefix(inside, "-"); ok {
		inside, before = trimmed, strings.TrimRight(before, " \t\n")
	}
	if trimmed, ok := strings.CutSuffix(inside, "-"); ok {
		inside = trimmed
		s.advance(len(s.source) - len(strings.TrimLeft(s.source[s.position:], " \t\n")))
	}
	s.text(before)

	c.args = strings.TrimSpace(inside)
	if c.kind == tagChunk {
		c.name, c.args = c.args, ""
		if end := strings.IndexFunc(c.name, unicode.IsSpace); end >= 0 {
			c.name, c.args = c.name[:end], strings.TrimSpace(c.name[end:])
		}
	}
	return c, nil
}

var quotedOrClosing = regexp.MustCompile(`[:,=\s]"(?:[^"\\\n]|\\.)*"|'[^'\n}]*'|\}\}|%\}`)

// cutAtClosing returns the inside of an object or a tag. A closing between
// double quotes is part of that text, except in a comment.
func cutAtClosing(rest, closing string) (inside string, closed bool) {
	inside, _, closed = strings.Cut(rest, closing)
	if !strings.Contains(inside, `"`) || strings.HasPrefix(strings.TrimLeft(inside, "- \t\n"), "#") {
		return inside, closed
	}
	for at := 0; ; {
		match := quotedOrClosing.FindStringIndex(rest[at:])
		if match == nil {
			return inside, closed
		}
		if rest[at+match[0]:at+match[1]] == closing {
			return rest[:at+match[0]], true
		}
		at += match[1]
	}
}

// verbatim reads up to the end of a "raw" block, which is text, or of a
// "comment" block, which is nothing.
func (s *scanner) verbatim(opening chunk) error {
	end := "end" + opening.name
	depth := 1
	for start := s.nextOpening(s.position); start >= 0; start = s.nextOpening(start + 1) {
		switch name := strings.TrimLeft(s.source[start+2:], "- \t\n"); {
		case s.source[start+1] != '%':
		case strings.HasPrefix(name, end):
			depth--
		case opening.name == "comment" && strings.HasPrefix(name, "comment"):
			depth++
		}
		if depth > 0 {
			continue
		}
		if opening.name == "comment" {
			s.advance(start)
		}
		_, err := s.liquid(start)
		return err
	}
	return opening.problem("render.block_not_closed", "End", "{% "+end+" %}")
}
