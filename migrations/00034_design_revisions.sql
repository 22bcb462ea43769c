-- +goose Up
-- A saved design can be edited, so two editors must not overwrite each other.
ALTER TABLE saved_designs ADD revision bigint NOT NULL DEFAULT 1;
