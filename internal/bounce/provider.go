package bounce

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/token"
)

// Provider is a relay service that can report by HTTP.
type Provider struct {
	Name    Source
	On      bool
	HeardAt time.Time // zero until its first call
}

func providerNames() []Source { return []Source{Amazon, Postmark, Brevo} }

// Providers lists every provider, on or off.
func Providers(ctx context.Context, q db.Querier) ([]Provider, error) {
	rows, _ := q.Query(ctx, `
		SELECT name, password_hash IS NOT NULL, coalesce(heard_at, $2)
		FROM unnest($1::text[]) WITH ORDINALITY AS known (name, position)
		LEFT JOIN bounce_providers USING (name) ORDER BY position`, providerNames(), time.Time{})
	providers, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Provider])
	if err != nil {
		return nil, fmt.Errorf("list the providers: %w", err)
	}
	return providers, nil
}

// TurnOn returns a new password for a provider's calls. It is stored hashed.
// Replacing one that is in use must be asked for, since the provider is then refused.
func TurnOn(ctx context.Context, q db.Querier, by staff.Actor, name Source, replace bool) (password string, err error) {
	if !slices.Contains(providerNames(), name) {
		return "", problem.NotFound("bounce.unknown_provider")
	}
	password = token.New()
	return password, pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		stored, err := tx.Exec(ctx, `
			INSERT INTO bounce_providers (name, password_hash) VALUES ($1, $2)
			ON CONFLICT (name) DO UPDATE SET password_hash = excluded.password_hash, heard_at = NULL WHERE $3`, name, token.Hash(password), replace)
		if err != nil {
			return fmt.Errorf("turn on the notifications of %s: %w", name, err)
		}
		if stored.RowsAffected() == 0 {
			return problem.Conflict("bounces.on_already")
		}
		return name.audit(ctx, tx, by, staff.Created)
	})
}

// TurnOff refuses a provider's calls from now on.
func TurnOff(ctx context.Context, q db.Querier, by staff.Actor, name Source) error {
	if !slices.Contains(providerNames(), name) {
		return problem.NotFound("bounce.unknown_provider")
	}
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		deleted, err := tx.Exec(ctx, `DELETE FROM bounce_providers WHERE name = $1`, name)
		if err != nil {
			return fmt.Errorf("turn off the notifications of %s: %w", name, err)
		}
		if deleted.RowsAffected() == 0 {
			return problem.Conflict("bounces.off_already")
		}
		return name.audit(ctx, tx, by, staff.Revoked)
	})
}

func (s Source) audit(ctx context.Context, tx pgx.Tx, by staff.Actor, action staff.Action) error {
	return staff.Audit(ctx, tx, by, action, "bounces.audit_address", locale.T(locale.English, "bounce.source_"+string(s)))
}

// Admit reports whether a call has the provider's password, and notes when it came.
func Admit(ctx context.Context, q db.Querier, name Source, password string) (admitted bool, err error) {
	if !slices.Contains(providerNames(), name) {
		return false, nil
	}
	// One write a minute, so that a burst of calls does not queue on the row.
	err = q.QueryRow(ctx, `
		WITH noted AS (
			UPDATE bounce_providers SET heard_at = now()
			WHERE name = $1 AND password_hash = $2 AND (heard_at IS NULL OR heard_at < now() - interval '1 minute')
		)
		SELECT EXISTS (SELECT FROM bounce_providers WHERE name = $1 AND password_hash = $2)`,
		name, token.Hash(password)).Scan(&admitted)
	if err != nil {
		return false, fmt.Errorf("check a call from %s: %w", name, err)
	}
	return admitted, nil
}
