-- +goose Up

-- Opens and clicks wait here for a second, until a person can be told from a scanner.
CREATE TABLE pending_visits (
    campaign_id bigint NOT NULL,
    contact_id  bigint NOT NULL,
    mail_id     bigint NOT NULL,
    stored_at   bigint NOT NULL,
    at          timestamptz NOT NULL,
    url         text NOT NULL
);
