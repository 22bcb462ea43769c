-- +goose Up

ALTER TABLE campaigns
    ADD utm boolean NOT NULL DEFAULT false,
    -- The value of the tag utm_campaign, or empty for one made of the subject.
    ADD utm_campaign text NOT NULL DEFAULT '';

-- How many readers first opened a stream's mail, and first clicked in it, in each minute.
CREATE TABLE activity_minutes (
    campaign_id bigint NOT NULL,
    minute      timestamptz NOT NULL,
    opened      bigint NOT NULL,
    clicked     bigint NOT NULL,
    PRIMARY KEY (campaign_id, minute)
);
INSERT INTO activity_minutes
SELECT campaign_id, date_trunc('minute', at), count(*) FILTER (WHERE is_open), count(*) FILTER (WHERE NOT is_open)
FROM (SELECT campaign_id, url = '' AS is_open, min(first_at) AS at FROM activity GROUP BY campaign_id, contact_id, 2) firsts
GROUP BY 1, 2;

ALTER TABLE campaigns
    -- It goes only to those who were sent this campaign and did not open it, or 0.
    ADD resend_of bigint NOT NULL DEFAULT 0,
    -- The settings and the other versions of an A/B test.
    ADD ab_test jsonb,
    ADD versions smallint NOT NULL GENERATED ALWAYS AS (1 + coalesce(jsonb_array_length(ab_test->'others'), 0)) STORED,
    -- How many readers were drawn for the test, and how many wait for its winner.
    ADD tested bigint NOT NULL DEFAULT 0,
    ADD held bigint NOT NULL DEFAULT 0,
    ADD winner_due_at timestamptz,
    ADD decided_at timestamptz,
    ADD decided_by_hand boolean NOT NULL DEFAULT false,
    ADD winner smallint NOT NULL DEFAULT 0;
CREATE UNIQUE INDEX campaigns_resend ON campaigns (resend_of) WHERE resend_of <> 0;

-- The version that each tested reader was dealt. 0 is A.
CREATE TABLE ab_readers (
    campaign_id bigint NOT NULL,
    contact_id  bigint NOT NULL,
    version     smallint NOT NULL,
    PRIMARY KEY (campaign_id, contact_id)
);

-- The readers who wait for a winner, in batches.
CREATE TABLE ab_held (
    campaign_id bigint NOT NULL,
    first_id    bigint NOT NULL,
    contact_ids bigint[] NOT NULL,
    PRIMARY KEY (campaign_id, first_id)
);
