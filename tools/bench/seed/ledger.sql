-- Postlane's campaigns, and five past mails for each contact.

CALL pg_temp.drop_indexes('deliveries');

-- Campaigns 30 and 31 are drafts: to the largest list, and to segments, without a list and a domain.
INSERT INTO campaigns (status, name, sender, reply_to, layout_id, variants, bodies, list_ids, segment_ids,
    exclude_list_ids, exclude_segment_ids, track, send_ahead, in_archive, started_at, ended_at, fanned_out)
SELECT CASE WHEN at IS NULL THEN 'draft' ELSE 'finished' END, 'Issue ' || id, '', '', 0,
    '[{"language": "en", "format": "markdown", "subject": "News for {{ first_name }}", "preheader": ""}]',
    ARRAY['Hello {{ first_name }} in {{ city }},' || repeat(E'\n\nThe harbour road [reopens](https://example.org/articles/1) on Monday.', 30)],
    CASE id WHEN 31 THEN '{}' ELSE '{1}' END::bigint[], CASE id WHEN 31 THEN '{2,7}' ELSE '{}' END::bigint[],
    CASE id WHEN 31 THEN '{3}' ELSE '{}' END::bigint[], CASE id WHEN 31 THEN '{4}' ELSE '{}' END::bigint[],
    true, false, true, at, at + interval '1 hour', at IS NOT NULL
FROM generate_series(1, 31) id LEFT JOIN sendings USING (id) ORDER BY id;

-- Campaign 27 tested two subjects on three contacts in ten.
INSERT INTO ab_readers SELECT 27, n, n / 10 % 2 FROM generate_series(1, pg_temp.size()) n WHERE n % 10 < 3;
UPDATE campaigns SET tested = (SELECT count(*) FROM ab_readers), decided_at = ended_at, winner = 1,
    ab_test = '{"varies": "subject", "share": 30, "metric": "clicked", "wait": 0, "others": [{"variants": [{"language": "en", "subject": "Other"}]}]}'
WHERE id = 27;

-- Of a hundred mails one failed and one was skipped. Receipts follow each campaign.
DO $$
DECLARE sending record;
BEGIN
    FOR sending IN SELECT * FROM sendings LOOP
        INSERT INTO deliveries (stream_id, contact_id, kind, priority, subject, address, created_at, due_at, finished_at,
            attempts, state, reason, reply)
        SELECT stream_id, contact_id, kind, priority, subject, pg_temp.address(number), sending.at, sending.at, sending.at + interval '1 minute',
            (fate <> 2 AND fate <> 3)::int,
            CASE WHEN fate < 2 THEN 'failed' WHEN fate < 4 THEN 'skipped' ELSE 'sent' END,
            CASE fate WHEN 0 THEN 'no_mailbox' WHEN 1 THEN 'attempts_used' WHEN 2 THEN 'unsubscribed' WHEN 3 THEN 'suppressed' ELSE '' END,
            CASE WHEN fate = 0 THEN '550 5.1.1 <' || pg_temp.address(number) || '>: no such user' WHEN fate = 1 THEN '452 4.2.2 Mailbox full'
                 WHEN fate < 4 THEN '' ELSE '250 2.0.0 Ok: queued as ' || upper(to_hex(number * 7919 + sending.id)) END
        FROM (
            SELECT *, pg_temp.draw(number, 200 + sending.id, 200) AS fate FROM (
                SELECT sending.id AS stream_id, n AS contact_id, n AS number, 'newsletter' AS kind, 0 AS priority, '' AS subject
                FROM generate_series(1, pg_temp.size(), sending.stride) n
                UNION ALL
                SELECT 0, 0, n, 'message', 2, 'Receipt ' || n FROM generate_series(sending.id, pg_temp.size(), 58) n
            ) mails OFFSET 0
        ) fated;
    END LOOP;
END $$;

CALL pg_temp.restore_indexes();

-- The trigger has counted them all as waiting.
DELETE FROM delivery_tallies;
INSERT INTO delivery_tallies (stream_id, at, priority, writer, sent, failed, skipped, first_id, last_id)
SELECT stream_id, created_at + interval '5 seconds' * (id / 5000 % 700), priority, 0, count(*) FILTER (WHERE state = 'sent'),
    count(*) FILTER (WHERE state = 'failed'), count(*) FILTER (WHERE state = 'skipped'), min(id), max(id)
FROM deliveries GROUP BY 1, 2, 3;

INSERT INTO delivery_attempts (delivery_id, at, reply) SELECT id, finished_at, reply FROM deliveries WHERE state = 'failed';
INSERT INTO bounces (mail_id, campaign_id, sent_at, received_at, kind, blocked, source, address_key, reason)
SELECT id, stream_id, finished_at, finished_at, CASE WHEN id % 3 = 0 THEN 'hard' ELSE 'soft' END, false, 'api', address, '550 5.1.1 No such user'
FROM deliveries WHERE state = 'sent' AND id = ANY (ARRAY(SELECT generate_series(1, 5 * pg_temp.size(), 200)));

INSERT INTO stream_bits
SELECT stream_id, 'sent', contact_id / 4096, date_bin('1 hour', finished_at, 'epoch'), id % 3, bit_or(contact_bit(contact_id))
FROM deliveries WHERE state = 'sent' AND stream_id <> 0 GROUP BY 1, 3, 4, 5;
