// Package markdown turns Markdown into the HTML that a mail's layout styles.
package markdown

import (
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/render/textpart"
)

var converter = goldmark.New(
	goldmark.WithExtensions(
		extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignStyle)),
		extension.Strikethrough,
		extension.NewLinkify(
			extension.WithLinkifyAllowedProtocols(textpart.LinkStarts),
			extension.WithLinkifyURLRegexp(textpart.BareLink),
		),
	),
	goldmark.WithParserOptions(parser.WithASTTransformers(util.Prioritized(mailAttributes{}, 1000))),
	// Authors may write HTML anyway, and expect a signature to keep its lines.
	goldmark.WithRendererOptions(html.WithUnsafe(), html.WithHardWraps()),
)

// ToHTML refuses a source that would take too long, as a problem in the field "body".
func ToHTML(source string) (string, error) {
	if !isTractable(source) {
		return "", problem.TooLarge("body", "render.too_intricate")
	}
	var converted strings.Builder
	err := converter.Convert([]byte(source), &converted)
	return converted.String(), err
}

// mailAttributes gives layouts a class for buttons, written [Label](url "button"),
// and one for tables of data, as opposed to those that arrange a page.
type mailAttributes struct{}

func (mailAttributes) Transform(document *ast.Document, _ text.Reader, _ parser.Context) {
	_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		if link, ok := node.(*ast.Link); ok && string(link.Title) == "button" {
			link.Title = nil
			link.SetAttributeString("class", "button")
		}
		if image, ok := node.(*ast.Image); ok {
			fitImage(image)
		}
		if node.Kind() == tables.KindTable {
			node.SetAttributeString("class", "data")
		}
		return ast.WalkContinue, nil
	})
}
