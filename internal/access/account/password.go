package account

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"strconv"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"postlane/internal/platform/problem"
)

// The length of a password, in characters.
const (
	MinPassword = 8
	MaxPassword = 256
)

const (
	concurrentHashes = 2
	hashWait         = 10 * time.Second
	hashSize         = 32
	// The cost is stored with each hash, so that it can be raised.
	hashFormat = "argon2id %d %d %x %x"
)

type passwordHash struct {
	kibibytes, passes uint32
	salt, sum         []byte
}

// newSalt returns a hash with no sum yet, at the cost that OWASP recommends.
func newSalt() passwordHash {
	return passwordHash{kibibytes: 19 << 10, passes: 2, salt: []byte(rand.Text())}
}

// hashPassword checks a new password, and returns the text to store for it.
func (a *Accounts) hashPassword(ctx context.Context, password string) (string, error) {
	if length := utf8.RuneCountInString(password); length < MinPassword || length > MaxPassword {
		return "", problem.Invalid("password", "account.password_length", "Min", strconv.Itoa(MinPassword), "Max", strconv.Itoa(MaxPassword))
	}
	hash := newSalt()
	sum, err := a.derive(ctx, password, hash)
	return fmt.Sprintf(hashFormat, hash.kibibytes, hash.passes, hash.salt, sum), err
}

// matches takes as long when nothing is stored, so its time tells nothing.
func (a *Accounts) matches(ctx context.Context, password, stored string) (bool, error) {
	var hash passwordHash
	if _, err := fmt.Sscanf(stored, hashFormat, &hash.kibibytes, &hash.passes, &hash.salt, &hash.sum); err != nil {
		hash = newSalt()
	}
	sum, err := a.derive(ctx, password, hash)
	return err == nil && subtle.ConstantTimeCompare(sum, hash.sum) == 1, err
}

func (a *Accounts) derive(ctx context.Context, password string, hash passwordHash) ([]byte, error) {
	select {
	case a.hashing <- struct{}{}:
		defer func() { <-a.hashing }()
	case <-time.After(hashWait):
		return nil, problem.TooMany("account.busy")
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// Keyboards differ in how they encode an accent.
	return argon2.IDKey([]byte(norm.NFKC.String(password)), hash.salt, hash.passes, hash.kibibytes, 1, hashSize), nil
}
