-- +goose Up

-- A column is read in half the time of an array's element, so the first 16 slots
-- get one each. Segments of later fields read contact_facts.
DROP TABLE contact_keys;
CREATE TABLE contact_keys (
    id        bigint NOT NULL,
    reachable boolean NOT NULL,
    key1 float8, key2 float8, key3 float8, key4 float8, key5 float8, key6 float8, key7 float8, key8 float8,
    key9 float8, key10 float8, key11 float8, key12 float8, key13 float8, key14 float8, key15 float8, key16 float8
);

CREATE FUNCTION key_row(id bigint, reachable boolean, keys float8[]) RETURNS SETOF contact_keys LANGUAGE sql IMMUTABLE AS $$
    SELECT id, reachable, keys[1], keys[2], keys[3], keys[4], keys[5], keys[6], keys[7], keys[8],
        keys[9], keys[10], keys[11], keys[12], keys[13], keys[14], keys[15], keys[16] $$;

INSERT INTO contact_keys SELECT k.* FROM contact_facts, key_row(id, reachable, keys) k;
ALTER TABLE contact_keys ADD PRIMARY KEY (id);

-- key_types gives the type that each value was read as, by the ranges of
-- field_key. A value that does not fit its field is text.
CREATE FUNCTION key_types(keys float8[]) RETURNS TABLE (slot integer, type text) LANGUAGE sql IMMUTABLE AS $$
    SELECT slot, CASE WHEN key < 2e15::float8 THEN 'number' WHEN key < 3e15::float8 THEN 'date' WHEN key < 4e15::float8 THEN 'boolean' ELSE 'text' END
    FROM (SELECT generate_subscripts(keys, 1), unnest(keys)) value (slot, key) WHERE key IS NOT NULL $$;

-- How many contacts have a value of each type in each field. Only copy_contacts writes it.
CREATE TABLE field_counts (
    slot     integer NOT NULL,
    type     text NOT NULL,
    contacts bigint NOT NULL,
    PRIMARY KEY (slot, type)
);

INSERT INTO field_counts SELECT slot, type, count(*) FROM contact_facts, key_types(keys) GROUP BY 1, 2;

-- As in follow_contacts, the settings hold a session to the plans that stay quick.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION copy_contacts() RETURNS trigger LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET jit = off SET work_mem = '16MB' SET enable_memoize = off
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    ids bigint[] := ARRAY(SELECT id FROM touched);
BEGIN
    IF ids = '{}' THEN
        RETURN NULL;
    ELSIF TG_OP = 'INSERT' THEN
        WITH copies AS (
            SELECT * FROM contact_copies WHERE id = ANY (ids)
        ), facts AS (
            INSERT INTO contact_facts
            SELECT id, created_at, consented_at, NULL, NULL, reachable, tracking_refused, has_first_name, has_last_name,
                keys, subscribed, language, suppression, status, unconfirmed, unsubscribed, tags
            FROM copies
        ), keys AS (
            INSERT INTO contact_keys SELECT k.* FROM copies, key_row(id, reachable, keys) k
        ), counted AS (
            INSERT INTO field_counts SELECT slot, type, count(*) FROM copies, key_types(keys) GROUP BY 1, 2
            ON CONFLICT (slot, type) DO UPDATE SET contacts = field_counts.contacts + excluded.contacts
        )
        INSERT INTO contact_search SELECT id, reachable, search FROM copies;
    ELSIF TG_OP = 'UPDATE' THEN
        WITH copies AS (
            SELECT * FROM contact_copies WHERE id = ANY (ids)
        ), facts AS (
            UPDATE contact_facts f
            SET (created_at, consented_at, reachable, tracking_refused, has_first_name, has_last_name,
                 keys, subscribed, language, suppression, status, unconfirmed, unsubscribed, tags)
              = (c.created_at, c.consented_at, c.reachable, c.tracking_refused, c.has_first_name, c.has_last_name,
                 c.keys, c.subscribed, c.language, c.suppression, c.status, c.unconfirmed, c.unsubscribed, c.tags)
            FROM copies c WHERE f.id = c.id
        ), changed AS (
            SELECT id, c.reachable, c.keys, f.keys AS old_keys FROM copies c JOIN contact_facts f USING (id)
            WHERE (f.reachable, f.keys) IS DISTINCT FROM (c.reachable, c.keys)
        ), keys AS (
            UPDATE contact_keys k
            SET (id, reachable, key1, key2, key3, key4, key5, key6, key7, key8, key9, key10, key11, key12, key13, key14, key15, key16)
              = (SELECT * FROM key_row(c.id, c.reachable, c.keys))
            FROM changed c WHERE k.id = c.id
        ), counted AS (
            INSERT INTO field_counts SELECT slot, type, sum(change) FROM (
                SELECT slot, type, 1 FROM changed, key_types(keys) UNION ALL SELECT slot, type, -1 FROM changed, key_types(old_keys)
            ) moves (slot, type, change) GROUP BY 1, 2 HAVING sum(change) <> 0
            ON CONFLICT (slot, type) DO UPDATE SET contacts = field_counts.contacts + excluded.contacts
        )
        UPDATE contact_search s SET reachable = c.reachable, search = c.search FROM copies c
        WHERE s.id = c.id AND (s.reachable, s.search) <> (c.reachable, c.search);
    ELSE
        WITH facts AS (
            DELETE FROM contact_facts WHERE id = ANY (ids) RETURNING keys
        ), keys AS (
            DELETE FROM contact_keys WHERE id = ANY (ids)
        ), counted AS (
            INSERT INTO field_counts SELECT slot, type, -count(*) FROM facts, key_types(keys) GROUP BY 1, 2
            ON CONFLICT (slot, type) DO UPDATE SET contacts = field_counts.contacts + excluded.contacts
        )
        DELETE FROM contact_search WHERE id = ANY (ids);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

ANALYZE contact_keys;
