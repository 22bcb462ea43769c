package staff

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/singleflight"

	"postlane/internal/platform/db"
	"postlane/internal/platform/token"
)

// ErrUnknownKey means that a secret belongs to no key, or to a revoked one.
var ErrUnknownKey = errors.New("unknown or revoked API key")

const (
	keyTrustedFor = time.Second
	lookupTimeout = 10 * time.Second
)

// Keys checks secrets. It remembers only good keys, so a new key works at once
// and wrong guesses take no memory.
type Keys struct {
	q       db.Querier
	lookups singleflight.Group

	mu     sync.Mutex
	recent map[string]checkedKey // By hash.
}

type checkedKey struct {
	Key
	at time.Time
}

// NewKeys returns a checker, which is safe for concurrent use.
func NewKeys(q db.Querier) *Keys { return &Keys{q: q, recent: map[string]checkedKey{}} }

// Check returns the key that a secret belongs to, or ErrUnknownKey.
func (k *Keys) Check(ctx context.Context, secret string) (Key, error) {
	hash, now := token.Hash(secret), time.Now()
	k.mu.Lock()
	checked := k.recent[string(hash)]
	k.mu.Unlock()
	if now.Sub(checked.at) < keyTrustedFor {
		return checked.Key, nil
	}
	// A crowd with one key asks once, so that no reset waits for a connection behind it.
	key, err, _ := k.lookups.Do(string(hash), func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookupTimeout)
		defer cancel()
		return k.lookUp(ctx, hash, now)
	})
	return key.(Key), err
}

func (k *Keys) lookUp(ctx context.Context, hash []byte, now time.Time) (Key, error) {
	rows, _ := k.q.Query(ctx, `
		WITH noted AS (
			UPDATE api_keys SET used_at = now()
			WHERE hash = $1 AND revoked_at IS NULL AND (used_at IS NULL OR used_at < now() - interval '1 minute'))
		SELECT `+keyColumns+` FROM api_keys WHERE hash = $1 AND revoked_at IS NULL`, hash)
	key, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Key])
	if errors.Is(err, pgx.ErrNoRows) {
		return Key{}, ErrUnknownKey
	}
	if err != nil {
		return Key{}, fmt.Errorf("check an API key: %w", err)
	}
	k.mu.Lock()
	k.recent[string(hash)] = checkedKey{Key: key, at: now}
	k.mu.Unlock()
	return key, nil
}
