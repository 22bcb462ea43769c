-- +goose Up

-- When the receiver turned its webhook off, by answering 410 Gone.
ALTER TABLE webhook_endpoints ADD COLUMN gone_at timestamptz;
UPDATE webhook_endpoints endpoint SET gone_at = (
    SELECT min(created_at) FROM webhook_calls WHERE endpoint_id = endpoint.id AND outcome LIKE '410 %' AND event <> 'webhook.test')
WHERE NOT enabled;

CREATE INDEX webhook_calls_given_up ON webhook_calls (endpoint_id) WHERE state = 'failed' AND event <> 'webhook.test';
