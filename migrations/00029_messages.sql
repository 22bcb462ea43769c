-- +goose Up

-- What an application says about a message, and what became of it. A newsletter has only a sender.
ALTER TABLE deliveries
    ADD COLUMN api_key_id bigint,
    ADD COLUMN sender text,
    ADD COLUMN template text,
    ADD COLUMN tags text[],
    ADD COLUMN metadata jsonb,
    ADD COLUMN send_at timestamptz,
    ADD COLUMN opened_at timestamptz,
    ADD COLUMN clicked_at timestamptz,
    ADD COLUMN clicked_links bigint[], -- Checksums, since a link can hold a secret.
    -- Until its send_at, a mail is in no count and in no index of the send path.
    ADD COLUMN scheduled boolean NOT NULL DEFAULT false;

DROP INDEX deliveries_direct_outbox, deliveries_open, deliveries_open_ahead;
CREATE INDEX deliveries_direct_outbox ON deliveries (priority DESC, id) WHERE in_direct_outbox AND NOT scheduled;
CREATE INDEX deliveries_open ON deliveries (stream_id, id) WHERE finished_at IS NULL AND NOT scheduled;
CREATE INDEX deliveries_open_ahead ON deliveries (stream_id, id) WHERE finished_at IS NULL AND NOT scheduled AND priority = 1;
CREATE INDEX deliveries_scheduled ON deliveries (due_at, id) WHERE scheduled;
CREATE INDEX deliveries_template ON deliveries (template, id) WHERE template IS NOT NULL;
CREATE INDEX deliveries_tags ON deliveries USING gin (tags) WHERE tags IS NOT NULL;
CREATE INDEX deliveries_metadata ON deliveries USING gin (metadata jsonb_path_ops) WHERE metadata IS NOT NULL;

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION tally_added_deliveries() RETURNS trigger LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    INSERT INTO delivery_tallies AS t (stream_id, at, priority, writer, waiting, first_id, last_id)
    SELECT stream_id, date_bin('5 seconds', now(), 'epoch'), priority, pg_backend_pid(),
        count(*) FILTER (WHERE NOT scheduled), min(id), max(id)
    FROM added GROUP BY stream_id, priority
    ON CONFLICT (stream_id, at, priority, writer) DO UPDATE
    SET waiting = t.waiting + excluded.waiting,
        first_id = least(t.first_id, excluded.first_id),
        last_id = greatest(t.last_id, excluded.last_id);
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION tally_changed_deliveries() RETURNS trigger LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_sort = off AS $$
BEGIN
    INSERT INTO delivery_tallies AS t
        (stream_id, at, priority, writer, waiting, retrying, sent, failed, skipped, queued)
    SELECT stream_id, date_bin('5 seconds', now(), 'epoch'), priority, pg_backend_pid(),
        sum(change * (state = 'waiting')::int), sum(change * (state = 'retrying')::int),
        sum(change * (state = 'sent')::int), sum(change * (state = 'failed')::int),
        sum(change * (state = 'skipped')::int), sum(change * queued::int)
    FROM (
        SELECT stream_id, priority, state, queued, sum(sign) AS change
        FROM (
            SELECT stream_id, priority, state, queued_at IS NOT NULL AS queued, 1 AS sign FROM new_rows WHERE NOT scheduled
            UNION ALL
            SELECT stream_id, priority, state, queued_at IS NOT NULL, -1 FROM old_rows WHERE NOT scheduled
        ) versions
        GROUP BY stream_id, priority, state, queued HAVING sum(sign) <> 0
    ) changes
    GROUP BY stream_id, priority
    ON CONFLICT (stream_id, at, priority, writer) DO UPDATE
    SET waiting = t.waiting + excluded.waiting, retrying = t.retrying + excluded.retrying,
        sent = t.sent + excluded.sent, failed = t.failed + excluded.failed,
        skipped = t.skipped + excluded.skipped, queued = t.queued + excluded.queued;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- For each message of a request, the ids of its recipients' mails, or null if it was refused.
ALTER TABLE idempotency_keys ALTER COLUMN mail_id TYPE jsonb USING jsonb_build_array(jsonb_build_array(mail_id));
ALTER TABLE idempotency_keys RENAME COLUMN mail_id TO mail_ids;

ALTER TABLE messages ADD COLUMN for_later boolean NOT NULL DEFAULT false;
CREATE INDEX messages_for_later ON messages (for_later, id);

-- A waiting message names whom its header shows.
UPDATE messages m SET heading = convert_to((stored.heading - 'to_name' || jsonb_build_object(
    'to', jsonb_build_array(jsonb_build_object('name', stored.heading -> 'to_name', 'address', d.address))))::text, 'UTF8')
FROM deliveries d, (SELECT id, convert_from(heading, 'UTF8')::jsonb AS heading FROM messages WHERE raw IS NULL OFFSET 0) stored
WHERE stored.id = m.id AND stored.heading ? 'to_name' AND d.id = m.mail_ids[1];
