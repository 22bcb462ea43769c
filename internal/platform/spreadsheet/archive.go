package spreadsheet

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"postlane/internal/platform/problem"
)

// MaxArchiveFiles leaves room for Substack's export, which has several files per post.
const MaxArchiveFiles = 20_000

// walkArchive reads a ZIP file, which may itself be a workbook.
func walkArchive(ctx context.Context, file string, charset Charset, visit func(Table) error) error {
	archive, err := openArchive(file, "")
	if err != nil {
		return err
	}
	defer archive.Close()
	switch {
	case holds(archive, "xl/workbook.xml"):
		return walkWorkbook(ctx, file, "", visit)
	case holds(archive, "content.xml"):
		return problem.Invalid("file", "table.foreign_file", "Kind", "OpenDocument")
	case holds(archive, "Index/Document.iwa"):
		return problem.Invalid("file", "table.foreign_file", "Kind", "Numbers")
	case holds(archive, "word/document.xml"):
		return problem.Invalid("file", "table.foreign_file", "Kind", "Word")
	}
	entries := slices.DeleteFunc(slices.Clone(archive.File), func(entry *zip.File) bool { return !isTable(entry) })
	if len(entries) == 0 {
		return problem.Invalid("file", "table.archive_without_tables")
	}
	for _, entry := range entries {
		if err := walkEntry(ctx, entry, charset, visit); err != nil {
			return err
		}
	}
	return nil
}

// openArchive can rely on the declared sizes: archive/zip fails an entry
// that unpacks to more.
func openArchive(file, name string) (*zip.ReadCloser, error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, damaged(name)
	}
	var unpacked uint64
	for _, entry := range archive.File {
		unpacked += min(entry.UncompressedSize64, MaxUnpackedBytes+1)
	}
	if unpacked > MaxUnpackedBytes || len(archive.File) > MaxArchiveFiles {
		_ = archive.Close()
		return nil, problem.TooLarge("file", "table.unpacks_too_large", "Max", strconv.Itoa(MaxUnpackedBytes>>20), "Files", strconv.Itoa(MaxArchiveFiles))
	}
	return archive, nil
}

func holds(archive *zip.ReadCloser, name string) bool {
	return slices.ContainsFunc(archive.File, func(entry *zip.File) bool { return entry.Name == name })
}

// unreadable files are refused and not skipped, since one may hold the opt-outs.
var unreadable = []string{".xls", ".xlsm", ".xlsb", ".ods", ".numbers", ".zip"}

// entryName undoes the ways of Windows: its old code page, and backslashes.
func entryName(entry *zip.File) string {
	name := entry.Name
	if !utf8.ValidString(name) {
		name, _ = charmap.CodePage437.NewDecoder().String(name) // Every byte has a letter.
	}
	return Clean(strings.ReplaceAll(name, `\`, "/"))
}

// isTable leaves out the shadow files that macOS and Excel put beside the real ones.
func isTable(entry *zip.File) bool {
	name := strings.ToLower(path.Base(entryName(entry)))
	return entry.UncompressedSize64 > 0 && !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "~$") &&
		slices.Contains(append([]string{".csv", ".tsv", ".txt", ".xlsx"}, unreadable...), path.Ext(name))
}

func walkEntry(ctx context.Context, entry *zip.File, charset Charset, visit func(Table) error) error {
	name := entryName(entry)
	if slices.Contains(unreadable, strings.ToLower(path.Ext(name))) {
		return problem.Invalid("file", "table.unreadable_entry", "File", name)
	}
	const encrypted = 0x1
	if entry.Flags&encrypted != 0 {
		return problem.Invalid("file", "table.encrypted", "File", name)
	}
	open := func() (io.ReadCloser, error) {
		content, err := entry.Open()
		if err != nil {
			return nil, damaged(name)
		}
		return entryReader{content, name}, nil
	}
	if !strings.EqualFold(path.Ext(name), ".xlsx") {
		return visit(textTable(name, charset, open))
	}
	content, err := open()
	if err != nil {
		return err
	}
	defer content.Close()
	return WithCopy(content, func(file string) error { return walkWorkbook(ctx, file, name, visit) })
}

// entryReader reports a failure to unpack as a fault of the file.
type entryReader struct {
	io.ReadCloser
	name string
}

func (r entryReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(r.name)
	}
	return n, err
}

func damaged(name string) error {
	return problem.Invalid("file", "table.damaged", "File", name)
}
