package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/platform/db"
	"postlane/internal/platform/ops"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/spreadsheet"
)

// quickBytes is the size of the largest file that gets its dry run while its admin
// waits. PreviewJob takes the larger ones.
const quickBytes = 1 << 20

// Findings is what a dry run of a whole file found. It is stored as JSON.
type Findings struct {
	Readings []Reading       `json:"readings"`
	Stats    [][]ColumnStats `json:"censuses"` // by part and column
	Outcome  Outcome         `json:"outcome"`
}

// Preview matches a file's columns, and stores it until Start.
func Preview(ctx context.Context, q db.Querier, into Target, name string, file io.Reader) (Import, error) {
	draft := Import{Target: into, Name: name, Status: Previewing}
	err := receive(file, func(path string) error {
		encoding, err := spreadsheet.FindEncoding(ctx, path)
		if err != nil {
			return err
		}
		draft.Encoding, draft.Choices.Charset = &encoding, encoding.FirstTry()
		// With the wrong encoding there is no plan yet, and the preview asks for the right one.
		if err := draft.makePlan(ctx, q, path); err != nil && !draft.asksForCharset(err) {
			return err
		}
		draft, err = store(ctx, q, draft, path)
		return err
	})
	if err != nil {
		return Import{}, err
	}
	return dryRunIfQuick(ctx, q, draft.ID)
}

// HasCharsets reports whether the preview offers a choice of encodings.
func (i Import) HasCharsets() bool {
	return i.Encoding != nil && i.Encoding.Known == spreadsheet.Unstated
}

func (i Import) asksForCharset(err error) bool {
	p, ok := problem.As(err)
	return ok && p.Field == "charset" && i.HasCharsets()
}

// Revise stores the admin's changes to the plan and the choices of a preview, and asks
// for a new dry run. With another charset, the columns are matched anew.
func Revise(ctx context.Context, q db.Querier, revised Import) (Import, error) {
	if err := revised.Plan.check(); err != nil && revised.Plan != nil {
		return Import{}, err
	}
	_, err := q.Exec(ctx, `
		UPDATE imports SET plan = $2, choices = $3, revision = revision + 1, starts = 0, leased_until = '-infinity',
			findings = CASE WHEN $2::jsonb IS NOT NULL THEN findings END
		WHERE id = $1 AND status = 'preview' AND (plan, choices) IS DISTINCT FROM ($2, $3)`, revised.ID, revised.Plan, revised.Choices)
	if err != nil {
		return Import{}, fmt.Errorf("revise import %d: %w", revised.ID, err)
	}
	return dryRunIfQuick(ctx, q, revised.ID)
}

// WithCharset returns the preview as Revise takes it, to read it in another encoding.
func (i Import) WithCharset(charset spreadsheet.Charset) Import {
	i.Plan, i.Choices = nil, Choices{Charset: charset}
	return i
}

func dryRunIfQuick(ctx context.Context, q db.Querier, id int64) (Import, error) {
	tag, err := q.Exec(ctx, `
		UPDATE imports SET leased_until = $3 WHERE id = $1 AND status = 'preview' AND findings_revision <> revision
			AND (SELECT sum(length(data)) FROM import_chunks WHERE import_id = $1) <= $2`, id, quickBytes, time.Now().Add(lease))
	if err != nil {
		return Import{}, fmt.Errorf("claim a preview: %w", err)
	}
	if tag.RowsAffected() > 0 {
		err = storeFindings(ctx, q, id)
	} else {
		err = db.Notify(ctx, q, PreviewTopic)
	}
	if err != nil {
		return Import{}, err
	}
	return Get(ctx, q, id)
}

// PreviewTopic is where a large preview wakes its job.
const PreviewTopic = "import_previews"

// PreviewJob does the dry runs of large files. It is a job of its own, so that no
// preview waits for a running import.
func PreviewJob(q db.Querier, wake <-chan struct{}) ops.Job {
	job := Job(q, wake)
	job.Name = "import previews"
	job.Step = func(ctx context.Context, now time.Time) (bool, error) { return DryRunNext(ctx, q, now) }
	return job
}

// DryRunNext does the dry run of one preview, and reports whether any waited for that.
func DryRunNext(ctx context.Context, q db.Querier, now time.Time) (found bool, err error) {
	id, starts, err := claim(ctx, q, now, `status = 'preview' AND findings_revision <> revision`)
	switch {
	case err != nil || id == 0:
		return false, err
	case starts > maxStarts:
		return true, end(ctx, q, id, Previewing, Failed, problem.Conflict("import.gave_up"))
	}
	return true, storeFindings(ctx, q, id)
}

// storeFindings does a preview's dry run, and stores what it found, or the problem that its file has.
func storeFindings(ctx context.Context, q db.Querier, id int64) (err error) {
	defer survive(&err)
	r := &run{db: q}
	if r.Import, err = Get(ctx, q, id); err != nil || r.Status != Previewing {
		return err
	}
	var findings *Findings
	err = withFile(ctx, q, id, func(path string) (err error) {
		findings, err = r.findings(ctx, path)
		return err
	})
	why, isProblem := problem.As(err)
	switch {
	case errors.Is(err, errTakenOver):
		return nil
	case err != nil && !isProblem:
		return fmt.Errorf("preview import %d: %w", id, err)
	}
	_, err = q.Exec(ctx, `
		UPDATE imports SET plan = $3, choices = $4, findings = $5, problem = $6, findings_revision = revision
		WHERE id = $1 AND status = 'preview' AND revision = $2`, id, r.revision, r.Plan, r.Choices, findings, why)
	if err != nil {
		return fmt.Errorf("save the findings of import %d: %w", id, err)
	}
	return nil
}

func (r *run) findings(ctx context.Context, path string) (*Findings, error) {
	if r.Plan == nil {
		if err := r.makePlan(ctx, r.db, path); err != nil {
			return nil, err
		}
	}
	if err := r.Plan.check(); err != nil {
		return nil, err
	}
	// The types of fields do not change who is mailed, so one pass over the file is enough.
	readers, dry := r.Plan.readers(), dryRun{listID: r.ListID, people: map[addressHash]personState{}}
	s, err := surveyFile(ctx, path, r.Plan, r.Choices.Charset, func(b batch, rows int64) error {
		if err := r.found(ctx, rows); err != nil {
			return err
		}
		return dry.add(ctx, r.db, readers[b.Part].convertBatch(b, 0))
	})
	if err != nil {
		return nil, err
	}
	readings, _, err := s.settle(ctx, r.db, r.Plan, r.Choices)
	return &Findings{Readings: readings, Stats: s.columnStats, Outcome: dry.Outcome}, err
}

// Question returns the first thing that the admin has yet to say, or nil.
func (i Import) Question() error {
	switch {
	case !i.HasDryRun:
		return problem.Conflict("import.still_reading")
	case i.Problem != nil:
		return i.Problem
	}
	if err := i.Plan.checkStatuses(); err != nil {
		return err
	}
	for p, columnStats := range i.Findings.Stats {
		for c, stats := range columnStats {
			if column := i.Plan[p].Columns[c]; stats.Notes > 0 && column.Notes == "" {
				return problem.Invalid(strconv.Itoa(p)+"."+strconv.Itoa(c)+".notes", "import.which_notes", "Column", column.Header, "Value", stats.Note)
			}
		}
	}
	for _, reading := range i.Findings.Readings {
		if reading.IsOpen() {
			return reading.question()
		}
	}
	return nil
}

// Start runs a preview with the plan of its last dry run, and reports whether it did:
// a second start changes nothing.
func Start(ctx context.Context, q db.Querier, by staff.Actor, previewed Import) (started bool, err error) {
	if previewed.Status != Previewing {
		return false, nil
	}
	if err := previewed.Question(); err != nil {
		return false, err
	}
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		var into Target
		err := tx.QueryRow(ctx, `
			UPDATE imports SET status = 'running', plan = $3, choices = $4, findings = NULL, encoding = NULL,
				total_rows = 0, starts = 0, leased_until = '-infinity'
			WHERE id = $1 AND status = 'preview' AND revision = $2 RETURNING coalesce(list_id, 0), new_list`,
			previewed.ID, previewed.revision, previewed.Plan.withoutSamples(), previewed.Choices).Scan(&into.ListID, &into.ListName)
		if err != nil {
			return err
		}
		if into.ListID == 0 {
			if err := createList(ctx, tx, previewed.ID, into.ListName); err != nil {
				return err
			}
		}
		if err := previewed.auditStart(ctx, tx, by); err != nil {
			return err
		}
		return db.Notify(ctx, tx, Topic)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("start import %d: %w", previewed.ID, err)
	}
	return true, nil
}

func (i Import) auditStart(ctx context.Context, tx pgx.Tx, by staff.Actor) error {
	return staff.Audit(ctx, tx, by, staff.Imported, "import.audit_noun", i.Name)
}

func createList(ctx context.Context, tx pgx.Tx, importID int64, name string) error {
	list, err := contact.CreateList(ctx, tx, contact.ListSettings{Name: name})
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE imports SET list_id = $2 WHERE id = $1`, importID, list.ID)
	return err
}
