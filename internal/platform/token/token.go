// Package token makes the two kinds of unguessable text in links: random
// secrets, which are stored hashed, and signed ids, which need no storage.
package token

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"hash"
	"strings"
	"sync"
)

// New returns a random secret of 128 bits that is safe in a URL.
func New() string { return rand.Text() }

// Hash is the form in which a secret from New is stored and looked up.
func Hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

const signatureSize = 15

// Letters of one case and digits survive mail clients that guess where a link
// ends, and relays that change the case of a Message-ID.
var encoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// Signer signs and verifies ids. It is safe for concurrent use.
type Signer struct{ macs sync.Pool }

type mac struct {
	hash.Hash
	scratch []byte
}

// NewSigner returns a Signer with a secret key.
func NewSigner(key []byte) *Signer {
	s := &Signer{}
	s.macs.New = func() any { return &mac{Hash: hmac.New(sha256.New, key)} }
	return s
}

// Sign returns a token that holds the ids, readable but not forgeable. It
// verifies only under the same purpose, which may include text to be covered
// by the signature without being carried.
func (s *Signer) Sign(purpose string, ids ...int64) string {
	return string(s.Append(make([]byte, 0, 64), purpose, ids...))
}

// Append is Sign onto the end of dst.
func (s *Signer) Append(dst []byte, purpose string, ids ...int64) []byte {
	m, _ := s.macs.Get().(*mac)
	defer s.macs.Put(m)
	signed := append(binary.AppendUvarint(m.scratch[:0], uint64(len(purpose))), purpose...)
	start := len(signed)
	for _, id := range ids {
		signed = binary.AppendVarint(signed, id)
	}
	m.Reset()
	m.Write(signed)
	m.scratch = m.Sum(signed)
	return encoding.AppendEncode(dst, m.scratch[start:len(signed)+signatureSize])
}

// Verify returns the ids in a token that Sign made for this purpose from
// exactly count ids.
func (s *Signer) Verify(purpose, token string, count int) ([]int64, bool) {
	token = strings.ToLower(token)
	raw, err := encoding.DecodeString(token)
	if err != nil {
		return nil, false
	}
	ids := make([]int64, count)
	for i := range ids {
		id, size := binary.Varint(raw)
		if size <= 0 {
			return nil, false
		}
		ids[i], raw = id, raw[size:]
	}
	if !hmac.Equal([]byte(token), []byte(s.Sign(purpose, ids...))) {
		return nil, false
	}
	return ids, true
}
