package segment_test

import (
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/segment"
	"postlane/internal/testenv"
	"postlane/internal/testenv/contacttest"
)

const dataOfSchema13 = `
	INSERT INTO lists (name) VALUES ('News');
	INSERT INTO contact_fields (name) VALUES ('gone'), ('total'), ('joined'), ('trial'), ('either'), ('city');
	DELETE FROM contact_fields WHERE name = 'gone';
	INSERT INTO contacts (email, email_key, last_name, subscribed, fields)
	SELECT name || '@example.org', name || '@example.org', last_name, '{1}', fields::jsonb FROM (VALUES
		('ana', 'Lecœur', '{"total": "9,5", "joined": "2026-03-01 23:30:00 +0100", "trial": "false", "either": "7", "city": "Besançon"}'),
		('bo', '', '{"total": "+0120.0", "joined": "2025-12-31", "trial": "true", "either": "2026-01-02"}'),
		('cy', '', '{"total": "n/a", "joined": "15/03/2026"}'),
		('di', '', '{"total": "123456789012345678901234567890", "joined": "2026-02-30"}'),
		('ed', '', '{}')) people (name, last_name, fields);
	INSERT INTO consents (contact_id, list_id, campaign_id, at, status, source, detail, ip)
	VALUES (1, 1, 0, '2019-05-01', 'subscribed', 'import', '', ''), (1, 1, 0, '2026-05-01', 'subscribed', 'staff', '', '');
	INSERT INTO campaigns (status, started_at, name, sender, reply_to, format, layout_id, variants, bodies, list_ids, segment_ids,
		exclude_list_ids, exclude_segment_ids, track, send_ahead, in_archive)
	VALUES ('finished', now(), 'March', '', '', 'text', 0, '[{"language": "en"}]', '{Hi}', '{1}', '{}', '{}', '{}', true, false, false);
	INSERT INTO deliveries (campaign_id, contact_id, priority, kind, address, state, finished_at)
	SELECT 1, id, 0, 'newsletter', email, CASE id WHEN 3 THEN 'failed' ELSE 'sent' END, now() FROM contacts WHERE id <= 3;
	INSERT INTO activity VALUES (1, 1, '', now(), now(), 1);
	CREATE TEMP TABLE tests (id serial, subject text, field text, operator text, value text);
	INSERT INTO tests (subject, field, operator, value) VALUES
		('field', 'total', 'greater', '9,25'), ('field', 'total', 'less', '100'), ('field', 'total', 'is', 'N/A'),
		('field', 'total', 'starts_with', '+01'), ('field', 'joined', 'after', '2026-01-01'), ('field', 'trial', 'is', 'TRUE'),
		('field', 'either', 'greater', '1'), ('field', 'either', 'after', '2026-01-01'), ('field', 'city', 'is', 'besancon'),
		('opened', NULL, 'within', '30'), ('opened', NULL, 'is', '1'), ('opened', NULL, 'is_not', '1');
	INSERT INTO segments (name) SELECT 'Segment' FROM tests;
	INSERT INTO segment_rules (segment_id, rule)
	SELECT id, jsonb_build_object('match', 'all', 'groups', jsonb_build_array(jsonb_build_object(
		'match', 'any', 'conditions', jsonb_build_array(jsonb_strip_nulls(to_jsonb(tests) - 'id'))))) FROM tests`

func TestSegmentsAndValuesOfSchema13KeepTheirMeaning(t *testing.T) {
	t.Parallel()
	f := fixture{contacttest.Fixture{T: t, DB: testenv.Upgraded(t, 13, dataOfSchema13)}}

	for i, names := range []string{"ana bo di", "ana", "cy", "bo", "ana", "bo", "ana", "bo", "ana", "ana", "ana", "bo"} {
		saved := must(segment.Get(f.Context(), f.DB, int64(i+1)))
		want(t, saved.Rule.AllConditions()[0].Field, f.Recipients(segment.Audience{SegmentIDs: ids(saved.ID)}), names)
	}
	wantAll(t, "types", f.types(), "total number", "joined date", "trial text", "either number", "city text")
	ana := f.Get("ana")
	want(t, "a date", contact.FieldValue("joined", ana.Fields, ana.Meanings),
		any(field.Value{Text: "2026-03-01 23:30:00 +0100", Meaning: "2026-03-01T23:30:00+01:00"}))
	want(t, "text", contact.FieldValue("trial", ana.Fields, ana.Meanings), any("false"))
	want(t, "consent", ana.ConsentedAt.UTC().Format(time.DateOnly), "2019-05-01")
	wantAll(t, "search", f.Found(contact.Filter{Text: "lecoeur"}, "", 5), "ana")

	testenv.Must(t, segment.SetFieldFormat(f.Context(), f.DB, staff.Operator(), "joined", field.Format{Type: field.Date}))
	want(t, "after reading the dates again", f.Recipients(segment.Audience{SegmentIDs: ids(5)}), "ana cy")
}
