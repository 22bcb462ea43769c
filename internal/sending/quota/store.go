package quota

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
)

// Snapshot is a relay's record as it was read, with the database's time.
type Snapshot struct {
	Record
	Now time.Time

	relay   string
	version int64
	span    time.Duration // How far back the uses go.
}

// Load reads a relay's record, which is empty if there is none yet.
func Load(ctx context.Context, q db.Querier, relay string) (Snapshot, error) {
	s := Snapshot{relay: relay}
	var uses []byte
	err := q.QueryRow(ctx, `
		SELECT coalesce(version, 0), coalesce(span, '0'), uses, coalesce(holds, '{}'), coalesce(buckets, '{}'), clock_timestamp()
		FROM (SELECT) always LEFT JOIN quotas ON relay = $1`, relay).Scan(&s.version, &s.span, &uses, &s.holds, &s.buckets, &s.Now)
	if err != nil {
		return Snapshot{}, fmt.Errorf("read the quota: %w", err)
	}
	for at := int64(0); len(uses) > 0; {
		var numbers [3]int64
		for i := range numbers {
			number, size := binary.Varint(uses)
			if size <= 0 {
				return Snapshot{}, fmt.Errorf("read the quota: its last %d bytes are damaged", len(uses))
			}
			numbers[i], uses = number, uses[size:]
		}
		at += numbers[0]
		s.uses = append(s.uses, use{time.UnixMicro(at), int(numbers[1]), int(numbers[2])})
	}
	return s, nil
}

// save writes the record back, unless another mailer has done so since it was
// read. No lock is held in between, so a frozen mailer stops nobody.
func (s *Snapshot) save(ctx context.Context, q db.Querier) (saved bool, err error) {
	uses, previous := []byte{}, int64(0)
	for _, u := range s.uses {
		at := u.at.Add(time.Microsecond - 1).UnixMicro()
		for _, number := range [...]int64{at - previous, int64(u.mails), int64(u.refused)} {
			uses = binary.AppendVarint(uses, number)
		}
		previous = at
	}
	tag, err := q.Exec(ctx, `
		INSERT INTO quotas (relay, version, span, uses, holds, buckets) VALUES ($1, $2::bigint + 1, $3, $4, $5, $6)
		ON CONFLICT (relay) DO UPDATE SET version = excluded.version, span = $3, uses = $4, holds = $5, buckets = $6
		WHERE quotas.version = $2`, s.relay, s.version, s.span, uses, s.holds, s.buckets)
	if err != nil {
		return false, fmt.Errorf("write the quota: %w", err)
	}
	return tag.RowsAffected() == 1, nil
}

// Sent is a number of mails that a relay had accepted by a time.
type Sent struct {
	At    time.Time
	Mails int
}

// History lists what a relay accepted between two times.
type History func(ctx context.Context, from, to time.Time) ([]Sent, error)

// Prepare makes a relay's record cover its longest window. A record keeps only
// what its windows count, so mail that is older than those of the last start
// comes from the history.
func Prepare(ctx context.Context, q db.Querier, relay config.Relay, history History) error {
	var span time.Duration
	for _, window := range relay.Rate {
		span = max(span, window.Per)
	}
	for {
		s, err := Load(ctx, q, relay.Name)
		if err != nil || s.span == span {
			return err
		}
		if covered := s.Now.Add(-s.span); span > s.span {
			earlier, err := history(ctx, s.Now.Add(-span), covered)
			if err != nil {
				return err
			}
			s.uses = slices.DeleteFunc(s.uses, func(u use) bool { return u.at.Before(covered) })
			for _, sent := range earlier {
				s.uses = append(s.uses, use{at: sent.At, mails: sent.Mails})
			}
		}
		s.span = span
		s.compact(relay.Rate, s.Now)
		if saved, err := s.save(ctx, q); saved || err != nil {
			return err
		}
	}
}
