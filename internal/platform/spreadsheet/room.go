package spreadsheet

import (
	"archive/zip"
	"context"
	"strconv"
	"strings"

	"postlane/internal/platform/memory"
	"postlane/internal/platform/problem"
)

const (
	// excelize streams sheets and their texts above this size from disk.
	streamedAbove = 4 << 20
	// It holds every other part, such as pictures and styles, in memory.
	maxHeldBytes = 64 << 20
	// It also reads a cell whole before we can measure it. Real sheets shrink
	// some ten times; one that shrinks this much is a single endless cell.
	maxShrinkage = 200
	// And it keeps an index of the distinct texts, about as large as they are.
	maxTextBytes = 200 << 20
)

// makeRoom waits for the memory that a workbook takes, or refuses one that would take too much.
func makeRoom(ctx context.Context, archive *zip.ReadCloser, name string) error {
	var held, texts uint64
	for _, part := range archive.File {
		size, isTexts := part.UncompressedSize64, strings.EqualFold(part.Name, "xl/sharedStrings.xml")
		if isTexts {
			texts += size
		}
		if size <= streamedAbove || size/maxShrinkage >= part.CompressedSize64 || !isTexts && !strings.HasPrefix(part.Name, sheetPrefix) {
			held += size
		}
	}
	if held > maxHeldBytes || texts > maxTextBytes {
		return problem.TooLarge("file", "table.workbook_too_heavy", "File", name,
			"Max", strconv.Itoa(maxHeldBytes>>20), "Texts", strconv.Itoa(maxTextBytes>>20))
	}
	return memory.Need(ctx, int64(held+texts))
}
