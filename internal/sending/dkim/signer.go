package dkim

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/emersion/go-message/textproto"
	msgauth "github.com/emersion/go-msgauth/dkim"

	"postlane/internal/platform/db"
)

// keyLifetime is how long a change of keys may take to reach a mailer.
const keyLifetime = 5 * time.Second

// signedHeaders are signed when a mail has them. RFC 8058, section 4, demands
// the two unsubscribe headers.
var signedHeaders = []string{
	"From", "Sender", "Reply-To", "To", "Cc", "Subject", "Date", "Message-ID", "In-Reply-To", "References",
	"MIME-Version", "Content-Type", "Content-Transfer-Encoding",
	"List-Id", "List-Unsubscribe", "List-Unsubscribe-Post",
}

// Signer signs finished messages with the keys that it last loaded. It is safe
// for concurrent use.
type Signer struct {
	q      db.Querier
	loaded atomic.Pointer[keyring]
}

type keyring struct {
	keys []Key
	at   time.Time
}

// NewSigner returns a Signer that has no keys until its first Refresh.
func NewSigner(q db.Querier) *Signer {
	s := &Signer{q: q}
	s.loaded.Store(&keyring{})
	return s
}

// Refresh loads the keys, unless it did so in the last few seconds.
func (s *Signer) Refresh(ctx context.Context) error {
	if time.Since(s.loaded.Load().at) < keyLifetime {
		return nil
	}
	keys, err := selectKeys(ctx, s.q, `WHERE signing`)
	if err != nil {
		return err
	}
	s.loaded.Store(&keyring{keys: keys, at: time.Now()})
	return nil
}

// Sign puts a signature before a message whose From domain has a key, and returns
// any other message as it is. Like append, it may reuse the message's memory.
func (s *Signer) Sign(message []byte) ([]byte, error) {
	keys := s.loaded.Load().keys
	if len(keys) == 0 {
		return message, nil
	}
	header, err := textproto.ReadHeader(bufio.NewReader(bytes.NewReader(message)))
	if err != nil {
		return nil, fmt.Errorf("read the header to sign: %w", err)
	}
	key, found := SigningKey(keys, senderDomain(header.Get("From")))
	if !found {
		return message, nil
	}
	// Naming From once more than it occurs keeps anyone from adding a second one.
	names := []string{"From"}
	for _, name := range signedHeaders {
		if header.Has(name) {
			names = append(names, name)
		}
	}
	signer, err := msgauth.NewSigner(&msgauth.SignOptions{
		Domain:                 key.Domain,
		Selector:               key.Selector,
		Signer:                 key.private,
		HeaderKeys:             names,
		HeaderCanonicalization: msgauth.CanonicalizationRelaxed,
		BodyCanonicalization:   msgauth.CanonicalizationRelaxed,
	})
	if err == nil {
		_, _ = signer.Write(message) // Close reports the same error.
		err = signer.Close()
	}
	if err != nil {
		return nil, fmt.Errorf("sign for %s: %w", key.Domain, err)
	}
	return slices.Insert(message, 0, []byte(signer.Signature())...), nil
}

// senderDomain finds the domain in a From header, or gives "". A strict parser
// would refuse names that applications do write and receivers accept, such as
// Shop, Inc. without quotes, and their mail would go unsigned.
func senderDomain(from string) string {
	if open := strings.LastIndexByte(from, '<'); open >= 0 {
		from = from[open:]
	}
	_, domain, _ := strings.Cut(from, "@")
	if end := strings.IndexAny(domain, "> ("); end >= 0 {
		domain = domain[:end]
	}
	domain, _ = ParseDomain(domain)
	return domain
}
