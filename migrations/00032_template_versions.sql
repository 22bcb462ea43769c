-- +goose Up

ALTER TABLE message_templates ADD require_fields boolean NOT NULL DEFAULT false;

-- Each save of a template that changed it, the latest included.
CREATE TABLE template_versions (
    template_id    bigint NOT NULL REFERENCES message_templates ON DELETE CASCADE,
    number         bigint NOT NULL, -- The template's revision after the save.
    saved_at       timestamptz NOT NULL,
    actor_kind     text NOT NULL DEFAULT '', -- As in audit_log. Empty if it is not known.
    actor          text NOT NULL DEFAULT '',
    changes        jsonb,                    -- [{part, language}]; null for the first version.
    restored_from  bigint NOT NULL DEFAULT 0,

    name           text NOT NULL,
    brand_id       bigint REFERENCES brands ON DELETE SET NULL,
    variants       jsonb NOT NULL,
    sample         text NOT NULL,
    require_fields boolean NOT NULL,
    PRIMARY KEY (template_id, number)
);

INSERT INTO template_versions (template_id, number, saved_at, name, brand_id, variants, sample, require_fields)
SELECT id, revision, updated_at, name, brand_id, variants, sample, require_fields FROM message_templates;
