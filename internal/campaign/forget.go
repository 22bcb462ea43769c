package campaign

import (
	"context"
	"fmt"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
)

// Forget takes an address out of the relay's words that paused campaigns keep.
func Forget(ctx context.Context, q db.Querier, address email.Address) error {
	_, err := q.Exec(ctx, `
		UPDATE campaigns SET pause_detail = regexp_replace(pause_detail, $1, '…', 'gi') WHERE pause_detail ~* $1`, address.Pattern())
	if err != nil {
		return fmt.Errorf("forget an address in campaigns: %w", err)
	}
	return nil
}
