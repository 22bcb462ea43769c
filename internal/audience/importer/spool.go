package importer

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"

	"postlane/internal/platform/spreadsheet"
)

// batch is the rows of one transaction.
type batch struct {
	Part int // in the plan
	Rows []spreadsheet.Row
}

// spool keeps batches on disk between the check and the storing, since
// reading a workbook a second time would take longer than storing it.
type spool struct {
	file    *os.File
	encoder *gob.Encoder
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "postlane-rows-")
	if err != nil {
		return nil, fmt.Errorf("make room for the rows: %w", err)
	}
	// The open file stays readable, and a crash leaves nobody's data behind.
	return &spool{file: file, encoder: gob.NewEncoder(file)}, os.Remove(file.Name())
}

func (s *spool) add(b batch) error { return s.encoder.Encode(b) }

func (s *spool) each(visit func(batch) error) error {
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	for decoder := gob.NewDecoder(s.file); ; {
		var b batch
		if err := decoder.Decode(&b); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(b); err != nil {
			return err
		}
	}
}

func (s *spool) close() { _ = s.file.Close() }
