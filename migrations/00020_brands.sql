-- +goose Up

-- Grows with each change of a brand, a layout or a system mail, which tells
-- every process to compile its mails again.
CREATE TABLE content_version (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    version  bigint NOT NULL
);
INSERT INTO content_version (version) SELECT version + 1 FROM brand;

CREATE TABLE brands (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    revision    bigint NOT NULL DEFAULT 1,
    name        text NOT NULL,
    -- Its public pages are under /b/SLUG. The first brand has none, and the root.
    slug        text NOT NULL UNIQUE CHECK ((slug = '') = (id = 1)),
    -- Mail that was sent under these still links to them.
    former_slugs text[] NOT NULL DEFAULT '{}',
    description text NOT NULL DEFAULT '',
    color       text NOT NULL,
    background  text NOT NULL,
    address     text NOT NULL,
    logo_id     bigint REFERENCES images,
    layout_id   bigint NOT NULL REFERENCES layouts,
    sender      text NOT NULL DEFAULT '', -- empty for the installation's
    reply_to    text NOT NULL DEFAULT '',
    -- What a new campaign starts with.
    track       boolean NOT NULL DEFAULT false,
    utm         boolean NOT NULL DEFAULT false,
    in_archive  boolean NOT NULL DEFAULT false
);
CREATE UNIQUE INDEX brands_name ON brands (lower(name));
INSERT INTO brands (name, slug, color, background, address, logo_id, layout_id)
SELECT name, '', color, background, address, logo_id, layout_id FROM brand;
DROP TABLE brand;

ALTER TABLE lists ADD COLUMN brand_id bigint NOT NULL DEFAULT 1 REFERENCES brands;
ALTER TABLE campaigns ADD COLUMN brand_id bigint NOT NULL DEFAULT 1 REFERENCES brands;
ALTER TABLE message_templates ADD COLUMN brand_id bigint NOT NULL DEFAULT 1 REFERENCES brands;
ALTER TABLE confirmations ADD COLUMN brand_id bigint NOT NULL DEFAULT 1 REFERENCES brands ON DELETE CASCADE;
-- Null for the first brand, and for a stream's mail, whose owner knows its brand.
ALTER TABLE deliveries ADD COLUMN brand_id bigint;

-- A campaign whose look is not frozen yet belongs to the brand of its first
-- list, and follows that list to another brand.
-- +goose StatementBegin
CREATE FUNCTION take_brand_of_list() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.brand_id := coalesce((SELECT brand_id FROM lists WHERE id = NEW.list_ids[1]), NEW.brand_id);
    RETURN NEW;
END $$;
CREATE FUNCTION move_campaigns_with_list() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE campaigns SET brand_id = NEW.brand_id, revision = revision + 1 WHERE look IS NULL AND list_ids[1] = NEW.id;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER take_brand_of_list BEFORE INSERT OR UPDATE OF list_ids, look ON campaigns
    FOR EACH ROW WHEN (NEW.look IS NULL) EXECUTE FUNCTION take_brand_of_list();
CREATE TRIGGER move_campaigns_with_list AFTER UPDATE OF brand_id ON lists
    FOR EACH ROW WHEN (OLD.brand_id <> NEW.brand_id) EXECUTE FUNCTION move_campaigns_with_list();
