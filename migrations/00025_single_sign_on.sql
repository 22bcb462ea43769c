-- +goose Up

-- Who a member is at the OpenID Connect provider, from their first sign-in there.
ALTER TABLE staff
    ADD COLUMN oidc_issuer  text NOT NULL DEFAULT '',
    ADD COLUMN oidc_subject text NOT NULL DEFAULT '';
ALTER TABLE staff ADD COLUMN joined boolean NOT NULL GENERATED ALWAYS AS (password_hash <> '' OR oidc_issuer <> '') STORED;

ALTER TABLE sessions ADD COLUMN by_provider boolean NOT NULL DEFAULT false;
