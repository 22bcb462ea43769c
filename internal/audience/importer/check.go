package importer

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/platform/problem"
)

// check reads the whole file into batches, before anybody is stored, and
// returns the readers of its parts.
func (r *run) check(ctx context.Context, path string, batches *spool) ([]*reader, error) {
	if r.Plan == nil {
		if err := r.planUnseen(ctx, path); err != nil {
			return nil, err
		}
	}
	s, err := surveyFile(ctx, path, r.Plan, r.Choices.Charset, func(b batch, rows int64) error {
		if err := r.found(ctx, rows); err != nil {
			return err
		}
		return batches.add(b)
	})
	if err != nil {
		return nil, err
	}
	readings, typing, err := s.settle(ctx, r.db, r.Plan, r.Choices)
	if err != nil {
		return nil, err
	}
	if r.ActionID == 0 {
		if err := r.begin(ctx, readings, typing); err != nil {
			return nil, err
		}
	}
	// As the first run settled them, when the file's fields were not known yet.
	for name, format := range r.Choices.Formats {
		typing.formats[name] = format.For(name)
	}
	for _, reader := range s.readers {
		reader.typing = typing
	}
	return s.readers, nil
}

// planUnseen makes the plan of a file that had no preview.
func (r *run) planUnseen(ctx context.Context, path string) error {
	if err := r.makePlan(ctx, r.db, path); err != nil {
		return err
	}
	if err := r.Plan.check(); err != nil {
		return err
	}
	if err := r.Plan.checkStatuses(); err != nil {
		return err
	}
	_, err := r.db.Exec(ctx, `UPDATE imports SET plan = $2, choices = $3 WHERE id = $1`, r.ID, r.Plan.withoutSamples(), r.Choices)
	if err != nil {
		return fmt.Errorf("save the plan: %w", err)
	}
	return nil
}

// begin makes the file's fields known, and gives the import the action by which
// it can be undone.
func (r *run) begin(ctx context.Context, readings []Reading, typing typing) error {
	var fields []contact.Field
	var warnings []*problem.Problem
	for _, reading := range readings {
		isChosen := r.Choices.Formats[reading.Name].Type != ""
		// A column without values says nothing of its type, which a later file would be held to.
		if reading.Name != ConsentDates && (reading.Values > 0 || isChosen) {
			fields = append(fields, contact.Field{Name: reading.Name, Format: typing.formats[reading.Name]})
		}
		if reading.IsOpen() {
			warnings = append(warnings, reading.warning())
		}
	}
	r.Choices.Formats = typing.formats
	return pgx.BeginFunc(ctx, r.db, func(tx pgx.Tx) (err error) {
		if err := contact.AddFields(ctx, tx, fields...); err != nil {
			return err
		}
		if r.ActionID, err = history.BeginAction(ctx, tx, history.Import, r.ListName, r.Name, r.Choices.Enrol); err != nil {
			return err
		}
		tag, err := tx.Exec(ctx, `
			UPDATE imports SET action_id = $2, choices = $3, warnings = $4 WHERE id = $1 AND status = 'running' AND action_id IS NULL`,
			r.ID, r.ActionID, r.Choices, warnings)
		if err != nil {
			return fmt.Errorf("begin the import: %w", err)
		}
		if tag.RowsAffected() == 0 {
			return errTakenOver
		}
		return nil
	})
}
