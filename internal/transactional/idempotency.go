package transactional

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// KeysKept is how long an idempotency key is remembered.
const KeysKept = 7 * 24 * time.Hour

// Once makes the repeat of a request harmless.
type Once struct {
	apiKeyID int64
	// Both are hashes, since applications build keys from addresses and requests hold secrets.
	key, fingerprint [sha256.Size]byte
}

// NewOnce names a request by the key that an application chose for it. Each API
// key has its own. A repeat must have the same content.
func NewOnce(apiKeyID int64, key string, content []byte) *Once {
	return &Once{apiKeyID: apiKeyID, key: sha256.Sum256([]byte(key)), fingerprint: sha256.Sum256(content)}
}

// answerRepeats settles the requests whose key was used before, and returns the others.
func answerRepeats(ctx context.Context, q db.Querier, requests []*request) ([]*request, error) {
	var keyed []*request
	var apiKeyIDs []int64
	var keys [][]byte
	for _, r := range requests {
		if r.once != nil {
			keyed, apiKeyIDs, keys = append(keyed, r), append(apiKeyIDs, r.once.apiKeyID), append(keys, r.once.key[:])
		}
	}
	if len(keyed) == 0 {
		return requests, nil
	}
	rows, _ := q.Query(ctx, `
		SELECT asked.position, used.fingerprint, used.mail_ids
		FROM unnest($1::bigint[], $2::bytea[]) WITH ORDINALITY AS asked (api_key_id, key_hash, position)
		JOIN idempotency_keys used USING (api_key_id, key_hash)`, apiKeyIDs, keys)
	var position int
	var fingerprint []byte
	var mailIDs []byte
	_, err := pgx.ForEachRow(rows, []any{&position, &fingerprint, &mailIDs}, func() error {
		r := keyed[position-1]
		if r.repeat = true; !bytes.Equal(fingerprint, r.once.fingerprint[:]) {
			r.err = problem.Conflict("transactional.key_reused")
		}
		return json.Unmarshal(mailIDs, &r.mailIDs)
	})
	if err != nil {
		return nil, fmt.Errorf("look up idempotency keys: %w", err)
	}
	return slices.DeleteFunc(slices.Clone(requests), func(r *request) bool { return r.repeat }), nil
}

// rememberKeys fails with a duplicate when two requests raced with one key. The
// loser's commit is undone, and its next try finds the winner.
func rememberKeys(ctx context.Context, tx pgx.Tx, requests []*request) error {
	var apiKeyIDs []int64
	var mailIDs []string
	var keys, fingerprints [][]byte
	for _, r := range requests {
		// A request that stored nothing does not use its key up.
		if r.once != nil && slices.ContainsFunc(r.rows, func(stored *row) bool { return stored != nil }) {
			ids, _ := json.Marshal(r.mailIDs) // Numbers always encode.
			apiKeyIDs, mailIDs = append(apiKeyIDs, r.once.apiKeyID), append(mailIDs, string(ids))
			keys, fingerprints = append(keys, r.once.key[:]), append(fingerprints, r.once.fingerprint[:])
		}
	}
	if len(keys) == 0 {
		return nil
	}
	// The order keeps two processes from waiting for each other's keys.
	_, err := tx.Exec(ctx, `
		INSERT INTO idempotency_keys (api_key_id, key_hash, fingerprint, mail_ids)
		SELECT * FROM unnest($1::bigint[], $2::bytea[], $3::bytea[], $4::text[]::jsonb[]) ORDER BY 1, 2`,
		apiKeyIDs, keys, fingerprints, mailIDs)
	if err != nil {
		return fmt.Errorf("remember idempotency keys: %w", err)
	}
	return nil
}

// PruneKeys forgets a batch of the keys that are older than KeysKept, and
// reports whether there may be more.
func PruneKeys(ctx context.Context, q db.Querier, now time.Time) (more bool, err error) {
	const batch = 10_000
	tag, err := q.Exec(ctx, `
		DELETE FROM idempotency_keys WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM idempotency_keys WHERE created_at < $1 ORDER BY created_at LIMIT $2))`,
		now.Add(-KeysKept), batch)
	if err != nil {
		return false, fmt.Errorf("prune idempotency keys: %w", err)
	}
	return tag.RowsAffected() == batch, nil
}
