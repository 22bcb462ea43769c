-- +goose Up

ALTER TABLE imports
    ADD choices   jsonb NOT NULL DEFAULT '{}', -- its charset, and the formats of its fields
    ADD warnings  jsonb,
    -- Of a preview. The first two hold people's data, and go when it ends.
    ADD encoding  jsonb,
    ADD findings  jsonb,
    ADD revision  integer NOT NULL DEFAULT 1, -- of the plan and the choices
    ADD rehearsed integer NOT NULL DEFAULT 0; -- the revision that the findings or the problem are of
