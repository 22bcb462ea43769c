package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/spreadsheet"
)

// MaxFileBytes is the size of the largest file.
const MaxFileBytes = spreadsheet.MaxFileBytes

// ByAPI starts the name of a file that came without one. The rest names an API
// key, and says nothing about the people in the file.
const ByAPI = "API: "

const chunkBytes = 1 << 20

// Submit stores a file and starts its import, with the columns matched by their
// names. If the file cannot be read, the import fails with the reason.
func Submit(ctx context.Context, q db.Querier, by staff.Actor, listID int64, name string, file io.Reader, choices Choices) (submitted Import, err error) {
	if _, err := contact.GetList(ctx, q, listID); err != nil {
		return Import{}, err
	}
	err = receive(file, func(path string) error {
		return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
			submitted, err = store(ctx, tx, Import{Target: Target{ListID: listID}, Name: name, Status: Running, Choices: choices}, path)
			if err != nil {
				return err
			}
			return submitted.auditStart(ctx, tx, by)
		})
	})
	return submitted, err
}

// receive takes the whole file first, so that no transaction waits for a slow client.
func receive(file io.Reader, use func(path string) error) error {
	limited := &io.LimitedReader{R: file, N: MaxFileBytes + 1}
	return spreadsheet.WithCopy(limited, func(path string) error {
		if limited.N == 0 {
			return problem.TooLarge("file", "import.file_too_large", "Max", strconv.Itoa(MaxFileBytes>>20))
		}
		return use(path)
	})
}

func store(ctx context.Context, q db.Querier, upload Import, path string) (stored Import, err error) {
	file, err := os.Open(path)
	if err != nil {
		return Import{}, fmt.Errorf("store an upload: %w", err)
	}
	defer file.Close()
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `
			INSERT INTO imports (list_id, new_list, name, status, plan, choices, encoding)
			VALUES (nullif($1::bigint, 0), $2, left($3, 200), $4, $5, $6, $7) RETURNING id`,
			upload.ListID, upload.ListName, spreadsheet.Clean(strings.ToValidUTF8(upload.Name, "_")), upload.Status,
			upload.Plan, upload.Choices, upload.Encoding).Scan(&upload.ID)
		if err != nil {
			return err
		}
		for position, chunk := 0, make([]byte, chunkBytes); ; position++ {
			n, err := file.Read(chunk)
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
			_, err = tx.Exec(ctx, `INSERT INTO import_chunks (import_id, position, data) VALUES ($1, $2, $3)`, upload.ID, position, chunk[:n])
			if err != nil {
				return err
			}
		}
		if stored, err = Get(ctx, tx, upload.ID); err != nil {
			return err
		}
		if stored.Status != Running {
			return nil
		}
		return db.Notify(ctx, tx, Topic)
	})
	if db.IsMissingParent(err) {
		return Import{}, problem.NotFound("contact.list_not_found")
	} else if err != nil {
		return Import{}, fmt.Errorf("store an upload: %w", err)
	}
	return stored, nil
}

// storedFile reads an import's file back, one chunk at a time.
type storedFile struct {
	chunks pgx.Rows
	rest   []byte
}

func (f *storedFile) Read(p []byte) (int, error) {
	if len(f.rest) == 0 {
		if !f.chunks.Next() {
			return 0, cmp.Or(f.chunks.Err(), io.EOF)
		}
		if err := f.chunks.Scan(&f.rest); err != nil {
			return 0, err
		}
	}
	n := copy(p, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}

// withFile gives use the path of a temporary copy of an import's file.
func withFile(ctx context.Context, q db.Querier, id int64, use func(path string) error) error {
	chunks, _ := q.Query(ctx, `SELECT data FROM import_chunks WHERE import_id = $1 ORDER BY position`, id)
	defer chunks.Close()
	return spreadsheet.WithCopy(&storedFile{chunks: chunks}, use)
}
