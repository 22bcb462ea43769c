package markdown

import (
	"strings"

	"postlane/internal/writing/render/mimemail"
)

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
	return longestDefinition*strings.Count(source, "[") <= mimemail.MaxSize && !hasCrowdedParagraph(source)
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
