package contact

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/suppression"
	"postlane/internal/audience/task"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// SetTimeZone sets the installation's. It takes a name such as Europe/Paris, in any case.
func SetTimeZone(ctx context.Context, q db.Querier, typed string) error {
	typed, err := CleanLine("time_zone", typed, MaxName)
	if err != nil {
		return err
	}
	name, err := db.ZoneName(ctx, q, typed)
	if err != nil {
		return err
	}
	// Go and PostgreSQL must both know it.
	_, goErr := time.LoadLocation(name)
	var isKnown bool
	if err := q.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_timezone_names WHERE name = $1)`, name).Scan(&isKnown); err != nil {
		return fmt.Errorf("look for a time zone: %w", err)
	}
	if goErr != nil || !isKnown {
		return problem.Invalid("time_zone", "contact.unknown_zone")
	}
	return task.Run(ctx, q, &rekeyTask{}, func(tx pgx.Tx) error {
		return suppression.Exclusively(ctx, tx, func(tx pgx.Tx) error { return db.SaveSetting(ctx, tx, "time_zone", strconv.Quote(name)) })
	})
}

// rekeyTask has the triggers work out the day again for each date that
// names its offset, such as 2027-03-01T23:30:00Z.
type rekeyTask struct{}

func (*rekeyTask) Kind() string { return "rekey" }

func (*rekeyTask) Do(ctx context.Context, q db.Querier, _ task.Save) error {
	return eachRange(ctx, q, func(tx pgx.Tx, first, last int64) error {
		_, err := tx.Exec(ctx, `
			UPDATE contacts SET meanings = meanings
			WHERE id BETWEEN $1 AND $2 AND meanings @? '$.* ? (@ like_regex "T.{9}")'`, first, last)
		if err != nil {
			return fmt.Errorf("move dates to the new time zone: %w", err)
		}
		return nil
	})
}
