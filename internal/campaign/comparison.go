package campaign

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// Comparison is how the versions of a test did, among the tested readers alone.
type Comparison struct {
	Metric  Reaction
	Results []Results // By version.
}

func (c Campaign) compareVersions(ctx context.Context, q db.Querier) (Comparison, error) {
	if c.AB == nil {
		return Comparison{}, nil
	}
	// The ledger is pruned, so who was sent the mail comes from stream_bits, which has one bit for each contact.
	rows, _ := q.Query(ctx, `
		WITH blocks AS MATERIALIZED (
			SELECT block, bit_or(contacts) FILTER (WHERE event = 'sent') AS sent,
				bit_or(contacts) FILTER (WHERE event = 'opened') AS opened, bit_or(contacts) FILTER (WHERE event = 'clicked') AS clicked
			FROM stream_bits WHERE stream_id = $1 GROUP BY block
		), leavers AS (
			SELECT DISTINCT contact_id FROM contact_events WHERE campaign_id = $1 AND campaign_id <> 0 AND status = 'unsubscribed'
		)
		SELECT version, coalesce(sum(get_bit(sent, place)), 0), coalesce(sum(get_bit(opened, place)), 0),
			coalesce(sum(get_bit(clicked, place)), 0), count(leavers.contact_id)
		FROM (SELECT contact_id, version, (contact_id % 4096)::int # 7 AS place FROM ab_readers WHERE campaign_id = $1) tested
		JOIN blocks ON block = contact_id / 4096 LEFT JOIN leavers USING (contact_id)
		GROUP BY version`, c.ID)
	all := make([]Results, c.Versions())
	var version int
	var r Results
	_, err := pgx.ForEachRow(rows, []any{&version, &r.Sent, &r.Opened, &r.Clicked, &r.Unsubscribed}, func() error {
		all[version] = r
		return nil
	})
	if err != nil {
		return Comparison{}, fmt.Errorf("compare the versions of campaign %d: %w", c.ID, err)
	}
	return Comparison{Metric: c.AB.Metric, Results: all}, nil
}

// rate is the readers who did something, of those who were sent a mail.
type rate struct{ hits, sent int64 }

func (r Results) rate(metric Reaction) rate {
	hits := r.Clicked
	if metric == Opened {
		hits = r.Opened
	}
	// A mail that counts as failed may still have arrived and been opened.
	return rate{hits: min(hits, r.Sent), sent: r.Sent}
}

func (a rate) compare(b rate) int { return cmp.Compare(a.hits*max(b.sent, 1), b.hits*max(a.sent, 1)) }

// Leader is the version with the best rate. A tie goes to the better rate in the
// other metric, then to a version that was sent at all, then to the first.
func (c Comparison) Leader() (leader int) {
	for version, r := range c.Results {
		best := c.Results[leader]
		order := cmp.Or(r.rate(c.Metric).compare(best.rate(c.Metric)),
			r.rate(Clicked).compare(best.rate(Clicked)), r.rate(Opened).compare(best.rate(Opened)), cmp.Compare(min(r.Sent, 1), min(best.Sent, 1)))
		if order > 0 {
			leader = version
		}
	}
	return leader
}

// Lead says how far the Leader is ahead.
type Lead string

// The leads.
const (
	NoLead      Lead = "none"
	MayBeChance Lead = "may_be_chance"
	ClearLead   Lead = "clear"
)

// Lead is clear if versions that are equally good would show one like it in fewer than
// 1 test in 20. With more versions a chance lead is likelier, so the bar is divided by
// the number of pairs (Bonferroni).
func (c Comparison) Lead() Lead {
	const risk = 0.05
	leader, lead := c.Leader(), ClearLead
	best := c.Results[leader].rate(c.Metric)
	orderedPairs := float64(len(c.Results) * (len(c.Results) - 1))
	for version, r := range c.Results {
		switch other := r.rate(c.Metric); {
		case version == leader:
		case best.compare(other) == 0:
			return NoLead
		case chanceOfLead(best, other) >= risk/orderedPairs:
			lead = MayBeChance
		}
	}
	return lead
}

// chanceOfLead is the probability that a gets at least its hits when those of
// both fall at random: one side of Fisher's exact test, which also holds for
// the handful of clicks of a small list.
func chanceOfLead(a, b rate) (chance float64) {
	hits := a.hits + b.hits
	all := logChoose(a.sent+b.sent, hits)
	for k := a.hits; k <= min(hits, a.sent); k++ {
		chance += math.Exp(logChoose(a.sent, k) + logChoose(b.sent, hits-k) - all)
	}
	return chance
}

func logChoose(n, k int64) float64 {
	logFactorial := func(n int64) float64 {
		log, _ := math.Lgamma(float64(n + 1))
		return log
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}
