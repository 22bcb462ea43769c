package css

import (
	"regexp"
	"strings"
	"sync"

	"github.com/andybalholm/cascadia"
	"github.com/gorilla/css/scanner"
)

// sheet is the content of a <style> element.
type sheet struct {
	rules []*cssRule // Those that can be inlined.
	// text is the sheet as written, but for "!important" on each declaration
	// that applies only at times and must then beat an inlined one.
	text string
}

type cssRule struct {
	selectors    []cascadia.Sel
	declarations []declaration
}

type declaration struct {
	property, value string
	important       bool
}

// cssBlock is what a pair of braces holds.
type cssBlock struct {
	rule        *cssRule // Set for a rule that can be inlined.
	conditional bool     // A media query, or a rule such as a:hover.
	verbatim    bool     // Such as @font-face, where "!important" is an error.
}

var (
	importance       = regexp.MustCompile(`(?i)\s*!\s*important$`)
	structuralPseudo = regexp.MustCompile(`:(first|last|only|nth|nth-last)-(child|of-type)(\([^)]*\))?|\s*[>+]\s*`)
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
	case isQuery || b.conditional || b.rule != nil:
		return cssBlock{conditional: true}
	}
	rule := &cssRule{}
	for text := range strings.SplitSeq(prelude, ",") {
		// Matching a longer chain of ancestors or siblings can take very long.
		bare := structuralPseudo.ReplaceAllString(text, "")
		if strings.ContainsAny(bare, ":~") || len(strings.Fields(bare)) > 4 || strings.HasPrefix(strings.TrimSpace(text), "*") {
			continue
		}
		if selector, err := cascadia.Parse(text); err == nil {
			rule.selectors = append(rule.selectors, selector)
		}
	}
	if rule.selectors == nil {
		return cssBlock{conditional: !strings.HasPrefix(prelude, "*")}
	}
	return cssBlock{rule: rule}
}

// declare takes in a declaration, and returns what to add to it in the sheet.
func (b cssBlock) declare(statement string) string {
	property, value, ok := strings.Cut(strings.TrimSpace(statement), ":")
	plain := importance.ReplaceAllString(value, "")
	switch {
	case !ok:
	case b.rule != nil:
		b.rule.declarations = append(b.rule.declarations,
			declaration{strings.TrimSpace(property), strings.Join(strings.Fields(plain), " "), plain != value})
	case b.conditional && plain == value:
		return " !important"
	}
	return ""
}

// Cache spares the shapes of a template from parsing the same CSS.
type Cache struct {
	mu     sync.Mutex
	sheets map[string]sheet
}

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
