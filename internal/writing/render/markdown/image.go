package markdown

import (
	"regexp"
	"strconv"

	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"
)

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
