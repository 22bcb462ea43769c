package transactional

import (
	"bytes"
	"context"
	"crypto/sha256"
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

// answerRepeats settles the jobs whose key was used before, and returns the others.
func answerRepeats(ctx context.Context, q db.Querier, jobs []*job) ([]*job, error) {
	var keyed []*job
	var apiKeyIDs []int64
	var keys [][]byte
	for _, j := range jobs {
		if j.once != nil {
			keyed, apiKeyIDs, keys = append(keyed, j), append(apiKeyIDs, j.once.apiKeyID), append(keys, j.once.key[:])
		}
	}
	if len(keyed) == 0 {
		return jobs, nil
	}
	rows, _ := q.Query(ctx, `
		SELECT asked.position, used.fingerprint, used.mail_id
		FROM unnest($1::bigint[], $2::bytea[]) WITH ORDINALITY AS asked (api_key_id, key_hash, position)
		JOIN idempotency_keys used USING (api_key_id, key_hash)`, apiKeyIDs, keys)
	var position int
	var fingerprint []byte
	var mailID int64
	_, err := pgx.ForEachRow(rows, []any{&position, &fingerprint, &mailID}, func() error {
		j := keyed[position-1]
		j.repeat, j.mailIDs = true, []int64{mailID}
		if !bytes.Equal(fingerprint, j.once.fingerprint[:]) {
			j.mailIDs, j.err = nil, problem.Conflict("transactional.key_reused")
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("look up idempotency keys: %w", err)
	}
	return slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.repeat }), nil
}

// rememberKeys fails with a duplicate when two requests raced with one key. The
// loser's commit is undone, and its next try finds the winner.
func rememberKeys(ctx context.Context, tx pgx.Tx, jobs []*job) error {
	var apiKeyIDs, mailIDs []int64
	var keys, fingerprints [][]byte
	for _, j := range jobs {
		if j.once != nil {
			apiKeyIDs, mailIDs = append(apiKeyIDs, j.once.apiKeyID), append(mailIDs, j.mailIDs[0])
			keys, fingerprints = append(keys, j.once.key[:]), append(fingerprints, j.once.fingerprint[:])
		}
	}
	if len(keys) == 0 {
		return nil
	}
	// The order keeps two processes from waiting for each other's keys.
	_, err := tx.Exec(ctx, `
		INSERT INTO idempotency_keys (api_key_id, key_hash, fingerprint, mail_id)
		SELECT * FROM unnest($1::bigint[], $2::bytea[], $3::bytea[], $4::bigint[]) ORDER BY 1, 2`,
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
