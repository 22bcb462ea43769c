-- +goose Up

CREATE TABLE automations (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- The place before the first step. Steps take their ids from the same sequence.
    entrance        bigint NOT NULL DEFAULT nextval('stream_ids'),
    status          text NOT NULL DEFAULT 'draft' CHECK (status IN ('draft', 'live', 'paused', 'deleted')),
    revision        integer NOT NULL DEFAULT 0,
    pause_reason    text NOT NULL DEFAULT '',
    created_at      timestamptz NOT NULL DEFAULT now(),
    updated_at      timestamptz NOT NULL DEFAULT now(),

    name            text NOT NULL DEFAULT '',
    list_id         bigint NOT NULL DEFAULT 0,
    starts_on       jsonb NOT NULL DEFAULT '{}', -- the trigger
    -- How long after the start of a run the person may enter again. Null is never.
    repeat_after    interval,
    stop_on_event   text NOT NULL DEFAULT '',
    exit_segment_id bigint NOT NULL DEFAULT 0,
    mailing         jsonb NOT NULL DEFAULT '{}', -- what all its mails share
    steps           jsonb NOT NULL DEFAULT '[]',
    -- For each deleted step, the step at which its people go on, or 0 for the end.
    forwards        jsonb NOT NULL DEFAULT '{}',

    -- For a date: the last day whose people have entered.
    checked_day     date,
    -- For a segment: when all its members were last listed, and by the rule of which time.
    swept_at        timestamptz,
    rule_since      timestamptz
);
CREATE INDEX automations_started ON automations (id) WHERE status IN ('live', 'paused');

-- The mail of a step is a campaign with the step's id, which its automation controls.
ALTER TABLE campaigns ADD automation_id bigint REFERENCES automations;
CREATE INDEX campaigns_by_automation ON campaigns (automation_id) WHERE automation_id IS NOT NULL;

-- A person has one row for each automation, and so never two runs at once.
-- It has no foreign key to automations, whose row every entry would lock.
CREATE TABLE automation_runs (
    contact_id    bigint NOT NULL REFERENCES contacts ON DELETE CASCADE,
    automation_id bigint NOT NULL,
    place         bigint NOT NULL,           -- a step's id, or its automation's entrance
    started_at    timestamptz NOT NULL,
    arrived_at    timestamptz NOT NULL,      -- at the step, or at the end
    changed_at    timestamptz,               -- when a step last changed the contact
    round         integer NOT NULL DEFAULT 1,
    mass          boolean NOT NULL,          -- its mail waits its turn like a campaign's
    state         text COLLATE "C" NOT NULL DEFAULT 'waiting',
    done          bigint[] NOT NULL DEFAULT '{}', -- the mails and changes that it has had
    chain         bigint[] NOT NULL,         -- the automations whose changes led to it
    data          text,                      -- of the event that started it, as JSON
    PRIMARY KEY (contact_id, automation_id)
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_insert_scale_factor = 0.02);
CREATE INDEX automation_runs_by_place ON automation_runs (place, state, mass, arrived_at);
CREATE INDEX automation_runs_spent_data ON automation_runs (arrived_at) WHERE data IS NOT NULL AND state NOT IN ('waiting', 'mailing');

-- The mails that have ended, until their runs go on.
CREATE TABLE automation_mailed (
    step_id    bigint NOT NULL,
    contact_id bigint NOT NULL,
    round      integer NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0);
CREATE INDEX automation_mailed_by_step ON automation_mailed (step_id);

-- Who is in the segment that triggers an automation, which tells who is new to it.
CREATE TABLE automation_members (
    contact_id    bigint NOT NULL REFERENCES contacts ON DELETE CASCADE,
    automation_id bigint NOT NULL,
    PRIMARY KEY (contact_id, automation_id)
);

-- Who may have entered or left that segment.
CREATE TABLE automation_rechecks (
    automation_id bigint NOT NULL,
    contact_id    bigint NOT NULL,
    quiet         boolean NOT NULL, -- entering starts no run
    mass          boolean NOT NULL,
    caused_since  timestamptz       -- as enrol takes it
) WITH (autovacuum_vacuum_scale_factor = 0);
CREATE INDEX automation_rechecks_by_contact ON automation_rechecks (automation_id, contact_id);

-- An application's event: its name, its data as JSON, and its idempotency key.
ALTER TABLE contact_events ADD name text, ADD data text, ADD key text;
CREATE UNIQUE INDEX contact_events_by_key ON contact_events (contact_id, key) WHERE key IS NOT NULL;
CREATE INDEX contact_events_of_applications ON contact_events (at) WHERE kind = 'event';

-- Whoever made the import or the bulk change has asked for it to start automations.
ALTER TABLE status_actions ADD enrols boolean NOT NULL DEFAULT false;

-- A step's triggered mail goes ahead of its own mass mail.
CREATE INDEX deliveries_open_ahead ON deliveries (stream_id, id) WHERE finished_at IS NULL AND priority = 1;

-- enrol is the one way into an automation, and returns how many took it.
-- event_data is null, or has each person's. If the changes of automations since
-- caused_since led here, and this one is among them, the run ends at once as a loop.
-- +goose StatementBegin
CREATE FUNCTION enrol(automation bigint, people bigint[], in_mass boolean, event_data text[], caused_since timestamptz, at timestamptz)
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
    FROM (SELECT DISTINCT ON (id) * FROM unnest(people, event_data) WITH ORDINALITY p (id, data, n) ORDER BY id, n) p JOIN contacts c ON c.id = p.id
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

-- is_quiet holds for an event that starts no run: one of an undo, or of an import
-- or a bulk change of lists whose author has not asked for it.
CREATE FUNCTION is_quiet(source text, action bigint) RETURNS boolean LANGUAGE sql STABLE
RETURN source IN ('undo', 'import_undo')
    OR (source = 'import' OR action IS NOT NULL) AND NOT EXISTS (SELECT FROM status_actions WHERE id = action AND enrols);

-- Runs start and end in the transaction of the event that says so. No event is
-- thus missed or read twice, in whatever order events are committed.
-- +goose StatementBegin
CREATE FUNCTION follow_contact_events() RETURNS trigger LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    a       record;
    crowded boolean := (SELECT count(DISTINCT contact_id) > 20 FROM added);
BEGIN
    FOR a IN SELECT id, list_id, stop_on_event, starts_on, starts_on ->> 'type' AS type FROM automations WHERE status IN ('live', 'paused') ORDER BY id LOOP
        UPDATE automation_runs r SET state = CASE e.kind WHEN 'event' THEN 'stopped' ELSE 'left' END, arrived_at = now()
        FROM added e
        WHERE (e.name = a.stop_on_event OR e.kind = 'suppressed' OR e.kind = 'list' AND e.list_id = a.list_id AND e.status <> 'subscribed')
            AND (r.contact_id, r.automation_id) = (e.contact_id, a.id) AND r.state IN ('waiting', 'mailing');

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

CREATE TRIGGER automations_follow AFTER INSERT ON contact_events REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION follow_contact_events();

-- A link is the one of a trigger also with more parameters or a fragment.
-- +goose StatementBegin
CREATE FUNCTION follow_visits() RETURNS trigger LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    PERFORM enrol(a.id, array_agg(v.contact_id), false, NULL, NULL, now())
    FROM automations a JOIN visits v ON starts_with(v.url, a.starts_on ->> 'url')
        AND substr(v.url, length(a.starts_on ->> 'url') + 1) ~ '^/?([?&#]|$)'
    WHERE a.status IN ('live', 'paused') AND a.starts_on ->> 'type' = 'clicked' GROUP BY a.id;

    INSERT INTO automation_rechecks SELECT DISTINCT a.id, v.contact_id, false, false FROM automations a, visits v
    WHERE a.status IN ('live', 'paused') AND a.starts_on ->> 'type' = 'segment';
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER automations_follow_first AFTER INSERT ON activity REFERENCING NEW TABLE AS visits
    FOR EACH STATEMENT EXECUTE FUNCTION follow_visits();
CREATE TRIGGER automations_follow_again AFTER UPDATE ON activity REFERENCING NEW TABLE AS visits
    FOR EACH STATEMENT EXECUTE FUNCTION follow_visits();

-- The mailer only leaves a note, so that it never waits for a run's row.
-- +goose StatementBegin
CREATE FUNCTION note_mailed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO automation_mailed VALUES (NEW.stream_id, OLD.contact_id, NEW.source_id);
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER note_mailed AFTER UPDATE OF finished_at ON deliveries FOR EACH ROW
    WHEN (NEW.kind = 'automation' AND NEW.finished_at IS NOT NULL AND OLD.finished_at IS NULL) EXECUTE FUNCTION note_mailed();
