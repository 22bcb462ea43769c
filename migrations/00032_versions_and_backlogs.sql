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

-- The existing subscribers whom an editor has enrolled, a batch to a row, until their runs begin.
CREATE TABLE automation_backlogs (
    automation_id bigint NOT NULL,
    people        integer NOT NULL,
    contact_ids   bigint[] NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0);
ALTER TABLE automation_backlogs ALTER contact_ids SET STORAGE EXTERNAL;
CREATE INDEX automation_backlogs_by_automation ON automation_backlogs (automation_id);

-- These two functions keep the plans that they made while the tables were empty.
-- As joins, they then read every run or contact for each event. Now the primary
-- key is the only way in: OFFSET 0 fixes the order, and IS TRUE hides the state from its index.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION enrol(automation bigint, people bigint[], in_mass boolean, event_data text[], caused_since timestamptz, at timestamptz)
RETURNS bigint LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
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
-- +goose StatementEnd

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION follow_contact_events() RETURNS trigger LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    a       record;
    ending  record;
    crowded boolean := (SELECT count(DISTINCT contact_id) > 20 FROM added);
BEGIN
    FOR a IN SELECT id, list_id, stop_on_event, starts_on, starts_on ->> 'type' AS type FROM automations WHERE status IN ('live', 'paused') ORDER BY id LOOP
        FOR ending IN
            SELECT CASE kind WHEN 'event' THEN 'stopped' ELSE 'left' END AS state, array_agg(contact_id) AS people FROM added
            WHERE name = a.stop_on_event OR kind = 'suppressed' OR kind = 'list' AND list_id = a.list_id AND status <> 'subscribed' GROUP BY 1
        LOOP
            UPDATE automation_runs SET state = ending.state, arrived_at = now()
            WHERE contact_id = ANY (ending.people) AND automation_id = a.id AND (state IN ('waiting', 'mailing')) IS TRUE;
        END LOOP;

        IF a.type = 'event' THEN
            PERFORM enrol(a.id, array_agg(contact_id), false, array_agg(data), NULL, now())
            FROM added WHERE name = a.starts_on ->> 'name' GROUP BY name;
        ELSIF a.type = 'segment' THEN
            INSERT INTO automation_rechecks
            SELECT DISTINCT a.id, contact_id, is_quiet(source, action_id), crowded OR source = 'import', CASE source WHEN 'automation' THEN now() END
            FROM added WHERE kind <> 'event';
        ELSIF a.type IN ('subscribed', 'tagged') THEN
            PERFORM enrol(a.id, array_agg(contact_id), crowded OR source = 'import', NULL, CASE source WHEN 'automation' THEN now() END, now())
            FROM added e, LATERAL (SELECT kind = 'list' AND list_id = a.list_id AND status = 'subscribed' AND was IS DISTINCT FROM status AS joins) j
            WHERE CASE a.type WHEN 'subscribed' THEN joins ELSE EXISTS (
                -- To join with the tag is to get it, or a sign-up that waits for its confirmation would be missed.
                SELECT FROM unnest(CASE WHEN joins THEN (SELECT tags FROM contacts WHERE id = e.contact_id) WHEN kind = 'tagged' THEN tags END) tag
                WHERE fold(tag) = fold(a.starts_on ->> 'tag')) END
            GROUP BY source, action_id HAVING NOT is_quiet(source, action_id);
        END IF;
    END LOOP;
    RETURN NULL;
END $$;
-- +goose StatementEnd
