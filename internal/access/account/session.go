package account

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/token"
)

// SessionLifetime is how long a sign-in lasts.
const SessionLifetime = 30 * 24 * time.Hour

// A sign-in at the provider is shorter, so that whoever is barred there is soon out here.
const providerLifetime = 24 * time.Hour

// The time between the password and the two-step code.
const codeWait = 10 * time.Minute

// Person is a member of the team or a contact. The zero value is nobody.
type Person struct{ StaffID, ContactID int64 }

// Session is a sign-in that has just begun.
type Session struct {
	Person
	Secret     string // For the cookie.
	AwaitsCode bool   // It is worth nothing until EnterCode.
	byProvider bool
}

// StartSession signs in a person who has proved who they are.
func StartSession(ctx context.Context, q db.Querier, person Person, now time.Time) (Session, error) {
	return insertSession(ctx, q, Session{Person: person}, now)
}

func insertSession(ctx context.Context, q db.Querier, s Session, now time.Time) (Session, error) {
	s.Secret = token.New()
	lifetime := SessionLifetime
	if s.AwaitsCode {
		lifetime = codeWait
	} else if s.byProvider {
		lifetime = providerLifetime
	}
	_, err := q.Exec(ctx, `
		WITH noted AS (UPDATE staff SET signed_in_at = $6 WHERE id = $2::bigint AND NOT $4)
		INSERT INTO sessions (hash, staff_id, contact_id, awaits_code, expires_at, by_provider)
		VALUES ($1, nullif($2, 0), nullif($3::bigint, 0), $4, $5, $7)`,
		token.Hash(s.Secret), s.StaffID, s.ContactID, s.AwaitsCode, now.Add(lifetime), now, s.byProvider)
	if err != nil {
		return Session{}, fmt.Errorf("start a session: %w", err)
	}
	return s, nil
}

// SignedIn returns whose session a secret opens, if anyone's. A member who is
// also a contact has both ids.
func SignedIn(ctx context.Context, q db.Querier, secret string, now time.Time) (Person, error) {
	var person Person
	if secret == "" {
		return person, nil
	}
	err := q.QueryRow(ctx, `
		SELECT coalesce(s.staff_id, 0), coalesce(c.id, 0)
		FROM sessions s
		LEFT JOIN staff m ON m.id = s.staff_id
		LEFT JOIN contact_passwords p ON p.contact_id = s.contact_id
		LEFT JOIN contacts c ON c.email_key = coalesce(m.email_key, p.email_key) AND (m.id IS NOT NULL OR c.id = s.contact_id)
		WHERE s.hash = $1 AND s.expires_at > $2 AND NOT s.awaits_code`,
		token.Hash(secret), now).Scan(&person.StaffID, &person.ContactID)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Person{}, fmt.Errorf("find a session: %w", err)
	}
	return person, nil
}

// SignOut ends one session.
func SignOut(ctx context.Context, q db.Querier, secret string) error {
	if _, err := q.Exec(ctx, `DELETE FROM sessions WHERE hash = $1`, token.Hash(secret)); err != nil {
		return fmt.Errorf("end a session: %w", err)
	}
	return nil
}

// endOtherSessions ends all of a person's sessions but the one with this secret.
func endOtherSessions(ctx context.Context, q db.Querier, person Person, secret string) error {
	_, err := q.Exec(ctx, `DELETE FROM sessions WHERE (staff_id = $1 OR contact_id = $2) AND hash <> $3`,
		person.StaffID, person.ContactID, token.Hash(secret))
	if err != nil {
		return fmt.Errorf("end the other sessions: %w", err)
	}
	return nil
}
