package css

import (
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/andybalholm/cascadia"
	"github.com/gorilla/css/scanner"
)

// sheet is the content of a <style> element.
type sheet struct {
	rules []*cssRule
	// text is the sheet as written, but for "!important" on each declaration
	// of a media query or a rule such as a:hover, which must beat the inlined ones.
	text string
}

type cssRule struct {
	selectors    []selector
	declarations []declaration
	conditional  bool // It depends on a media query or a state, so it is not inlined.
}

// selector knows what it may cost to match it.
type selector struct {
	cascadia.Sel
	subject        cascadia.Sel // Its last part, which the element itself must match. Nil if unknown.
	ancestors      int          // How many of its parts may match any ancestor.
	countsSiblings bool
}

type declaration struct {
	property, value string
	important       bool
}

// cssBlock is what a pair of braces holds.
type cssBlock struct {
	rule        *cssRule // Nil if none of its selectors can be matched here.
	conditional bool     // A media query, or a rule such as a:hover.
	verbatim    bool     // Such as @font-face, where "!important" is an error.
}

var (
	importance       = regexp.MustCompile(`(?i)\s*!\s*important$`)
	structuralPseudo = regexp.MustCompile(`:(first|last|only|nth|nth-last)-(child|of-type)(\([^)]*\))?|:link\b|\s*[>+]\s*`)
	statePseudo      = regexp.MustCompile(`:(hover|visited|active|focus)\b`)
	lastPart         = regexp.MustCompile(`[^\s>+]+$`)
)

func parseSheet(source string) sheet {
	var (
		parsed          sheet
		text, statement strings.Builder
		blocks          = []cssBlock{{}}
	)
	for lexer := scanner.New(source); ; {
		t := lexer.Next()
		block := blocks[len(blocks)-1]
		switch {
		case t.Type == scanner.TokenError:
			return sheet{text: source} // Mail clients make of it what they can.
		case t.Type == scanner.TokenEOF:
			parsed.text = text.String()
			return parsed
		case t.Type == scanner.TokenComment, t.Type == scanner.TokenCDO, t.Type == scanner.TokenCDC:
		case t.Type != scanner.TokenChar || !strings.ContainsAny(t.Value, "{;}"):
			statement.WriteString(t.Value)
		case t.Value == "{":
			inner := block.open(strings.TrimSpace(statement.String()))
			if inner.rule != nil {
				parsed.rules = append(parsed.rules, inner.rule)
			}
			blocks = append(blocks, inner)
			statement.Reset()
		default:
			text.WriteString(block.declare(statement.String()))
			if t.Value == "}" && len(blocks) > 1 {
				blocks = blocks[:len(blocks)-1]
			}
			statement.Reset()
		}
		text.WriteString(t.Value)
	}
}

func (b cssBlock) open(prelude string) cssBlock {
	isQuery := strings.HasPrefix(prelude, "@media") || strings.HasPrefix(prelude, "@supports")
	switch {
	case b.verbatim, prelude == "*", strings.HasPrefix(prelude, "@") && !isQuery:
		return cssBlock{verbatim: true}
	case isQuery || b.rule != nil:
		return cssBlock{conditional: true}
	}
	always, conditional := &cssRule{}, &cssRule{conditional: true}
	for text := range strings.SplitSeq(prelude, ",") {
		stateless := strings.TrimSpace(statePseudo.ReplaceAllString(text, ""))
		switch s, ok := parseSelector(stateless); {
		case !ok:
		case b.conditional || statePseudo.MatchString(text):
			conditional.selectors = append(conditional.selectors, s)
		default:
			always.selectors = append(always.selectors, s)
		}
	}
	inner := cssBlock{conditional: always.selectors == nil && (b.conditional || !strings.HasPrefix(prelude, "*"))}
	if always.selectors != nil {
		inner.rule = always
	} else if conditional.selectors != nil {
		inner.rule = conditional
	}
	return inner
}

func parseSelector(text string) (s selector, ok bool) {
	// Matching a longer chain of ancestors or siblings can take very long.
	bare := structuralPseudo.ReplaceAllString(text, "")
	s.ancestors, s.countsSiblings = len(strings.Fields(bare))-1, strings.Contains(text, "-child") || strings.Contains(text, "-of-type")
	if strings.ContainsAny(bare, ":~") || s.ancestors > 3 || strings.HasPrefix(text, "*") {
		return s, false
	}
	var err error
	s.Sel, err = cascadia.Parse(text)
	s.subject, _ = cascadia.Parse(lastPart.FindString(text)) // It fails if a space stands in brackets.
	return s, err == nil
}

// declare takes in a declaration, and returns what to add to it in the sheet.
func (b cssBlock) declare(statement string) string {
	property, value, ok := strings.Cut(strings.TrimSpace(statement), ":")
	if !ok {
		return ""
	}
	d := newDeclaration(property, value)
	if b.rule != nil {
		b.rule.declarations = append(b.rule.declarations, d)
	}
	if b.conditional && !d.important {
		return " !important"
	}
	return ""
}

func newDeclaration(property, value string) declaration {
	value = strings.TrimSpace(value)
	plain := importance.ReplaceAllString(value, "")
	return declaration{strings.TrimSpace(property), strings.Join(strings.Fields(plain), " "), plain != value}
}

// Cache spares the shapes of a template from parsing the same CSS.
type Cache struct {
	mu     sync.Mutex
	sheets map[string]sheet
	gaveUp atomic.Bool
}

// GaveUp reports whether some document was too much work to inline.
func (c *Cache) GaveUp() bool { return c.gaveUp.Load() }

func (c *Cache) parse(source string) sheet {
	c.mu.Lock()
	defer c.mu.Unlock()
	parsed, ok := c.sheets[source]
	if !ok {
		if c.sheets == nil || len(c.sheets) >= 32 {
			c.sheets = map[string]sheet{}
		}
		parsed = parseSheet(source)
		c.sheets[strings.Clone(source)] = parsed
	}
	return parsed
}
