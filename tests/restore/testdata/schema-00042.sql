-- Ana's unsubscribe link: /unsubscribe/aibldblgzzzox7p3kgnxyyakawsq
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE TYPE public.standing AS (
	list_id bigint,
	contact_id bigint,
	status text
);
CREATE FUNCTION public.archive_changed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE archive_version SET changed_at = greatest(date_trunc('second', clock_timestamp()), changed_at + interval '1 second');
    RETURN NULL;
END $$;
CREATE FUNCTION public.contact_bit(contact_id bigint) RETURNS bit
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN set_bit('0'::bit(4096), (((contact_id % (4096)::bigint))::integer # 7), 1);
CREATE FUNCTION public.contact_copies(ids bigint[], names text[], gaps integer[]) RETURNS TABLE(id bigint, created_at timestamp with time zone, consented_at timestamp with time zone, reachable boolean, tracking_refused boolean, has_first_name boolean, has_last_name boolean, keys double precision[], subscribed bigint[], language text, suppression text, status text, unconfirmed bigint[], unsubscribed bigint[], tags text[], search text)
    LANGUAGE sql STABLE
    AS $$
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
CREATE FUNCTION public.content_changed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$BEGIN UPDATE content_version SET version = version + 1; RETURN NULL; END$$;
CREATE FUNCTION public.copy_contacts() RETURNS trigger
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET work_mem TO '16MB'
    SET enable_memoize TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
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
CREATE FUNCTION public.enrol(automation bigint, people bigint[], in_mass boolean, event_data text[], caused_since timestamp with time zone, at timestamp with time zone) RETURNS bigint
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
DECLARE
    a       record;
    entered bigint;
BEGIN
    SELECT entrance, list_id, repeat_after INTO a FROM automations WHERE id = automation AND status IN ('live', 'paused');
    INSERT INTO automation_runs AS r (contact_id, automation_id, place, started_at, arrived_at, mass, data, chain)
    SELECT c.id, automation, a.entrance, at, at, in_mass, p.data, CASE WHEN caused_since IS NULL THEN '{}' ELSE ARRAY(
        SELECT DISTINCT unnest(chain || automation_id) FROM automation_runs WHERE contact_id = c.id AND changed_at >= caused_since) END
    FROM (SELECT DISTINCT ON (id) * FROM unnest(people, event_data) WITH ORDINALITY p (id, data, n) ORDER BY id, n) p,
        LATERAL (SELECT id, suppression, subscribed FROM contacts WHERE id = p.id OFFSET 0) c
    WHERE c.suppression = '' AND a.list_id = ANY (c.subscribed)
    ON CONFLICT (contact_id, automation_id) DO UPDATE
    SET round = r.round + 1, place = a.entrance, done = '{}', changed_at = NULL, started_at = at, arrived_at = at,
        mass = in_mass, data = excluded.data, chain = excluded.chain,
        state = CASE WHEN automation = ANY (excluded.chain) THEN 'looped' ELSE 'waiting' END
    WHERE r.state NOT IN ('waiting', 'mailing') AND (a.repeat_after = '0' OR r.started_at <= at - a.repeat_after);
    GET DIAGNOSTICS entered = ROW_COUNT;
    RETURN entered;
END $$;
CREATE FUNCTION public.field_key(folded text, meaning text, zone text) RETURNS double precision
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN CASE WHEN ((meaning IS NULL) OR (meaning = ''::text)) THEN (('4000000000000000'::bigint + (hashtextextended(folded, (0)::bigint) & '4503599627370495'::bigint)))::double precision WHEN (meaning = ANY (ARRAY['true'::text, 'false'::text])) THEN (('3000000000000000'::bigint + ((meaning = 'true'::text))::integer))::double precision WHEN (meaning !~~ '____-%'::text) THEN LEAST(GREATEST((meaning)::double precision, ('-1000000000000000'::numeric)::double precision), ('1000000000000000'::numeric)::double precision) WHEN ((octet_length(meaning) <= 19) OR (meaning ~~ '0000%'::text)) THEN (('2000000000000000'::bigint + (replace("left"(meaning, 10), '-'::text, ''::text))::integer))::double precision ELSE (('2000000000000000'::bigint + (to_char(((meaning)::timestamp with time zone AT TIME ZONE zone), 'YYYYMMDD'::text))::integer))::double precision END;
CREATE FUNCTION public.fold(t text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (octet_length(t) = length(t)) THEN lower((t COLLATE "C")) ELSE (replace(replace(replace(translate(lower((regexp_replace(NORMALIZE(t, NFD), '[\u0300-\u036f]'::text, ''::text, 'g'::text) COLLATE "default")), '’øłđı'::text, '''oldi'::text), 'œ'::text, 'oe'::text), 'æ'::text, 'ae'::text), 'ß'::text, 'ss'::text) COLLATE "C") END;
CREATE FUNCTION public.follow_activity() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$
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
CREATE FUNCTION public.follow_campaign() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO streams (id, state, priority, started_at) VALUES (NEW.id, NEW.status, NEW.send_ahead::int, NEW.started_at)
    ON CONFLICT (id) DO UPDATE SET state = excluded.state, started_at = excluded.started_at, refusal = NULL;
    RETURN NULL;
END $$;
CREATE FUNCTION public.follow_contact_events() RETURNS trigger
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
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
CREATE FUNCTION public.follow_contacts() RETURNS trigger
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    AS $$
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
CREATE FUNCTION public.follow_visits() RETURNS trigger
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $_$
BEGIN
    PERFORM enrol(a.id, array_agg(v.contact_id), false, NULL, NULL, now())
    FROM automations a JOIN visits v ON starts_with(v.url, a.starts_on ->> 'url')
        AND substr(v.url, length(a.starts_on ->> 'url') + 1) ~ '^/?([?&#]|$)'
    WHERE a.status IN ('live', 'paused') AND a.starts_on ->> 'type' = 'clicked' GROUP BY a.id;
    INSERT INTO automation_rechecks SELECT DISTINCT a.id, v.contact_id, false, false FROM automations a, visits v
    WHERE a.status IN ('live', 'paused') AND a.starts_on ->> 'type' = 'segment';
    RETURN NULL;
END $_$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.settings (
    name text NOT NULL,
    value jsonb NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE FUNCTION public.installation_zone() RETURNS text
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN COALESCE((SELECT (settings.value #>> '{}'::text[]) FROM public.settings WHERE (settings.name = 'time_zone'::text)), 'UTC'::text);
CREATE TABLE public.status_actions (
    id bigint NOT NULL,
    kind text NOT NULL,
    list_name text NOT NULL,
    detail text NOT NULL,
    people bigint DEFAULT 0 NOT NULL,
    state text DEFAULT 'standing'::text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    enrols boolean DEFAULT false NOT NULL,
    CONSTRAINT status_actions_state_check CHECK ((state = ANY (ARRAY['standing'::text, 'undoing'::text, 'undone'::text])))
);
CREATE FUNCTION public.is_quiet(source text, action bigint) RETURNS boolean
    LANGUAGE sql STABLE
    RETURN ((source = ANY (ARRAY['undo'::text, 'import_undo'::text])) OR (((source = 'import'::text) OR (action IS NOT NULL)) AND (NOT (EXISTS (SELECT FROM public.status_actions WHERE ((status_actions.id = is_quiet.action) AND status_actions.enrols))))));
CREATE TABLE public.contact_keys (
    id bigint NOT NULL,
    reachable boolean NOT NULL,
    key1 double precision,
    key2 double precision,
    key3 double precision,
    key4 double precision,
    key5 double precision,
    key6 double precision,
    key7 double precision,
    key8 double precision,
    key9 double precision,
    key10 double precision,
    key11 double precision,
    key12 double precision,
    key13 double precision,
    key14 double precision,
    key15 double precision,
    key16 double precision
);
CREATE FUNCTION public.key_row(id bigint, reachable boolean, keys double precision[]) RETURNS SETOF public.contact_keys
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT id, reachable, keys[1], keys[2], keys[3], keys[4], keys[5], keys[6], keys[7], keys[8],
        keys[9], keys[10], keys[11], keys[12], keys[13], keys[14], keys[15], keys[16] $$;
CREATE FUNCTION public.key_types(keys double precision[]) RETURNS TABLE(slot integer, type text)
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT slot, CASE WHEN key < 2e15::float8 THEN 'number' WHEN key < 3e15::float8 THEN 'date' WHEN key < 4e15::float8 THEN 'boolean' ELSE 'text' END
    FROM (SELECT generate_subscripts(keys, 1), unnest(keys)) value (slot, key) WHERE key IS NOT NULL $$;
CREATE FUNCTION public.move_campaigns_with_list() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE campaigns SET brand_id = NEW.brand_id, revision = revision + 1 WHERE snapshot IS NULL AND list_ids[1] = NEW.id;
    RETURN NULL;
END $$;
CREATE FUNCTION public.note_mailed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO automation_mailed VALUES (NEW.stream_id, OLD.contact_id, NEW.source_id);
    RETURN NULL;
END $$;
CREATE FUNCTION public.note_sent_deliveries() RETURNS trigger
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    INSERT INTO stream_bits AS b
    SELECT stream_id, 'sent', contact_id / 4096, date_bin('1 hour', finished_at, 'epoch'), pg_backend_pid(), bit_or(contact_bit(contact_id))
    FROM new_rows WHERE state = 'sent' AND stream_id <> 0 AND contact_id <> 0 AND finished_at IS NOT NULL GROUP BY 1, 3, 4
    ON CONFLICT (stream_id, event, block, hour, writer) DO UPDATE SET contacts = b.contacts | excluded.contacts;
    RETURN NULL;
END $$;
CREATE FUNCTION public.standings(id bigint, status text, suppression text, subscribed bigint[], unconfirmed bigint[], unsubscribed bigint[]) RETURNS SETOF public.standing
    LANGUAGE sql IMMUTABLE
    BEGIN ATOMIC
 SELECT member.list_id,
     standings.id AS id,
         CASE
             WHEN ((member.list_id = 0) OR (standings.suppression <> ''::text)) THEN standings.status
             WHEN (member.list_id = ANY (standings.subscribed)) THEN 'subscribed'::text
             WHEN (member.list_id = ANY (standings.unconfirmed)) THEN 'unconfirmed'::text
             ELSE 'unsubscribed'::text
         END AS "case"
    FROM ( SELECT unnest(((((0)::bigint || standings.subscribed) || standings.unconfirmed) || standings.unsubscribed)) AS unnest) member(list_id);
END;
CREATE FUNCTION public.take_brand_of_list() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.brand_id := coalesce((SELECT brand_id FROM lists WHERE id = NEW.list_ids[1]), NEW.brand_id);
    RETURN NEW;
END $$;
CREATE FUNCTION public.tally_added_deliveries() RETURNS trigger
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    INSERT INTO delivery_tallies AS t (stream_id, at, priority, writer, waiting, first_id, last_id)
    SELECT stream_id, date_bin('5 seconds', now(), 'epoch'), priority, pg_backend_pid(),
        count(*) FILTER (WHERE NOT scheduled), min(id), max(id)
    FROM added GROUP BY stream_id, priority
    ON CONFLICT (stream_id, at, priority, writer) DO UPDATE
    SET waiting = t.waiting + excluded.waiting,
        first_id = least(t.first_id, excluded.first_id),
        last_id = greatest(t.last_id, excluded.last_id);
    RETURN NULL;
END $$;
CREATE FUNCTION public.tally_changed_deliveries() RETURNS trigger
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_sort TO 'off'
    AS $$
BEGIN
    INSERT INTO delivery_tallies AS t
        (stream_id, at, priority, writer, waiting, retrying, sent, failed, skipped, queued)
    SELECT stream_id, date_bin('5 seconds', now(), 'epoch'), priority, pg_backend_pid(),
        sum(change * (state = 'waiting')::int), sum(change * (state = 'retrying')::int),
        sum(change * (state = 'sent')::int), sum(change * (state = 'failed')::int),
        sum(change * (state = 'skipped')::int), sum(change * queued::int)
    FROM (
        SELECT stream_id, priority, state, queued, sum(sign) AS change
        FROM (
            SELECT stream_id, priority, state, queued_at IS NOT NULL AS queued, 1 AS sign FROM new_rows WHERE NOT scheduled
            UNION ALL
            SELECT stream_id, priority, state, queued_at IS NOT NULL, -1 FROM old_rows WHERE NOT scheduled
        ) versions
        GROUP BY stream_id, priority, state, queued HAVING sum(sign) <> 0
    ) changes
    GROUP BY stream_id, priority
    ON CONFLICT (stream_id, at, priority, writer) DO UPDATE
    SET waiting = t.waiting + excluded.waiting, retrying = t.retrying + excluded.retrying,
        sent = t.sent + excluded.sent, failed = t.failed + excluded.failed,
        skipped = t.skipped + excluded.skipped, queued = t.queued + excluded.queued;
    RETURN NULL;
END $$;
CREATE FUNCTION public.withdraw_post() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE posts SET by_hand = false WHERE campaign_id = NEW.id;
    RETURN NULL;
END $$;
CREATE AGGREGATE public.gather_ids(bigint) (
    SFUNC = array_append,
    STYPE = bigint[],
    COMBINEFUNC = array_cat,
    PARALLEL = safe
);
CREATE AGGREGATE public.join_keys(anycompatiblearray) (
    SFUNC = array_cat,
    STYPE = anycompatiblearray
);
CREATE TABLE public.ab_held (
    campaign_id bigint NOT NULL,
    first_id bigint NOT NULL,
    contact_ids bigint[] NOT NULL
);
CREATE TABLE public.ab_readers (
    campaign_id bigint NOT NULL,
    contact_id bigint NOT NULL,
    version smallint NOT NULL
);
CREATE TABLE public.activity (
    campaign_id bigint NOT NULL,
    contact_id bigint NOT NULL,
    url text NOT NULL,
    first_at timestamp with time zone NOT NULL,
    last_at timestamp with time zone NOT NULL,
    times integer NOT NULL
);
CREATE TABLE public.activity_minutes (
    campaign_id bigint NOT NULL,
    minute timestamp with time zone NOT NULL,
    opened bigint NOT NULL,
    clicked bigint NOT NULL
);
CREATE TABLE public.activity_totals (
    campaign_id bigint NOT NULL,
    url text NOT NULL,
    readers bigint NOT NULL,
    times bigint NOT NULL
);
CREATE TABLE public.api_keys (
    id bigint NOT NULL,
    name text NOT NULL,
    hash bytea NOT NULL,
    ending text NOT NULL,
    scopes text[] NOT NULL,
    priority smallint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    used_at timestamp with time zone,
    revoked_at timestamp with time zone
);
ALTER TABLE public.api_keys ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.api_keys_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.archive_version (
    only_row boolean DEFAULT true NOT NULL,
    changed_at timestamp with time zone DEFAULT date_trunc('second'::text, now()) NOT NULL,
    CONSTRAINT archive_version_only_row_check CHECK (only_row)
);
CREATE TABLE public.audience_days (
    day date NOT NULL,
    gained bigint NOT NULL,
    lost bigint NOT NULL
);
CREATE TABLE public.audit_log (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    actor_kind text NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    noun text NOT NULL,
    name text NOT NULL
);
ALTER TABLE public.audit_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.audit_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.automation_backlogs (
    automation_id bigint NOT NULL,
    people integer NOT NULL,
    contact_ids bigint[] NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0');
ALTER TABLE ONLY public.automation_backlogs ALTER COLUMN contact_ids SET STORAGE EXTERNAL;
CREATE TABLE public.automation_mailed (
    step_id bigint NOT NULL,
    contact_id bigint NOT NULL,
    round integer NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0');
CREATE TABLE public.automation_members (
    contact_id bigint NOT NULL,
    automation_id bigint NOT NULL
);
CREATE TABLE public.automation_rechecks (
    automation_id bigint NOT NULL,
    contact_id bigint NOT NULL,
    quiet boolean NOT NULL,
    mass boolean NOT NULL,
    caused_since timestamp with time zone
)
WITH (autovacuum_vacuum_scale_factor='0');
CREATE TABLE public.automation_runs (
    contact_id bigint NOT NULL,
    automation_id bigint NOT NULL,
    place bigint NOT NULL,
    started_at timestamp with time zone NOT NULL,
    arrived_at timestamp with time zone NOT NULL,
    changed_at timestamp with time zone,
    round integer DEFAULT 1 NOT NULL,
    mass boolean NOT NULL,
    state text DEFAULT 'waiting'::text NOT NULL COLLATE pg_catalog."C",
    done bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    chain bigint[] NOT NULL,
    data text
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_insert_scale_factor='0.02');
CREATE SEQUENCE public.stream_ids
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE public.automations (
    id bigint NOT NULL,
    entrance bigint DEFAULT nextval('public.stream_ids'::regclass) NOT NULL,
    status text DEFAULT 'draft'::text NOT NULL,
    revision integer DEFAULT 0 NOT NULL,
    pause_reason text DEFAULT ''::text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    name text DEFAULT ''::text NOT NULL,
    list_id bigint DEFAULT 0 NOT NULL,
    starts_on jsonb DEFAULT '{}'::jsonb NOT NULL,
    repeat_after interval,
    stop_on_event text DEFAULT ''::text NOT NULL,
    exit_segment_id bigint DEFAULT 0 NOT NULL,
    mailing jsonb DEFAULT '{}'::jsonb NOT NULL,
    steps jsonb DEFAULT '[]'::jsonb NOT NULL,
    forwards jsonb DEFAULT '{}'::jsonb NOT NULL,
    checked_day date,
    swept_at timestamp with time zone,
    rule_since timestamp with time zone,
    CONSTRAINT automations_status_check CHECK ((status = ANY (ARRAY['draft'::text, 'live'::text, 'paused'::text, 'deleted'::text])))
);
ALTER TABLE public.automations ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.automations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.bounce_pauses (
    campaign_id bigint NOT NULL,
    paused_at timestamp with time zone DEFAULT now() NOT NULL,
    sent bigint NOT NULL
);
CREATE TABLE public.bounce_providers (
    name text NOT NULL,
    password_hash bytea NOT NULL,
    heard_at timestamp with time zone
);
CREATE TABLE public.bounces (
    id bigint NOT NULL,
    mail_id bigint NOT NULL,
    campaign_id bigint NOT NULL,
    sent_at timestamp with time zone NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    kind text NOT NULL,
    blocked boolean NOT NULL,
    source text NOT NULL,
    address_key text NOT NULL,
    reason text NOT NULL,
    harmless boolean DEFAULT false NOT NULL,
    CONSTRAINT bounces_kind_check CHECK ((kind = ANY (ARRAY['hard'::text, 'soft'::text, 'complaint'::text])))
);
ALTER TABLE public.bounces ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.bounces_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.brands (
    id bigint NOT NULL,
    revision bigint DEFAULT 1 NOT NULL,
    name text NOT NULL,
    slug text NOT NULL,
    former_slugs text[] DEFAULT '{}'::text[] NOT NULL,
    description text DEFAULT ''::text NOT NULL,
    color text NOT NULL,
    background text NOT NULL,
    address text NOT NULL,
    logo_id bigint,
    layout_id bigint NOT NULL,
    sender text DEFAULT ''::text NOT NULL,
    reply_to text DEFAULT ''::text NOT NULL,
    track boolean DEFAULT false NOT NULL,
    utm boolean DEFAULT false NOT NULL,
    in_archive boolean DEFAULT false NOT NULL,
    CONSTRAINT brands_check CHECK (((slug = ''::text) = (id = 1)))
);
ALTER TABLE public.brands ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.brands_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.campaign_attachments (
    id bigint NOT NULL,
    campaign_id bigint NOT NULL,
    name text NOT NULL,
    media_type text NOT NULL,
    data bytea NOT NULL
);
ALTER TABLE public.campaign_attachments ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.campaign_attachments_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.campaigns (
    id bigint DEFAULT nextval('public.stream_ids'::regclass) NOT NULL,
    status text DEFAULT 'draft'::text NOT NULL,
    revision integer DEFAULT 1 NOT NULL,
    name text NOT NULL,
    sender text NOT NULL,
    reply_to text NOT NULL,
    layout_id bigint NOT NULL,
    variants jsonb NOT NULL,
    bodies text[] NOT NULL,
    list_ids bigint[] NOT NULL,
    segment_ids bigint[] NOT NULL,
    exclude_list_ids bigint[] NOT NULL,
    exclude_segment_ids bigint[] NOT NULL,
    track boolean NOT NULL,
    send_ahead boolean NOT NULL,
    in_archive boolean NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    scheduled_at timestamp with time zone,
    schedule_zone text DEFAULT ''::text NOT NULL,
    started_at timestamp with time zone,
    ended_at timestamp with time zone,
    pause_reason text DEFAULT ''::text NOT NULL,
    pause_detail text DEFAULT ''::text NOT NULL,
    fanout_cursor bigint DEFAULT 0 NOT NULL,
    fanned_out boolean DEFAULT false NOT NULL,
    clearing boolean DEFAULT false NOT NULL,
    notice_due boolean DEFAULT false NOT NULL,
    snapshot jsonb,
    brand_id bigint DEFAULT 1 NOT NULL,
    utm boolean DEFAULT false NOT NULL,
    utm_campaign text DEFAULT ''::text NOT NULL,
    resend_of bigint DEFAULT 0 NOT NULL,
    ab_test jsonb,
    versions smallint GENERATED ALWAYS AS ((1 + COALESCE(jsonb_array_length((ab_test -> 'others'::text)), 0))) STORED NOT NULL,
    tested bigint DEFAULT 0 NOT NULL,
    held bigint DEFAULT 0 NOT NULL,
    winner_due_at timestamp with time zone,
    decided_at timestamp with time zone,
    decided_by_hand boolean DEFAULT false NOT NULL,
    winner smallint DEFAULT 0 NOT NULL,
    feed_id bigint DEFAULT 0 NOT NULL,
    posts jsonb,
    automation_id bigint,
    CONSTRAINT campaigns_status_check CHECK ((status = ANY (ARRAY['draft'::text, 'recurring'::text, 'scheduled'::text, 'sending'::text, 'paused'::text, 'cancelled'::text, 'finished'::text])))
);
CREATE TABLE public.confirmation_links (
    hash bytea NOT NULL,
    confirmation_id bigint NOT NULL
);
CREATE TABLE public.confirmations (
    id bigint NOT NULL,
    purpose text NOT NULL,
    email text NOT NULL,
    email_key text NOT NULL COLLATE pg_catalog."C",
    first_name text NOT NULL,
    last_name text NOT NULL,
    language text NOT NULL,
    list_ids bigint[] NOT NULL,
    ip text NOT NULL,
    network text NOT NULL,
    used boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    brand_id bigint DEFAULT 1 NOT NULL,
    signups jsonb DEFAULT '[]'::jsonb NOT NULL,
    revision bigint DEFAULT 1 NOT NULL,
    CONSTRAINT confirmations_purpose_check CHECK ((purpose = ANY (ARRAY['subscribe'::text, 'access'::text])))
);
ALTER TABLE public.confirmations ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.confirmations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.contact_events (
    id bigint NOT NULL,
    contact_id bigint NOT NULL,
    list_id bigint NOT NULL,
    campaign_id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    status text NOT NULL,
    source text NOT NULL,
    detail text NOT NULL,
    ip text NOT NULL,
    kind text DEFAULT 'list'::text NOT NULL,
    action_id bigint,
    was text,
    reason text,
    tags text[],
    changes jsonb,
    name text,
    data text,
    key text,
    wording text
);
ALTER TABLE public.contact_events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.contact_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.contact_facts (
    id bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    consented_at timestamp with time zone,
    opened_at timestamp with time zone,
    clicked_at timestamp with time zone,
    reachable boolean NOT NULL,
    tracking_refused boolean NOT NULL,
    has_first_name boolean NOT NULL,
    has_last_name boolean NOT NULL,
    keys double precision[],
    subscribed bigint[],
    language text NOT NULL COLLATE pg_catalog."C",
    suppression text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    unconfirmed bigint[],
    unsubscribed bigint[],
    tags text[]
)
WITH (autovacuum_vacuum_scale_factor='0.05');
ALTER TABLE ONLY public.contact_facts ALTER COLUMN keys SET STORAGE PLAIN;
CREATE TABLE public.contact_fields (
    id bigint NOT NULL,
    name text NOT NULL,
    type text DEFAULT 'text'::text NOT NULL,
    spelling text DEFAULT ''::text NOT NULL,
    slot integer NOT NULL,
    CONSTRAINT contact_fields_type_check CHECK ((type = ANY (ARRAY['text'::text, 'number'::text, 'date'::text, 'boolean'::text])))
);
ALTER TABLE public.contact_fields ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.contact_fields_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.contact_passwords (
    contact_id bigint NOT NULL,
    email_key text NOT NULL COLLATE pg_catalog."C",
    password_hash text NOT NULL
);
CREATE TABLE public.contact_search (
    id bigint NOT NULL,
    reachable boolean NOT NULL,
    search text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.contact_tags (
    name text NOT NULL
);
CREATE TABLE public.contacts (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    tracking_refused boolean DEFAULT false NOT NULL,
    suppression text DEFAULT ''::text NOT NULL,
    subscribed bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    unconfirmed bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    unsubscribed bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    status text GENERATED ALWAYS AS (
CASE
    WHEN (suppression = 'bounced'::text) THEN 'bounced'::text
    WHEN (suppression <> ''::text) THEN 'unsubscribed'::text
    WHEN (cardinality(subscribed) > 0) THEN 'subscribed'::text
    WHEN (cardinality(unconfirmed) > 0) THEN 'unconfirmed'::text
    WHEN (cardinality(unsubscribed) > 0) THEN 'unsubscribed'::text
    ELSE 'unlisted'::text
END) STORED NOT NULL,
    language text DEFAULT ''::text NOT NULL,
    tags text[] DEFAULT '{}'::text[] NOT NULL,
    fields jsonb DEFAULT '{}'::jsonb NOT NULL,
    email text NOT NULL,
    email_key text NOT NULL COLLATE pg_catalog."C",
    first_name text DEFAULT ''::text NOT NULL,
    last_name text DEFAULT ''::text NOT NULL,
    consented_at timestamp with time zone,
    meanings jsonb DEFAULT '{}'::jsonb NOT NULL,
    external_id text GENERATED ALWAYS AS ("left"((fields ->> 'external_id'::text), 255)) STORED COLLATE pg_catalog."C"
);
ALTER TABLE public.contacts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.contacts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.content_version (
    only_row boolean DEFAULT true NOT NULL,
    version bigint NOT NULL,
    CONSTRAINT content_version_only_row_check CHECK (only_row)
);
CREATE TABLE public.deleted_contacts (
    contact_id bigint NOT NULL,
    key_hash bytea NOT NULL,
    holder_id bigint
);
CREATE TABLE public.deliveries (
    id bigint NOT NULL,
    stream_id bigint DEFAULT 0 NOT NULL,
    contact_id bigint DEFAULT 0 NOT NULL,
    source_id bigint DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone,
    queued_at timestamp with time zone,
    lease_until timestamp with time zone,
    leased_by bigint,
    finished_at timestamp with time zone,
    priority smallint NOT NULL,
    attempts smallint DEFAULT 0 NOT NULL,
    retries smallint DEFAULT 0 NOT NULL,
    in_direct_outbox boolean GENERATED ALWAYS AS (((stream_id = 0) AND (queued_at IS NULL) AND (finished_at IS NULL))) STORED,
    kind text NOT NULL,
    state text DEFAULT 'waiting'::text NOT NULL,
    address text NOT NULL,
    subject text DEFAULT ''::text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    reply text DEFAULT ''::text NOT NULL,
    reply_start text GENERATED ALWAYS AS (
CASE
    WHEN (state <> 'sent'::text) THEN "left"(reply, 12)
    ELSE NULL::text
END) STORED COLLATE pg_catalog."C",
    relay_id text,
    relay text,
    tried_at timestamp with time zone,
    unanswered smallint DEFAULT 0 NOT NULL,
    brand_id bigint,
    api_key_id bigint,
    sender text,
    template text,
    tags text[],
    metadata jsonb,
    send_at timestamp with time zone,
    opened_at timestamp with time zone,
    clicked_at timestamp with time zone,
    clicked_links bigint[],
    scheduled boolean DEFAULT false NOT NULL,
    delivered_at timestamp with time zone
)
WITH (fillfactor='45', autovacuum_vacuum_scale_factor='0.05', autovacuum_analyze_scale_factor='0.05');
ALTER TABLE public.deliveries ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.delivery_attempts (
    delivery_id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    reply text NOT NULL,
    relay text
);
CREATE TABLE public.delivery_tallies (
    stream_id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    priority smallint NOT NULL,
    writer integer NOT NULL,
    waiting bigint DEFAULT 0 NOT NULL,
    retrying bigint DEFAULT 0 NOT NULL,
    sent bigint DEFAULT 0 NOT NULL,
    failed bigint DEFAULT 0 NOT NULL,
    skipped bigint DEFAULT 0 NOT NULL,
    queued bigint DEFAULT 0 NOT NULL,
    first_id bigint,
    last_id bigint
)
WITH (fillfactor='50');
CREATE TABLE public.dkim_keys (
    id bigint NOT NULL,
    domain text NOT NULL,
    selector text NOT NULL,
    private_key bytea NOT NULL,
    signing boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.dkim_keys ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.dkim_keys_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.erasures (
    contact_id bigint NOT NULL,
    key_hash bytea NOT NULL,
    proof_hash bytea,
    successor_id bigint
);
CREATE TABLE public.feed_keys (
    feed_id bigint NOT NULL,
    key bytea NOT NULL
);
CREATE TABLE public.feed_posts (
    feed_id bigint NOT NULL,
    id bigint NOT NULL,
    post jsonb NOT NULL
);
ALTER TABLE public.feed_posts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.feed_posts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.feeds (
    id bigint NOT NULL,
    url text NOT NULL,
    every text NOT NULL,
    day smallint NOT NULL,
    clock text NOT NULL,
    zone text NOT NULL,
    as_draft boolean NOT NULL,
    since timestamp with time zone,
    has_baseline boolean DEFAULT false NOT NULL,
    check_at timestamp with time zone DEFAULT now() NOT NULL,
    lease_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    due_at timestamp with time zone,
    checked_at timestamp with time zone,
    etag text DEFAULT ''::text NOT NULL,
    last_modified text DEFAULT ''::text NOT NULL,
    fault jsonb,
    failing_since timestamp with time zone,
    CONSTRAINT feeds_every_check CHECK ((every = ANY (ARRAY['post'::text, 'day'::text, 'week'::text, 'month'::text])))
);
CREATE TABLE public.field_counts (
    slot integer NOT NULL,
    type text NOT NULL,
    contacts bigint NOT NULL
);
CREATE TABLE public.form_days (
    form_id bigint NOT NULL,
    day date NOT NULL,
    views bigint NOT NULL,
    signups bigint NOT NULL,
    confirmations bigint NOT NULL
);
CREATE TABLE public.former_addresses (
    email_key text NOT NULL COLLATE pg_catalog."C",
    email text NOT NULL,
    contact_id bigint NOT NULL
);
CREATE TABLE public.forms (
    id bigint NOT NULL,
    revision bigint DEFAULT 1 NOT NULL,
    settings jsonb NOT NULL,
    consents text[] NOT NULL
);
ALTER TABLE public.forms ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.forms_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.goose_db_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.goose_db_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.goose_db_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.idempotency_keys (
    api_key_id bigint NOT NULL,
    key_hash bytea NOT NULL,
    fingerprint bytea NOT NULL,
    mail_ids jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.images (
    id bigint NOT NULL,
    file text NOT NULL,
    name text NOT NULL,
    width integer NOT NULL,
    height integer NOT NULL,
    data bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE ONLY public.images ALTER COLUMN data SET STORAGE EXTERNAL;
ALTER TABLE public.images ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.images_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.import_chunks (
    import_id bigint NOT NULL,
    "position" integer NOT NULL,
    data bytea NOT NULL
);
ALTER TABLE ONLY public.import_chunks ALTER COLUMN data SET STORAGE EXTERNAL;
CREATE TABLE public.import_rejections (
    import_id bigint NOT NULL,
    "position" bigint NOT NULL,
    part integer NOT NULL,
    line integer NOT NULL,
    reason jsonb NOT NULL,
    cells text[] NOT NULL
);
CREATE TABLE public.imports (
    id bigint NOT NULL,
    list_id bigint,
    new_list text DEFAULT ''::text NOT NULL,
    name text NOT NULL,
    status text NOT NULL,
    plan jsonb,
    problem jsonb,
    total_rows bigint DEFAULT 0 NOT NULL,
    done_rows bigint DEFAULT 0 NOT NULL,
    added bigint DEFAULT 0 NOT NULL,
    updated bigint DEFAULT 0 NOT NULL,
    repeated bigint DEFAULT 0 NOT NULL,
    rejected bigint DEFAULT 0 NOT NULL,
    marked_out bigint DEFAULT 0 NOT NULL,
    kept_out bigint DEFAULT 0 NOT NULL,
    starts integer DEFAULT 0 NOT NULL,
    leased_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    action_id bigint,
    choices jsonb DEFAULT '{}'::jsonb NOT NULL,
    warnings jsonb,
    encoding jsonb,
    findings jsonb,
    revision integer DEFAULT 1 NOT NULL,
    findings_revision integer DEFAULT 0 NOT NULL,
    CONSTRAINT imports_status_check CHECK ((status = ANY (ARRAY['preview'::text, 'running'::text, 'done'::text, 'failed'::text])))
);
ALTER TABLE public.imports ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.imports_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.last_saves (
    document text NOT NULL,
    revision bigint DEFAULT 0 NOT NULL,
    page text DEFAULT ''::text NOT NULL,
    number bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.layouts (
    id bigint NOT NULL,
    name text NOT NULL,
    built_in boolean DEFAULT false NOT NULL,
    html text DEFAULT ''::text NOT NULL,
    revision bigint DEFAULT 1 NOT NULL
);
ALTER TABLE public.layouts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.layouts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.list_counts (
    list_id bigint NOT NULL,
    status text NOT NULL,
    contacts bigint NOT NULL
);
CREATE TABLE public.lists (
    id bigint NOT NULL,
    name text NOT NULL,
    description text DEFAULT ''::text NOT NULL,
    public boolean DEFAULT false NOT NULL,
    double_opt_in boolean DEFAULT true NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    brand_id bigint DEFAULT 1 NOT NULL
);
ALTER TABLE public.lists ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.lists_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.message_templates (
    id bigint NOT NULL,
    name text NOT NULL,
    variants jsonb NOT NULL,
    sample text NOT NULL,
    revision bigint DEFAULT 1 NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    brand_id bigint DEFAULT 1 NOT NULL,
    require_fields boolean DEFAULT false NOT NULL
);
ALTER TABLE public.message_templates ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.message_templates_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.messages (
    id bigint NOT NULL,
    mail_ids bigint[] NOT NULL,
    size integer NOT NULL,
    heading bytea NOT NULL,
    html text NOT NULL,
    text text NOT NULL,
    attachments bytea,
    raw bytea,
    for_later boolean DEFAULT false NOT NULL
)
WITH (toast_tuple_target='8160');
ALTER TABLE ONLY public.messages ALTER COLUMN html SET STORAGE EXTERNAL;
ALTER TABLE ONLY public.messages ALTER COLUMN text SET STORAGE EXTERNAL;
ALTER TABLE ONLY public.messages ALTER COLUMN attachments SET STORAGE EXTERNAL;
ALTER TABLE ONLY public.messages ALTER COLUMN raw SET STORAGE EXTERNAL;
ALTER TABLE public.messages ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.messages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.password_links (
    hash bytea NOT NULL,
    request_id bigint NOT NULL
);
CREATE TABLE public.password_requests (
    id bigint NOT NULL,
    staff_id bigint,
    contact_id bigint,
    email_key text NOT NULL COLLATE pg_catalog."C",
    budgeted boolean NOT NULL,
    language text NOT NULL,
    inviter text DEFAULT ''::text NOT NULL,
    closed boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    late_rank smallint DEFAULT 0 NOT NULL,
    CONSTRAINT password_requests_check CHECK ((num_nonnulls(staff_id, contact_id) = 1))
);
ALTER TABLE public.password_requests ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.password_requests_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.pending_visits (
    campaign_id bigint NOT NULL,
    contact_id bigint NOT NULL,
    mail_id bigint NOT NULL,
    stored_at bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    url text NOT NULL
);
CREATE TABLE public.post_slugs (
    brand_id bigint NOT NULL,
    slug text NOT NULL,
    campaign_id bigint NOT NULL
);
CREATE TABLE public.posts (
    campaign_id bigint NOT NULL,
    brand_id bigint NOT NULL,
    revision integer NOT NULL,
    by_hand boolean NOT NULL,
    slug text NOT NULL,
    published_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    summaries jsonb NOT NULL,
    bodies text[] NOT NULL,
    stylesheets text[] NOT NULL
);
CREATE TABLE public.processes (
    id bigint NOT NULL,
    program text NOT NULL,
    host text NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL,
    stopped boolean DEFAULT false NOT NULL,
    report jsonb NOT NULL
);
CREATE TABLE public.quotas (
    relay text NOT NULL,
    version bigint NOT NULL,
    span interval NOT NULL,
    uses bytea NOT NULL,
    holds jsonb NOT NULL,
    buckets jsonb NOT NULL
)
WITH (toast_tuple_target='8160');
CREATE TABLE public.reader_fields (
    brand_id bigint NOT NULL,
    questions jsonb NOT NULL
);
CREATE TABLE public.saved_designs (
    id bigint NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    format text NOT NULL,
    body text NOT NULL,
    revision bigint DEFAULT 1 NOT NULL,
    CONSTRAINT saved_designs_kind_check CHECK ((kind = ANY (ARRAY['design'::text, 'section'::text])))
);
ALTER TABLE public.saved_designs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.saved_designs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.secrets (
    name text NOT NULL,
    value bytea NOT NULL
);
CREATE TABLE public.segment_rules (
    segment_id bigint NOT NULL,
    since timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    rule jsonb NOT NULL
);
CREATE TABLE public.segments (
    id bigint NOT NULL,
    name text NOT NULL,
    deleted boolean DEFAULT false NOT NULL
);
ALTER TABLE public.segments ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.segments_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.sessions (
    hash bytea NOT NULL,
    staff_id bigint,
    contact_id bigint,
    awaits_code boolean DEFAULT false NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    by_provider boolean DEFAULT false NOT NULL,
    CONSTRAINT sessions_check CHECK ((num_nonnulls(staff_id, contact_id) = 1))
);
CREATE TABLE public.setup_links (
    hash bytea NOT NULL
);
CREATE TABLE public.sign_in_attempts (
    key bytea NOT NULL,
    count integer NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.staff (
    id bigint NOT NULL,
    email text NOT NULL,
    email_key text NOT NULL COLLATE pg_catalog."C",
    name text DEFAULT ''::text NOT NULL,
    role text NOT NULL,
    language text DEFAULT ''::text NOT NULL,
    time_zone text DEFAULT ''::text NOT NULL,
    password_hash text DEFAULT ''::text NOT NULL,
    totp_secret text DEFAULT ''::text NOT NULL,
    totp_step bigint DEFAULT 0 NOT NULL,
    recovery_hashes bytea[] DEFAULT '{}'::bytea[] NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    signed_in_at timestamp with time zone,
    oidc_issuer text DEFAULT ''::text NOT NULL,
    oidc_subject text DEFAULT ''::text NOT NULL,
    joined boolean GENERATED ALWAYS AS (((password_hash <> ''::text) OR (oidc_issuer <> ''::text))) STORED NOT NULL,
    CONSTRAINT staff_role_check CHECK ((role = ANY (ARRAY['viewer'::text, 'editor'::text, 'admin'::text])))
);
ALTER TABLE public.staff ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.staff_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE public.status_actions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.status_actions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.stream_bits (
    stream_id bigint NOT NULL,
    event text NOT NULL,
    block bigint NOT NULL,
    hour timestamp with time zone NOT NULL,
    writer integer NOT NULL,
    contacts bit(4096) NOT NULL,
    CONSTRAINT stream_bits_event_check CHECK ((event = ANY (ARRAY['sent'::text, 'opened'::text, 'clicked'::text])))
)
WITH (fillfactor='70');
CREATE TABLE public.streams (
    id bigint NOT NULL,
    state text NOT NULL,
    priority smallint NOT NULL,
    started_at timestamp with time zone NOT NULL,
    refusal text,
    CONSTRAINT streams_state_check CHECK ((state = ANY (ARRAY['sending'::text, 'paused'::text, 'cancelled'::text, 'finished'::text])))
);
CREATE TABLE public.subscriptions (
    list_id bigint NOT NULL,
    contact_id bigint NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.suppressions (
    id bigint NOT NULL,
    key_hash bytea NOT NULL,
    reason text NOT NULL,
    email text NOT NULL,
    detail text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    action_ids bigint[],
    CONSTRAINT suppressions_reason_check CHECK ((reason = ANY (ARRAY['bounced'::text, 'erased'::text, 'complained'::text, 'manual'::text, 'unsubscribed'::text])))
);
ALTER TABLE public.suppressions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.suppressions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.system_mails (
    name text NOT NULL,
    variants jsonb NOT NULL,
    revision bigint DEFAULT 1 NOT NULL
);
CREATE TABLE public.tasks (
    id bigint NOT NULL,
    kind text NOT NULL,
    state json NOT NULL,
    alive_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
ALTER TABLE public.tasks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.tasks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.template_versions (
    template_id bigint NOT NULL,
    number bigint NOT NULL,
    saved_at timestamp with time zone NOT NULL,
    actor_kind text DEFAULT ''::text NOT NULL,
    actor text DEFAULT ''::text NOT NULL,
    changes jsonb,
    restored_from bigint DEFAULT 0 NOT NULL,
    name text NOT NULL,
    brand_id bigint,
    variants jsonb NOT NULL,
    sample text NOT NULL,
    require_fields boolean NOT NULL
);
CREATE TABLE public.test_views (
    token text NOT NULL,
    contact_id bigint,
    html text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.translations (
    language text NOT NULL,
    texts jsonb NOT NULL,
    revision bigint DEFAULT 1 NOT NULL
);
CREATE TABLE public.webhook_calls (
    id bigint NOT NULL,
    endpoint_id bigint NOT NULL,
    message_id uuid DEFAULT gen_random_uuid() NOT NULL,
    event text NOT NULL,
    address_key text NOT NULL,
    payload text NOT NULL,
    state text DEFAULT 'waiting'::text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    outcome text DEFAULT ''::text NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT webhook_calls_state_check CHECK ((state = ANY (ARRAY['waiting'::text, 'delivered'::text, 'failed'::text])))
);
ALTER TABLE public.webhook_calls ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.webhook_calls_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.webhook_endpoints (
    id bigint NOT NULL,
    url text NOT NULL,
    secret text NOT NULL,
    events text[] NOT NULL,
    enabled boolean DEFAULT true NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    gone_at timestamp with time zone,
    revision bigint DEFAULT 1 NOT NULL
);
ALTER TABLE public.webhook_endpoints ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.webhook_endpoints_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
COPY public.ab_held (campaign_id, first_id, contact_ids) FROM stdin;
9	10	{10,11,14,15,17,19,20,21,26,28}
\.
COPY public.ab_readers (campaign_id, contact_id, version) FROM stdin;
9	9	1
9	12	1
9	13	0
9	16	0
9	18	0
9	22	1
9	23	1
9	24	0
9	25	0
9	27	1
\.
COPY public.activity (campaign_id, contact_id, url, first_at, last_at, times) FROM stdin;
\.
COPY public.activity_minutes (campaign_id, minute, opened, clicked) FROM stdin;
\.
COPY public.activity_totals (campaign_id, url, readers, times) FROM stdin;
\.
COPY public.api_keys (id, name, hash, ending, scopes, priority, created_at, used_at, revoked_at) FROM stdin;
1	test e5tkxli6cruuwpgco454dego2m	\\xaf97cf25250cd0913f06b794ed1eb76f07dc5cff444ebad99fe8927bd8769c49	E62P	{send,read,audience,campaigns,bounces,webhooks}	2	2027-01-04 12:15:20.389898+00	2027-01-04 12:15:20.399419+00	\N
\.
COPY public.archive_version (only_row, changed_at) FROM stdin;
t	2027-01-04 12:15:27+00
\.
COPY public.audience_days (day, gained, lost) FROM stdin;
2027-01-04	27	2
\.
COPY public.audit_log (id, at, actor_kind, actor, action, noun, name) FROM stdin;
1	2027-01-04 12:15:20.24306+00	server		created	staff.role_admin	admin@example.com
2	2027-01-04 12:15:20.389898+00	server		created	staff.audit_key	test e5tkxli6cruuwpgco454dego2m
3	2027-01-04 12:15:20.410013+00	key	test e5tkxli6cruuwpgco454dego2m	imported	import.audit_noun	API: test e5tkxli6cruuwpgco454dego2m
4	2027-01-04 12:15:20.466698+00	key	test e5tkxli6cruuwpgco454dego2m	sent	campaign.audit_noun	News
5	2027-01-04 12:15:20.582512+00	key	test e5tkxli6cruuwpgco454dego2m	created	design.audit_brand	Second shop
6	2027-01-04 12:15:20.592864+00	key	test e5tkxli6cruuwpgco454dego2m	changed	audience.audit_field	born
7	2027-01-04 12:15:20.621783+00	key	test e5tkxli6cruuwpgco454dego2m	created	form.audit_form	Footer
8	2027-01-04 12:15:20.627752+00	key	test e5tkxli6cruuwpgco454dego2m	changed	form.audit_reader_fields	Second shop
9	2027-01-04 12:15:20.64055+00	key	test e5tkxli6cruuwpgco454dego2m	changed	campaign.audit_noun	Mugs
10	2027-01-04 12:15:20.661655+00	key	test e5tkxli6cruuwpgco454dego2m	scheduled	campaign.audit_noun	Second shop
11	2027-01-04 12:15:20.675971+00	key	test e5tkxli6cruuwpgco454dego2m	paused	campaign.audit_noun	Second shop
12	2027-01-04 12:15:20.679674+00	key	test e5tkxli6cruuwpgco454dego2m	created	automation.audit_noun	Cart
13	2027-01-04 12:15:20.687184+00	key	test e5tkxli6cruuwpgco454dego2m	started	automation.audit_noun	Cart
14	2027-01-04 12:15:21.082553+00	key	test e5tkxli6cruuwpgco454dego2m	created	transactional.audit_template	receipt
15	2027-01-04 12:15:21.085394+00	key	test e5tkxli6cruuwpgco454dego2m	changed	transactional.audit_template	receipt
16	2027-01-04 12:15:21.087894+00	key	test e5tkxli6cruuwpgco454dego2m	created	webhook.audit_noun	example.org #1
17	2027-01-04 12:15:21.091251+00	member	admin@example.com	created	editor.audit_design	Plain letter
18	2027-01-04 12:15:21.098592+00	member	admin@example.com	changed	texts.audit_texts	Swedish
19	2027-01-04 12:15:21.122041+00	member	admin@example.com	unsubscribed	audience.audit_contacts	× 1, Customers
20	2027-01-04 12:15:21.138871+00	key	test e5tkxli6cruuwpgco454dego2m	erased	audience.audit_contact	#8
21	2027-01-04 12:15:21.152426+00	member	admin@example.com	changed	design.audit_system_mail	Password reset
22	2027-01-04 12:15:21.172319+00	key	test e5tkxli6cruuwpgco454dego2m	created	automation.audit_noun	Born in March
23	2027-01-04 12:15:21.179678+00	key	test e5tkxli6cruuwpgco454dego2m	started	automation.audit_noun	Born in March
24	2027-01-04 12:15:21.188265+00	key	test e5tkxli6cruuwpgco454dego2m	imported	import.audit_noun	API: test e5tkxli6cruuwpgco454dego2m
25	2027-01-04 12:15:21.215621+00	key	test e5tkxli6cruuwpgco454dego2m	sent	campaign.audit_noun	Undecided
\.
COPY public.automation_backlogs (automation_id, people, contact_ids) FROM stdin;
\.
COPY public.automation_mailed (step_id, contact_id, round) FROM stdin;
\.
COPY public.automation_members (contact_id, automation_id) FROM stdin;
\.
COPY public.automation_rechecks (automation_id, contact_id, quiet, mass, caused_since) FROM stdin;
2	6	t	t	\N
\.
COPY public.automation_runs (contact_id, automation_id, place, started_at, arrived_at, changed_at, round, mass, state, done, chain, data) FROM stdin;
6	1	6	2027-01-04 12:15:20.695789+00	2027-01-04 12:15:21.074227+00	\N	1	f	waiting	{5}	{}	{"item": "Teapot"}
\.
COPY public.automations (id, entrance, status, revision, pause_reason, created_at, updated_at, name, list_id, starts_on, repeat_after, stop_on_event, exit_segment_id, mailing, steps, forwards, checked_day, swept_at, rule_since) FROM stdin;
1	4	live	1		2027-01-04 12:15:20.679674+00	2027-01-04 12:15:20.679674+00	Cart	2	{"name": "cart", "type": "event"}	\N		0	{}	[{"id": 5, "key": "hello", "type": "mail", "revision": 1}, {"id": 6, "key": "rest", "type": "wait", "seconds": 300000000, "revision": 1}]	{}	2027-01-04	\N	\N
2	7	live	1		2027-01-04 12:15:21.172319+00	2027-01-04 12:15:21.172319+00	Born in March	2	{"type": "segment", "segment_id": 1}	\N		0	{}	[{"id": 8, "key": "bmsrqgcjdi", "tag": "march", "type": "add_tag", "revision": 1}]	{}	2027-01-04	2027-01-04 12:15:21.179627+00	2027-01-04 12:15:20.60926+00
\.
COPY public.bounce_pauses (campaign_id, paused_at, sent) FROM stdin;
\.
COPY public.bounce_providers (name, password_hash, heard_at) FROM stdin;
\.
COPY public.bounces (id, mail_id, campaign_id, sent_at, received_at, kind, blocked, source, address_key, reason, harmless) FROM stdin;
1	3	1	2027-01-04 12:15:20.494177+00	2027-01-04 12:15:20.49443+00	hard	f	relay	gone@example.org	550 5.1.1 No such user	t
\.
COPY public.brands (id, revision, name, slug, former_slugs, description, color, background, address, logo_id, layout_id, sender, reply_to, track, utm, in_archive) FROM stdin;
1	1	Postlane		{}		#4f46e5	#f4f4f7		\N	1			f	f	f
2	1	Second shop	second	{}		#4f46e5	#f4f4f7	2 Quay Street	\N	1	shop@example.org		f	f	f
\.
COPY public.campaign_attachments (id, campaign_id, name, media_type, data) FROM stdin;
\.
COPY public.campaigns (id, status, revision, name, sender, reply_to, layout_id, variants, bodies, list_ids, segment_ids, exclude_list_ids, exclude_segment_ids, track, send_ahead, in_archive, created_at, updated_at, scheduled_at, schedule_zone, started_at, ended_at, pause_reason, pause_detail, fanout_cursor, fanned_out, clearing, notice_due, snapshot, brand_id, utm, utm_campaign, resend_of, ab_test, tested, held, winner_due_at, decided_at, decided_by_hand, winner, feed_id, posts, automation_id) FROM stdin;
1	sending	1	News			0	[{"format": "markdown", "subject": "News", "language": "en"}]	{"Bonjour, {{ last_name }} {{ first_name }}, de {{ shop }}"}	{1}	{}	{}	{}	f	f	f	2027-01-04 12:15:20.464594+00	2027-01-04 12:15:20.464594+00	\N		2027-01-04 05:15:20.466671+00	\N			5	t	f	f	{"brand": {"name": "Postlane", "color": "#4f46e5", "address": "", "logo_path": "", "background": "#f4f4f7", "logo_width": 0}, "layout": "<!DOCTYPE html>\\n<html lang=\\"{{ mail_language }}\\" dir=\\"{{ mail_direction }}\\">\\n<head>\\n<meta charset=\\"utf-8\\">\\n<meta name=\\"viewport\\" content=\\"width=device-width, initial-scale=1\\">\\n<title>{{ subject }}</title>\\n<!--[if mso]><style>td,h1,h2,h3,a{font-family:Arial,sans-serif !important}</style><![endif]-->\\n<style>\\nbody{margin:0;padding:0;-webkit-text-size-adjust:100%}\\n.content,.masthead,.footer{font-family:-apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif}\\n.content{color:#2b2d36;font-size:16px;line-height:1.6;word-break:break-word}\\nh1,h2,h3{color:#14151a;line-height:1.25}\\nh1{margin:0 0 16px;font-size:26px}\\nh2{margin:32px 0 12px;font-size:20px}\\nh3{margin:24px 0 8px;font-size:17px}\\np,pre{margin:0 0 16px}\\nul,ol{margin:0 0 16px;padding-{{ mail_start }}:24px}\\na{color:{{ brand_link }}}\\n.content img{max-width:100%;height:auto;border:0;vertical-align:middle}\\nhr{margin:28px 0;border:0;border-top:1px solid #e4e5ea}\\nblockquote{margin:0 0 16px;padding:0;padding-{{ mail_start }}:16px;border-{{ mail_start }}:3px solid {{ brand_color }}}\\ncode{font-family:Menlo,Consolas,monospace;font-size:14px}\\npre{padding:12px 16px;border-radius:6px;background:#f4f4f7;white-space:pre-wrap}\\n.data{width:100%;margin:0 0 20px;border-collapse:collapse}\\n.data th,.data td{padding:8px 0;padding-{{ mail_end }}:12px;border-bottom:1px solid #e4e5ea;text-align:{{ mail_start }}}\\n.data th{font-size:13px}\\n.button{display:inline-block;margin:6px 0;border:solid {{ brand_color }};border-width:11px 22px;border-radius:8px;background:{{ brand_color }};color:{{ brand_on_color }};font-weight:600;text-decoration:none}\\n.footer{font-size:13px;line-height:1.6}\\nbody,.page{background:{{ brand_background }}}\\n.masthead{padding:0 0 20px}\\n.name{color:{{ brand_on_background }};font-size:20px;font-weight:700}\\n.content{padding:36px 40px 24px;border:1px solid #e4e5ea;border-top:4px solid {{ brand_color }};border-radius:4px 4px 12px 12px;background:#ffffff}\\n.footer{padding:24px 16px 0}\\n.footer,.footer a{color:{{ brand_on_background }}}\\n@media (max-width:480px){.content{padding:28px 20px 12px !important}}\\n</style>\\n{% if mail_dark_mode %}\\n<meta name=\\"color-scheme\\" content=\\"light dark\\">\\n<style>@media (prefers-color-scheme:dark){\\nbody,.page{background:#131418 !important}\\n.content{border-color:{{ brand_color }} #2b2d36 #2b2d36 !important;background:#1f2026 !important}\\n.content{color:#d9dae0 !important}\\nh1,h2,h3,.name{color:#f5f5f7 !important}\\n.content a{color:{{ brand_link_on_dark }} !important}\\n.content .button{color:{{ brand_on_color }} !important}\\nhr,.data th,.data td,.rule{border-color:#383a44 !important}\\npre{background:#2b2d36 !important}\\n.footer,.footer a{color:#a0a3af !important}\\n.logo{border:6px solid #ffffff !important;border-radius:6px;background:#ffffff}\\n}</style>\\n{% endif %}\\n</head>\\n<body>\\n<table class=\\"page\\" role=\\"presentation\\" width=\\"100%\\" cellpadding=\\"0\\" cellspacing=\\"0\\"><tr><td align=\\"center\\" style=\\"padding:32px 12px\\">\\n<!--[if mso]><table role=\\"presentation\\" width=\\"600\\" cellpadding=\\"0\\" cellspacing=\\"0\\"><tr><td><![endif]-->\\n<table dir=\\"{{ mail_direction }}\\" role=\\"presentation\\" width=\\"100%\\" cellpadding=\\"0\\" cellspacing=\\"0\\" style=\\"max-width:600px;table-layout:fixed\\">\\n<tr><td class=\\"masthead\\" align=\\"center\\" data-html-only>\\n{% if brand_logo_url %}\\n<img class=\\"logo\\" src=\\"{{ brand_logo_url }}\\" width=\\"{{ brand_logo_width }}\\" alt=\\"{{ brand_name }}\\">\\n{% else %}\\n<span class=\\"name\\">{{ brand_name }}</span>\\n{% endif %}\\n</td></tr>\\n<tr><td class=\\"content\\" dir=\\"{{ mail_direction | replace: 'ltr', 'auto' }}\\">\\n{{ content }}\\n</td></tr>\\n<tr><td class=\\"footer\\" align=\\"center\\">\\n<div><strong dir=\\"auto\\">{{ brand_name }}</strong>{% if brand_address %}<br><span dir=\\"auto\\">{{ brand_address | newline_to_br }}</span>{% endif %}</div>\\n{% if unsubscribe_url %}\\n<p style=\\"margin:10px 0 0\\"><a dir=\\"auto\\" href=\\"{{ unsubscribe_url }}\\">{{ unsubscribe_label }}</a> &nbsp;·&nbsp;\\n<a dir=\\"auto\\" href=\\"{{ preferences_url }}\\">{{ preferences_label }}</a> &nbsp;·&nbsp;\\n<a dir=\\"auto\\" href=\\"{{ view_url }}\\">{{ view_label }}</a></p>\\n{% endif %}\\n</td></tr>\\n</table>\\n<!--[if mso]></td></tr></table><![endif]-->\\n</td></tr></table>\\n</body>\\n</html>\\n"}	1	f		0	\N	0	0	\N	\N	f	0	0	\N	\N
2	draft	2				0	[{"title": "All about mugs", "format": "blocks", "subject": "Mugs", "language": "en"}]	{"{\\"version\\":1,\\"sections\\":[{\\"columns\\":[{\\"blocks\\":[{\\"type\\":\\"heading\\",\\"text\\":\\"New mugs\\"}]}]}]}"}	{2}	{}	{}	{}	t	f	t	2027-01-04 12:15:20.632832+00	2027-01-04 12:15:20.632832+00	\N		\N	\N			0	f	f	f	\N	2	t		0	{"wait": 14400000000000, "share": 30, "metric": "clicked", "others": [{"variants": [{"format": "", "subject": "Cups", "language": "en"}]}], "varies": "subject"}	0	0	\N	\N	f	0	0	\N	\N
3	draft	1	Second shop			0	[{"format": "blocks", "subject": "{{ post_title }}", "language": "en", "preheader": "{{ post_summary | truncate: 120 }}"}]	{"{\\"version\\":1,\\"sections\\":[{\\"layout\\":\\"1\\",\\"columns\\":[{\\"blocks\\":[{\\"type\\":\\"logo\\"},{\\"type\\":\\"posts\\"}]}]}]}"}	{2}	{}	{}	{}	f	f	f	2027-01-04 12:15:20.65336+00	2027-01-04 12:15:20.65336+00	\N		\N	\N			0	f	f	f	\N	2	f		0	\N	0	0	\N	\N	f	0	3	{"posts": [{"url": "http://127.0.0.1:31301/b/second/archive/all-about-mugs?lang=en", "date": "2027-01-04T12:15:20Z", "html": "<div>\\n<table><tbody><tr><td>\\n\\n<div>\\n<table>\\n<tbody><tr><td>\\n<table>\\n<tbody><tr><td><h2>New mugs</h2></td></tr>\\n</tbody></table>\\n</td></tr>\\n\\n<tr></tr>\\n</tbody></table>\\n</div>\\n\\n</td></tr></tbody></table>\\n\\n\\n</div>", "title": "All about mugs", "summary": "New mugs"}], "title": "Second shop"}	\N
5	finished	1	Cart · Your cart			0	[{"format": "markdown", "subject": "Your cart", "language": "en"}]	{"{{ event.item }}"}	{2}	{}	{}	{}	f	f	f	2027-01-04 12:15:20.679674+00	2027-01-04 12:15:20.679674+00	\N		2027-01-04 05:15:20.687184+00	2027-01-04 12:15:20.932289+00			0	t	f	f	\N	2	f		0	\N	0	0	\N	\N	f	0	0	\N	1
9	sending	1	Undecided			0	[{"format": "markdown", "subject": "Tea", "language": "en"}]	{Hot}	{3}	{}	{}	{}	t	f	f	2027-01-04 12:15:21.214132+00	2027-01-04 12:15:21.214132+00	\N		2027-01-04 05:15:21.215582+00	\N			28	t	f	f	{"brand": {"name": "Postlane", "color": "#4f46e5", "address": "", "logo_path": "", "background": "#f4f4f7", "logo_width": 0}, "texts": {"sv": {}}, "layout": "<!DOCTYPE html>\\n<html lang=\\"{{ mail_language }}\\" dir=\\"{{ mail_direction }}\\">\\n<head>\\n<meta charset=\\"utf-8\\">\\n<meta name=\\"viewport\\" content=\\"width=device-width, initial-scale=1\\">\\n<title>{{ subject }}</title>\\n<!--[if mso]><style>td,h1,h2,h3,a{font-family:Arial,sans-serif !important}</style><![endif]-->\\n<style>\\nbody{margin:0;padding:0;-webkit-text-size-adjust:100%}\\n.content,.masthead,.footer{font-family:-apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif}\\n.content{color:#2b2d36;font-size:16px;line-height:1.6;word-break:break-word}\\nh1,h2,h3{color:#14151a;line-height:1.25}\\nh1{margin:0 0 16px;font-size:26px}\\nh2{margin:32px 0 12px;font-size:20px}\\nh3{margin:24px 0 8px;font-size:17px}\\np,pre{margin:0 0 16px}\\nul,ol{margin:0 0 16px;padding-{{ mail_start }}:24px}\\na{color:{{ brand_link }}}\\n.content img{max-width:100%;height:auto;border:0;vertical-align:middle}\\nhr{margin:28px 0;border:0;border-top:1px solid #e4e5ea}\\nblockquote{margin:0 0 16px;padding:0;padding-{{ mail_start }}:16px;border-{{ mail_start }}:3px solid {{ brand_color }}}\\ncode{font-family:Menlo,Consolas,monospace;font-size:14px}\\npre{padding:12px 16px;border-radius:6px;background:#f4f4f7;white-space:pre-wrap}\\n.data{width:100%;margin:0 0 20px;border-collapse:collapse}\\n.data th,.data td{padding:8px 0;padding-{{ mail_end }}:12px;border-bottom:1px solid #e4e5ea;text-align:{{ mail_start }}}\\n.data th{font-size:13px}\\n.button{display:inline-block;margin:6px 0;border:solid {{ brand_color }};border-width:11px 22px;border-radius:8px;background:{{ brand_color }};color:{{ brand_on_color }};font-weight:600;text-decoration:none}\\n.footer{font-size:13px;line-height:1.6}\\nbody,.page{background:{{ brand_background }}}\\n.masthead{padding:0 0 20px}\\n.name{color:{{ brand_on_background }};font-size:20px;font-weight:700}\\n.content{padding:36px 40px 24px;border:1px solid #e4e5ea;border-top:4px solid {{ brand_color }};border-radius:4px 4px 12px 12px;background:#ffffff}\\n.footer{padding:24px 16px 0}\\n.footer,.footer a{color:{{ brand_on_background }}}\\n@media (max-width:480px){.content{padding:28px 20px 12px !important}}\\n</style>\\n{% if mail_dark_mode %}\\n<meta name=\\"color-scheme\\" content=\\"light dark\\">\\n<style>@media (prefers-color-scheme:dark){\\nbody,.page{background:#131418 !important}\\n.content{border-color:{{ brand_color }} #2b2d36 #2b2d36 !important;background:#1f2026 !important}\\n.content{color:#d9dae0 !important}\\nh1,h2,h3,.name{color:#f5f5f7 !important}\\n.content a{color:{{ brand_link_on_dark }} !important}\\n.content .button{color:{{ brand_on_color }} !important}\\nhr,.data th,.data td,.rule{border-color:#383a44 !important}\\npre{background:#2b2d36 !important}\\n.footer,.footer a{color:#a0a3af !important}\\n.logo{border:6px solid #ffffff !important;border-radius:6px;background:#ffffff}\\n}</style>\\n{% endif %}\\n</head>\\n<body>\\n<table class=\\"page\\" role=\\"presentation\\" width=\\"100%\\" cellpadding=\\"0\\" cellspacing=\\"0\\"><tr><td align=\\"center\\" style=\\"padding:32px 12px\\">\\n<!--[if mso]><table role=\\"presentation\\" width=\\"600\\" cellpadding=\\"0\\" cellspacing=\\"0\\"><tr><td><![endif]-->\\n<table dir=\\"{{ mail_direction }}\\" role=\\"presentation\\" width=\\"100%\\" cellpadding=\\"0\\" cellspacing=\\"0\\" style=\\"max-width:600px;table-layout:fixed\\">\\n<tr><td class=\\"masthead\\" align=\\"center\\" data-html-only>\\n{% if brand_logo_url %}\\n<img class=\\"logo\\" src=\\"{{ brand_logo_url }}\\" width=\\"{{ brand_logo_width }}\\" alt=\\"{{ brand_name }}\\">\\n{% else %}\\n<span class=\\"name\\">{{ brand_name }}</span>\\n{% endif %}\\n</td></tr>\\n<tr><td class=\\"content\\" dir=\\"{{ mail_direction | replace: 'ltr', 'auto' }}\\">\\n{{ content }}\\n</td></tr>\\n<tr><td class=\\"footer\\" align=\\"center\\">\\n<div><strong dir=\\"auto\\">{{ brand_name }}</strong>{% if brand_address %}<br><span dir=\\"auto\\">{{ brand_address | newline_to_br }}</span>{% endif %}</div>\\n{% if unsubscribe_url %}\\n<p style=\\"margin:10px 0 0\\"><a dir=\\"auto\\" href=\\"{{ unsubscribe_url }}\\">{{ unsubscribe_label }}</a> &nbsp;·&nbsp;\\n<a dir=\\"auto\\" href=\\"{{ preferences_url }}\\">{{ preferences_label }}</a> &nbsp;·&nbsp;\\n<a dir=\\"auto\\" href=\\"{{ view_url }}\\">{{ view_label }}</a></p>\\n{% endif %}\\n</td></tr>\\n</table>\\n<!--[if mso]></td></tr></table><![endif]-->\\n</td></tr></table>\\n</body>\\n</html>\\n"}	1	f		0	{"wait": 600000000000000, "share": 50, "metric": "clicked", "others": [{"variants": [{"format": "", "subject": "Coffee", "language": "en"}]}], "varies": "subject"}	10	10	2027-01-11 10:55:21.260846+00	\N	f	0	0	\N	\N
\.
COPY public.confirmation_links (hash, confirmation_id) FROM stdin;
\\xf2dde3fba416001d772eaf0d4efd732e5ae6117ed1b98d3dd82764b48844b592	1
\.
COPY public.confirmations (id, purpose, email, email_key, first_name, last_name, language, list_ids, ip, network, used, created_at, expires_at, brand_id, signups, revision) FROM stdin;
1	subscribe	asked@example.net	asked@example.net				{2}	192.0.2.1	192.0.2.1	f	2027-01-04 12:15:21.16731+00	2027-01-11 12:15:21.16731+00	2	[{"tags": ["fair"], "fields": {"born": "01/01/2000"}, "list_ids": [2], "meanings": {"born": ""}}]	1
\.
COPY public.contact_events (id, contact_id, list_id, campaign_id, at, status, source, detail, ip, kind, action_id, was, reason, tags, changes, name, data, key, wording) FROM stdin;
1	1	1	0	2027-01-04 12:15:20.438921+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	1	unlisted	\N	\N	\N	\N	\N	\N	\N
2	2	1	0	2027-01-04 12:15:20.438921+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	1	unlisted	\N	\N	\N	\N	\N	\N	\N
3	3	1	0	2027-01-04 12:15:20.438921+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	1	unlisted	\N	\N	\N	\N	\N	\N	\N
4	4	1	0	2027-01-04 12:15:20.438921+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	1	unlisted	\N	\N	\N	\N	\N	\N	\N
5	5	1	0	2027-01-04 12:15:20.438921+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	1	unlisted	\N	\N	\N	\N	\N	\N	\N
6	2	0	0	2027-01-04 12:15:20.508197+00		report			suppressed	\N	\N	bounced	\N	\N	\N	\N	\N	\N
7	6	0	0	2027-01-04 12:15:20.602659+00		api	test e5tkxli6cruuwpgco454dego2m		tagged	\N	\N	\N	{vip}	\N	\N	\N	\N	\N
8	6	2	0	2027-01-04 12:15:20.602659+00	subscribed	api	test e5tkxli6cruuwpgco454dego2m		list	\N	unlisted	\N	\N	\N	\N	\N	\N	\N
9	7	2	0	2027-01-04 12:15:20.607054+00	subscribed	api	test e5tkxli6cruuwpgco454dego2m		list	\N	unlisted	\N	\N	\N	\N	\N	\N	\N
10	6	0	0	2027-01-04 12:15:20.619293+00		api	test e5tkxli6cruuwpgco454dego2m		address	\N	\N	\N	\N	{"email": {"to": "di@example.net", "from": "old@example.net"}}	\N	\N	\N	\N
11	6	0	0	2027-01-04 12:15:20.695789+00		api	test e5tkxli6cruuwpgco454dego2m		event	\N	\N	\N	\N	\N	cart	{"item": "Teapot"}	\N	\N
12	7	2	0	2027-01-04 12:15:21.119575+00	unsubscribed	staff	admin@example.com		list	2	subscribed	\N	\N	\N	\N	\N	\N	\N
14	9	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
15	10	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
16	11	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
17	12	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
18	13	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
19	14	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
20	15	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
21	16	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
22	17	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
23	18	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
24	19	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
25	20	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
26	21	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
27	22	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
28	23	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
29	24	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
30	25	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
31	26	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
32	27	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
33	28	3	0	2027-01-04 12:15:21.20156+00	subscribed	import	API: test e5tkxli6cruuwpgco454dego2m		list	3	unlisted	\N	\N	\N	\N	\N	\N	\N
\.
COPY public.contact_facts (id, created_at, consented_at, opened_at, clicked_at, reachable, tracking_refused, has_first_name, has_last_name, keys, subscribed, language, suppression, status, unconfirmed, unsubscribed, tags) FROM stdin;
1	2027-01-04 12:15:20.42644+00	2027-01-04 12:15:20.430243+00	\N	\N	t	f	t	t	{8.499384614378671e+15}	{1}			subscribed	\N	\N	\N
3	2027-01-04 12:15:20.42644+00	2027-01-04 12:15:20.430243+00	\N	\N	t	f	t	t	{8.4695587147836e+15}	{1}			subscribed	\N	\N	\N
4	2027-01-04 12:15:20.42644+00	2027-01-04 12:15:20.430243+00	\N	\N	t	f	t	t	{4.794140187023916e+15}	{1}			subscribed	\N	\N	\N
5	2027-01-04 12:15:20.42644+00	2027-01-04 12:15:20.430243+00	\N	\N	t	f	t	t	{7.865418202413986e+15}	{1}			subscribed	\N	\N	\N
2	2027-01-04 12:15:20.42644+00	2027-01-04 12:15:20.430243+00	\N	\N	f	f	t	t	\N	{1}		bounced	bounced	\N	\N	\N
6	2027-01-04 12:15:20.594519+00	2027-01-04 12:15:20.597093+00	\N	\N	t	f	t	f	{NULL,2.000000019900302e+15}	{2}			subscribed	\N	\N	{vip}
7	2027-01-04 12:15:20.604942+00	2027-01-04 12:15:20.606067+00	\N	\N	f	f	f	f	{NULL,2.000000019900203e+15}	\N			unsubscribed	\N	{2}	\N
9	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
10	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
11	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
12	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
13	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
14	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
15	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
16	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
17	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
18	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
19	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
20	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
21	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
22	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
23	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
24	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
25	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
26	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
27	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
28	2027-01-04 12:15:21.193608+00	2027-01-04 12:15:21.195957+00	\N	\N	t	f	f	f	\N	{3}			subscribed	\N	\N	\N
\.
COPY public.contact_fields (id, name, type, spelling, slot) FROM stdin;
1	shop	text		1
2	born	date	day_first	2
\.
COPY public.contact_keys (id, reachable, key1, key2, key3, key4, key5, key6, key7, key8, key9, key10, key11, key12, key13, key14, key15, key16) FROM stdin;
1	t	8.499384614378671e+15	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
3	t	8.4695587147836e+15	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
4	t	4.794140187023916e+15	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
5	t	7.865418202413986e+15	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
2	f	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
6	t	\N	2.000000019900302e+15	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
7	f	\N	2.000000019900203e+15	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
9	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
10	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
11	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
12	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
13	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
14	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
15	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
16	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
17	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
18	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
19	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
20	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
21	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
22	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
23	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
24	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
25	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
26	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
27	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
28	t	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
\.
COPY public.contact_passwords (contact_id, email_key, password_hash) FROM stdin;
\.
COPY public.contact_search (id, reachable, search) FROM stdin;
1	t	\tmartin\tana\tana@example.com\tbo's <tea> & co\t
3	t	\tlefevre\tchloe\tchloe@example.com\tcafe du nord\t
4	t	\td'arc\tjeanne\td'arc@example.com\trouen\t
5	t	\tmuller\tzoe\tzoe@example.org\tkuche\t
2	f	\tnguyen\tbo\tgone@example.org\t
6	t	\t\tdi\tdi@example.net\t\t02/03/1990\t
7	f	\t\t\ted@example.net\t\t03/02/1990\t
9	t	\t\t\ttester0@example.net\t
10	t	\t\t\ttester1@example.net\t
11	t	\t\t\ttester2@example.net\t
12	t	\t\t\ttester3@example.net\t
13	t	\t\t\ttester4@example.net\t
14	t	\t\t\ttester5@example.net\t
15	t	\t\t\ttester6@example.net\t
16	t	\t\t\ttester7@example.net\t
17	t	\t\t\ttester8@example.net\t
18	t	\t\t\ttester9@example.net\t
19	t	\t\t\ttester10@example.net\t
20	t	\t\t\ttester11@example.net\t
21	t	\t\t\ttester12@example.net\t
22	t	\t\t\ttester13@example.net\t
23	t	\t\t\ttester14@example.net\t
24	t	\t\t\ttester15@example.net\t
25	t	\t\t\ttester16@example.net\t
26	t	\t\t\ttester17@example.net\t
27	t	\t\t\ttester18@example.net\t
28	t	\t\t\ttester19@example.net\t
\.
COPY public.contact_tags (name) FROM stdin;
vip
\.
COPY public.contacts (id, created_at, tracking_refused, suppression, subscribed, unconfirmed, unsubscribed, language, tags, fields, email, email_key, first_name, last_name, consented_at, meanings) FROM stdin;
1	2027-01-04 12:15:20.42644+00	f		{1}	{}	{}		{}	{"shop": "Bo's <Tea> & Co"}	ana@example.com	ana@example.com	Ana	Martin	2027-01-04 12:15:20.430243+00	{}
3	2027-01-04 12:15:20.42644+00	f		{1}	{}	{}		{}	{"shop": "Café du Nord"}	chloe@example.com	chloe@example.com	Chloé	Lefèvre	2027-01-04 12:15:20.430243+00	{}
4	2027-01-04 12:15:20.42644+00	f		{1}	{}	{}		{}	{"shop": "Rouen"}	d'arc@example.com	d'arc@example.com	Jeanne	d'Arc	2027-01-04 12:15:20.430243+00	{}
5	2027-01-04 12:15:20.42644+00	f		{1}	{}	{}		{}	{"shop": "Küche"}	zoe@example.org	zoe@example.org	Zoé	Müller	2027-01-04 12:15:20.430243+00	{}
2	2027-01-04 12:15:20.42644+00	f	bounced	{1}	{}	{}		{}	{}	gone@example.org	gone@example.org	Bo	Nguyen	2027-01-04 12:15:20.430243+00	{}
6	2027-01-04 12:15:20.594519+00	f		{2}	{}	{}		{vip}	{"born": "02/03/1990"}	di@example.net	di@example.net	Di		2027-01-04 12:15:20.597093+00	{"born": "1990-03-02"}
7	2027-01-04 12:15:20.604942+00	f		{}	{}	{2}		{}	{"born": "03/02/1990"}	ed@example.net	ed@example.net			2027-01-04 12:15:20.606067+00	{"born": "1990-02-03"}
9	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester0@example.net	tester0@example.net			2027-01-04 12:15:21.195957+00	{}
10	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester1@example.net	tester1@example.net			2027-01-04 12:15:21.195957+00	{}
11	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester2@example.net	tester2@example.net			2027-01-04 12:15:21.195957+00	{}
12	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester3@example.net	tester3@example.net			2027-01-04 12:15:21.195957+00	{}
13	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester4@example.net	tester4@example.net			2027-01-04 12:15:21.195957+00	{}
14	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester5@example.net	tester5@example.net			2027-01-04 12:15:21.195957+00	{}
15	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester6@example.net	tester6@example.net			2027-01-04 12:15:21.195957+00	{}
16	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester7@example.net	tester7@example.net			2027-01-04 12:15:21.195957+00	{}
17	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester8@example.net	tester8@example.net			2027-01-04 12:15:21.195957+00	{}
18	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester9@example.net	tester9@example.net			2027-01-04 12:15:21.195957+00	{}
19	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester10@example.net	tester10@example.net			2027-01-04 12:15:21.195957+00	{}
20	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester11@example.net	tester11@example.net			2027-01-04 12:15:21.195957+00	{}
21	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester12@example.net	tester12@example.net			2027-01-04 12:15:21.195957+00	{}
22	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester13@example.net	tester13@example.net			2027-01-04 12:15:21.195957+00	{}
23	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester14@example.net	tester14@example.net			2027-01-04 12:15:21.195957+00	{}
24	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester15@example.net	tester15@example.net			2027-01-04 12:15:21.195957+00	{}
25	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester16@example.net	tester16@example.net			2027-01-04 12:15:21.195957+00	{}
26	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester17@example.net	tester17@example.net			2027-01-04 12:15:21.195957+00	{}
27	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester18@example.net	tester18@example.net			2027-01-04 12:15:21.195957+00	{}
28	2027-01-04 12:15:21.193608+00	f		{3}	{}	{}		{}	{}	tester19@example.net	tester19@example.net			2027-01-04 12:15:21.195957+00	{}
\.
COPY public.content_version (only_row, version) FROM stdin;
t	5
\.
COPY public.deleted_contacts (contact_id, key_hash, holder_id) FROM stdin;
8	\\x1d729e54f58056fc82d8c7981c1657336301bdf859e74877b7039316867c74fd	\N
\.
COPY public.deliveries (id, stream_id, contact_id, source_id, created_at, due_at, expires_at, queued_at, lease_until, leased_by, finished_at, priority, attempts, retries, kind, state, address, subject, reason, reply, relay_id, relay, tried_at, unanswered, brand_id, api_key_id, sender, template, tags, metadata, send_at, opened_at, clicked_at, clicked_links, scheduled, delivered_at) FROM stdin;
3	1	2	0	2027-01-04 12:15:20.477522+00	2027-01-04 12:15:20.477522+00	\N	\N	\N	\N	2027-01-04 12:15:20.510037+00	0	1	0	newsletter	failed	gone@example.org		no_mailbox	550 5.1.1 No such user	\N	127.0.0.1:34401	\N	0	\N	\N	news@example.com	\N	\N	\N	\N	\N	\N	\N	f	\N
1	0	0	1	2027-01-04 12:15:20.400304+00	2027-01-04 12:15:20.400304+00	\N	\N	\N	\N	2027-01-04 12:15:20.42446+00	2	1	0	message	sent	customer@example.org	Your receipt		250 2.0.0 Ok	\N	127.0.0.1:34401	\N	0	\N	1	news@example.com	\N	\N	\N	\N	\N	\N	\N	f	\N
12	9	16	0	2027-01-04 12:15:21.226143+00	2027-01-04 12:15:21.226143+00	\N	\N	\N	\N	2027-01-04 12:15:21.251634+00	0	1	0	newsletter	sent	tester7@example.net			250 2.0.0 Ok	\N	127.0.0.1:34401	\N	0	\N	\N	news@example.com	\N	\N	\N	\N	\N	\N	\N	f	\N
7	5	6	1	2027-01-04 12:15:20.818242+00	2027-01-04 12:15:20.818242+00	\N	\N	\N	\N	2027-01-04 12:15:20.832032+00	1	1	0	automation	sent	di@example.net			250 2.0.0 Ok	\N	127.0.0.1:34401	\N	0	\N	\N	shop@example.org	\N	\N	\N	\N	\N	\N	\N	f	\N
10	9	12	1	2027-01-04 12:15:21.226143+00	2027-01-04 12:15:21.226143+00	\N	\N	\N	\N	2027-01-04 12:15:21.235337+00	0	1	0	newsletter	sent	tester3@example.net			250 2.0.0 Ok	\N	127.0.0.1:34401	\N	0	\N	\N	news@example.com	\N	\N	\N	\N	\N	\N	\N	f	\N
2	1	1	0	2027-01-04 12:15:20.477522+00	2027-01-04 12:15:20.477522+00	\N	\N	\N	\N	2027-01-04 12:15:20.494113+00	0	1	0	newsletter	sent	ana@example.com			250 2.0.0 Ok	\N	127.0.0.1:34401	\N	0	\N	\N	news@example.com	\N	\N	\N	\N	\N	\N	\N	f	\N
9	9	9	1	2027-01-04 12:15:21.226143+00	2027-01-04 12:15:21.226143+00	\N	\N	\N	\N	2027-01-04 12:15:21.236193+00	0	1	0	newsletter	sent	tester0@example.net			250 2.0.0 Ok	\N	127.0.0.1:34401	\N	0	\N	\N	news@example.com	\N	\N	\N	\N	\N	\N	\N	f	\N
8	0	0	1	2027-01-04 12:15:21.167885+00	2027-01-04 12:15:21.167885+00	2027-01-11 12:15:21.16731+00	\N	\N	\N	2027-01-04 12:15:21.178845+00	2	1	0	confirmation	sent	asked@example.net			250 2.0.0 Ok	\N	127.0.0.1:34401	\N	0	2	\N	shop@example.org	\N	\N	\N	\N	\N	\N	\N	f	\N
13	9	18	0	2027-01-04 12:15:21.226143+00	2027-01-04 12:15:21.226143+00	\N	\N	\N	\N	2027-01-04 12:15:21.253235+00	0	1	0	newsletter	sent	tester9@example.net			250 2.0.0 Ok	\N	127.0.0.1:34401	\N	0	\N	\N	news@example.com	\N	\N	\N	\N	\N	\N	\N	f	\N
4	1	3	0	2027-01-04 12:15:20.477522+00	2027-01-04 05:15:50.499829+00	\N	2027-01-04 05:15:52.499829+00	\N	\N	\N	0	1	1	newsletter	retrying	chloe@example.com			452 4.2.2 Mailbox full	\N	127.0.0.1:34401	2027-01-04 12:15:20.499829+00	0	\N	\N	news@example.com	\N	\N	\N	\N	\N	\N	\N	f	\N
5	1	4	0	2027-01-04 12:15:20.477522+00	2027-01-04 05:15:50.503616+00	\N	2027-01-04 05:15:52.503616+00	\N	\N	\N	0	1	1	newsletter	retrying	d'arc@example.com			452 4.2.2 Mailbox full	\N	127.0.0.1:34401	2027-01-04 12:15:20.503616+00	0	\N	\N	news@example.com	\N	\N	\N	\N	\N	\N	\N	f	\N
6	1	5	0	2027-01-04 12:15:20.477522+00	2027-01-04 05:15:50.505267+00	\N	2027-01-04 05:15:52.505267+00	\N	\N	\N	0	1	1	newsletter	retrying	zoe@example.org			452 4.2.2 Mailbox full	\N	127.0.0.1:34401	2027-01-04 12:15:20.505267+00	0	\N	\N	news@example.com	\N	\N	\N	\N	\N	\N	\N	f	\N
11	9	13	0	2027-01-04 12:15:21.226143+00	2027-01-04 12:15:21.226143+00	\N	\N	\N	\N	2027-01-04 12:15:21.249727+00	0	1	0	newsletter	sent	tester4@example.net			250 2.0.0 Ok	\N	127.0.0.1:34401	\N	0	\N	\N	news@example.com	\N	\N	\N	\N	\N	\N	\N	f	\N
14	9	22	1	2027-01-04 12:15:21.226143+00	2027-01-04 12:15:21.226143+00	\N	\N	\N	\N	2027-01-04 12:15:21.253995+00	0	1	0	newsletter	sent	tester13@example.net			250 2.0.0 Ok	\N	127.0.0.1:34401	\N	0	\N	\N	news@example.com	\N	\N	\N	\N	\N	\N	\N	f	\N
15	9	23	1	2027-01-04 12:15:21.226143+00	2027-01-04 12:15:21.226143+00	\N	\N	\N	\N	2027-01-04 12:15:21.254873+00	0	1	0	newsletter	sent	tester14@example.net			250 2.0.0 Ok	\N	127.0.0.1:34401	\N	0	\N	\N	news@example.com	\N	\N	\N	\N	\N	\N	\N	f	\N
16	9	24	0	2027-01-04 12:15:21.226143+00	2027-01-04 12:15:21.226143+00	\N	\N	\N	\N	2027-01-04 12:15:21.255787+00	0	1	0	newsletter	sent	tester15@example.net			250 2.0.0 Ok	\N	127.0.0.1:34401	\N	0	\N	\N	news@example.com	\N	\N	\N	\N	\N	\N	\N	f	\N
17	9	25	0	2027-01-04 12:15:21.226143+00	2027-01-04 12:15:21.226143+00	\N	\N	\N	\N	2027-01-04 12:15:21.25637+00	0	1	0	newsletter	sent	tester16@example.net			250 2.0.0 Ok	\N	127.0.0.1:34401	\N	0	\N	\N	news@example.com	\N	\N	\N	\N	\N	\N	\N	f	\N
18	9	27	1	2027-01-04 12:15:21.226143+00	2027-01-04 12:15:21.226143+00	\N	\N	\N	\N	2027-01-04 12:15:21.257169+00	0	1	0	newsletter	sent	tester18@example.net			250 2.0.0 Ok	\N	127.0.0.1:34401	\N	0	\N	\N	news@example.com	\N	\N	\N	\N	\N	\N	\N	f	\N
\.
COPY public.delivery_attempts (delivery_id, at, reply, relay) FROM stdin;
4	2027-01-04 12:15:20.499829+00	452 4.2.2 Mailbox full	127.0.0.1:34401
5	2027-01-04 12:15:20.503616+00	452 4.2.2 Mailbox full	127.0.0.1:34401
6	2027-01-04 12:15:20.505267+00	452 4.2.2 Mailbox full	127.0.0.1:34401
3	2027-01-04 12:15:20.510037+00	550 5.1.1 No such user	127.0.0.1:34401
\.
COPY public.delivery_tallies (stream_id, at, priority, writer, waiting, retrying, sent, failed, skipped, queued, first_id, last_id) FROM stdin;
0	2027-01-04 12:15:20+00	2	2810	1	0	0	0	0	1	1	1
1	2027-01-04 12:15:20+00	0	2802	5	0	0	0	0	0	2	6
1	2027-01-04 12:15:20+00	0	2810	0	0	0	0	0	5	\N	\N
1	2027-01-04 12:15:20+00	0	2788	-5	3	1	1	0	-2	\N	\N
5	2027-01-04 12:15:20+00	1	2801	1	0	0	0	0	0	7	7
5	2027-01-04 12:15:20+00	1	2810	0	0	0	0	0	1	\N	\N
5	2027-01-04 12:15:20+00	1	2788	-1	0	1	0	0	-1	\N	\N
0	2027-01-04 12:15:20+00	2	2802	1	0	0	0	0	0	8	8
0	2027-01-04 12:15:20+00	2	2813	0	0	0	0	0	1	\N	\N
0	2027-01-04 12:15:20+00	2	2788	-2	0	2	0	0	-2	\N	\N
9	2027-01-04 12:15:20+00	0	2802	10	0	0	0	0	0	9	18
9	2027-01-04 12:15:20+00	0	2813	0	0	0	0	0	10	\N	\N
9	2027-01-04 12:15:20+00	0	2788	-9	0	9	0	0	-9	\N	\N
9	2027-01-04 12:15:20+00	0	2821	-1	0	1	0	0	-1	\N	\N
\.
COPY public.dkim_keys (id, domain, selector, private_key, signing, created_at) FROM stdin;
\.
COPY public.erasures (contact_id, key_hash, proof_hash, successor_id) FROM stdin;
8	\\x1d729e54f58056fc82d8c7981c1657336301bdf859e74877b7039316867c74fd	\N	\N
\.
COPY public.feed_keys (feed_id, key) FROM stdin;
3	\\x88e98ce95ff7f7fd7cc2d3511195b505
3	\\xbd88f161dec25a2c58375cebeb4c31b4
3	\\xb71bda6563f2857179ff292f3a8b4ec7
\.
COPY public.feed_posts (feed_id, id, post) FROM stdin;
\.
COPY public.feeds (id, url, every, day, clock, zone, as_draft, since, has_baseline, check_at, lease_until, due_at, checked_at, etag, last_modified, fault, failing_since) FROM stdin;
3	http://127.0.0.1:31301/b/second/archive/feed.xml	week	1	08:00	UTC	f	2027-01-04 12:15:20.661584+00	t	2027-01-04 12:30:20.669393+00	-infinity	2027-01-11 08:00:00+00	2027-01-04 12:15:20.669393+00	W/"757f62d1f88a4edfa1214c11"	Mon, 04 Jan 2027 12:15:24 GMT	\N	\N
\.
COPY public.field_counts (slot, type, contacts) FROM stdin;
1	text	4
2	date	2
\.
COPY public.form_days (form_id, day, views, signups, confirmations) FROM stdin;
\.
COPY public.former_addresses (email_key, email, contact_id) FROM stdin;
old@example.net	old@example.net	6
\.
COPY public.forms (id, revision, settings, consents) FROM stdin;
1	1	{"name": "Footer", "tags": null, "intro": "", "title": "", "button": "", "thanks": "", "consent": "Send me offers", "language": "", "list_ids": [2], "questions": [{"field": "born", "label": "Birthday"}], "policy_url": "", "thanks_url": "", "choose_lists": false, "confirmed_url": ""}	{"Send me offers"}
\.
COPY public.goose_db_version (id, version_id, is_applied, tstamp) FROM stdin;
1	0	t	2027-01-04 12:15:19.773399
2	1	t	2027-01-04 12:15:19.777646
3	2	t	2027-01-04 12:15:19.782172
4	3	t	2027-01-04 12:15:19.79815
5	4	t	2027-01-04 12:15:19.809786
6	5	t	2027-01-04 12:15:19.814982
7	6	t	2027-01-04 12:15:19.818123
8	7	t	2027-01-04 12:15:19.82551
9	8	t	2027-01-04 12:15:19.829454
10	9	t	2027-01-04 12:15:19.832986
11	10	t	2027-01-04 12:15:19.836463
12	11	t	2027-01-04 12:15:19.839816
13	12	t	2027-01-04 12:15:19.842806
14	13	t	2027-01-04 12:15:19.846448
15	14	t	2027-01-04 12:15:19.847947
16	15	t	2027-01-04 12:15:19.853129
17	16	t	2027-01-04 12:15:19.857319
18	17	t	2027-01-04 12:15:19.885167
19	18	t	2027-01-04 12:15:19.888886
20	19	t	2027-01-04 12:15:19.907332
21	20	t	2027-01-04 12:15:19.908428
22	21	t	2027-01-04 12:15:19.915918
23	22	t	2027-01-04 12:15:19.921714
24	23	t	2027-01-04 12:15:19.92301
25	24	t	2027-01-04 12:15:19.928261
26	25	t	2027-01-04 12:15:19.929561
27	26	t	2027-01-04 12:15:19.932418
28	27	t	2027-01-04 12:15:19.937194
29	28	t	2027-01-04 12:15:19.948492
30	29	t	2027-01-04 12:15:19.953856
31	30	t	2027-01-04 12:15:19.961806
32	31	t	2027-01-04 12:15:19.966033
33	32	t	2027-01-04 12:15:19.9687
34	33	t	2027-01-04 12:15:19.972568
35	34	t	2027-01-04 12:15:19.973081
36	35	t	2027-01-04 12:15:19.973436
37	36	t	2027-01-04 12:15:19.9741
38	37	t	2027-01-04 12:15:19.977137
39	38	t	2027-01-04 12:15:19.977729
40	39	t	2027-01-04 12:15:19.978585
41	40	t	2027-01-04 12:15:19.979948
42	41	t	2027-01-04 12:15:19.981024
43	42	t	2027-01-04 12:15:19.984693
\.
COPY public.idempotency_keys (api_key_id, key_hash, fingerprint, mail_ids, created_at) FROM stdin;
\.
COPY public.images (id, file, name, width, height, data, created_at) FROM stdin;
\.
COPY public.import_chunks (import_id, "position", data) FROM stdin;
\.
COPY public.import_rejections (import_id, "position", part, line, reason, cells) FROM stdin;
\.
COPY public.imports (id, list_id, new_list, name, status, plan, problem, total_rows, done_rows, added, updated, repeated, rejected, marked_out, kept_out, starts, leased_until, created_at, action_id, choices, warnings, encoding, findings, revision, findings_revision) FROM stdin;
1	1		API: test e5tkxli6cruuwpgco454dego2m	done	[{"own": false, "name": "", "skip": false, "label": "", "table": 0, "width": 4, "origin": "", "status": "subscribed", "columns": [{"use": "email", "field": "email_2", "header": "email"}, {"use": "first_name", "field": "first_name_2", "header": "first_name"}, {"use": "last_name", "field": "last_name_2", "header": "last_name"}, {"use": "field", "field": "shop", "header": "shop"}], "header_line": 1}]	\N	5	5	5	0	0	0	0	0	0	2027-01-04 12:15:35.440757+00	2027-01-04 12:15:20.410013+00	1	{"formats": {"shop": {"type": "text"}}}	\N	\N	\N	1	0
2	3		API: test e5tkxli6cruuwpgco454dego2m	done	[{"own": false, "name": "", "skip": false, "label": "", "table": 0, "width": 1, "origin": "", "status": "subscribed", "columns": [{"use": "email", "field": "email_2", "header": "email"}], "header_line": 1}]	\N	20	20	20	0	0	0	0	0	0	2027-01-04 12:15:36.203763+00	2027-01-04 12:15:21.188265+00	3	{}	\N	\N	\N	1	0
\.
COPY public.last_saves (document, revision, page, number) FROM stdin;
/admin/settings/system-mails/reset	1		0
\.
COPY public.layouts (id, name, built_in, html, revision) FROM stdin;
1	card	t		1
2	letter	t		1
3	magazine	t		1
\.
COPY public.list_counts (list_id, status, contacts) FROM stdin;
1	subscribed	4
1	bounced	1
0	bounced	1
2	subscribed	1
2	unsubscribed	1
0	unsubscribed	1
0	unlisted	0
0	subscribed	25
3	subscribed	20
\.
COPY public.lists (id, name, description, public, double_opt_in, created_at, brand_id) FROM stdin;
1	Readers		f	t	2027-01-04 12:15:20.404929+00	1
2	Customers		t	t	2027-01-04 12:15:20.586674+00	2
3	Testers		f	t	2027-01-04 12:15:21.187173+00	1
\.
COPY public.message_templates (id, name, variants, sample, revision, updated_at, brand_id, require_fields) FROM stdin;
1	receipt	[{"body": "{{ total }}", "format": "markdown", "subject": "Second wording", "language": "en"}]		2	2027-01-04 12:15:21.085394+00	1	t
\.
COPY public.messages (id, mail_ids, size, heading, html, text, attachments, raw, for_later) FROM stdin;
1	{1}	10	\\x7b227375626a656374223a22596f75722072656365697074222c22746f223a5b7b2261646472657373223a22637573746f6d6572406578616d706c652e6f7267227d5d7d		Thank you.	\N	\N	f
\.
COPY public.password_links (hash, request_id) FROM stdin;
\.
COPY public.password_requests (id, staff_id, contact_id, email_key, budgeted, language, inviter, closed, created_at, expires_at, late_rank) FROM stdin;
\.
COPY public.pending_visits (campaign_id, contact_id, mail_id, stored_at, at, url) FROM stdin;
\.
COPY public.post_slugs (brand_id, slug, campaign_id) FROM stdin;
2	all-about-mugs	2
\.
COPY public.posts (campaign_id, brand_id, revision, by_hand, slug, published_at, updated_at, summaries, bodies, stylesheets) FROM stdin;
2	2	2	t	all-about-mugs	2027-01-04 12:15:20.642916+00	2027-01-04 12:15:20.64055+00	[{"title": "All about mugs", "excerpt": "New mugs", "language": "en"}]	{"<div class=\\"page\\" style=\\"margin:0;padding:0;background:#f4f4f7;-webkit-text-size-adjust:100%\\">\n<table class=\\"page\\" dir=\\"ltr\\" role=\\"presentation\\" width=\\"100%\\" cellpadding=\\"0\\" cellspacing=\\"0\\" bgcolor=\\"#f4f4f7\\"><tbody><tr><td class=\\"edge\\" align=\\"center\\" style=\\"padding:24px 0\\">\n\n<div style=\\"max-width:600px;margin:0 auto\\">\n<table dir=\\"ltr\\" role=\\"presentation\\" width=\\"100%\\" cellpadding=\\"0\\" cellspacing=\\"0\\" style=\\"table-layout:fixed;word-break:break-word\\">\n<tbody><tr><td class=\\"light plain\\" bgcolor=\\"#ffffff\\" style=\\"padding:24px 0px 24px\\">\n<table role=\\"presentation\\" cellpadding=\\"0\\" cellspacing=\\"0\\" width=\\"100%\\" style=\\"table-layout:fixed\\">\n<tbody><tr><td class=\\"side\\" align=\\"left\\" style=\\"padding:8px 32px\\"><h2 class=\\"heading\\" style=\\"margin:0;color:#14151a;font:700 24px/30px -apple-system,&#39;Segoe UI&#39;,Roboto,Helvetica,Arial,sans-serif\\">New mugs</h2></td></tr>\n</tbody></table>\n</td></tr>\n\n<tr></tr>\n</tbody></table>\n</div>\n\n</td></tr></tbody></table>\n\n\n</div>"}	{".pub-design{@media (max-width:599px){ .edge{padding:0 !important} .row{padding-left:8px !important;padding-right:8px !important} .side{padding-left:20px !important;padding-right:20px !important} .column{max-width:100% !important} .card{padding-bottom:24px !important} .large{font-size:28px !important;line-height:34px !important} }@media (prefers-color-scheme:dark){ .page{background:#131418 !important} .plain{background:#1f2026 !important} .tint{background:#262541 !important} .gray{background:#292b33 !important} .light .heading{color:#f5f5f7 !important} .light .text{color:#d9dae0 !important} .light .muted,.footer,.footer a{color:#a9acb8 !important} .light .link{color:#aba6f3 !important} .light .accent{border-color:#aba6f3 !important} .light .rule{border-color:#50535f !important} .light .faint{border-color:#f5f5f7 !important} .light .logo{border:6px solid #ffffff !important;border-radius:6px;background:#ffffff} }}"}
\.
COPY public.processes (id, program, host, started_at, seen_at, stopped, report) FROM stdin;
1523502513605053	mailer	example	2027-01-04 05:15:20.141506+00	2027-01-04 05:15:20.144455+00	t	{"relays": [{"name": "127.0.0.1:34401", "connections": 0}], "version": "(devel)", "prefetch": 3}
1971867041556622	web	example	2027-01-04 05:15:20.251829+00	2027-01-04 05:15:20.255288+00	t	{"version": "(devel)"}
\.
COPY public.quotas (relay, version, span, uses, holds, buckets) FROM stdin;
127.0.0.1:34401	21	24:00:00	\\xb6d5f998ae8fb2061c08	{}	{}
\.
COPY public.reader_fields (brand_id, questions) FROM stdin;
2	[{"field": "born", "label": "Your birthday"}]
\.
COPY public.saved_designs (id, kind, name, format, body, revision) FROM stdin;
1	design	Plain letter	markdown	Hello	1
\.
COPY public.secrets (name, value) FROM stdin;
links	\\xbe6d726fafc841f364fe0ca93e87997c7d20af4ba146ccb1d738e91ef7b9c547
\.
COPY public.segment_rules (segment_id, since, rule) FROM stdin;
1	2027-01-04 12:15:20.60926+00	{"match": "all", "conditions": [{"field": "born", "value": "1990-02-28", "subject": "field", "operator": "after"}]}
\.
COPY public.segments (id, name, deleted) FROM stdin;
1	March	f
\.
COPY public.sessions (hash, staff_id, contact_id, awaits_code, expires_at, by_provider) FROM stdin;
\\xb55044a1fc605f7973991ffb50687abaaae5106e97de471923f03fa253ab694d	1	\N	f	2027-02-03 12:15:20.525082+00	f
\.
COPY public.settings (name, value, updated_at) FROM stdin;
\.
COPY public.setup_links (hash) FROM stdin;
\.
COPY public.sign_in_attempts (key, count, expires_at) FROM stdin;
\.
COPY public.staff (id, email, email_key, name, role, language, time_zone, password_hash, totp_secret, totp_step, recovery_hashes, created_at, signed_in_at, oidc_issuer, oidc_subject) FROM stdin;
1	admin@example.com	admin@example.com		admin			argon2id 19456 2 475155584a4546464950444f43574654374952434c4a46503732 cb3b22f28855815b79f52ea04b497b8fba4a57f9fcbce394451911247f945047		0	{}	2027-01-04 12:15:20.24306+00	2027-01-04 12:15:20.525082+00		
\.
COPY public.status_actions (id, kind, list_name, detail, people, state, created_at, enrols) FROM stdin;
1	import	Readers	API: test e5tkxli6cruuwpgco454dego2m	5	standing	2027-01-04 12:15:20.422769+00	f
2	unsubscribe	Customers	admin@example.com	1	standing	2027-01-04 12:15:21.111009+00	f
3	import	Testers	API: test e5tkxli6cruuwpgco454dego2m	20	standing	2027-01-04 12:15:21.192736+00	f
\.
COPY public.stream_bits (stream_id, event, block, hour, writer, contacts) FROM stdin;
1	sent	0	2027-01-04 12:00:00+00	2788	0000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
5	sent	0	2027-01-04 12:00:00+00	2788	0100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
9	sent	0	2027-01-04 12:00:00+00	2788	0000000000110010110001010000001100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
9	sent	0	2027-01-04 12:00:00+00	2821	0000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
\.
COPY public.streams (id, state, priority, started_at, refusal) FROM stdin;
1	sending	0	2027-01-04 12:15:20.466671+00	\N
5	finished	0	2027-01-04 12:15:20.687184+00	\N
9	sending	0	2027-01-04 12:15:21.215582+00	\N
\.
COPY public.subscriptions (list_id, contact_id, status) FROM stdin;
1	1	subscribed
1	3	subscribed
1	4	subscribed
1	5	subscribed
1	2	bounced
2	6	subscribed
2	7	unsubscribed
3	9	subscribed
3	10	subscribed
3	11	subscribed
3	12	subscribed
3	13	subscribed
3	14	subscribed
3	15	subscribed
3	16	subscribed
3	17	subscribed
3	18	subscribed
3	19	subscribed
3	20	subscribed
3	21	subscribed
3	22	subscribed
3	23	subscribed
3	24	subscribed
3	25	subscribed
3	26	subscribed
3	27	subscribed
3	28	subscribed
\.
COPY public.suppressions (id, key_hash, reason, email, detail, created_at, action_ids) FROM stdin;
1	\\x623465a03597bc5e82ec2293361902ff9f0f6b90ae3aeb5e1740570cdc3adfb3	bounced	gone@example.org	550 5.1.1 No such user	2027-01-04 12:15:20.49443+00	\N
2	\\x1d729e54f58056fc82d8c7981c1657336301bdf859e74877b7039316867c74fd	erased			2027-01-04 12:15:21.138871+00	\N
\.
COPY public.system_mails (name, variants, revision) FROM stdin;
reset	[{"body": "[Choose]({{ reset_url }})", "format": "markdown", "subject": "Our own reset", "language": "en"}]	1
\.
COPY public.tasks (id, kind, state, alive_at) FROM stdin;
\.
COPY public.template_versions (template_id, number, saved_at, actor_kind, actor, changes, restored_from, name, brand_id, variants, sample, require_fields) FROM stdin;
1	1	2027-01-04 12:15:21.082553+00	key	test e5tkxli6cruuwpgco454dego2m	\N	0	receipt	1	[{"body": "{{ total }}", "format": "markdown", "subject": "First wording", "language": "en"}]		f
1	2	2027-01-04 12:15:21.085394+00	key	test e5tkxli6cruuwpgco454dego2m	[{"part": "require_fields"}, {"part": "subject", "language": "en"}]	0	receipt	1	[{"body": "{{ total }}", "format": "markdown", "subject": "Second wording", "language": "en"}]		t
\.
COPY public.test_views (token, contact_id, html, created_at) FROM stdin;
\.
COPY public.translations (language, texts, revision) FROM stdin;
sv	{"reader.save": "Spara"}	1
\.
COPY public.webhook_calls (id, endpoint_id, message_id, event, address_key, payload, state, attempts, outcome, due_at, created_at) FROM stdin;
\.
COPY public.webhook_endpoints (id, url, secret, events, enabled, created_at, gone_at, revision) FROM stdin;
1	https://example.org/hook	whsec_9UDLillUuCakS+ISC1Uu4Fj3EqtmnYmhM1wnFAU9i3Y=	{mail.delivered}	f	2027-01-04 12:15:21.087894+00	\N	1
\.
SELECT pg_catalog.setval('public.api_keys_id_seq', 1, true);
SELECT pg_catalog.setval('public.audit_log_id_seq', 25, true);
SELECT pg_catalog.setval('public.automations_id_seq', 2, true);
SELECT pg_catalog.setval('public.bounces_id_seq', 1, true);
SELECT pg_catalog.setval('public.brands_id_seq', 2, true);
SELECT pg_catalog.setval('public.campaign_attachments_id_seq', 1, false);
SELECT pg_catalog.setval('public.confirmations_id_seq', 1, true);
SELECT pg_catalog.setval('public.contact_events_id_seq', 33, true);
SELECT pg_catalog.setval('public.contact_fields_id_seq', 2, true);
SELECT pg_catalog.setval('public.contacts_id_seq', 28, true);
SELECT pg_catalog.setval('public.deliveries_id_seq', 18, true);
SELECT pg_catalog.setval('public.dkim_keys_id_seq', 1, false);
SELECT pg_catalog.setval('public.feed_posts_id_seq', 1, false);
SELECT pg_catalog.setval('public.forms_id_seq', 1, true);
SELECT pg_catalog.setval('public.goose_db_version_id_seq', 43, true);
SELECT pg_catalog.setval('public.images_id_seq', 1, false);
SELECT pg_catalog.setval('public.imports_id_seq', 2, true);
SELECT pg_catalog.setval('public.layouts_id_seq', 3, true);
SELECT pg_catalog.setval('public.lists_id_seq', 3, true);
SELECT pg_catalog.setval('public.message_templates_id_seq', 1, true);
SELECT pg_catalog.setval('public.messages_id_seq', 1, true);
SELECT pg_catalog.setval('public.password_requests_id_seq', 1, false);
SELECT pg_catalog.setval('public.saved_designs_id_seq', 1, true);
SELECT pg_catalog.setval('public.segments_id_seq', 1, true);
SELECT pg_catalog.setval('public.staff_id_seq', 1, true);
SELECT pg_catalog.setval('public.status_actions_id_seq', 3, true);
SELECT pg_catalog.setval('public.stream_ids', 9, true);
SELECT pg_catalog.setval('public.suppressions_id_seq', 3, true);
SELECT pg_catalog.setval('public.tasks_id_seq', 2, true);
SELECT pg_catalog.setval('public.webhook_calls_id_seq', 1, false);
SELECT pg_catalog.setval('public.webhook_endpoints_id_seq', 1, true);
ALTER TABLE ONLY public.ab_held
    ADD CONSTRAINT ab_held_pkey PRIMARY KEY (campaign_id, first_id);
ALTER TABLE ONLY public.ab_readers
    ADD CONSTRAINT ab_readers_pkey PRIMARY KEY (campaign_id, contact_id);
ALTER TABLE ONLY public.activity_minutes
    ADD CONSTRAINT activity_minutes_pkey PRIMARY KEY (campaign_id, minute);
ALTER TABLE ONLY public.activity
    ADD CONSTRAINT activity_pkey PRIMARY KEY (campaign_id, contact_id, url);
ALTER TABLE ONLY public.activity_totals
    ADD CONSTRAINT activity_totals_pkey PRIMARY KEY (campaign_id, url);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.archive_version
    ADD CONSTRAINT archive_version_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY public.audience_days
    ADD CONSTRAINT audience_days_pkey PRIMARY KEY (day);
ALTER TABLE ONLY public.audit_log
    ADD CONSTRAINT audit_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.automation_members
    ADD CONSTRAINT automation_members_pkey PRIMARY KEY (contact_id, automation_id);
ALTER TABLE ONLY public.automation_runs
    ADD CONSTRAINT automation_runs_pkey PRIMARY KEY (contact_id, automation_id);
ALTER TABLE ONLY public.automations
    ADD CONSTRAINT automations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.bounce_pauses
    ADD CONSTRAINT bounce_pauses_pkey PRIMARY KEY (campaign_id);
ALTER TABLE ONLY public.bounce_providers
    ADD CONSTRAINT bounce_providers_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.bounces
    ADD CONSTRAINT bounces_mail_id_kind_key UNIQUE (mail_id, kind);
ALTER TABLE ONLY public.bounces
    ADD CONSTRAINT bounces_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.brands
    ADD CONSTRAINT brands_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.brands
    ADD CONSTRAINT brands_slug_key UNIQUE (slug);
ALTER TABLE ONLY public.campaign_attachments
    ADD CONSTRAINT campaign_attachments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.campaigns
    ADD CONSTRAINT campaigns_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.confirmation_links
    ADD CONSTRAINT confirmation_links_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.confirmations
    ADD CONSTRAINT confirmations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.contact_facts
    ADD CONSTRAINT contact_facts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.contact_fields
    ADD CONSTRAINT contact_fields_name_key UNIQUE (name);
ALTER TABLE ONLY public.contact_fields
    ADD CONSTRAINT contact_fields_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.contact_fields
    ADD CONSTRAINT contact_fields_slot_key UNIQUE (slot);
ALTER TABLE ONLY public.contact_keys
    ADD CONSTRAINT contact_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.contact_passwords
    ADD CONSTRAINT contact_passwords_pkey PRIMARY KEY (contact_id);
ALTER TABLE ONLY public.contact_search
    ADD CONSTRAINT contact_search_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.contact_tags
    ADD CONSTRAINT contact_tags_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.contacts
    ADD CONSTRAINT contacts_email_key_key UNIQUE (email_key);
ALTER TABLE ONLY public.contacts
    ADD CONSTRAINT contacts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.content_version
    ADD CONSTRAINT content_version_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY public.deleted_contacts
    ADD CONSTRAINT deleted_contacts_pkey PRIMARY KEY (contact_id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.delivery_tallies
    ADD CONSTRAINT delivery_tallies_pkey PRIMARY KEY (stream_id, at, priority, writer);
ALTER TABLE ONLY public.dkim_keys
    ADD CONSTRAINT dkim_keys_domain_selector_key UNIQUE (domain, selector);
ALTER TABLE ONLY public.dkim_keys
    ADD CONSTRAINT dkim_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.feed_keys
    ADD CONSTRAINT feed_keys_pkey PRIMARY KEY (feed_id, key);
ALTER TABLE ONLY public.feed_posts
    ADD CONSTRAINT feed_posts_pkey PRIMARY KEY (feed_id, id);
ALTER TABLE ONLY public.feeds
    ADD CONSTRAINT feeds_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.field_counts
    ADD CONSTRAINT field_counts_pkey PRIMARY KEY (slot, type);
ALTER TABLE ONLY public.form_days
    ADD CONSTRAINT form_days_pkey PRIMARY KEY (form_id, day);
ALTER TABLE ONLY public.former_addresses
    ADD CONSTRAINT former_addresses_pkey PRIMARY KEY (email_key);
ALTER TABLE ONLY public.forms
    ADD CONSTRAINT forms_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.goose_db_version
    ADD CONSTRAINT goose_db_version_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (api_key_id, key_hash);
ALTER TABLE ONLY public.images
    ADD CONSTRAINT images_file_key UNIQUE (file);
ALTER TABLE ONLY public.images
    ADD CONSTRAINT images_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.import_chunks
    ADD CONSTRAINT import_chunks_pkey PRIMARY KEY (import_id, "position");
ALTER TABLE ONLY public.import_rejections
    ADD CONSTRAINT import_rejections_pkey PRIMARY KEY (import_id, "position");
ALTER TABLE ONLY public.imports
    ADD CONSTRAINT imports_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.last_saves
    ADD CONSTRAINT last_saves_pkey PRIMARY KEY (document);
ALTER TABLE ONLY public.layouts
    ADD CONSTRAINT layouts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.list_counts
    ADD CONSTRAINT list_counts_pkey PRIMARY KEY (list_id, status);
ALTER TABLE ONLY public.lists
    ADD CONSTRAINT lists_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.message_templates
    ADD CONSTRAINT message_templates_name_key UNIQUE (name);
ALTER TABLE ONLY public.message_templates
    ADD CONSTRAINT message_templates_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (id) INCLUDE (mail_ids);
ALTER TABLE ONLY public.password_links
    ADD CONSTRAINT password_links_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.password_requests
    ADD CONSTRAINT password_requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.post_slugs
    ADD CONSTRAINT post_slugs_pkey PRIMARY KEY (brand_id, slug);
ALTER TABLE ONLY public.posts
    ADD CONSTRAINT posts_pkey PRIMARY KEY (campaign_id);
ALTER TABLE ONLY public.processes
    ADD CONSTRAINT processes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.quotas
    ADD CONSTRAINT quotas_pkey PRIMARY KEY (relay);
ALTER TABLE ONLY public.reader_fields
    ADD CONSTRAINT reader_fields_pkey PRIMARY KEY (brand_id);
ALTER TABLE ONLY public.saved_designs
    ADD CONSTRAINT saved_designs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secrets_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.segment_rules
    ADD CONSTRAINT segment_rules_pkey PRIMARY KEY (segment_id, since);
ALTER TABLE ONLY public.segments
    ADD CONSTRAINT segments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.setup_links
    ADD CONSTRAINT setup_links_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.sign_in_attempts
    ADD CONSTRAINT sign_in_attempts_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.staff
    ADD CONSTRAINT staff_email_key_key UNIQUE (email_key);
ALTER TABLE ONLY public.staff
    ADD CONSTRAINT staff_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.status_actions
    ADD CONSTRAINT status_actions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.stream_bits
    ADD CONSTRAINT stream_bits_pkey PRIMARY KEY (stream_id, event, block, hour, writer);
ALTER TABLE ONLY public.streams
    ADD CONSTRAINT streams_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT subscriptions_pkey PRIMARY KEY (list_id, status, contact_id);
ALTER TABLE ONLY public.suppressions
    ADD CONSTRAINT suppressions_key_hash_reason_key UNIQUE (key_hash, reason);
ALTER TABLE ONLY public.suppressions
    ADD CONSTRAINT suppressions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.system_mails
    ADD CONSTRAINT system_mails_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.template_versions
    ADD CONSTRAINT template_versions_pkey PRIMARY KEY (template_id, number);
ALTER TABLE ONLY public.test_views
    ADD CONSTRAINT test_views_pkey PRIMARY KEY (token);
ALTER TABLE ONLY public.translations
    ADD CONSTRAINT translations_pkey PRIMARY KEY (language);
ALTER TABLE ONLY public.webhook_calls
    ADD CONSTRAINT webhook_calls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.webhook_endpoints
    ADD CONSTRAINT webhook_endpoints_pkey PRIMARY KEY (id);
CREATE INDEX activity_clicks ON public.activity USING btree (url, contact_id) WHERE (url <> ''::text);
CREATE INDEX activity_contact ON public.activity USING btree (contact_id);
CREATE INDEX audit_log_action_id_idx ON public.audit_log USING btree (action, id);
CREATE INDEX automation_backlogs_by_automation ON public.automation_backlogs USING btree (automation_id);
CREATE INDEX automation_mailed_by_step ON public.automation_mailed USING btree (step_id);
CREATE INDEX automation_rechecks_by_contact ON public.automation_rechecks USING btree (automation_id, contact_id);
CREATE INDEX automation_runs_by_place ON public.automation_runs USING btree (place, state, mass, arrived_at);
CREATE INDEX automation_runs_spent_data ON public.automation_runs USING btree (arrived_at) WHERE ((data IS NOT NULL) AND (state <> ALL (ARRAY['waiting'::text, 'mailing'::text])));
CREATE INDEX automations_started ON public.automations USING btree (id) WHERE (status = ANY (ARRAY['live'::text, 'paused'::text]));
CREATE INDEX bounces_address ON public.bounces USING btree (address_key, mail_id) WHERE (address_key <> ''::text);
CREATE INDEX bounces_campaign ON public.bounces USING btree (campaign_id, sent_at) INCLUDE (kind, blocked) WHERE (campaign_id <> 0);
CREATE INDEX bounces_named ON public.bounces USING btree (received_at) WHERE (address_key <> ''::text);
CREATE UNIQUE INDEX brands_name ON public.brands USING btree (lower(name));
CREATE INDEX campaign_attachments_campaign ON public.campaign_attachments USING btree (campaign_id);
CREATE INDEX campaigns_active ON public.campaigns USING btree (status) WHERE ((status = ANY (ARRAY['scheduled'::text, 'sending'::text, 'paused'::text])) OR clearing OR notice_due);
CREATE INDEX campaigns_by_automation ON public.campaigns USING btree (automation_id) WHERE (automation_id IS NOT NULL);
CREATE UNIQUE INDEX campaigns_resend ON public.campaigns USING btree (resend_of) WHERE (resend_of <> 0);
CREATE INDEX confirmation_links_confirmation_id_idx ON public.confirmation_links USING btree (confirmation_id);
CREATE INDEX confirmations_created_at_idx ON public.confirmations USING btree (created_at) WHERE (NOT used);
CREATE INDEX confirmations_email_key_idx ON public.confirmations USING btree (email_key);
CREATE INDEX confirmations_network_created_at_idx ON public.confirmations USING btree (network, created_at) WHERE (NOT used);
CREATE INDEX contact_events_addresses ON public.contact_events USING btree (id) WHERE (kind = 'address'::text);
CREATE INDEX contact_events_by_action ON public.contact_events USING brin (action_id) WITH (autosummarize='on');
CREATE INDEX contact_events_by_campaign ON public.contact_events USING btree (campaign_id, contact_id) INCLUDE (status) WHERE (campaign_id <> 0);
CREATE INDEX contact_events_by_contact ON public.contact_events USING btree (contact_id);
CREATE UNIQUE INDEX contact_events_by_key ON public.contact_events USING btree (contact_id, key) WHERE (key IS NOT NULL);
CREATE INDEX contact_events_of_applications ON public.contact_events USING btree (at) WHERE (kind = 'event'::text);
CREATE INDEX contact_facts_by_status ON public.contact_facts USING btree (status, id) WHERE (status <> 'subscribed'::text);
CREATE INDEX contact_search_by_name ON public.contact_search USING btree ("left"(ltrim(search, '	'::text), 40), id);
CREATE INDEX contacts_external_id ON public.contacts USING btree (external_id) WHERE (external_id IS NOT NULL);
CREATE INDEX deleted_contacts_by_hash ON public.deleted_contacts USING btree (key_hash);
CREATE INDEX deliveries_address ON public.deliveries USING btree (lower(address)) WHERE (stream_id = 0);
CREATE INDEX deliveries_contact ON public.deliveries USING btree (contact_id) WHERE (contact_id <> 0);
CREATE INDEX deliveries_direct_outbox ON public.deliveries USING btree (priority DESC, id) WHERE (in_direct_outbox AND (NOT scheduled));
CREATE INDEX deliveries_metadata ON public.deliveries USING gin (metadata jsonb_path_ops) WHERE (metadata IS NOT NULL);
CREATE INDEX deliveries_open ON public.deliveries USING btree (stream_id, id) WHERE ((finished_at IS NULL) AND (NOT scheduled));
CREATE INDEX deliveries_open_ahead ON public.deliveries USING btree (stream_id, id) WHERE ((finished_at IS NULL) AND (NOT scheduled) AND (priority = 1));
CREATE INDEX deliveries_relay_id ON public.deliveries USING btree (relay_id) WHERE (relay_id IS NOT NULL);
CREATE INDEX deliveries_resets ON public.deliveries USING btree (id) WHERE (priority = 3);
CREATE INDEX deliveries_scheduled ON public.deliveries USING btree (due_at, id) WHERE scheduled;
CREATE INDEX deliveries_tags ON public.deliveries USING gin (tags) WHERE (tags IS NOT NULL);
CREATE INDEX deliveries_template ON public.deliveries USING btree (template, id) WHERE (template IS NOT NULL);
CREATE INDEX deliveries_troubled ON public.deliveries USING btree (state, id) INCLUDE (stream_id, reason, reply_start, finished_at) WHERE (state = ANY (ARRAY['retrying'::text, 'failed'::text, 'skipped'::text]));
CREATE INDEX delivery_attempts_delivery ON public.delivery_attempts USING btree (delivery_id);
CREATE INDEX delivery_tallies_at ON public.delivery_tallies USING btree (at);
CREATE UNIQUE INDEX dkim_keys_signing ON public.dkim_keys USING btree (domain) WHERE signing;
CREATE INDEX erasures_contact_id_idx ON public.erasures USING btree (contact_id);
CREATE INDEX erasures_key_hash_idx ON public.erasures USING btree (key_hash);
CREATE INDEX erasures_proof_hash_idx ON public.erasures USING btree (proof_hash);
CREATE INDEX former_addresses_by_contact ON public.former_addresses USING btree (contact_id);
CREATE INDEX idempotency_keys_age ON public.idempotency_keys USING btree (created_at);
CREATE UNIQUE INDEX layouts_name ON public.layouts USING btree (lower(name)) WHERE (NOT built_in);
CREATE INDEX messages_for_later ON public.messages USING btree (for_later, id);
CREATE INDEX password_links_request_id_idx ON public.password_links USING btree (request_id);
CREATE INDEX password_requests_contact_id_idx ON public.password_requests USING btree (contact_id) WHERE (contact_id IS NOT NULL);
CREATE INDEX password_requests_created_at_idx ON public.password_requests USING btree (created_at) WHERE budgeted;
CREATE INDEX password_requests_email_key_created_at_idx ON public.password_requests USING btree (email_key, created_at);
CREATE INDEX post_slugs_campaign ON public.post_slugs USING btree (campaign_id);
CREATE INDEX posts_latest ON public.posts USING btree (brand_id, published_at DESC, campaign_id DESC);
CREATE UNIQUE INDEX saved_designs_name ON public.saved_designs USING btree (kind, lower(name));
CREATE INDEX sessions_contact_id_idx ON public.sessions USING btree (contact_id) WHERE (contact_id IS NOT NULL);
CREATE INDEX sessions_staff_id_idx ON public.sessions USING btree (staff_id) WHERE (staff_id IS NOT NULL);
CREATE INDEX streams_state ON public.streams USING btree (state);
CREATE INDEX suppressions_by_reason ON public.suppressions USING btree (reason, id);
CREATE INDEX test_views_contact ON public.test_views USING btree (contact_id);
CREATE INDEX webhook_calls_address ON public.webhook_calls USING btree (address_key);
CREATE INDEX webhook_calls_due ON public.webhook_calls USING btree (endpoint_id, due_at) WHERE (state = 'waiting'::text);
CREATE INDEX webhook_calls_given_up ON public.webhook_calls USING btree (endpoint_id) WHERE ((state = 'failed'::text) AND (event <> 'webhook.test'::text));
CREATE INDEX webhook_calls_log ON public.webhook_calls USING btree (endpoint_id, id);
CREATE TRIGGER activity_inserted AFTER INSERT ON public.activity REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.follow_activity();
CREATE TRIGGER activity_updated AFTER UPDATE ON public.activity REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.follow_activity();
CREATE CONSTRAINT TRIGGER archive_changed AFTER UPDATE OF in_archive, started_at, status, revision ON public.campaigns DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN ((((old.in_archive AND (old.status <> 'cancelled'::text)) <> (new.in_archive AND (new.status <> 'cancelled'::text))) OR (new.in_archive AND (new.started_at IS NOT NULL) AND ((old.started_at IS NULL) OR (old.revision <> new.revision))))) EXECUTE FUNCTION public.archive_changed();
CREATE CONSTRAINT TRIGGER archive_changed AFTER UPDATE ON public.content_version DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION public.archive_changed();
CREATE CONSTRAINT TRIGGER archive_changed AFTER INSERT OR DELETE OR UPDATE OF name, description, public, brand_id ON public.lists DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION public.archive_changed();
CREATE CONSTRAINT TRIGGER archive_grew AFTER INSERT ON public.campaigns DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN ((new.in_archive AND (new.started_at IS NOT NULL))) EXECUTE FUNCTION public.archive_changed();
CREATE TRIGGER automations_follow AFTER INSERT ON public.contact_events REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.follow_contact_events();
CREATE TRIGGER automations_follow_again AFTER UPDATE ON public.activity REFERENCING NEW TABLE AS visits FOR EACH STATEMENT EXECUTE FUNCTION public.follow_visits();
CREATE TRIGGER automations_follow_first AFTER INSERT ON public.activity REFERENCING NEW TABLE AS visits FOR EACH STATEMENT EXECUTE FUNCTION public.follow_visits();
CREATE TRIGGER contacts_deleted AFTER DELETE ON public.contacts REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.follow_contacts();
CREATE TRIGGER contacts_inserted AFTER INSERT ON public.contacts REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.follow_contacts();
CREATE TRIGGER contacts_updated AFTER UPDATE ON public.contacts REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.follow_contacts();
CREATE TRIGGER copy_deleted AFTER DELETE ON public.contacts REFERENCING OLD TABLE AS touched FOR EACH STATEMENT EXECUTE FUNCTION public.copy_contacts();
CREATE TRIGGER copy_inserted AFTER INSERT ON public.contacts REFERENCING NEW TABLE AS touched FOR EACH STATEMENT EXECUTE FUNCTION public.copy_contacts();
CREATE TRIGGER copy_updated AFTER UPDATE ON public.contacts REFERENCING NEW TABLE AS touched FOR EACH STATEMENT EXECUTE FUNCTION public.copy_contacts();
CREATE TRIGGER move_campaigns_with_list AFTER UPDATE OF brand_id ON public.lists FOR EACH ROW WHEN ((old.brand_id <> new.brand_id)) EXECUTE FUNCTION public.move_campaigns_with_list();
CREATE TRIGGER note_mailed AFTER UPDATE OF finished_at ON public.deliveries FOR EACH ROW WHEN (((new.kind = 'automation'::text) AND (new.finished_at IS NOT NULL) AND (old.finished_at IS NULL))) EXECUTE FUNCTION public.note_mailed();
CREATE TRIGGER note_sent AFTER UPDATE ON public.deliveries REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.note_sent_deliveries();
CREATE CONSTRAINT TRIGGER post_deleted AFTER DELETE ON public.posts DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION public.archive_changed();
CREATE CONSTRAINT TRIGGER post_published AFTER INSERT OR UPDATE ON public.posts DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN (new.by_hand) EXECUTE FUNCTION public.archive_changed();
CREATE TRIGGER stream_follows AFTER INSERT OR UPDATE OF status ON public.campaigns FOR EACH ROW WHEN (((new.started_at IS NOT NULL) AND (new.status <> ALL (ARRAY['draft'::text, 'scheduled'::text])))) EXECUTE FUNCTION public.follow_campaign();
CREATE TRIGGER take_brand_of_list BEFORE INSERT OR UPDATE OF list_ids, snapshot ON public.campaigns FOR EACH ROW WHEN ((new.snapshot IS NULL)) EXECUTE FUNCTION public.take_brand_of_list();
CREATE TRIGGER tally_added AFTER INSERT ON public.deliveries REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.tally_added_deliveries();
CREATE TRIGGER tally_changed AFTER UPDATE ON public.deliveries REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.tally_changed_deliveries();
CREATE TRIGGER time_zone_changed AFTER INSERT OR UPDATE ON public.settings FOR EACH ROW WHEN ((new.name = 'time_zone'::text)) EXECUTE FUNCTION public.content_changed();
CREATE TRIGGER withdraw_post AFTER UPDATE OF in_archive ON public.campaigns FOR EACH ROW WHEN ((old.in_archive AND (NOT new.in_archive))) EXECUTE FUNCTION public.withdraw_post();
ALTER TABLE ONLY public.activity
    ADD CONSTRAINT activity_contact_id_fkey FOREIGN KEY (contact_id) REFERENCES public.contacts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.automation_members
    ADD CONSTRAINT automation_members_contact_id_fkey FOREIGN KEY (contact_id) REFERENCES public.contacts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.automation_runs
    ADD CONSTRAINT automation_runs_contact_id_fkey FOREIGN KEY (contact_id) REFERENCES public.contacts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.brands
    ADD CONSTRAINT brands_layout_id_fkey FOREIGN KEY (layout_id) REFERENCES public.layouts(id);
ALTER TABLE ONLY public.brands
    ADD CONSTRAINT brands_logo_id_fkey FOREIGN KEY (logo_id) REFERENCES public.images(id);
ALTER TABLE ONLY public.campaign_attachments
    ADD CONSTRAINT campaign_attachments_campaign_id_fkey FOREIGN KEY (campaign_id) REFERENCES public.campaigns(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.campaigns
    ADD CONSTRAINT campaigns_automation_id_fkey FOREIGN KEY (automation_id) REFERENCES public.automations(id);
ALTER TABLE ONLY public.campaigns
    ADD CONSTRAINT campaigns_brand_id_fkey FOREIGN KEY (brand_id) REFERENCES public.brands(id);
ALTER TABLE ONLY public.confirmation_links
    ADD CONSTRAINT confirmation_links_confirmation_id_fkey FOREIGN KEY (confirmation_id) REFERENCES public.confirmations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.confirmations
    ADD CONSTRAINT confirmations_brand_id_fkey FOREIGN KEY (brand_id) REFERENCES public.brands(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.contact_passwords
    ADD CONSTRAINT contact_passwords_contact_id_fkey FOREIGN KEY (contact_id) REFERENCES public.contacts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.feed_keys
    ADD CONSTRAINT feed_keys_feed_id_fkey FOREIGN KEY (feed_id) REFERENCES public.feeds(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.feed_posts
    ADD CONSTRAINT feed_posts_feed_id_fkey FOREIGN KEY (feed_id) REFERENCES public.feeds(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.feeds
    ADD CONSTRAINT feeds_id_fkey FOREIGN KEY (id) REFERENCES public.campaigns(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.form_days
    ADD CONSTRAINT form_days_form_id_fkey FOREIGN KEY (form_id) REFERENCES public.forms(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.import_chunks
    ADD CONSTRAINT import_chunks_import_id_fkey FOREIGN KEY (import_id) REFERENCES public.imports(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.import_rejections
    ADD CONSTRAINT import_rejections_import_id_fkey FOREIGN KEY (import_id) REFERENCES public.imports(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.imports
    ADD CONSTRAINT imports_action_id_fkey FOREIGN KEY (action_id) REFERENCES public.status_actions(id);
ALTER TABLE ONLY public.imports
    ADD CONSTRAINT imports_list_id_fkey FOREIGN KEY (list_id) REFERENCES public.lists(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.lists
    ADD CONSTRAINT lists_brand_id_fkey FOREIGN KEY (brand_id) REFERENCES public.brands(id);
ALTER TABLE ONLY public.message_templates
    ADD CONSTRAINT message_templates_brand_id_fkey FOREIGN KEY (brand_id) REFERENCES public.brands(id);
ALTER TABLE ONLY public.password_links
    ADD CONSTRAINT password_links_request_id_fkey FOREIGN KEY (request_id) REFERENCES public.password_requests(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.password_requests
    ADD CONSTRAINT password_requests_contact_id_fkey FOREIGN KEY (contact_id) REFERENCES public.contacts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.password_requests
    ADD CONSTRAINT password_requests_staff_id_fkey FOREIGN KEY (staff_id) REFERENCES public.staff(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.post_slugs
    ADD CONSTRAINT post_slugs_brand_id_fkey FOREIGN KEY (brand_id) REFERENCES public.brands(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.post_slugs
    ADD CONSTRAINT post_slugs_campaign_id_fkey FOREIGN KEY (campaign_id) REFERENCES public.campaigns(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.posts
    ADD CONSTRAINT posts_brand_id_fkey FOREIGN KEY (brand_id) REFERENCES public.brands(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.posts
    ADD CONSTRAINT posts_campaign_id_fkey FOREIGN KEY (campaign_id) REFERENCES public.campaigns(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.reader_fields
    ADD CONSTRAINT reader_fields_brand_id_fkey FOREIGN KEY (brand_id) REFERENCES public.brands(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.segment_rules
    ADD CONSTRAINT segment_rules_segment_id_fkey FOREIGN KEY (segment_id) REFERENCES public.segments(id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_contact_id_fkey FOREIGN KEY (contact_id) REFERENCES public.contact_passwords(contact_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_staff_id_fkey FOREIGN KEY (staff_id) REFERENCES public.staff(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.template_versions
    ADD CONSTRAINT template_versions_brand_id_fkey FOREIGN KEY (brand_id) REFERENCES public.brands(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.template_versions
    ADD CONSTRAINT template_versions_template_id_fkey FOREIGN KEY (template_id) REFERENCES public.message_templates(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.test_views
    ADD CONSTRAINT test_views_contact_id_fkey FOREIGN KEY (contact_id) REFERENCES public.contacts(id) ON DELETE CASCADE;
