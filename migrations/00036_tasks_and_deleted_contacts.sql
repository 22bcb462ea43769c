-- +goose Up

-- Changes to many contacts that have begun and not ended.
CREATE TABLE tasks (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind     text NOT NULL,
    state    json NOT NULL,
    alive_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- The links in a deleted contact's mail name them by id. Like the suppression
-- list, this holds only a hash of their address.
CREATE TABLE deleted_contacts (
    contact_id bigint PRIMARY KEY,
    key_hash   bytea NOT NULL
);

-- The ledger still knows some who were deleted before. The key of an ASCII address is its lower case.
INSERT INTO deleted_contacts
SELECT DISTINCT ON (contact_id) contact_id, sha256(convert_to(lower(address COLLATE "C"), 'UTF8'))
FROM deliveries d
WHERE contact_id <> 0 AND NOT EXISTS (SELECT FROM contacts WHERE id = d.contact_id)
  AND address LIKE '%@%' AND octet_length(address) = length(address)
ORDER BY contact_id, id DESC;
