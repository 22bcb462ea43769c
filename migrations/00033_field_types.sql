-- +goose Up

-- Only a person changes a field's type, so nothing asks who chose it.
ALTER TABLE contact_fields DROP chosen;
