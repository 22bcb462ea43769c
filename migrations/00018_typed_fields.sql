-- +goose Up

-- Typed fields, and the narrow copies of contacts that segments and searches scan.

CREATE OR REPLACE FUNCTION fold(t text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN octet_length(t) = length(t) THEN lower(t COLLATE "C")
    ELSE replace(replace(replace(
        translate(lower(regexp_replace(normalize(t, NFD), '[\u0300-\u036f]', '', 'g') COLLATE "default"), '’øłđı', '''oldi'),
        'œ', 'oe'), 'æ', 'ae'), 'ß', 'ss') COLLATE "C" END;

-- Segments have counted days in UTC so far.
INSERT INTO settings (name, value) SELECT 'time_zone', '"UTC"' WHERE EXISTS (SELECT FROM staff);

CREATE FUNCTION installation_zone() RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN coalesce((SELECT value #>> '{}' FROM settings WHERE name = 'time_zone'), 'UTC');

ALTER TABLE contact_fields
    ADD type     text NOT NULL DEFAULT 'text' CHECK (type IN ('text', 'number', 'date', 'boolean')),
    ADD spelling text NOT NULL DEFAULT '',
    ADD chosen   boolean NOT NULL DEFAULT false, -- by a person, and not from the values
    ADD slot     integer UNIQUE;                 -- its place in each contact's keys and search, from 1
UPDATE contact_fields f SET slot = (SELECT count(*) FROM contact_fields WHERE id <= f.id);
ALTER TABLE contact_fields ALTER slot SET NOT NULL;

-- A field stays text unless a segment compares it as a number or a date. Its
-- values are then read as that comparison read them, so no audience changes.
CREATE TEMP TABLE compared ON COMMIT DROP AS
SELECT condition ->> 'field' AS name,
    bool_or(condition ->> 'operator' IN ('greater', 'less')) AS as_number,
    bool_or(condition ->> 'operator' IN ('before', 'after')) AS as_date
FROM segment_rules r JOIN segments s ON s.id = r.segment_id,
    jsonb_path_query(r.rule, 'strict $.** ? (@.subject == "field")') condition
WHERE condition ->> 'operator' IN ('greater', 'less', 'before', 'after') AND (
    NOT s.deleted AND r.since = (SELECT max(since) FROM segment_rules WHERE segment_id = s.id)
    OR EXISTS (SELECT FROM campaigns WHERE status IN ('sending', 'paused') AND s.id = ANY (segment_ids || exclude_segment_ids)))
GROUP BY 1;
UPDATE contact_fields f SET type = CASE WHEN as_number THEN 'number' ELSE 'date' END FROM compared WHERE compared.name = f.name;

UPDATE segment_rules SET rule = regexp_replace(rule::text,
    '("value": "[-+]?\d+),(\d+", "subject": "field", "operator": "(greater|less)")', '\1.\2', 'g')::jsonb;

-- +goose StatementBegin
CREATE FUNCTION pg_temp.meanings(fields jsonb, numbers text[], dates text[]) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    meanings jsonb := '{}';
    name text; value text; meaning text; clock text[];
BEGIN
    FOREACH name IN ARRAY numbers || dates LOOP
        value := (fields ->> name) COLLATE "C";
        CONTINUE WHEN value IS NULL;
        meaning := '';
        IF name = ANY (numbers) AND value ~ '^[-+]?[0-9]+([.,][0-9]+)?$' THEN
            meaning := trim_scale(round(least(greatest(replace(value, ',', '.')::numeric, -1e15), 1e15), 30))::text;
        ELSIF name = ANY (dates) AND value ~ '^[1-9][0-9]{3}-(?:0[1-9]|1[0-2])-[0-3][0-9]' THEN
            IF to_char(to_date(left(value, 7), 'YYYY-MM') + substr(value, 9, 2)::int - 1, 'YYYY-MM-DD') = left(value, 10) THEN
                meaning := left(value, 10);
                clock := regexp_match(substr(value, 11),
                    '^[T ]((?:[01][0-9]|2[0-3]):[0-5][0-9])(:[0-5][0-9])?(?:\.[0-9]+)? ?(?:(Z|UTC)|([-+](?:0[0-9]|1[0-4])):?([0-5][0-9])?)?');
                meaning := meaning || coalesce('T' || clock[1] || coalesce(clock[2], ':00') ||
                    CASE WHEN clock[3] IS NOT NULL THEN 'Z' ELSE coalesce(clock[4] || ':' || coalesce(clock[5], '00'), '') END, '');
            END IF;
        END IF;
        meanings := meanings || jsonb_build_object(name, meaning);
    END LOOP;
    RETURN meanings;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION pg_temp.first_consent(contact bigint) RETURNS timestamptz LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    RETURN (SELECT min(at) FROM contact_events WHERE contact_id = contact AND status = 'subscribed');
END $$;
-- +goose StatementEnd

CREATE TEMP TABLE latest_activity ON COMMIT DROP AS
SELECT id, nullif(opened_at, '-infinity') AS opened_at, nullif(clicked_at, '-infinity') AS clicked_at
FROM contacts WHERE opened_at > '-infinity' OR clicked_at > '-infinity';

DROP INDEX contacts_by_name, contacts_by_status;
ALTER TABLE contacts DROP search, DROP opened_at, DROP clicked_at,
    -- When they first subscribed, here or at a former mailer. Null if they never have.
    ADD consented_at timestamptz,
    -- For each value of a field that is not text, what it means, or "" if it does not fit.
    ADD meanings jsonb NOT NULL DEFAULT '{}';

-- Rewriting the table is quicker than updating each row, and leaves no dead ones.
-- +goose StatementBegin
DO $$ BEGIN
    EXECUTE format('ALTER TABLE contacts ALTER consented_at TYPE timestamptz USING pg_temp.first_consent(id),
                    ALTER meanings TYPE jsonb USING pg_temp.meanings(fields, %L, %L)',
        ARRAY(SELECT name FROM compared WHERE as_number), ARRAY(SELECT name FROM compared WHERE as_date));
END $$;
-- +goose StatementEnd
DROP FUNCTION pg_temp.meanings, pg_temp.first_consent;

-- field_key makes one number of a value, which is quick to compare. Each type
-- has a range of its own, as in internal/contact/fieldsql.go: a number is itself,
-- a date its day, and text (or a value that does not fit) a hash.
CREATE FUNCTION field_key(folded text, meaning text, zone text) RETURNS float8 LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE
    WHEN meaning IS NULL OR meaning = '' THEN 4000000000000000 + (hashtextextended(folded, 0) & 4503599627370495)
    WHEN meaning IN ('true', 'false') THEN 3000000000000000 + (meaning = 'true')::int
    WHEN meaning NOT LIKE '____-%' THEN least(greatest(meaning::float8, -1e15), 1e15)
    WHEN octet_length(meaning) <= 19 OR meaning LIKE '0000%' THEN 2000000000000000 + replace(left(meaning, 10), '-', '')::int
    ELSE 2000000000000000 + to_char(meaning::timestamptz AT TIME ZONE zone, 'YYYYMMDD')::int END;

-- A scan takes as long as its rows are wide, so the next three tables each copy
-- what one kind of question needs. Only triggers write them. Empty arrays are null.

-- Any segment but one of text.
CREATE TABLE contact_facts (
    id               bigint NOT NULL,
    created_at       timestamptz NOT NULL,
    consented_at     timestamptz,
    opened_at        timestamptz, -- the latest in activity
    clicked_at       timestamptz,
    reachable        boolean NOT NULL, -- status = 'subscribed'
    tracking_refused boolean NOT NULL,
    has_first_name   boolean NOT NULL,
    has_last_name    boolean NOT NULL,
    keys             float8[],
    subscribed       bigint[],
    language         text COLLATE "C" NOT NULL,
    suppression      text COLLATE "C" NOT NULL,
    status           text COLLATE "C" NOT NULL,
    unconfirmed      bigint[],
    unsubscribed     bigint[],
    tags             text[]
) WITH (autovacuum_vacuum_scale_factor = 0.05);

-- Segments of custom fields alone.
CREATE TABLE contact_keys (
    id        bigint NOT NULL,
    reachable boolean NOT NULL,
    keys      float8[] -- each field's field_key, by slot
);

-- An array that is not packed is read in place.
ALTER TABLE contact_facts ALTER keys SET STORAGE PLAIN;
ALTER TABLE contact_keys ALTER keys SET STORAGE PLAIN;

-- Searches, and conditions on text. A trigram index would double the time of an import.
CREATE TABLE contact_search (
    id        bigint NOT NULL,
    reachable boolean NOT NULL,
    -- The last name, first name, address and fields by slot: folded, each between tabs.
    search    text COLLATE "C" NOT NULL
);

-- What those tables hold for each contact. OFFSET 0 keeps the planner from
-- repeating an expression wherever it is used.
CREATE VIEW contact_copies AS
SELECT c.id, c.created_at, c.consented_at, c.status = 'subscribed' AS reachable, c.tracking_refused,
    c.first_name <> '' AS has_first_name, c.last_name <> '' AS has_last_name, custom.keys,
    nullif(c.subscribed, '{}') AS subscribed, c.language, c.suppression, c.status,
    nullif(c.unconfirmed, '{}') AS unconfirmed, nullif(c.unsubscribed, '{}') AS unsubscribed, nullif(c.tags, '{}') AS tags,
    E'\t' || rtrim(concat_ws(E'\t', fold(c.last_name), fold(c.first_name), fold(c.email), custom.search), E'\t') || E'\t' AS search
FROM contacts c, LATERAL (
    SELECT array_agg(field_key(folded, meaning, (SELECT installation_zone()))) AS keys,
           string_agg(coalesce(replace(folded, E'\t', ' '), ''), E'\t') AS search
    FROM (
        SELECT fold(value) AS folded, meaning FROM (
            SELECT fields ->> name AS value, meanings ->> name AS meaning
            FROM (
                SELECT fields, meanings, unnest(ARRAY(
                    SELECT name FROM generate_series(1, (SELECT max(slot) FROM contact_fields)) slot
                    LEFT JOIN contact_fields USING (slot) ORDER BY slot)) AS name
                -- "||" unpacks a large row's JSON here, so that each "->>" need not.
                FROM (SELECT c.fields || '{}', c.meanings || '{}' WHERE c.fields <> '{}' OFFSET 0) unpacked (fields, meanings)
            ) slots OFFSET 0
        ) written OFFSET 0
    ) folded
) custom;

WITH copies AS (
    SELECT * FROM contact_copies
), facts AS (
    INSERT INTO contact_facts
    SELECT id, created_at, consented_at, opened_at, clicked_at, reachable, tracking_refused, has_first_name, has_last_name,
        keys, subscribed, language, suppression, status, unconfirmed, unsubscribed, tags
    FROM copies LEFT JOIN latest_activity USING (id) ORDER BY id
), keys AS (
    INSERT INTO contact_keys SELECT id, reachable, keys FROM copies
)
INSERT INTO contact_search SELECT id, reachable, search FROM copies;

ALTER TABLE contact_facts ADD PRIMARY KEY (id);
ALTER TABLE contact_keys ADD PRIMARY KEY (id);
ALTER TABLE contact_search ADD PRIMARY KEY (id);
CREATE INDEX contact_facts_by_status ON contact_facts (status, id) WHERE status <> 'subscribed';
CREATE INDEX contact_search_by_name ON contact_search (left(ltrim(search, E'\t'), 40), id);

-- array_agg for a parallel scan, which PostgreSQL 15 lacks.
CREATE AGGREGATE gather_ids(bigint) (SFUNC = array_append, COMBINEFUNC = array_cat, STYPE = bigint[], PARALLEL = SAFE);

-- As in follow_contacts, the settings hold a session to the plans that stay quick.
-- +goose StatementBegin
CREATE FUNCTION copy_contacts() RETURNS trigger LANGUAGE plpgsql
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
            INSERT INTO contact_keys SELECT id, reachable, keys FROM copies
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
        ), keys AS (
            UPDATE contact_keys k SET reachable = c.reachable, keys = c.keys FROM copies c
            WHERE k.id = c.id AND (k.reachable, k.keys) IS DISTINCT FROM (c.reachable, c.keys)
        )
        UPDATE contact_search s SET reachable = c.reachable, search = c.search FROM copies c
        WHERE s.id = c.id AND (s.reachable, s.search) <> (c.reachable, c.search);
    ELSE
        WITH facts AS (DELETE FROM contact_facts WHERE id = ANY (ids)), keys AS (DELETE FROM contact_keys WHERE id = ANY (ids))
        DELETE FROM contact_search WHERE id = ANY (ids);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER copy_inserted AFTER INSERT ON contacts REFERENCING NEW TABLE AS touched
    FOR EACH STATEMENT EXECUTE FUNCTION copy_contacts();
CREATE TRIGGER copy_updated AFTER UPDATE ON contacts REFERENCING NEW TABLE AS touched
    FOR EACH STATEMENT EXECUTE FUNCTION copy_contacts();
CREATE TRIGGER copy_deleted AFTER DELETE ON contacts REFERENCING OLD TABLE AS touched
    FOR EACH STATEMENT EXECUTE FUNCTION copy_contacts();

CREATE INDEX activity_clicks ON activity (url, contact_id) WHERE url <> '';

-- Who was sent each stream's mail, who opened it and who clicked in it, as one
-- bit for each contact. Unlike the ledger it is kept for good. Each database
-- session writes rows of its own, as it does tallies.
CREATE TABLE stream_bits (
    stream_id bigint NOT NULL,
    event     text NOT NULL CHECK (event IN ('sent', 'opened', 'clicked')),
    block     bigint NOT NULL,      -- the contact's id / 4096
    hour      timestamptz NOT NULL, -- of sending; 'epoch' for the other events
    writer    integer NOT NULL,
    contacts  bit(4096) NOT NULL,
    PRIMARY KEY (stream_id, event, block, hour, writer)
) WITH (fillfactor = 70);

-- contact_bit is a contact's bit in its block. "# 7" puts it where get_bit
-- finds it once the bits are bytes.
CREATE FUNCTION contact_bit(contact_id bigint) RETURNS bit LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN set_bit(B'0'::bit(4096), (contact_id % 4096)::int # 7, 1);

INSERT INTO stream_bits
SELECT stream_id, 'sent', contact_id / 4096, date_bin('1 hour', finished_at, 'epoch'), 0, bit_or(contact_bit(contact_id))
FROM deliveries WHERE state = 'sent' AND stream_id <> 0 AND contact_id <> 0 GROUP BY 1, 3, 4;
INSERT INTO stream_bits
SELECT campaign_id, CASE url WHEN '' THEN 'opened' ELSE 'clicked' END, contact_id / 4096, 'epoch', 0, bit_or(contact_bit(contact_id))
FROM activity GROUP BY 1, 2, 3;

-- +goose StatementBegin
CREATE FUNCTION note_sent_deliveries() RETURNS trigger LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    INSERT INTO stream_bits AS b
    SELECT stream_id, 'sent', contact_id / 4096, date_bin('1 hour', finished_at, 'epoch'), pg_backend_pid(), bit_or(contact_bit(contact_id))
    FROM new_rows WHERE state = 'sent' AND stream_id <> 0 AND contact_id <> 0 AND finished_at IS NOT NULL GROUP BY 1, 3, 4
    ON CONFLICT (stream_id, event, block, hour, writer) DO UPDATE SET contacts = b.contacts | excluded.contacts;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER note_sent AFTER UPDATE ON deliveries REFERENCING NEW TABLE AS new_rows
    FOR EACH STATEMENT EXECUTE FUNCTION note_sent_deliveries();

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION follow_activity() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off AS $$
BEGIN
    UPDATE contact_facts c
    SET opened_at = greatest(c.opened_at, latest.opened_at), clicked_at = greatest(c.clicked_at, latest.clicked_at)
    FROM (
        SELECT contact_id, max(last_at) FILTER (WHERE url = '') AS opened_at, max(last_at) FILTER (WHERE url <> '') AS clicked_at
        FROM new_rows GROUP BY contact_id
    ) latest
    WHERE c.id = latest.contact_id;
    IF TG_OP = 'INSERT' THEN
        INSERT INTO stream_bits AS b
        SELECT campaign_id, CASE url WHEN '' THEN 'opened' ELSE 'clicked' END, contact_id / 4096, 'epoch', pg_backend_pid(),
            bit_or(contact_bit(contact_id))
        FROM new_rows GROUP BY 1, 2, 3
        ON CONFLICT (stream_id, event, block, hour, writer) DO UPDATE SET contacts = b.contacts | excluded.contacts;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- As before, but growth counts days in the installation's zone, and a new
-- contact on the day of their consent.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION follow_contacts() RETURNS trigger LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    gone standing[];
    come standing[];
    gained_at timestamptz[];
BEGIN
    -- Most updates change only details, which is quicker to see than to work out below.
    IF TG_OP = 'UPDATE' THEN
        IF ARRAY(SELECT (id, suppression, subscribed, unconfirmed, unsubscribed) FROM old_rows)
         = ARRAY(SELECT (id, suppression, subscribed, unconfirmed, unsubscribed) FROM new_rows) THEN
            RETURN NULL;
        END IF;
    END IF;
    IF TG_OP <> 'INSERT' THEN
        gone := ARRAY(SELECT (s.list_id, s.contact_id, s.status)::standing
            FROM old_rows c, standings(c.id, c.status, c.suppression, c.subscribed, c.unconfirmed, c.unsubscribed) s);
    END IF;
    IF TG_OP <> 'DELETE' THEN
        come := ARRAY(SELECT (s.list_id, s.contact_id, s.status)::standing
            FROM new_rows c, standings(c.id, c.status, c.suppression, c.subscribed, c.unconfirmed, c.unsubscribed) s);
    END IF;
    IF TG_OP = 'UPDATE' THEN
        SELECT ARRAY(SELECT unnest(gone) EXCEPT SELECT unnest(come)),
               ARRAY(SELECT unnest(come) EXCEPT SELECT unnest(gone) ORDER BY 1)
        INTO gone, come;
        gained_at := ARRAY(SELECT now() FROM unnest(come) WHERE list_id = 0 AND status = 'subscribed');
    ELSIF TG_OP = 'INSERT' THEN
        gained_at := ARRAY(SELECT least(consented_at, now()) FROM new_rows WHERE status = 'subscribed');
    END IF;

    WITH removed AS (
        DELETE FROM subscriptions s USING unnest(gone) g
        WHERE g.list_id <> 0 AND (s.list_id, s.status, s.contact_id) = (g.list_id, g.status, g.contact_id)
    ), added AS (
        INSERT INTO subscriptions (list_id, contact_id, status) SELECT * FROM unnest(come) WHERE list_id <> 0
    ), change AS (
        SELECT list_id, status, count(*) AS contacts FROM unnest(come) GROUP BY 1, 2
        UNION ALL
        SELECT list_id, status, -count(*) FROM unnest(gone) GROUP BY 1, 2
    ), counted AS (
        INSERT INTO list_counts SELECT list_id, status, sum(contacts) FROM change GROUP BY 1, 2
        ON CONFLICT (list_id, status) DO UPDATE SET contacts = list_counts.contacts + excluded.contacts
    )
    INSERT INTO audience_days
    SELECT (at AT TIME ZONE (SELECT installation_zone()))::date, sum(gained), sum(lost) FROM (
        SELECT at, count(*), 0 FROM unnest(gained_at) at GROUP BY 1
        UNION ALL
        SELECT now(), 0, -contacts FROM change WHERE list_id = 0 AND status = 'subscribed' AND contacts < 0
    ) moves (at, gained, lost) GROUP BY 1
    ON CONFLICT (day) DO UPDATE
    SET gained = audience_days.gained + excluded.gained, lost = audience_days.lost + excluded.lost;
    RETURN NULL;
END $$;
-- +goose StatementEnd

ANALYZE contacts, contact_facts, contact_keys, contact_search;
