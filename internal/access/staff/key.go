package staff

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/token"
)

// Scope is one part of the API that a key may use.
type Scope string

// The scopes.
const (
	ScopeSend      Scope = "send"      // Transactional mail, by API or SMTP.
	ScopeRead      Scope = "read"      // Reading anything.
	ScopeAudience  Scope = "audience"  // Lists, contacts, segments, imports, suppressions.
	ScopeCampaigns Scope = "campaigns" // Campaigns and templates.
	ScopeBounces   Scope = "bounces"   // Reporting bounces and complaints.
	ScopeWebhooks  Scope = "webhooks"  // Setting up webhooks, which then hear about people.
)

// Scopes lists every Scope.
func Scopes() []Scope {
	return []Scope{ScopeSend, ScopeRead, ScopeAudience, ScopeCampaigns, ScopeBounces, ScopeWebhooks}
}

// DefaultPriority is that of ordinary transactional mail.
const DefaultPriority = 2

// The prefix lets people and secret scanners recognise a key.
const keyPrefix = "pl_"

// Key is an API key, without its secret.
type Key struct {
	ID        int64
	Name      string
	Ending    string
	Scopes    []Scope
	Priority  int // Of its mail, unless a mail names its own.
	CreatedAt time.Time
	UsedAt    *time.Time
	RevokedAt *time.Time
}

const keyColumns = `id, name, ending, scopes, priority, created_at, used_at, revoked_at`

// Allows reports whether the key has a scope.
func (k Key) Allows(scope Scope) bool { return slices.Contains(k.Scopes, scope) }

// NewKey describes a key to make.
type NewKey struct {
	Name     string
	Scopes   []Scope
	Priority int
}

// CreateKey makes a key and returns its secret, of which only a hash is kept.
func CreateKey(ctx context.Context, q db.Querier, by Actor, key NewKey) (string, error) {
	name, err := cleanName(key.Name)
	scopes := slices.DeleteFunc(Scopes(), func(s Scope) bool { return !slices.Contains(key.Scopes, s) })
	switch {
	case err != nil:
		return "", err
	case name == "":
		return "", problem.Invalid("name", "staff.key_needs_name")
	case len(scopes) == 0:
		return "", problem.Invalid("scopes", "staff.key_needs_scope")
	case key.Priority < 0 || key.Priority > 3:
		return "", problem.Invalid("priority", "staff.bad_priority")
	}
	secret := keyPrefix + token.New()
	return secret, pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `INSERT INTO api_keys (name, hash, ending, scopes, priority) VALUES ($1, $2, $3, $4, $5)`,
			name, token.Hash(secret), secret[len(secret)-4:], scopes, key.Priority)
		if err != nil {
			return fmt.Errorf("store an API key: %w", err)
		}
		return Audit(ctx, tx, by, Created, "staff.audit_key", name)
	})
}

// RevokeKey ends a key, in every process within a second. Twice is harmless.
func RevokeKey(ctx context.Context, q db.Querier, by Actor, id int64) (changed bool, err error) {
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		var name string
		err := tx.QueryRow(ctx, `UPDATE api_keys SET revoked_at = now() WHERE id = $1 AND revoked_at IS NULL RETURNING name`, id).Scan(&name)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("revoke API key %d: %w", id, err)
		}
		changed = true
		return Audit(ctx, tx, by, Revoked, "staff.audit_key", name)
	})
	return changed, err
}

// ListKeys returns the keys in use and then the revoked ones, newest first.
func ListKeys(ctx context.Context, q db.Querier) ([]Key, error) {
	rows, _ := q.Query(ctx, `SELECT `+keyColumns+` FROM api_keys ORDER BY revoked_at DESC NULLS FIRST, id DESC`)
	keys, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Key])
	if err != nil {
		return nil, fmt.Errorf("list the API keys: %w", err)
	}
	return keys, nil
}
