package deliverability

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/dkim"
)

const auditNoun = "sending.audit_key"

// FreeSelector suggests a selector for the next key.
func FreeSelector(keys []dkim.Key, now time.Time) string {
	for number := len(keys) + 1; ; number++ {
		selector := fmt.Sprintf("postlane-%d-%d", now.Year(), number)
		if !slices.ContainsFunc(keys, func(key dkim.Key) bool { return key.Selector == selector }) {
			return selector
		}
	}
}

// DomainWithoutKey suggests one of the domains for the next key: the first if all have one.
func DomainWithoutKey(keys []dkim.Key, domains []string) string {
	for _, domain := range domains {
		if !slices.ContainsFunc(keys, func(key dkim.Key) bool { return isUnder(domain, key.Domain) }) {
			return domain
		}
	}
	return domains[0]
}

// GenerateKey makes a DKIM key, which does not sign yet.
func (c *Checker) GenerateKey(ctx context.Context, by staff.Actor, domain, selector string) error {
	return pgx.BeginFunc(ctx, c.db, func(tx pgx.Tx) error {
		key, err := dkim.Generate(ctx, tx, domain, selector)
		if err != nil {
			return err
		}
		return staff.Audit(ctx, tx, by, staff.Created, auditNoun, key.Record().Name)
	})
}

// StartSigning makes a key sign for its domain. It refuses one that receivers
// would not find, since a signature that cannot be verified counts against a mail.
// It returns the key as it was before.
func (c *Checker) StartSigning(ctx context.Context, by staff.Actor, id int64, now time.Time) (dkim.Key, error) {
	key, err := dkim.Get(ctx, c.db, id)
	if err != nil || key.Signing {
		return key, err
	}
	lookup, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	switch published, err := c.isPublished(lookup, key); {
	case err != nil:
		return key, problem.Conflict("readiness.key_lookup_failed", "Error", err.Error())
	case !published:
		return key, problem.Conflict("readiness.key_not_published", "Name", key.Record().Name)
	}
	return key, c.changeKey(ctx, by, staff.Changed, key, now, func(tx pgx.Tx) error { return dkim.StartSigning(ctx, tx, key) })
}

// DeleteKey removes a key for good.
func (c *Checker) DeleteKey(ctx context.Context, by staff.Actor, id int64, now time.Time) error {
	key, err := dkim.Get(ctx, c.db, id)
	if err != nil {
		return err
	}
	return c.changeKey(ctx, by, staff.Deleted, key, now, func(tx pgx.Tx) error { return dkim.Delete(ctx, tx, id) })
}

// changeKey also runs the checks again, since the last report speaks of the keys as they were.
func (c *Checker) changeKey(ctx context.Context, by staff.Actor, action staff.Action, key dkim.Key, now time.Time, change func(pgx.Tx) error) error {
	err := pgx.BeginFunc(ctx, c.db, func(tx pgx.Tx) error {
		if err := change(tx); err != nil {
			return err
		}
		return staff.Audit(ctx, tx, by, action, auditNoun, key.Record().Name)
	})
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // The admin may leave the page meanwhile.
	last, err := c.Last(ctx)
	if err != nil || len(last.Findings) == 0 {
		return err
	}
	return c.Run(ctx, last.Domain, now)
}
