-- +goose Up

-- When a provider reported that the recipient's server had taken the mail.
ALTER TABLE deliveries ADD COLUMN delivered_at timestamptz;

-- Finds contacts by the custom field external_id. An index on the expression
-- would count each change of any field as its own, and slow imports. It is not
-- unique, since files and stored contacts may repeat a value.
ALTER TABLE contacts ADD COLUMN external_id text COLLATE "C" GENERATED ALWAYS AS (left(fields ->> 'external_id', 255)) STORED;
CREATE INDEX contacts_external_id ON contacts (external_id) WHERE external_id IS NOT NULL;
