package account

import (
	"context"
	"errors"
	"strings"
	"testing"

	"postlane/internal/platform/config"
	"postlane/internal/testenv"
)

func TestPasswordsAreSaltedAndCheckedWhole(t *testing.T) {
	accounts, password := New(nil, config.Config{}), strings.Repeat("é", MaxPassword)
	first, err := accounts.hashPassword(t.Context(), password)
	testenv.Must(t, err)
	second, err := accounts.hashPassword(t.Context(), password)
	testenv.Must(t, err)
	if first == second || !strings.HasPrefix(first, "argon2id 19456 2 ") {
		t.Errorf("hashes = %q, %q", first, second)
	}
	for try, want := range map[[2]string]bool{
		{password, first}: true, {password[:len(password)-2] + "e", first}: false, {"", ""}: false, {password, "argon2id"}: false,
	} {
		if got, err := accounts.matches(t.Context(), try[0], try[1]); err != nil || got != want {
			t.Errorf("matches(%q) = %v, %v", try, got, err)
		}
	}
	if _, err := accounts.hashPassword(t.Context(), password+"x"); err == nil {
		t.Error("a password past the limit was taken")
	}
}

func TestHashingWaitsWhileEverySlotIsTaken(t *testing.T) {
	accounts := New(nil, config.Config{})
	for range concurrentHashes {
		accounts.hashing <- struct{}{}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := accounts.matches(ctx, "password", ""); !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v", err)
	}
}
