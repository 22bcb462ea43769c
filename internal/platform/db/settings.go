package db

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// Secret returns the 32 random bytes kept under name, making them on first use.
func Secret(ctx context.Context, q Querier, name string) ([]byte, error) {
	secret := make([]byte, 32)
	_, _ = rand.Read(secret) // It never fails.
	err := q.QueryRow(ctx, `
		INSERT INTO secrets (name, value) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET name = excluded.name
		RETURNING value`, name, secret).Scan(&secret)
	if err != nil {
		return nil, fmt.Errorf("load secret %s: %w", name, err)
	}
	return secret, nil
}

// Secrets keeps secrets that come from outside, such as a provider's tokens.
type Secrets struct{ DB Querier }

// Get returns nothing for an unknown name.
func (s Secrets) Get(ctx context.Context, name string) (string, error) {
	var secret []byte
	if err := s.DB.QueryRow(ctx, `SELECT (SELECT value FROM secrets WHERE name = $1)`, name).Scan(&secret); err != nil {
		return "", fmt.Errorf("load a secret: %w", err)
	}
	return string(secret), nil
}

// Put replaces what is kept under name.
func (s Secrets) Put(ctx context.Context, name, secret string) error {
	_, err := s.DB.Exec(ctx, `
		INSERT INTO secrets (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value`, name, []byte(secret))
	if err != nil {
		return fmt.Errorf("save a secret: %w", err)
	}
	return nil
}

// Setting returns the value saved under name, or fallback if there is none.
func Setting[T any](ctx context.Context, q Querier, name string, fallback T) (T, error) {
	var value T
	err := q.QueryRow(ctx, `SELECT value FROM settings WHERE name = $1`, name).Scan(&value)
	if errors.Is(err, pgx.ErrNoRows) {
		return fallback, nil
	}
	if err != nil {
		return fallback, fmt.Errorf("load setting %s: %w", name, err)
	}
	return value, nil
}

// SaveSetting stores a struct as JSON under name.
func SaveSetting[T any](ctx context.Context, q Querier, name string, value T) error {
	_, err := q.Exec(ctx, `
		INSERT INTO settings (name, value) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET value = excluded.value, updated_at = now()`, name, value)
	if err != nil {
		return fmt.Errorf("save setting %s: %w", name, err)
	}
	return nil
}
