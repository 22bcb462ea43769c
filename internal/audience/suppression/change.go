package suppression

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/history"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

// MaxDetail is the number of characters kept of an entry's detail.
const MaxDetail = 500

// Exclusively runs change in a transaction that is the only writer of
// suppressions, contacts and lists. With one writer at a time, imports, sign-ups
// and bounces cannot deadlock, and none misses what another has just stored.
//
// The lock lasts until the outermost transaction ends, so keep that short.
// Readers never wait for it.
func Exclusively(ctx context.Context, q db.Querier, change func(tx pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock('suppressions'::regclass::bigint)`); err != nil {
			return fmt.Errorf("lock the audience: %w", err)
		}
		return change(tx)
	})
}

// Add is AddBy for what a relay or a provider has reported.
func Add(ctx context.Context, q db.Querier, reason Reason, detail string, addresses ...email.Address) (added int64, err error) {
	return AddBy(ctx, q, history.Cause{Source: history.ByReport}, reason, detail, addresses...)
}

// AddBy suppresses the addresses, and returns how many did not have this reason
// yet. Detail says more, such as the words of a bounce. An erased address is
// stored as its hash alone, whatever its other reasons.
func AddBy(ctx context.Context, q db.Querier, cause history.Cause, reason Reason, detail string, addresses ...email.Address) (added int64, err error) {
	if !slices.Contains(Reasons(), reason) {
		return 0, problem.Invalid("reason", "suppression.unknown_reason")
	}
	if len(addresses) == 0 {
		return 0, nil
	}
	// Details come from other people's servers, in any encoding.
	detail = fmt.Sprintf("%.*s", MaxDetail, plaintext.Storable(detail))
	keyHashes, shown := hashes(addresses), make([]string, len(addresses))
	for i, address := range addresses {
		shown[i] = address.String()
	}
	err = Exclusively(ctx, q, func(tx pgx.Tx) error {
		// An entry that is there already must now outlast the undo of those who made it.
		rows, _ := tx.Query(ctx, `
			WITH restated AS (
				UPDATE suppressions SET action_ids = CASE WHEN $5 <> 0 THEN action_ids || $5::bigint END
				WHERE key_hash = ANY ($1) AND reason = $3 AND $5 <> ALL (action_ids)
			)
			INSERT INTO suppressions (key_hash, reason, email, detail, action_ids)
			SELECT key_hash, $3, email, $4, CASE WHEN $5 <> 0 THEN ARRAY[$5] END
			FROM unnest($1::bytea[], $2::text[]) AS given (key_hash, email)
			ON CONFLICT DO NOTHING RETURNING email, reason`, keyHashes, shown, reason, detail, cause.ActionID)
		if added, err = follow(ctx, tx, cause, history.Suppressed, rows); err != nil || added == 0 {
			return err
		}
		_, err = tx.Exec(ctx, `
			UPDATE suppressions SET email = '', detail = ''
			WHERE email <> '' AND key_hash = ANY (ARRAY(
				SELECT key_hash FROM suppressions WHERE key_hash = ANY ($1) AND reason = 'erased'))`, keyHashes)
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("suppress addresses: %w", err)
	}
	return added, nil
}

// Carry gives each person's new address their own refusals. A bounce or a block by
// staff is about the old mailbox, and stays behind.
func Carry(ctx context.Context, tx pgx.Tx, from, to []email.Address) error {
	shown := make([]string, len(to))
	for i, address := range to {
		shown[i] = address.String()
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO suppressions AS s (key_hash, reason, email, detail, action_ids)
		SELECT new_hash, reason, new_email, '', action_ids FROM unnest($1::bytea[], $2::bytea[], $3::text[]) move (key_hash, new_hash, new_email)
		JOIN suppressions USING (key_hash) WHERE reason IN ('complained', 'unsubscribed')
		ON CONFLICT (key_hash, reason) DO UPDATE
		SET action_ids = CASE WHEN s.action_ids IS NOT NULL AND excluded.action_ids IS NOT NULL THEN s.action_ids || excluded.action_ids END`,
		hashes(from), hashes(to), shown)
	if err != nil {
		return fmt.Errorf("carry suppressions to a new address: %w", err)
	}
	return nil
}

// Remove takes one reason off an address, as staff may. Reason may be empty if
// the address has only one. An erasure stays: only the person can undo it, by
// signing up again.
func Remove(ctx context.Context, q db.Querier, by staff.Actor, cause history.Cause, address email.Address, reason Reason) error {
	return Exclusively(ctx, q, func(tx pgx.Tx) error {
		found, err := Lookup(ctx, tx, address)
		if err != nil {
			return err
		}
		reasons := found[0]
		if slices.Contains(reasons, Erased) {
			return problem.Conflict("suppression.erased_stays")
		}
		if reason != "" {
			reasons = slices.DeleteFunc(reasons, func(other Reason) bool { return other != reason })
		}
		switch len(reasons) {
		case 0:
			return problem.NotFound("suppression.not_found")
		case 1:
			if err := Lift(ctx, tx, cause, address, reasons...); err != nil {
				return err
			}
			return staff.Audit(ctx, tx, by, staff.Deleted, "audience.audit_suppression", "@"+address.Domain())
		default:
			return problem.Conflict("suppression.which_reason", "First", string(slices.Min(reasons)), "Second", string(slices.Max(reasons)))
		}
	})
}

// Lift takes these reasons off an address, if it has them.
func Lift(ctx context.Context, q db.Querier, cause history.Cause, address email.Address, reasons ...Reason) error {
	err := Exclusively(ctx, q, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `
			WITH shown_again AS (
				UPDATE suppressions SET email = $3 WHERE key_hash = $1 AND reason <> ALL ($2) AND 'erased' = ANY ($2)
			)
			DELETE FROM suppressions WHERE key_hash = $1 AND reason = ANY ($2) RETURNING $3::text, reason`,
			hash(address), reasons, address.String())
		_, err := follow(ctx, tx, cause, history.Unsuppressed, rows)
		return err
	})
	if err != nil {
		return fmt.Errorf("lift a suppression: %w", err)
	}
	return nil
}

// Undo takes back what the cause's action asked for, and returns how many
// entries that lifts: those that nobody else has asked for.
func Undo(ctx context.Context, q db.Querier, cause history.Cause) (lifted int64, err error) {
	const batchSize = 2000
	var ids []int64
	if err := q.QueryRow(ctx, `SELECT ARRAY(SELECT id FROM suppressions WHERE $1 = ANY (action_ids))`, cause.ActionID).Scan(&ids); err != nil {
		return 0, fmt.Errorf("find an action's suppressions: %w", err)
	}
	for batch := range slices.Chunk(ids, batchSize) {
		err := Exclusively(ctx, q, func(tx pgx.Tx) error {
			rows, _ := tx.Query(ctx, `
				WITH shared AS (
					UPDATE suppressions SET action_ids = array_remove(action_ids, $2) WHERE id = ANY ($1) AND $2 <> ANY (action_ids)
				)
				DELETE FROM suppressions WHERE id = ANY ($1) AND $2 = ALL (action_ids) AND email <> '' RETURNING email, reason`,
				batch, cause.ActionID)
			count, err := follow(ctx, tx, cause, history.Unsuppressed, rows)
			lifted += count
			return err
		})
		if err != nil {
			return lifted, fmt.Errorf("undo suppressions: %w", err)
		}
	}
	return lifted, nil
}

// follow brings contacts and their history in step with the entries that came
// or went, which rows give as an address and a reason. It returns their number.
func follow(ctx context.Context, tx pgx.Tx, cause history.Cause, kind history.Kind, rows pgx.Rows) (int64, error) {
	var addresses []email.Address
	var text string
	var reason Reason
	changed := map[string][]Reason{} // by the address's key
	tag, err := pgx.ForEachRow(rows, []any{&text, &reason}, func() error {
		address, err := email.Parse(text)
		addresses, changed[address.Key()] = append(addresses, address), append(changed[address.Key()], reason)
		return err
	})
	if err != nil || len(addresses) == 0 {
		return 0, err
	}
	contacts, err := markContacts(ctx, tx, addresses)
	if err != nil {
		return 0, err
	}
	var events []history.Event
	for _, c := range contacts {
		for _, reason := range changed[c.Key] {
			events = append(events, history.Event{ContactID: c.ID, Email: c.Email, ExternalID: c.ExternalID, At: time.Now(), Kind: kind, Cause: cause, Reason: string(reason)})
		}
	}
	return tag.RowsAffected(), history.Record(ctx, tx, events)
}

type owner struct {
	ID                     int64
	Email, Key, ExternalID string
}

// markContacts copies each address's gravest reason to its contact, where
// counts and segments read it without a join. It returns those contacts.
func markContacts(ctx context.Context, tx pgx.Tx, addresses []email.Address) (contacts []owner, err error) {
	found, err := Lookup(ctx, tx, addresses...)
	if err != nil {
		return nil, err
	}
	keys := map[Reason][]string{}
	for i, address := range addresses {
		reason := Gravest(found[i])
		keys[reason] = append(keys[reason], address.Key())
	}
	for reason, keys := range keys {
		rows, _ := tx.Query(ctx, `
			WITH marked AS (UPDATE contacts SET suppression = $2 WHERE email_key = ANY ($1) AND suppression <> $2)
			SELECT id, email, email_key, coalesce(external_id, '') FROM contacts WHERE email_key = ANY ($1)`, keys, reason)
		if contacts, err = pgx.AppendRows(contacts, rows, pgx.RowToStructByPos[owner]); err != nil {
			return nil, err
		}
	}
	return contacts, nil
}
