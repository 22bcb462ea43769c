-- +goose Up

-- When a provider reported that the recipient's server had taken the mail.
ALTER TABLE deliveries ADD COLUMN delivered_at timestamptz;

-- The id that a contact has in the user's own application. Contacts without
-- one, such as most imported ones, add nothing to the index.
ALTER TABLE contacts ADD COLUMN external_id text COLLATE "C";
CREATE UNIQUE INDEX contacts_external_id ON contacts (external_id) WHERE external_id IS NOT NULL;
