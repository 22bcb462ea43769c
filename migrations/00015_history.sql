-- +goose Up

-- Everything that happens to a contact, not only their consent. A column that
-- an event's kind does not use is null, or for the older ones 0 or empty.
ALTER TABLE consents RENAME TO contact_events;
ALTER SEQUENCE consents_id_seq RENAME TO contact_events_id_seq;
ALTER INDEX consents_by_contact RENAME TO contact_events_by_contact;
ALTER INDEX consents_by_campaign RENAME TO contact_events_by_campaign;
ALTER TABLE contact_events
    ADD kind      text NOT NULL DEFAULT 'list',
    -- No index: it would slow every import for the sake of a rare undo.
    ADD action_id bigint,
    ADD was       text,  -- the status on the list before
    ADD reason    text,  -- of a suppression
    ADD tags      text[],
    ADD changes   jsonb; -- each detail's name to its old and new value

-- An import or a bulk action, whose status changes can be undone together.
CREATE TABLE status_actions (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind       text NOT NULL,
    list_name  text NOT NULL,
    detail     text NOT NULL, -- the file, or the member of staff
    people     bigint NOT NULL DEFAULT 0,
    state      text NOT NULL DEFAULT 'standing' CHECK (state IN ('standing', 'undoing', 'undone')),
    created_at timestamptz NOT NULL DEFAULT now()
);

-- The actions that asked for a suppression. It goes when all are undone. Null
-- once anybody else has asked for it, such as the reader.
ALTER TABLE suppressions ADD action_ids bigint[];

-- The addresses that contacts had before, unless a contact has them now.
CREATE TABLE former_addresses (
    email_key  text COLLATE "C" PRIMARY KEY,
    email      text NOT NULL,
    contact_id bigint NOT NULL
);
CREATE INDEX former_addresses_by_contact ON former_addresses (contact_id);
CREATE INDEX contact_events_addresses ON contact_events (id) WHERE kind = 'address';

ALTER TABLE imports ADD action_id bigint REFERENCES status_actions;
