-- +goose Up

-- The last contact to take a deleted contact's address. They may have left it since.
ALTER TABLE deleted_contacts ADD holder_id bigint;
CREATE INDEX deleted_contacts_by_hash ON deleted_contacts (key_hash);

UPDATE deleted_contacts SET holder_id = c.id FROM contacts c
WHERE key_hash = sha256(convert_to(c.email_key, 'UTF8')) AND EXISTS (SELECT FROM deleted_contacts);
