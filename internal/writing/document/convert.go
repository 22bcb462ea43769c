package document

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	htmlout "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/render"
)

// AsBlocks returns a variant in Markdown or plain text as blocks, under the
// brand's logo. What no block can show is kept in a block of raw HTML.
func (v Variant) AsBlocks() (Variant, error) {
	if v.Format != render.Markdown && v.Format != render.Text {
		return v, problem.Invalid("format", "document.not_convertible")
	}
	if _, err := render.Compile(v.Source(render.Design{})); err != nil {
		return v, err
	}
	c := newConverter(v.Body)
	column := []blocks.Block{{Type: "logo"}}
	if v.Format == render.Text {
		column = append(column, blocks.Block{Type: "text", Text: c.rich(strings.ReplaceAll(html.EscapeString(string(c.source)), "\n", "<br>"))})
	} else {
		for node := markdown.Parser().Parse(text.NewReader(c.source)).FirstChild(); node != nil; node = node.NextSibling() {
			block, last := c.block(node), &column[len(column)-1]
			if block.Type == "text" && last.Type == "text" {
				last.Text += block.Text
			} else {
				column = append(column, block)
			}
		}
	}
	body, err := json.Marshal(blocks.Document{Version: blocks.Version, Sections: []blocks.Section{{Columns: []blocks.Column{{Blocks: column}}}}})
	if err != nil {
		return v, fmt.Errorf("write blocks: %w", err)
	}
	v.Format, v.Body = render.Blocks, string(body)
	return v.tidy()
}

var (
	markdown = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough),
		goldmark.WithRendererOptions(htmlout.WithUnsafe(), htmlout.WithHardWraps()))

	liquidTag   = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`)
	simpleField = regexp.MustCompile(`^\{\{\s*([\pL_][\pL\pN_.]*)\s*(?:\|\s*default:\s*"([^"]*)"\s*)?\}\}$`)
	standIn     = regexp.MustCompile(`LIQUID(\d+)TAG`)
	tagOrText   = regexp.MustCompile(`<[^>]*>|[^<]+`)
	htmlTag     = regexp.MustCompile(`</?(\w+)[^>]*>`)
)

// converter hides each Liquid tag behind a plain word while Markdown is parsed.
type converter struct {
	source []byte
	tags   []string
}

func newConverter(body string) (c converter) {
	c.source = []byte(liquidTag.ReplaceAllStringFunc(body, func(tag string) string {
		c.tags = append(c.tags, tag)
		return "LIQUID" + strconv.Itoa(len(c.tags)-1) + "TAG"
	}))
	return c
}

// restore puts the Liquid tags back, as write spells them.
func (c converter) restore(text string, write func(tag string) string) string {
	return standIn.ReplaceAllStringFunc(text, func(word string) string {
		if i, err := strconv.Atoi(standIn.FindStringSubmatch(word)[1]); err == nil && i < len(c.tags) {
			return write(c.tags[i])
		}
		return word
	})
}

func (c converter) plain(text string) string {
	return c.restore(text, func(tag string) string { return tag })
}

// rich makes a chip of each simple field in the text of some HTML.
func (c converter) rich(markup string) string {
	return tagOrText.ReplaceAllStringFunc(markup, func(part string) string {
		return c.restore(part, func(tag string) string {
			if field := simpleField.FindStringSubmatch(tag); field != nil && part[0] != '<' {
				return `<span data-field="` + field[1] + `" data-fallback="` + html.EscapeString(field[2]) + `"></span>`
			}
			return html.EscapeString(tag)
		})
	})
}

func (c converter) html(node ast.Node) string {
	var out bytes.Buffer
	_ = markdown.Renderer().Render(&out, c.source, node) // Writing to memory cannot fail.
	return strings.TrimSpace(out.String())
}

// inside returns the HTML of a node without its own tags.
func (c converter) inside(node ast.Node) string {
	whole := c.html(node)
	return strings.TrimSpace(whole[strings.Index(whole, ">")+1 : strings.LastIndex(whole, "<")])
}

func (c converter) block(node ast.Node) blocks.Block {
	if node.Kind() == ast.KindParagraph && node.ChildCount() == 1 {
		switch only := node.FirstChild().(type) {
		case *ast.Link:
			if string(only.Title) == "button" {
				return blocks.Block{Type: "button", Label: c.rich(c.inside(only)), URL: c.plain(string(only.Destination))}
			}
		case *ast.Image:
			var alt string
			if words, ok := only.FirstChild().(*ast.Text); ok {
				alt = string(words.Value(c.source))
			}
			return blocks.Block{Type: "image", Image: &blocks.Picture{URL: c.plain(string(only.Destination)), Alt: c.plain(alt)}}
		}
	}
	switch heading, isHeading := node.(*ast.Heading); {
	case node.Kind() == ast.KindThematicBreak:
		return blocks.Block{Type: "divider"}
	case isHeading && hasOnly(c.inside(node), "strong em br"):
		return blocks.Block{Type: "heading", Level: min(heading.Level, 3), Text: c.rich(c.inside(node))}
	case node.Kind() == ast.KindBlockquote && hasOnly(c.inside(node), richTags):
		return blocks.Block{Type: "quote", Text: c.rich(c.inside(node))}
	case node.Kind() != ast.KindHTMLBlock && hasOnly(c.html(node), richTags):
		return blocks.Block{Type: "text", Text: c.rich(c.html(node))}
	}
	return blocks.Block{Type: "html", HTML: c.plain(c.html(node))}
}

const richTags = "p strong em br a ul ol li"

// hasOnly reports whether markup has no tags but the ones listed.
func hasOnly(markup, tags string) bool {
	return !slices.ContainsFunc(htmlTag.FindAllStringSubmatch(markup, -1), func(tag []string) bool {
		return !slices.Contains(strings.Fields(tags), tag[1])
	})
}
