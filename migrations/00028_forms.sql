-- +goose Up

CREATE TABLE forms (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    revision bigint NOT NULL DEFAULT 1,
    settings jsonb NOT NULL,
    -- Every wording that its consent box has had. HTML that was pasted into
    -- another site still shows an old one, and names it by its position.
    consents text[] NOT NULL
);

CREATE TABLE form_days (
    form_id       bigint NOT NULL REFERENCES forms ON DELETE CASCADE,
    day           date NOT NULL,
    views         bigint NOT NULL,
    signups       bigint NOT NULL,
    confirmations bigint NOT NULL,
    PRIMARY KEY (form_id, day)
);

-- The custom fields that a brand's readers edit on their preference page.
CREATE TABLE reader_fields (
    brand_id  bigint PRIMARY KEY REFERENCES brands ON DELETE CASCADE,
    questions jsonb NOT NULL
);

-- What each form has added to a request. The revision grows with each, so that
-- a reader confirms only what their page showed.
ALTER TABLE confirmations
    ADD COLUMN signups jsonb NOT NULL DEFAULT '[]',
    ADD COLUMN revision bigint NOT NULL DEFAULT 1;
UPDATE confirmations SET signups = jsonb_build_array(jsonb_build_object('list_ids', list_ids)) WHERE purpose = 'subscribe';

-- The words beside the consent box that the reader ticked.
ALTER TABLE contact_events ADD COLUMN wording text;

-- What lets the links of an erased person tell the truth. Like the suppression
-- list, it holds only a hash of the address.
CREATE TABLE erasures (
    contact_id   bigint NOT NULL, -- as the links in their newsletters name it
    key_hash     bytea NOT NULL,
    proof_hash   bytea,           -- of the link or session by which they asked
    successor_id bigint           -- their new contact, once they have come back
);
CREATE INDEX ON erasures (contact_id);
CREATE INDEX ON erasures (key_hash);
CREATE INDEX ON erasures (proof_hash);
