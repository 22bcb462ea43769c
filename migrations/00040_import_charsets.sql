-- +goose Up

-- An import that is under way goes on in the charset in which it was shown or begun.
UPDATE imports SET choices = '{"charset": "windows-1252"}' || choices
WHERE status IN ('preview', 'running') AND problem IS NULL;
