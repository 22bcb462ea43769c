package account

import (
	"context"
	"fmt"
	"time"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/token"
)

const attemptWindow = 15 * time.Minute

// attempts is a limit on guesses. It is spent before the guess is checked, so
// that parallel guesses cannot pass it.
type attempts struct {
	key   string
	limit int
}

// One client runs out long before the address does, so that it cannot lock the
// owner out. Guesses count against one stored password, so a reset ends a lock-out.
func passwordAttempts(emailKey, passwordHash, client string) []attempts {
	target := emailKey + " " + passwordHash
	return []attempts{{key: "password " + client + " " + target, limit: 10}, {key: "address " + target, limit: 100}}
}

func codeAttempts(staffID int64) []attempts {
	return []attempts{{key: fmt.Sprint("code ", staffID), limit: 10}}
}

func spend(ctx context.Context, q db.Querier, limits []attempts, now time.Time) error {
	for _, limit := range limits {
		var count int
		err := q.QueryRow(ctx, `
			INSERT INTO sign_in_attempts AS a VALUES ($1, 1, $3)
			ON CONFLICT (key) DO UPDATE SET
				count = CASE WHEN a.expires_at <= $2 THEN 1 ELSE a.count + 1 END,
				expires_at = CASE WHEN a.expires_at <= $2 THEN $3 ELSE a.expires_at END
			RETURNING count`, token.Hash(limit.key), now, now.Add(attemptWindow)).Scan(&count)
		if err != nil {
			return fmt.Errorf("count an attempt: %w", err)
		}
		if count > limit.limit {
			return problem.TooMany("account.too_many_attempts", "Minutes", fmt.Sprint(attemptWindow.Minutes()))
		}
	}
	return nil
}

func forgive(ctx context.Context, q db.Querier, limits []attempts) error {
	keys := make([][]byte, len(limits))
	for i, limit := range limits {
		keys[i] = token.Hash(limit.key)
	}
	if _, err := q.Exec(ctx, `DELETE FROM sign_in_attempts WHERE key = ANY ($1)`, keys); err != nil {
		return fmt.Errorf("clear the attempts: %w", err)
	}
	return nil
}
