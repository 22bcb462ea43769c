-- +goose Up

ALTER TABLE campaigns
    DROP CONSTRAINT campaigns_status_check,
    ADD CHECK (status IN ('draft', 'recurring', 'scheduled', 'sending', 'paused', 'cancelled', 'finished')),
    -- The feed whose template it is, if that is its own id, or that made it; or 0.
    ADD feed_id bigint NOT NULL DEFAULT 0,
    -- The posts that it shows. A template has the latest, for its preview.
    ADD posts jsonb;

CREATE TABLE feeds (
    id            bigint PRIMARY KEY REFERENCES campaigns ON DELETE CASCADE,
    url           text NOT NULL,
    every         text NOT NULL CHECK (every IN ('post', 'day', 'week', 'month')),
    day           smallint NOT NULL,
    clock         text NOT NULL,
    zone          text NOT NULL,
    as_draft      boolean NOT NULL,

    since         timestamptz,                    -- its first start with this URL
    has_looked    boolean NOT NULL DEFAULT false, -- the items from before are in feed_keys
    check_at      timestamptz NOT NULL DEFAULT now(),
    lease_until   timestamptz NOT NULL DEFAULT '-infinity',
    due_at        timestamptz,                    -- of the next digest
    checked_at    timestamptz,                    -- the last look that succeeded
    etag          text NOT NULL DEFAULT '',
    last_modified text NOT NULL DEFAULT '',
    fault         jsonb,
    failing_since timestamptz
);

-- Hashes of the ids, links and titles of every item that a feed has had.
CREATE TABLE feed_keys (
    feed_id bigint NOT NULL REFERENCES feeds ON DELETE CASCADE,
    key     bytea NOT NULL,
    PRIMARY KEY (feed_id, key)
);

-- New posts that are in no mail yet.
CREATE TABLE feed_posts (
    feed_id bigint NOT NULL REFERENCES feeds ON DELETE CASCADE,
    id      bigint GENERATED ALWAYS AS IDENTITY,
    post    jsonb NOT NULL,
    PRIMARY KEY (feed_id, id)
);
