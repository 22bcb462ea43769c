// Package suppression keeps the one list of addresses that must not be mailed,
// and decides which mail each reason blocks.
//
// Entries are found by the hash of an address's key, so that an erased address
// stays suppressed without being stored.
package suppression

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
)

// Reason says why an address is suppressed. An address can have several.
type Reason string

// The reasons for a suppression.
const (
	Bounced      Reason = "bounced" // a hard bounce, or repeated soft ones
	Erased       Reason = "erased"
	Complained   Reason = "complained"
	Manual       Reason = "manual"       // added by staff
	Unsubscribed Reason = "unsubscribed" // from everything, here or at a former mailer
)

// Reasons lists every reason, the gravest first.
func Reasons() []Reason { return []Reason{Bounced, Erased, Complained, Manual, Unsubscribed} }

// Mail is a kind of mail, as far as suppression tells kinds apart.
type Mail int

// The kinds of mail.
const (
	Campaign      Mail = iota
	Transactional      // receipts, notices, invitations and test sends
	Requested          // password resets and confirmations, which the recipient has just asked for
)

// Blocks reports whether this reason stops that kind of mail. The empty reason
// stops none.
func (r Reason) Blocks(mail Mail) bool {
	return r != "" && mail == Campaign || r == Bounced && mail == Transactional
}

// Blocked gives, for each address in order, the reason that stops this kind of
// mail to it, or "" when it may be sent.
func Blocked(ctx context.Context, q db.Querier, mail Mail, addresses ...email.Address) ([]Reason, error) {
	blocked := make([]Reason, len(addresses))
	if mail == Requested {
		return blocked, nil
	}
	found, err := Lookup(ctx, q, addresses...)
	if err != nil {
		return nil, err
	}
	for i, reasons := range found {
		if gravest := Gravest(reasons); gravest.Blocks(mail) {
			blocked[i] = gravest
		}
	}
	return blocked, nil
}

// Lookup gives the reasons of each address, in order.
func Lookup(ctx context.Context, q db.Querier, addresses ...email.Address) ([][]Reason, error) {
	found := make([][]Reason, len(addresses))
	if len(addresses) == 0 {
		return found, nil
	}
	var position int
	var reason Reason
	// The subquery hides how many they are, or a batch would read the whole table.
	rows, _ := q.Query(ctx, `
		SELECT asked.position, s.reason
		FROM unnest((SELECT $1::bytea[])) WITH ORDINALITY AS asked (key_hash, position)
		JOIN suppressions s USING (key_hash)`, hashes(addresses))
	_, err := pgx.ForEachRow(rows, []any{&position, &reason}, func() error {
		found[position-1] = append(found[position-1], reason)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("look up suppressions: %w", err)
	}
	return found, nil
}

// Gravest picks the reason that stands for them all, or "" when there is none.
func Gravest(reasons []Reason) Reason {
	for _, reason := range Reasons() {
		if slices.Contains(reasons, reason) {
			return reason
		}
	}
	return ""
}

func hash(address email.Address) []byte {
	sum := sha256.Sum256([]byte(address.Key()))
	return sum[:]
}

func hashes(addresses []email.Address) [][]byte {
	all := make([][]byte, len(addresses))
	for i, address := range addresses {
		all[i] = hash(address)
	}
	return all
}
