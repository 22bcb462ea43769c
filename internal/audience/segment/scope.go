package segment

import (
	"context"
	"time"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/db"
)

// scope is what a rule's meaning depends on, besides the contacts.
type scope struct {
	fields contact.FieldSet
	// now is in the installation's zone. For a campaign that has started, it is that start.
	now     time.Time
	started bool
}

// scopeAt takes the zero time for the present.
func scopeAt(ctx context.Context, q db.Querier, at time.Time) (s scope, err error) {
	if s.fields, err = contact.Fields(ctx, q); err != nil {
		return s, err
	}
	zone, err := db.TimeZone(ctx, q)
	if err != nil {
		return s, err
	}
	if s.started = !at.IsZero(); !s.started {
		at = time.Now()
	}
	s.now = at.In(zone)
	return s, nil
}
