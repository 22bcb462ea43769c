package render

import (
	"regexp"
	"strconv"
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
)

var markdown = goldmark.New(
	goldmark.WithExtensions(
		extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignStyle)),
		extension.Strikethrough,
		extension.NewLinkify(
			extension.WithLinkifyAllowedProtocols(linkStarts),
			extension.WithLinkifyURLRegexp(bareLink),
		),
	),
	goldmark.WithParserOptions(parser.WithASTTransformers(util.Prioritized(mailAttributes{}, 1000))),
	// Authors may write HTML anyway, and expect a signature to keep its lines.
	goldmark.WithRendererOptions(html.WithUnsafe(), html.WithHardWraps()),
)

func markdownToHTML(source string) (string, error) {
	if !isTractable(source) {
		return "", problem.TooLarge(partBody, "render.too_intricate")
	}
	var converted strings.Builder
	err := markdown.Convert([]byte(source), &converted)
	return converted.String(), err
}

// isTractable rules out the kinds of Markdown on which the parser's work grows
// with the square of the size: deep nesting, a long line full of links, a long
// address with many references to it, a table whose short rows are filled up
// with cells, and a crowded paragraph.
func isTractable(source string) bool {
	const maxDepth, maxLinkWork, maxCells = 100, 50_000_000, 50_000
	var linkWork, longestDefinition, columns, cells int
	for line := range strings.Lines(source) {
		rest := strings.TrimLeft(line, ">-+*0123456789.) \t")
		markers := line[:len(line)-len(rest)]
		linkWork += strings.Count(rest, "](") * len(rest)
		if strings.HasPrefix(rest, "[") && strings.Contains(rest, "]:") {
			longestDefinition = max(longestDefinition, len(rest))
		}
		switch {
		case strings.TrimSpace(line) == "":
			columns = 0
		case strings.Trim(line, "|-: \t\n>") == "":
			columns = max(columns, strings.Count(line, "|"))
		}
		cells += columns
		if strings.Count(markers, ">")+len(strings.Fields(markers)) > maxDepth || linkWork > maxLinkWork || cells > maxCells {
			return false
		}
	}
	return longestDefinition*strings.Count(source, "[") <= maxMailSize && !hasCrowdedParagraph(source)
}

// hasCrowdedParagraph allows about 10,000 marks in one paragraph. For each mark
// that may open or close something, the parser can go back over all the others:
// 48 KB of "*a_ " took it seven seconds.
func hasCrowdedParagraph(source string) bool {
	const maxWork = 10_000 * 10_000
	var work, behind int
	for line := range strings.Lines(source) {
		if strings.TrimLeft(line, " \t\n") == "" || strings.HasPrefix(line, "- ") && len(strings.TrimSpace(line)) > 1 {
			behind = 0
		}
		marks := 0
		for _, mark := range []string{"*", "_", "~", "[", "<", "`"} {
			marks += strings.Count(line, mark)
		}
		behind += marks + 1
		if work += marks * behind; work > maxWork {
			return true
		}
	}
	return false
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

// Sizes in the narrowest built-in layout, in CSS pixels.
const (
	columnWidth = 518
	cellPadding = 12
	indentation = 24 // Of a list or a quote.
)

// sizeInName is how Postlane's uploads, and WordPress's, tell their size.
var sizeInName = regexp.MustCompile(`-(\d+)x\d+\.\w+$`)

// fitImage gives an image the width of its place, because Outlook ignores
// max-width and would stretch the mail. An image of unknown size gets it if it
// stands alone, and only for Outlook; within a line it is taken for an icon.
func fitImage(image *ast.Image) {
	room, style := roomFor(image), "width:100%"
	if size := sizeInName.FindSubmatch(image.Destination); size == nil {
		if !standsAlone(image) {
			return
		}
		style = "width:auto"
	} else if width, _ := strconv.Atoi(string(size[1])); width <= room {
		return
	}
	image.SetAttributeString("width", strconv.Itoa(room))
	image.SetAttributeString("style", style)
}

func roomFor(node ast.Node) int {
	width, columns := columnWidth, 0
	for ; node != nil; node = node.Parent() {
		switch node.Kind() {
		case tables.KindTableCell:
			columns = node.Parent().ChildCount()
		case ast.KindListItem, ast.KindBlockquote:
			width -= indentation
		}
	}
	if columns > 0 {
		width = width/columns - cellPadding
	}
	return max(width, cellPadding)
}

// standsAlone reports whether an image, or the link around it, has its line to itself.
func standsAlone(node ast.Node) bool {
	if parent := node.Parent(); parent.Kind() == ast.KindLink && parent.ChildCount() == 1 {
		node = parent
	}
	endsLine := func(n ast.Node) (ends, isEmpty bool) {
		t, isText := n.(*ast.Text)
		return n == nil || isText && (t.SoftLineBreak() || t.HardLineBreak()), n == nil || isText && t.Segment.IsEmpty()
	}
	startsLine, _ := endsLine(node.PreviousSibling())
	ends, nothingBetween := endsLine(node.NextSibling())
	return startsLine && ends && nothingBetween
}
