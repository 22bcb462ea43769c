-- +goose Up

-- An installation's own texts for readers, by their ids in the catalog. They
-- correct a built-in language, or add one.
CREATE TABLE translations (
    language text PRIMARY KEY,
    texts    jsonb NOT NULL,
    revision bigint NOT NULL DEFAULT 1
);
