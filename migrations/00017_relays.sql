-- +goose Up

-- Each relay's quota, which all mailers share. A mailer fills a new record from
-- the ledger, so the mail that the old table counted is counted here too.
DROP TABLE quota;
CREATE TABLE quotas (
    relay   text PRIMARY KEY,
    version bigint NOT NULL,
    -- The longest window, which is how far back the uses go.
    span    interval NOT NULL,
    -- Triples of varints: microseconds since the triple before, mails, refusals.
    uses    bytea NOT NULL,
    holds   jsonb NOT NULL,
    buckets jsonb NOT NULL
) WITH (toast_tuple_target = 8160);

-- Nobody holds a bounce against the sender if the mail never left the relay.
ALTER TABLE bounces ADD harmless boolean NOT NULL DEFAULT false;

-- The index of failures then tells which of them can be retried.
UPDATE deliveries SET reason = 'erased' WHERE state = 'failed' AND address = '';

-- The rank of a reset that came after its share of the quota was spent, else 0.
-- Its created_at is the time at which its mail may leave.
ALTER TABLE password_requests ADD late_rank smallint NOT NULL DEFAULT 0;
