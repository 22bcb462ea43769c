-- Postlane's contacts, with what they did and what staff made for them.

CALL pg_temp.drop_indexes('contact_facts', 'contact_search', 'contact_events', 'activity');

INSERT INTO lists (name, public) SELECT 'List ' || n, n <= 3 FROM generate_series(1, 10) n;
INSERT INTO contact_fields (name, type, slot) VALUES ('city', 'text', 1), ('company', 'text', 2), ('orders', 'number', 3), ('renewal', 'date', 4);
INSERT INTO contact_tags VALUES ('customer'), ('trial'), ('vip'), ('press');

INSERT INTO contacts (email, email_key, first_name, last_name, language, fields, meanings, tags, created_at, consented_at,
    tracking_refused, suppression, subscribed, unconfirmed, unsubscribed)
SELECT email, email, first_name, last_name, language, fields, fields - 'city' - 'company', tags, created_at, created_at,
    pg_temp.draw(id, 19, 50) = 0, CASE status WHEN 'bounced' THEN status ELSE '' END,
    CASE WHEN status IN ('subscribed', 'bounced') THEN lists ELSE '{}' END,
    CASE status WHEN 'unconfirmed' THEN lists ELSE '{}' END, CASE status WHEN 'unsubscribed' THEN lists ELSE '{}' END
FROM (SELECT * FROM people OFFSET 0) once ORDER BY id;

-- Real opens come a few at a time, and reuse the room that those before them
-- left. One update of all would double the table, so it is written anew.
CREATE TEMP TABLE facts (LIKE contact_facts INCLUDING STORAGE);
INSERT INTO facts SELECT * FROM contact_facts;
UPDATE facts SET opened_at = latest.opened_at, clicked_at = latest.clicked_at FROM (
    SELECT contact_id, max(at) + interval '1 hour' AS opened_at, max(at) FILTER (WHERE clicked) + interval '1 hour' AS clicked_at
    FROM opens GROUP BY 1
) latest WHERE id = contact_id;
TRUNCATE contact_facts;
INSERT INTO contact_facts SELECT * FROM facts ORDER BY id;

INSERT INTO suppressions (key_hash, reason, email, detail)
SELECT sha256(convert_to(email_key, 'UTF8')), suppression, email, '550 5.1.1 No such user' FROM contacts WHERE suppression <> '';

INSERT INTO contact_events (contact_id, list_id, campaign_id, at, status, source, detail, ip)
SELECT id, unnest(subscribed || unconfirmed || unsubscribed), 0, created_at, 'subscribed', 'import', 'readers.csv', '' FROM contacts
UNION ALL
SELECT id, 1, 7 + 7 * (id % 4), now(), 'unsubscribed', 'link', '', '192.0.2.1' FROM contacts WHERE unsubscribed <> '{}';

-- This skips the check of the foreign key, and the trigger whose work is done here.
SET session_replication_role = replica;
INSERT INTO activity (campaign_id, contact_id, url, first_at, last_at, times)
SELECT campaign_id, contact_id, unnest(CASE WHEN clicked THEN ARRAY['', 'https://example.org/articles/' || contact_id % 5] ELSE '{""}' END),
    at, at + interval '1 hour', 1 + contact_id % 3
FROM opens;
RESET session_replication_role;
INSERT INTO stream_bits
SELECT campaign_id, CASE url WHEN '' THEN 'opened' ELSE 'clicked' END, contact_id / 4096, 'epoch', contact_id % 5, bit_or(contact_bit(contact_id))
FROM activity GROUP BY 1, 2, 3, 5;

INSERT INTO activity_totals (campaign_id, url, readers, times)
SELECT campaign_id, url, count(*), sum(times) FROM activity GROUP BY 1, 2
UNION ALL
SELECT campaign_id, '*', count(*), sum(times) FROM activity WHERE url <> '' GROUP BY 1;

INSERT INTO activity_minutes
SELECT campaign_id, date_trunc('minute', first_at), count(*) FILTER (WHERE url = ''), count(*) FILTER (WHERE url <> '') FROM activity GROUP BY 1, 2;

CREATE TEMP TABLE rules (id int GENERATED ALWAYS AS IDENTITY, name text, conditions jsonb);
INSERT INTO rules (name, conditions) VALUES
    ('Tag and language', '[{"subject": "tag", "operator": "is", "value": "vip"}, {"subject": "language", "operator": "is", "value": "fr"}]'),
    ('Text', '[{"subject": "field", "field": "city", "operator": "is", "value": "Besancon"}]'),
    ('Part of a name', '[{"subject": "last_name", "operator": "contains", "value": "ler"}]'),
    ('Domain', '[{"subject": "email", "operator": "ends_with", "value": "@mail7.example.com"}]'),
    ('Number', '[{"subject": "field", "field": "orders", "operator": "greater", "value": "30"}]'),
    ('Date', '[{"subject": "field", "field": "renewal", "operator": "before", "value": "2026-01-01"}]'),
    ('Opened', '[{"subject": "opened", "operator": "within", "value": "30"}]'),
    ('Asleep', '[{"subject": "opened", "operator": "not_within", "value": "90"}]'),
    ('Clicked', '[{"subject": "clicked", "operator": "is", "value": "28"}, {"subject": "list", "operator": "is", "value": "2"}]'),
    ('Did not open', '[{"subject": "opened", "operator": "is_not", "value": "28"}]'),
    ('Was sent', '[{"subject": "sent", "operator": "is", "value": "21"}]'),
    ('Link', '[{"subject": "link", "operator": "is", "value": "https://example.org/articles/1"}]'),
    ('Anniversary', '[{"subject": "consented", "operator": "anniversary", "value": "this_month"}]'),
    ('Lapsed', '[{"subject": "field", "field": "renewal", "operator": "older_than", "value": "90"}, {"subject": "tag", "operator": "is_not", "value": "vip"}]');
INSERT INTO segments (name) SELECT name FROM rules ORDER BY id;
INSERT INTO segment_rules (segment_id, rule) SELECT id, jsonb_build_object('match', 'all', 'conditions', conditions) FROM rules;

INSERT INTO audit_log (actor_kind, actor, action, noun, name)
SELECT actor_kind, actor, action, noun, name FROM (SELECT * FROM audit_log LIMIT 1) first, generate_series(1, pg_temp.size() / 20);
INSERT INTO layouts (name, html) VALUES ('Our own', '<html><body>{{ content }}</body></html>');
INSERT INTO webhook_endpoints (url, secret, events, enabled) VALUES ('https://example.org/hook', 'whsec_c2VjcmV0', '{}', false);

CALL pg_temp.restore_indexes();
