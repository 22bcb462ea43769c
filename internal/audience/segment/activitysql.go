package segment

import "postlane/internal/audience/selection"

// activitySQL reads the table of package tracking, where an open has no URL. It
// ignores what came after a campaign's start, so that reading the campaign does
// not take the reader out of the segment that it was sent to. Until then, what
// triggers have summed up gives the same answer without a join.
func (c Condition) activitySQL(p *selection.Query, s scope) string {
	where, latest := "a.url <> ''", "c.clicked_at"
	if c.Subject == OnOpened {
		where, latest = "a.url = ''", "c.opened_at"
	}
	switch {
	case c.Subject == OnLink:
		where += " AND a.url = " + p.Add(c.Value, "text")
	case c.Operator != Within && !s.started:
		return bitSQL(p, string(c.Subject), "stream_id = "+p.Add(c.integer(), "bigint"))
	case c.Operator != Within:
		where += " AND a.campaign_id = " + p.Add(c.integer(), "bigint")
	case !s.started:
		return latest + " >= " + c.daysAgoSQL(p, s)
	default:
		where += " AND a.last_at >= " + c.daysAgoSQL(p, s)
	}
	if s.started {
		where += " AND a.first_at <= " + p.Add(s.now, "timestamptz")
	}
	return "EXISTS (SELECT FROM activity a WHERE a.contact_id = c.id AND " + where + ")"
}

// sentSQL holds for those who were sent the mail that a condition is about: a
// campaign, those with a link, or any in the last days.
func (c Condition) sentSQL(p *selection.Query, s scope) string {
	campaigns, since := "SELECT id FROM campaigns WHERE true", ""
	switch {
	case c.Subject == OnLink:
		campaigns += " AND id IN (SELECT campaign_id FROM activity_totals WHERE url = " + p.Add(c.Value, "text") + ")"
	case c.Operator == Within:
		since = " AND hour >= " + c.daysAgoSQL(p, s)
	default:
		campaigns += " AND id = " + p.Add(c.integer(), "bigint")
	}
	if c.Subject.isTracked() {
		campaigns += " AND track"
	}
	return bitSQL(p, "sent", "stream_id = ANY (ARRAY("+campaigns+"))"+since)
}

// blockSize is how many contacts a row of stream_bits has bits for.
const blockSize = 4096

// bitSQL holds for those whose bit is set in some row of stream_bits. It joins
// the bits of the query's contacts once, and then reads one for each.
func bitSQL(p *selection.Query, event, rows string) string {
	firstBlock, lastBlock := p.Add(p.First/blockSize, "bigint"), p.Add(p.Last/blockSize, "bigint")
	bits := `(
		SELECT string_agg(substr(varbit_send(coalesce(contacts, B'0'::bit(4096))), 5), '' ORDER BY block)
		FROM generate_series(` + firstBlock + `, ` + lastBlock + `) block, LATERAL (
			SELECT bit_or(contacts) AS contacts FROM stream_bits b
			WHERE ` + rows + ` AND event = ` + p.Add(event, "text") + ` AND b.block = block.block) joined)`
	start := p.Add(p.First/blockSize*blockSize, "bigint")
	return "CASE WHEN c.id BETWEEN " + start + " AND " + p.Add(p.Last, "bigint") + " THEN get_bit(" + bits + ", c.id - " + start + ") = 1 END"
}
