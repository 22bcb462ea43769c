package campaign

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/content"
	"postlane/internal/db"
	"postlane/internal/document"
	"postlane/internal/problem"
)

const (
	draftColumns = `name, sender, reply_to, layout_id, variants, bodies,
		list_ids, segment_ids, exclude_list_ids, exclude_segment_ids, track, send_ahead, in_archive`
	draftValues = `$1::text, $2::text, $3::text, $4::bigint, $5::jsonb, $6::text[],
		$7::bigint[], $8::bigint[], $9::bigint[], $10::bigint[], $11::bool, $12::bool, $13::bool`
)

// values are the parameters of draftValues.
func (d Draft) values() []any {
	variants, bodies := slices.Clone(d.Variants), make([]string, len(d.Variants))
	for i := range variants {
		bodies[i], variants[i].Body = variants[i].Body, ""
	}
	orEmpty := func(ids []int64) []int64 { return append([]int64{}, ids...) }
	return []any{
		d.Name, d.From, d.ReplyTo, d.LayoutID, variants, bodies,
		orEmpty(d.Audience.ListIDs), orEmpty(d.Audience.SegmentIDs),
		orEmpty(d.Audience.ExcludeListIDs), orEmpty(d.Audience.ExcludeSegmentIDs),
		d.Track, d.SendAhead, d.InArchive,
	}
}

// Create stores a new draft, which may be unfinished.
func Create(ctx context.Context, q db.Querier, d Draft) (Campaign, error) {
	d, err := d.tidy()
	if err != nil {
		return Campaign{}, err
	}
	rows, _ := q.Query(ctx, `INSERT INTO campaigns (`+draftColumns+`) VALUES (`+draftValues+`) RETURNING `+wholeColumns, d.values()...)
	c, err := pgx.CollectOneRow(rows, scan)
	if err != nil {
		return Campaign{}, fmt.Errorf("create a campaign: %w", err)
	}
	return c, nil
}

// Update replaces a draft, which may be unfinished. Revision is the one that
// the editor started from: if someone has saved since, nothing changes.
func Update(ctx context.Context, q db.Querier, id int64, revision int, d Draft) (Campaign, error) {
	return update(ctx, q, id, State{Status: Drafting, Revision: revision}, d, nil)
}

// Correct changes what a paused campaign's waiting readers will get. Its
// audience, tracking, priority and place in the archive stay, and d must be fit
// to send. With restyle it takes d's layout and the brand as they are now;
// without, it keeps those that it was sent with.
func Correct(ctx context.Context, q db.Querier, id int64, revision int, d Draft, restyle bool) (corrected Campaign, err error) {
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT FROM campaigns WHERE id = $1 FOR NO KEY UPDATE`, id); err != nil {
			return fmt.Errorf("lock campaign %d: %w", id, err)
		}
		stored, err := Get(ctx, tx, id)
		if err != nil {
			return err
		}
		d.Audience, d.Track, d.SendAhead, d.InArchive = stored.Audience, stored.Track, stored.SendAhead, stored.InArchive
		if !restyle {
			d.LayoutID = stored.LayoutID
		} else if stored.Look, err = content.TakeSnapshot(ctx, tx, d.LayoutID); err != nil {
			return err
		}
		if err := CheckContent(ctx, tx, d); err != nil {
			return err
		}
		corrected, err = update(ctx, tx, id, State{Status: Paused, Revision: revision}, d, stored.Look)
		return err
	})
	return corrected, err
}

func update(ctx context.Context, q db.Querier, id int64, expected State, d Draft, look *content.Snapshot) (Campaign, error) {
	d, err := d.tidy()
	if err != nil {
		return Campaign{}, err
	}
	rows, _ := q.Query(ctx, `
		UPDATE campaigns SET (`+draftColumns+`, look) = (`+draftValues+`, $14::jsonb), updated_at = now(),
			revision = revision + ((`+draftColumns+`, look) IS DISTINCT FROM (`+draftValues+`, $14::jsonb))::int
		WHERE id = $15 AND status = $16 AND revision = $17::bigint
		RETURNING `+wholeColumns, append(d.values(), look, id, expected.Status, expected.Revision)...)
	c, err := pgx.CollectOneRow(rows, scan)
	if errors.Is(err, pgx.ErrNoRows) {
		return Campaign{}, whyNotSaved(ctx, q, id, expected.Status)
	}
	if err != nil {
		return Campaign{}, fmt.Errorf("update campaign %d: %w", id, err)
	}
	return c, nil
}

func whyNotSaved(ctx context.Context, q db.Querier, id int64, expected Status) error {
	status, err := statusOf(ctx, q, id)
	switch {
	case err != nil:
		return err
	case status != expected:
		return refusal(status)
	}
	return document.ChangedMeanwhile()
}

// Duplicate makes a new draft from any campaign, with its attachments.
func Duplicate(ctx context.Context, q db.Querier, id int64, name string) (Campaign, error) {
	var twin Campaign
	err := pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		original, err := Get(ctx, tx, id)
		if err != nil {
			return err
		}
		original.Name, original.SendAhead = fmt.Sprintf("%.*s", MaxName, name), false
		if twin, err = Create(ctx, tx, original.Draft); err != nil {
			return err
		}
		return copyAttachments(ctx, tx, id, twin.ID)
	})
	return twin, err
}

// Delete removes a campaign that has sent nothing. One that has stays, since
// the unsubscribe links in its mails depend on its lists.
func Delete(ctx context.Context, q db.Querier, id int64) error {
	deleted, err := q.Exec(ctx, `DELETE FROM campaigns WHERE id = $1 AND started_at IS NULL`, id)
	if err != nil {
		return fmt.Errorf("delete campaign %d: %w", id, err)
	}
	if deleted.RowsAffected() == 1 {
		return nil
	}
	if _, err := statusOf(ctx, q, id); err != nil {
		return err
	}
	return problem.Conflict("campaign.kept_for_links")
}

// SetInArchive shows a campaign in the public archive, or withdraws it. For a
// draft that is a new revision, since an open editor would save the old choice.
func SetInArchive(ctx context.Context, q db.Querier, id int64, shown bool) error {
	_, err := q.Exec(ctx, `
		UPDATE campaigns SET in_archive = $2, revision = revision + (status = 'draft' AND in_archive <> $2)::int WHERE id = $1`, id, shown)
	if err != nil {
		return fmt.Errorf("archive campaign %d: %w", id, err)
	}
	return nil
}
