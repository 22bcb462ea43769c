package contact

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// Totals counts each contact once, by their status over all lists.
func Totals(ctx context.Context, q db.Querier) (counts Counts, err error) {
	err = q.QueryRow(ctx, `SELECT coalesce(jsonb_object_agg(status, contacts), '{}') FROM list_counts WHERE list_id = 0`).Scan(&counts)
	if err != nil {
		return Counts{}, fmt.Errorf("count contacts: %w", err)
	}
	return counts, nil
}

// Day is how the number of people that campaigns can reach changed in one day.
type Day struct {
	Date         time.Time // midnight in UTC, of a day in the installation's zone
	Gained, Lost int64
	Subscribers  int64 // at the end of the day
}

// Growth returns the given number of days up to now, oldest first.
func Growth(ctx context.Context, q db.Querier, now time.Time, days int) ([]Day, error) {
	zone, err := db.TimeZone(ctx, q)
	if err != nil {
		return nil, err
	}
	rows, _ := q.Query(ctx, `
		SELECT day, coalesce(gained, 0), coalesce(lost, 0),
		       (SELECT coalesce(sum(gained - lost), 0) FROM audience_days WHERE day <= $1::date - $2::int)
		       + sum(coalesce(gained - lost, 0)) OVER (ORDER BY day)
		FROM (SELECT $1::date - generate_series(0, $2::int - 1)) AS calendar (day)
		LEFT JOIN audience_days USING (day) ORDER BY day`, now.In(zone), days)
	growth, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Day])
	if err != nil {
		return nil, fmt.Errorf("read the audience's growth: %w", err)
	}
	return growth, nil
}
