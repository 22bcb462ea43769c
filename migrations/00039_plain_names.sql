-- +goose Up

-- The layout, brand and texts as they were when the campaign was scheduled or sent.
ALTER TABLE campaigns RENAME look TO snapshot;
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION move_campaigns_with_list() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE campaigns SET brand_id = NEW.brand_id, revision = revision + 1 WHERE snapshot IS NULL AND list_ids[1] = NEW.id;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- Whether feed_keys holds the items that the feed had when it was started.
ALTER TABLE feeds RENAME has_looked TO has_baseline;

-- The revision that the findings or the problem are of. A key in the findings
-- has a new name too, so open previews are worked out again.
ALTER TABLE imports RENAME rehearsed TO findings_revision;
UPDATE imports SET findings_revision = 0 WHERE status = 'preview';
