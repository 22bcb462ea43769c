-- +goose Up

-- Counts each change, so that a form that was opened before one does not undo it.
ALTER TABLE webhook_endpoints ADD revision bigint NOT NULL DEFAULT 1;
