// Package dkim keeps the keys of sender domains, and signs mail with them (RFC 6376).
//
// A new key signs nothing until it is told to, because its record has to be in the
// DNS first. A domain may have several keys, of which one signs: that is how a
// key is replaced without a gap.
package dkim

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

// RSA, because the large mailbox providers do not all verify Ed25519.
const keyBits = 2048

var selectorSyntax = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)

// Key is a domain's signing key. Its private half never leaves this package.
type Key struct {
	ID        int64
	Domain    string
	Selector  string
	Signing   bool
	CreatedAt time.Time

	private *rsa.PrivateKey
}

// Record is a TXT record of the DNS.
type Record struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Record is where receivers look for the key, and what they must find.
func (k Key) Record() Record {
	return Record{Name: k.Selector + "._domainkey." + k.Domain, Value: "v=DKIM1; k=rsa; p=" + k.public()}
}

// IsPublishedBy reports whether a TXT record holds this key, however it is spaced.
func (k Key) IsPublishedBy(record string) bool {
	return strings.Contains(";"+strings.Join(strings.Fields(record), "")+";", ";p="+k.public()+";")
}

func (k Key) public() string {
	der, _ := x509.MarshalPKIXPublicKey(&k.private.PublicKey) // It fails only on unknown key types.
	return base64.StdEncoding.EncodeToString(der)
}

// ParseDomain returns a sender's domain in punycode. Its error is a problem in the
// field "domain".
func ParseDomain(text string) (string, error) {
	address, err := email.Parse("postmaster@" + strings.TrimSpace(text))
	if err != nil || strings.ContainsAny(text, "@[") {
		return "", problem.Invalid("domain", "dkim.bad_domain")
	}
	return address.Domain(), nil
}

// Generate makes and stores a key that does not sign yet.
func Generate(ctx context.Context, q db.Querier, domain, selector string) (Key, error) {
	domain, err := ParseDomain(domain)
	if err != nil {
		return Key{}, err
	}
	key := Key{Domain: domain, Selector: strings.ToLower(strings.TrimSpace(selector))}
	if !selectorSyntax.MatchString(key.Selector) {
		return Key{}, problem.Invalid("selector", "dkim.bad_selector")
	}
	if key.private, err = rsa.GenerateKey(rand.Reader, keyBits); err != nil {
		return Key{}, fmt.Errorf("generate a DKIM key: %w", err)
	}
	err = q.QueryRow(ctx, `
		INSERT INTO dkim_keys (domain, selector, private_key) VALUES ($1, $2, $3)
		ON CONFLICT DO NOTHING
		RETURNING id, created_at`,
		key.Domain, key.Selector, x509.MarshalPKCS1PrivateKey(key.private)).Scan(&key.ID, &key.CreatedAt)
	if errors.Is(err, pgx.ErrNoRows) {
		return Key{}, problem.Invalid("selector", "dkim.selector_taken", "Domain", key.Domain)
	}
	if err != nil {
		return Key{}, fmt.Errorf("store the DKIM key of %s: %w", key.Domain, err)
	}
	return key, nil
}

// Keys lists every key, by domain and then oldest first.
func Keys(ctx context.Context, q db.Querier) ([]Key, error) {
	return selectKeys(ctx, q, `ORDER BY domain, id`)
}

// Get returns one key.
func Get(ctx context.Context, q db.Querier, id int64) (Key, error) {
	keys, err := selectKeys(ctx, q, `WHERE id = $1`, id)
	if err != nil {
		return Key{}, err
	}
	if len(keys) == 0 {
		return Key{}, problem.NotFound("dkim.not_found")
	}
	return keys[0], nil
}

func selectKeys(ctx context.Context, q db.Querier, clause string, args ...any) ([]Key, error) {
	rows, _ := q.Query(ctx, `SELECT id, domain, selector, signing, created_at, private_key FROM dkim_keys `+clause, args...)
	keys, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (key Key, err error) {
		var der []byte
		if err = row.Scan(&key.ID, &key.Domain, &key.Selector, &key.Signing, &key.CreatedAt, &der); err == nil {
			key.private, err = x509.ParsePKCS1PrivateKey(der)
		}
		return key, err
	})
	if err != nil {
		return nil, fmt.Errorf("read DKIM keys: %w", err)
	}
	return keys, nil
}

// StartSigning makes a key the one that signs for its domain.
func StartSigning(ctx context.Context, q db.Querier, key Key) error {
	// A batch is one transaction. The first statement locks all the domain's keys.
	var batch pgx.Batch
	batch.Queue(`UPDATE dkim_keys SET signing = false WHERE domain = $1`, key.Domain)
	batch.Queue(`UPDATE dkim_keys SET signing = true WHERE id = $1`, key.ID)
	if err := q.SendBatch(ctx, &batch).Close(); err != nil {
		return fmt.Errorf("start signing with DKIM key %d: %w", key.ID, err)
	}
	return nil
}

// Delete removes a key for good.
func Delete(ctx context.Context, q db.Querier, id int64) error {
	if _, err := q.Exec(ctx, `DELETE FROM dkim_keys WHERE id = $1`, id); err != nil {
		return fmt.Errorf("delete DKIM key %d: %w", id, err)
	}
	return nil
}

// SigningKey picks, from keys, the one that signs mail from a domain: its own, or
// else its nearest parent's, which DMARC takes as aligned (RFC 7489, section 3.1.1).
func SigningKey(keys []Key, domain string) (Key, bool) {
	for ; domain != ""; _, domain, _ = strings.Cut(domain, ".") {
		for _, key := range keys {
			if key.Signing && key.Domain == domain {
				return key, true
			}
		}
	}
	return Key{}, false
}
