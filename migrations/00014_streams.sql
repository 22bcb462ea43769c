-- +goose Up

-- A stream is bulk mail that is sent, paused and counted as one. Its owner, such
-- as a campaign, takes its own id from stream_ids and shares it with the stream.
CREATE SEQUENCE stream_ids;
SELECT setval('stream_ids', nextval(pg_get_serial_sequence('campaigns', 'id')), false);
ALTER TABLE campaigns ALTER id DROP IDENTITY;
ALTER TABLE campaigns ALTER id SET DEFAULT nextval('stream_ids');

CREATE TABLE streams (
    id         bigint PRIMARY KEY,
    state      text NOT NULL CHECK (state IN ('sending', 'paused', 'cancelled', 'finished')),
    priority   smallint NOT NULL,
    started_at timestamptz NOT NULL,
    -- The relay's words, from when a mailer pauses the stream until its owner has heard.
    refusal    text
);
CREATE INDEX streams_state ON streams (state);

-- +goose StatementBegin
CREATE FUNCTION follow_campaign() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO streams (id, state, priority, started_at) VALUES (NEW.id, NEW.status, NEW.send_ahead::int, NEW.started_at)
    ON CONFLICT (id) DO UPDATE SET state = excluded.state, started_at = excluded.started_at, refusal = NULL;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER stream_follows AFTER INSERT OR UPDATE OF status ON campaigns FOR EACH ROW
    WHEN (NEW.started_at IS NOT NULL AND NEW.status NOT IN ('draft', 'scheduled')) EXECUTE FUNCTION follow_campaign();
INSERT INTO streams (id, state, priority, started_at)
SELECT id, status, send_ahead::int, started_at FROM campaigns WHERE started_at IS NOT NULL;

-- 0 is mail that belongs to no stream. How urgent a mail is, its priority alone says.
ALTER TABLE deliveries RENAME campaign_id TO stream_id;
ALTER TABLE deliveries RENAME in_urgent_outbox TO in_direct_outbox;
ALTER INDEX deliveries_urgent_outbox RENAME TO deliveries_direct_outbox;
ALTER TABLE delivery_tallies RENAME campaign_id TO stream_id;

ALTER TABLE deliveries
    -- Which relay gave the last reply.
    ADD relay text,
    -- When an open mail was last offered to a relay.
    ADD tried_at timestamptz,
    -- How often its body was sent and got no reply.
    ADD unanswered smallint NOT NULL DEFAULT 0;
ALTER TABLE delivery_attempts ADD relay text;

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION tally_added_deliveries() RETURNS trigger LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    INSERT INTO delivery_tallies AS t (stream_id, at, priority, writer, waiting, first_id, last_id)
    SELECT stream_id, date_bin('5 seconds', now(), 'epoch'), priority, pg_backend_pid(), count(*), min(id), max(id)
    FROM added GROUP BY stream_id, priority
    ON CONFLICT (stream_id, at, priority, writer) DO UPDATE
    SET waiting = t.waiting + excluded.waiting,
        first_id = least(t.first_id, excluded.first_id),
        last_id = greatest(t.last_id, excluded.last_id);
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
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
            SELECT stream_id, priority, state, queued_at IS NOT NULL AS queued, 1 AS sign FROM new_rows
            UNION ALL
            SELECT stream_id, priority, state, queued_at IS NOT NULL, -1 FROM old_rows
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
