-- +goose Up

-- Mail prints dates in the installation's time zone, so compiled mail goes stale with it.
CREATE FUNCTION content_changed() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN UPDATE content_version SET version = version + 1; RETURN NULL; END';
CREATE TRIGGER time_zone_changed AFTER INSERT OR UPDATE ON settings
    FOR EACH ROW WHEN (new.name = 'time_zone') EXECUTE FUNCTION content_changed();
