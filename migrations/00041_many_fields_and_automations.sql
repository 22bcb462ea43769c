-- +goose Up

-- A change to contacts pays only for the fields that they have, and for the
-- automations that it concerns.

DROP VIEW contact_copies;

CREATE AGGREGATE join_keys(anycompatiblearray) (SFUNC = array_cat, STYPE = anycompatiblearray);

-- contact_copies gives what contact_facts, contact_keys and contact_search hold
-- for these contacts. Names are the fields that any of them has, in order of
-- slot, and gaps say how many slots lie unused before each. OFFSET 0 keeps the
-- planner from repeating an expression wherever it is used.
CREATE FUNCTION contact_copies(ids bigint[], names text[], gaps integer[])
RETURNS TABLE (id bigint, created_at timestamptz, consented_at timestamptz, reachable boolean, tracking_refused boolean,
    has_first_name boolean, has_last_name boolean, keys float8[], subscribed bigint[], language text, suppression text, status text,
    unconfirmed bigint[], unsubscribed bigint[], tags text[], search text) LANGUAGE sql STABLE AS $$
SELECT c.id, c.created_at, c.consented_at, c.status = 'subscribed', c.tracking_refused,
    c.first_name <> '', c.last_name <> '', custom.keys, nullif(c.subscribed, '{}'), c.language, c.suppression, c.status,
    nullif(c.unconfirmed, '{}'), nullif(c.unsubscribed, '{}'), nullif(c.tags, '{}'),
    rtrim(concat(E'\t', fold(c.last_name), E'\t', fold(c.first_name), E'\t', fold(c.email), custom.search), E'\t') || E'\t'
FROM contacts c, LATERAL (
    SELECT join_keys(CASE gap WHEN 0 THEN ARRAY[key] ELSE array_fill(NULL::float8, ARRAY[gap]) || ARRAY[key] END) AS keys,
           string_agg(repeat(E'\t', gap + 1) || coalesce(replace(folded, E'\t', ' '), ''), '') AS search
    FROM (
        SELECT fold(value) AS folded, meaning, gap FROM (
            SELECT fields ->> name AS value, meanings ->> name AS meaning, gap
            FROM (
                SELECT fields, meanings, unnest(names) AS name, unnest(gaps) AS gap
                -- "||" unpacks a large row's JSON here, so that each "->>" need not.
                FROM (SELECT c.fields || '{}', c.meanings || '{}' WHERE c.fields <> '{}' OFFSET 0) unpacked (fields, meanings)
            ) slots OFFSET 0
        ) written OFFSET 0
    ) folded, LATERAL (SELECT field_key(folded, meaning, (SELECT installation_zone())) AS key) keyed
) custom
WHERE c.id = ANY (ids) $$;

-- As in follow_contacts, the settings hold a session to the plans that stay quick.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION copy_contacts() RETURNS trigger LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET jit = off SET work_mem = '16MB' SET enable_memoize = off
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    ids bigint[] := ARRAY(SELECT id FROM touched);
    names text[];
    gaps integer[];
BEGIN
    IF ids = '{}' THEN
        RETURN NULL;
    END IF;
    SELECT array_agg(name ORDER BY slot), array_agg(gap ORDER BY slot) INTO names, gaps FROM (
        SELECT name, slot, slot - lag(slot, 1, 0) OVER (ORDER BY slot) - 1 AS gap FROM contact_fields
        WHERE name = ANY (ARRAY(SELECT DISTINCT jsonb_object_keys(fields) FROM touched))) used;
    IF TG_OP = 'INSERT' THEN
        WITH copies AS (
            SELECT * FROM contact_copies(ids, names, gaps)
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
            SELECT * FROM contact_copies(ids, names, gaps)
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

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION follow_contact_events() RETURNS trigger LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    hit     record;
    crowded boolean;
BEGIN
    IF NOT EXISTS (SELECT FROM automations WHERE status IN ('live', 'paused')) THEN
        RETURN NULL;
    END IF;
    crowded := (SELECT count(DISTINCT contact_id) > 20 FROM added);

    -- Like events are taken together. Runs are locked in the order of their automations.
    FOR hit IN
        WITH alike AS MATERIALIZED (
            SELECT kind, name, list_id, fold(tag) AS tag, source, is_quiet(source, action_id) AS quiet,
                kind = 'list' AND status = 'subscribed' AND was IS DISTINCT FROM status AS joins,
                kind = 'list' AND status <> 'subscribed' AS leaves,
                array_agg(contact_id) AS people, array_agg(data) AS data
            FROM (SELECT *, unnest(CASE kind WHEN 'tagged' THEN tags ELSE '{NULL}' END) AS tag FROM added) e
            GROUP BY kind, name, list_id, e.tag, source, action_id, status, was
        )
        SELECT a.id, a.starts_on ->> 'tag' AS wanted_tag, e.*, effect.*
        FROM automations a, alike e, LATERAL (SELECT
            e.name = a.stop_on_event OR kind = 'suppressed' OR leaves AND e.list_id = a.list_id AS ends,
            CASE a.starts_on ->> 'type'
                WHEN 'event' THEN e.name = a.starts_on ->> 'name'
                WHEN 'subscribed' THEN NOT quiet AND joins AND e.list_id = a.list_id
                WHEN 'tagged' THEN NOT quiet AND (joins AND e.list_id = a.list_id OR tag = fold(a.starts_on ->> 'tag'))
            END AS starts) effect
        WHERE a.status IN ('live', 'paused') AND (ends OR starts) ORDER BY a.id, ends IS NOT TRUE
    LOOP
        IF hit.ends THEN
            UPDATE automation_runs SET state = CASE hit.kind WHEN 'event' THEN 'stopped' ELSE 'left' END, arrived_at = now()
            WHERE contact_id = ANY (hit.people) AND automation_id = hit.id AND (state IN ('waiting', 'mailing')) IS TRUE;
        END IF;
        CONTINUE WHEN hit.starts IS NOT TRUE;
        -- To join with the tag is to get it, or a sign-up that waits for its confirmation would be missed.
        IF hit.joins AND hit.wanted_tag IS NOT NULL THEN
            hit.people := ARRAY(SELECT id FROM contacts WHERE id = ANY (hit.people)
                AND tags && ARRAY(SELECT name FROM contact_tags WHERE fold(name) = fold(hit.wanted_tag)));
        END IF;
        PERFORM enrol(hit.id, hit.people, hit.kind <> 'event' AND (crowded OR hit.source = 'import'), CASE hit.kind WHEN 'event' THEN hit.data END,
            CASE hit.source WHEN 'automation' THEN now() END, now());
    END LOOP;

    -- Only those who are on an automation's list, or have just been, can enter or leave its segment.
    INSERT INTO automation_rechecks
    WITH changed AS MATERIALIZED (
        SELECT contact_id, source, is_quiet(source, action_id) AS quiet,
            array_agg(list_id) || (SELECT subscribed FROM contacts WHERE id = contact_id) AS lists
        FROM added WHERE kind <> 'event' GROUP BY contact_id, source, action_id
    )
    SELECT a.id, contact_id, quiet, crowded OR source = 'import', CASE source WHEN 'automation' THEN now() END
    FROM automations a, LATERAL (SELECT * FROM changed WHERE a.list_id = ANY (lists) OFFSET 0) concerned
    WHERE a.status IN ('live', 'paused') AND a.starts_on ->> 'type' = 'segment';
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- An action's events lie together, so this finds them for an undo and costs an import nothing.
CREATE INDEX contact_events_by_action ON contact_events USING brin (action_id) WITH (autosummarize = on);
