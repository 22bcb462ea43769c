-- +goose Up

-- Each language of a document has a format of its own.
UPDATE campaigns SET variants = (
    SELECT jsonb_agg(v || jsonb_build_object('format', format) ORDER BY n)
    FROM jsonb_array_elements(variants) WITH ORDINALITY AS each (v, n));
ALTER TABLE campaigns DROP COLUMN format;

UPDATE message_templates SET variants = (
    SELECT jsonb_agg(v || jsonb_build_object('format', format) ORDER BY n)
    FROM jsonb_array_elements(variants) WITH ORDINALITY AS each (v, n));
ALTER TABLE message_templates DROP COLUMN format;

-- A system mail is one document. It holds only the languages that someone has edited.
ALTER TABLE system_mails RENAME TO system_mail_texts;
ALTER INDEX system_mails_pkey RENAME TO system_mail_texts_pkey;
CREATE TABLE system_mails (
    name     text PRIMARY KEY,
    variants jsonb NOT NULL,
    revision bigint NOT NULL DEFAULT 1
);
INSERT INTO system_mails (name, variants)
SELECT name, jsonb_agg(jsonb_build_object('language', language, 'format', 'markdown', 'subject', subject, 'body', body) ORDER BY language)
FROM system_mail_texts GROUP BY name;
DROP TABLE system_mail_texts;

-- The brand and the layout as they were when a campaign was scheduled or sent.
-- Earlier campaigns keep the look that they have now.
ALTER TABLE campaigns ADD COLUMN look jsonb;
UPDATE campaigns c SET look = (
    SELECT jsonb_build_object(
        'layout', l.html, 'built_in_layout', CASE WHEN l.built_in THEN l.name ELSE '' END,
        'brand', jsonb_build_object(
            'name', b.name, 'color', b.color, 'background', b.background, 'address', b.address,
            'logo_path', coalesce('/uploads/' || i.file, ''),
            'logo_width', CASE WHEN i.id IS NULL THEN 0 ELSE greatest(1, least(i.width, 220, i.width * 48 / i.height)) END))
    FROM brand b LEFT JOIN images i ON i.id = b.logo_id
    JOIN layouts l ON l.id IN (c.layout_id, b.layout_id)
    ORDER BY l.id = c.layout_id DESC LIMIT 1)
WHERE status <> 'draft';

-- Which open editor saved a document last, and the revision that it made.
CREATE TABLE last_saves (
    document text PRIMARY KEY,
    revision bigint NOT NULL DEFAULT 0,
    page     text NOT NULL DEFAULT '',
    number   bigint NOT NULL DEFAULT 0
);

-- What the team keeps to start from: whole designs, and sections of blocks.
CREATE TABLE saved_designs (
    id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind   text NOT NULL CHECK (kind IN ('design', 'section')),
    name   text NOT NULL,
    format text NOT NULL,
    body   text NOT NULL
);
CREATE UNIQUE INDEX saved_designs_name ON saved_designs (kind, lower(name));

-- The web version of a test mail. It goes with the contact whose fields it shows.
CREATE TABLE test_views (
    token      text PRIMARY KEY,
    contact_id bigint REFERENCES contacts ON DELETE CASCADE,
    html       text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX test_views_contact ON test_views (contact_id);
