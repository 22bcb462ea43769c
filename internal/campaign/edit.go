package campaign

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/segment"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
)

const (
	draftColumns = `name, sender, reply_to, layout_id, brand_id, variants, bodies,
		list_ids, segment_ids, exclude_list_ids, exclude_segment_ids, track, send_ahead, in_archive, utm, utm_campaign, ab_test, posts`
	draftValues = `@name::text, @sender::text, @reply_to::text, @layout_id::bigint, @brand_id::bigint, @variants::jsonb, @bodies::text[],
		@list_ids::bigint[], @segment_ids::bigint[], @exclude_list_ids::bigint[], @exclude_segment_ids::bigint[],
		@track::bool, @send_ahead::bool, @in_archive::bool, @utm::bool, @utm_campaign::text, @ab_test::jsonb, @posts::jsonb`
)

// values are the parameters of draftValues.
func (d Draft) values() pgx.StrictNamedArgs {
	variants, bodies := slices.Clone(d.Variants), make([]string, len(d.Variants))
	for i := range variants {
		bodies[i], variants[i].Body = variants[i].Body, ""
	}
	orEmpty := func(ids []int64) []int64 { return append([]int64{}, ids...) }
	return pgx.StrictNamedArgs{
		"name": d.Name, "sender": d.From, "reply_to": d.ReplyTo, "layout_id": d.LayoutID, "variants": variants, "bodies": bodies,
		"list_ids": orEmpty(d.Audience.ListIDs), "segment_ids": orEmpty(d.Audience.SegmentIDs),
		"exclude_list_ids": orEmpty(d.Audience.ExcludeListIDs), "exclude_segment_ids": orEmpty(d.Audience.ExcludeSegmentIDs),
		"track": d.Track, "send_ahead": d.SendAhead, "in_archive": d.InArchive, "utm": d.UTM, "utm_campaign": d.UTMCampaign,
		"ab_test": d.AB, "posts": d.Posts, "brand_id": d.Audience.BrandID,
	}
}

// Create stores a new draft, which may be unfinished.
func Create(ctx context.Context, q db.Querier, d Draft) (Campaign, error) {
	d, err := d.tidyWithBrand(ctx, q)
	if err != nil {
		return Campaign{}, err
	}
	rows, _ := q.Query(ctx, `INSERT INTO campaigns (`+draftColumns+`) VALUES (`+draftValues+`) RETURNING `+wholeColumns, d.values())
	c, err := pgx.CollectOneRow(rows, scan)
	if db.IsMissingParent(err) {
		return Campaign{}, content.UnknownBrand()
	}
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
// audience, tracking, tags, priority and place in the archive stay, and d must be fit
// to send. With restyle it takes d's layout and the brand as they are now;
// without, it keeps those that it was sent with.
func Correct(ctx context.Context, q db.Querier, by staff.Actor, id int64, revision int, d Draft, restyle bool) (corrected Campaign, err error) {
	_, err = audited(ctx, q, by, staff.Changed, id, func(tx db.Querier) (bool, error) {
		stored, err := getLocked(ctx, tx, id)
		if err != nil {
			return false, err
		}
		d.Audience, d.Track, d.SendAhead, d.InArchive = stored.Audience, stored.Track, stored.SendAhead, stored.InArchive
		d.UTM, d.UTMCampaign = stored.UTM, stored.UTMCampaign
		// The default tag is made of the subject. Keep the one that has been sent, or a
		// site's analytics would count two campaigns.
		if d.UTM && stored.Started() && !slices.Equal(d.Variants, stored.Variants) {
			d.UTMCampaign = stored.campaignTag()
		}
		if !d.AB.sameRules(stored.AB) {
			return false, problem.Conflict("abtest.fixed_once_started")
		}
		if !restyle {
			d.LayoutID = stored.LayoutID
		} else if stored.Snapshot, err = d.takeSnapshot(ctx, tx); err != nil {
			return false, err
		}
		if err := CheckContent(ctx, tx, d); err != nil {
			return false, err
		}
		corrected, err = update(ctx, tx, id, State{Status: Paused, Revision: revision}, d, stored.Snapshot)
		return corrected.Revision != revision, err
	})
	return corrected, err
}

func update(ctx context.Context, q db.Querier, id int64, expected State, d Draft, snapshot *content.Snapshot) (Campaign, error) {
	d, err := d.tidyWithBrand(ctx, q)
	if err != nil {
		return Campaign{}, err
	}
	args := d.values()
	args["snapshot"], args["id"], args["status"], args["revision"] = snapshot, id, expected.Status, expected.Revision
	rows, _ := q.Query(ctx, `
		UPDATE campaigns SET (`+draftColumns+`, snapshot) = (`+draftValues+`, @snapshot::jsonb), updated_at = now(),
			revision = revision + ((`+draftColumns+`, snapshot) IS DISTINCT FROM (`+draftValues+`, @snapshot::jsonb))::int
		WHERE id = @id AND `+standsAlone+` AND status = @status AND revision = @revision::bigint
		RETURNING `+wholeColumns, args)
	c, err := pgx.CollectOneRow(rows, scan)
	if errors.Is(err, pgx.ErrNoRows) {
		return Campaign{}, whyNotSaved(ctx, q, id, expected.Status)
	}
	if db.IsMissingParent(err) {
		return Campaign{}, content.UnknownBrand()
	}
	if err != nil {
		return Campaign{}, fmt.Errorf("update campaign %d: %w", id, err)
	}
	return c, nil
}

func whyNotSaved(ctx context.Context, q db.Querier, id int64, expected Status) error {
	c, err := getListed(ctx, q, id)
	switch {
	case err != nil:
		return err
	case c.AutomationID != 0:
		return errAutomated()
	case c.Status != expected:
		return refusal(c.Status)
	}
	return document.ChangedMeanwhile()
}

// Duplicate makes a new draft from any campaign, with its attachments.
func Duplicate(ctx context.Context, q db.Querier, id int64, name string) (duplicate Campaign, err error) {
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		original, err := Get(ctx, tx, id)
		if err != nil {
			return err
		}
		if original.IsResend() { // Its lists alone would also reach those who have read it.
			original.Audience = segment.Audience{BrandID: original.Audience.BrandID}
		}
		duplicate, err = createCopy(ctx, tx, id, original.Draft, name)
		return err
	})
	return duplicate, err
}

// createCopy stores d with the attachments of the campaign that it was made from.
func createCopy(ctx context.Context, tx db.Querier, originalID int64, d Draft, name string) (Campaign, error) {
	d.Name, d.SendAhead, d.UTMCampaign = fmt.Sprintf("%.*s", MaxName, name), false, ""
	duplicate, err := Create(ctx, tx, d)
	if err != nil {
		return duplicate, err
	}
	return duplicate, copyAttachments(ctx, tx, originalID, duplicate.ID)
}

// Delete removes a campaign that has sent nothing. One that has stays, since
// the unsubscribe links in its mails depend on its lists.
func Delete(ctx context.Context, q db.Querier, by staff.Actor, id int64) error {
	_, err := audited(ctx, q, by, staff.Deleted, id, func(tx db.Querier) (bool, error) {
		deleted, err := tx.Exec(ctx, `DELETE FROM campaigns WHERE id = $1 AND started_at IS NULL`, id)
		if err != nil {
			return false, fmt.Errorf("delete campaign %d: %w", id, err)
		}
		if deleted.RowsAffected() == 0 {
			return false, problem.Conflict("campaign.kept_for_links")
		}
		return true, nil
	})
	return err
}

// SetInArchive shows a campaign in the public archive, or withdraws it. For a
// draft that is a new revision, since an open editor would save the old choice.
func SetInArchive(ctx context.Context, q db.Querier, by staff.Actor, id int64, shown bool) (changed bool, err error) {
	return audited(ctx, q, by, staff.Changed, id, func(tx db.Querier) (bool, error) {
		tag, err := tx.Exec(ctx, `
			UPDATE campaigns SET in_archive = $2, revision = revision + (status = 'draft')::int WHERE id = $1 AND in_archive <> $2`, id, shown)
		if err != nil {
			return false, fmt.Errorf("archive campaign %d: %w", id, err)
		}
		return tag.RowsAffected() > 0, nil
	})
}
