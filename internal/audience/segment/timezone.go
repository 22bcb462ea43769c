package segment

import (
	"context"
	"fmt"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// AdoptTimeZone gives a new installation the zone of the first browser that signs
// in. One that has segments keeps its zone, since they count their days in it.
func AdoptTimeZone(ctx context.Context, q db.Querier, browserZone string) error {
	chosen, err := db.Setting(ctx, q, "time_zone", "")
	if err != nil || chosen != "" || browserZone == "" {
		return err
	}
	var hasSegments bool
	if err := q.QueryRow(ctx, `SELECT EXISTS (SELECT FROM segments)`).Scan(&hasSegments); err != nil {
		return fmt.Errorf("look for segments: %w", err)
	}
	if hasSegments {
		return nil
	}
	if err := contact.SetTimeZone(ctx, q, browserZone); !problem.Is(err, problem.KindInvalid) {
		return err
	}
	return nil
}
