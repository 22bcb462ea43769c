package liquid

import (
	"regexp"
	"slices"
	"strings"

	"github.com/osteele/liquid/expressions"
)

// step is one object or tag, parsed.
type step struct {
	chunk
	expression expression   // What it shows, assigns or tests; the name of a cycle.
	options    []expression // Of "when" or "cycle".
	loop       expressions.Loop
	loopName   string // As in "item-order.items".

	reads   []string // The variables that it names.
	tests   []string // Those that any clause of its block names.
	filters []string
	sets    string // The variable of "assign", "capture" or a loop.
	guarded bool   // It stands in a condition on what it reads.

	// In a part that requires its fields (required.go):
	required    []path
	testedPaths []path // By the clauses of its block, so far.
	origin      *path  // What it assigns or goes through, if no filter changes that.
}

const (
	identifier    = `[\p{L}_][\p{L}\p{M}\p{N}_-]*\??`
	stringLiteral = `"(?:[^"\\]|\\.)*"|'[^']*'`
)

var (
	variableName = regexp.MustCompile(`^` + identifier + `$`)
	// A name follows "." as a property and "|" as a filter, and precedes ":" as
	// a keyword. Strings and ".." are matched only to be passed over.
	nameInExpression = regexp.MustCompile(stringLiteral + `|\.\.|([.|]?)\s*(` + identifier + `)(:?)`)
	keywords         = []string{"true", "false", "nil", "and", "or", "contains", "in", "reversed"}

	// Templates from Postmark, SendGrid and Mailgun open and close their sections so.
	mustacheSection = regexp.MustCompile(`^[#^/]`)

	optionSeparator = regexp.MustCompile(`,|\sor\s`)
	loopList        = regexp.MustCompile(`\sin\s*([^\s,]*)`)
	// Liquid allows a comma before each option of a loop, and the library does not.
	commaInLoop = regexp.MustCompile(`,\s*((?:limit|offset|cols):|reversed|$)`)
)

// parseStep checks the syntax of an object or a tag, and finds what it uses.
func parseStep(c chunk) (s step, err error) {
	// The library's lexer panics on some input, such as curly quotes.
	defer func() {
		if recover() != nil {
			err = c.problem("render.syntax")
		}
	}()
	s = step{chunk: c}
	if c.kind == tagChunk && c.name == "" {
		return s, c.problem("render.syntax")
	}
	if c.kind == objectChunk && mustacheSection.MatchString(c.args) {
		return s, c.problem("render.mustache")
	}
	switch c.name {
	case "", "if", "elsif", "unless", "case": // An object has no name.
		s.expression, err = parseExpression(c.args)
	case "assign":
		name, value, _ := strings.Cut(c.args, "=")
		s.sets = strings.TrimSpace(name)
		s.expression, err = parseExpression(value)
	case "capture":
		s.sets = c.args
	case "when":
		err = s.parseOptions(newMasked(c.args))
	case "cycle":
		err = s.parseCycle()
	case "for", "tablerow":
		err = s.parseLoop()
	case "else":
		if c.args != "" { // Liquid would ignore the condition.
			return s, c.problem("render.else_if")
		}
	default:
		return s, nil
	}
	if err != nil || (slices.Contains([]string{"assign", "capture"}, s.name) && !variableName.MatchString(s.sets)) {
		return s, c.problem("render.syntax")
	}
	s.findNames()
	for _, name := range s.filters {
		if _, known := allFilters()[name]; !known {
			return s, c.problem("render.unknown_filter", "Name", name)
		}
	}
	return s, nil
}

func (s *step) parseOptions(rest masked) error {
	for {
		option, separator, after := rest.cut(optionSeparator)
		parsed, err := parseExpression(option.text)
		if s.options = append(s.options, parsed); err != nil || separator == "" {
			return err
		}
		rest = after
	}
}

var cycleName = regexp.MustCompile(`:`)

func (s *step) parseCycle() (err error) {
	name, colon, options := newMasked(s.args).cut(cycleName)
	if colon == "" {
		return s.parseOptions(name)
	}
	if s.expression, err = parseExpression(name.text); err != nil {
		return err
	}
	return s.parseOptions(options)
}

func (s *step) parseLoop() error {
	statement, err := expressions.ParseStatement(expressions.LoopStatementSelector, commaInLoop.ReplaceAllString(s.args, " $1"))
	if err == nil {
		s.sets, s.loop = statement.Loop.Variable, statement.Loop
		s.loopName = s.sets + "-" + loopList.FindStringSubmatch(s.args)[1]
	}
	return err
}

func (s *step) findNames() {
	for _, match := range nameInExpression.FindAllStringSubmatch(strings.TrimPrefix(s.args, s.sets), -1) {
		before, name, after := match[1], match[2], match[3]
		switch {
		case before == "|":
			s.filters = append(s.filters, name)
		case name != "" && before == "" && after == "" && !slices.Contains(keywords, name) && !slices.Contains(s.reads, name):
			s.reads = append(s.reads, name)
		}
	}
	s.tests = slices.Clone(s.reads)
}

// bareVariable is the name in an object that holds nothing else, or "".
func (s *step) bareVariable() string {
	if s.kind == objectChunk && len(s.reads) == 1 && s.args == s.reads[0] {
		return s.args
	}
	return ""
}
