package token_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"postlane/internal/platform/token"
)

func TestOnlyTheSignedTokenVerifies(t *testing.T) {
	signer, stranger := token.NewSigner([]byte("one")), token.NewSigner([]byte("two"))
	rapid.Check(t, func(t *rapid.T) {
		purpose := rapid.String().Draw(t, "purpose")
		ids := rapid.SliceOfN(rapid.Int64(), 0, 4).Draw(t, "ids")
		signed := signer.Sign(purpose, ids...)
		if got, ok := signer.Verify(purpose, strings.ToUpper(signed), len(ids)); !ok || !slices.Equal(got, ids) {
			t.Fatalf("%s gave %v, %v", signed, got, ok)
		}
		changed := []byte(signed)
		changed[rapid.IntRange(0, len(changed)-1).Draw(t, "place")] ^= 1
		_, changedOK := signer.Verify(purpose, string(changed), len(ids))
		_, purposeOK := signer.Verify(purpose+"x", signed, len(ids))
		_, countOK := signer.Verify(purpose, signed, len(ids)+1)
		_, strangerOK := stranger.Verify(purpose, signed, len(ids))
		if changedOK || purposeOK || countOK || strangerOK {
			t.Fatalf("accepted: changed %v, other purpose %v, other count %v, other key %v", changedOK, purposeOK, countOK, strangerOK)
		}
	})
}

func FuzzVerify(f *testing.F) {
	signer := token.NewSigner([]byte("key"))
	signed := signer.Sign("purpose", 7, -300)
	f.Add(signed)
	f.Fuzz(func(t *testing.T, text string) {
		if _, ok := signer.Verify("purpose", text, 2); ok != (strings.ToLower(text) == signed) {
			t.Errorf("%q verifies: %t", text, ok)
		}
	})
}
