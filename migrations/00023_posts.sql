-- +goose Up

-- A campaign as the archive shows it, rendered once. Campaigns that were sent
-- before this table existed get their rows when web starts.
CREATE TABLE posts (
    campaign_id  bigint PRIMARY KEY REFERENCES campaigns ON DELETE CASCADE,
    brand_id     bigint NOT NULL REFERENCES brands ON DELETE CASCADE,
    revision     integer NOT NULL, -- the campaign's, when it was rendered
    by_hand      boolean NOT NULL, -- published without waiting for it to be sent
    slug         text NOT NULL,
    published_at timestamptz NOT NULL,
    updated_at   timestamptz NOT NULL DEFAULT now(),
    -- One element for each language. A campaign that cannot be shown without a reader has none.
    summaries    jsonb NOT NULL,
    bodies       text[] NOT NULL,
    stylesheets  text[] NOT NULL
);
CREATE INDEX posts_latest ON posts (brand_id, published_at DESC, campaign_id DESC);

-- Every slug that a post has had, since people link to it.
CREATE TABLE post_slugs (
    brand_id    bigint NOT NULL REFERENCES brands ON DELETE CASCADE,
    slug        text NOT NULL,
    campaign_id bigint NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    PRIMARY KEY (brand_id, slug)
);
CREATE INDEX post_slugs_campaign ON post_slugs (campaign_id);

-- When anything that the archive's pages show last changed. It is their
-- Last-Modified, so each change moves it by a whole second at least.
CREATE TABLE archive_version (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    changed_at timestamptz NOT NULL DEFAULT date_trunc('second', now())
);
INSERT INTO archive_version DEFAULT VALUES;

-- +goose StatementBegin
CREATE FUNCTION archive_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE archive_version SET changed_at = greatest(date_trunc('second', clock_timestamp()), changed_at + interval '1 second');
    RETURN NULL;
END $$;
CREATE FUNCTION withdraw_post() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE posts SET by_hand = false WHERE campaign_id = NEW.id;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- Ticking the box of a withdrawn draft again must not bring its old text back.
CREATE TRIGGER withdraw_post AFTER UPDATE OF in_archive ON campaigns
    FOR EACH ROW WHEN (OLD.in_archive AND NOT NEW.in_archive) EXECUTE FUNCTION withdraw_post();

-- These run at commit, so that the version's row is locked last and briefly.
CREATE CONSTRAINT TRIGGER archive_changed AFTER UPDATE OF in_archive, started_at, status, revision ON campaigns INITIALLY DEFERRED
    FOR EACH ROW WHEN (
        (OLD.in_archive AND OLD.status <> 'cancelled') <> (NEW.in_archive AND NEW.status <> 'cancelled')
        OR NEW.in_archive AND NEW.started_at IS NOT NULL AND (OLD.started_at IS NULL OR OLD.revision <> NEW.revision))
    EXECUTE FUNCTION archive_changed();
CREATE CONSTRAINT TRIGGER archive_grew AFTER INSERT ON campaigns INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.in_archive AND NEW.started_at IS NOT NULL) EXECUTE FUNCTION archive_changed();
CREATE CONSTRAINT TRIGGER post_published AFTER INSERT OR UPDATE ON posts INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.by_hand) EXECUTE FUNCTION archive_changed();
CREATE CONSTRAINT TRIGGER post_deleted AFTER DELETE ON posts INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION archive_changed();
CREATE CONSTRAINT TRIGGER archive_changed AFTER INSERT OR DELETE OR UPDATE OF name, description, public, brand_id ON lists INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION archive_changed();
CREATE CONSTRAINT TRIGGER archive_changed AFTER UPDATE ON content_version INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION archive_changed();
