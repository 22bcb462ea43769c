package dkim

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	msgauth "github.com/emersion/go-msgauth/dkim"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
)

func newsletter(from string) []byte {
	return []byte("From: " + from + "\r\nTo: ana@example.org\r\nSubject: A long subject\r\n that is folded\r\n" +
		"Date: Mon, 04 Jan 2027 09:00:00 +0000\r\nMessage-ID: <abc@example.com>\r\nReply-To: help@example.com\r\n" +
		"MIME-Version: 1.0\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: 8bit\r\n" +
		"List-Id: <news.example.com>\r\nList-Unsubscribe: <https://example.com/unsubscribe/abc>\r\n" +
		"List-Unsubscribe-Post: List-Unsubscribe=One-Click\r\n\r\n" +
		strings.Repeat(".Voilà  a line of the body, with a space at its end, as long as most lines. \r\n", 180))
}

func signingKey(tb testing.TB, q db.Querier, domain, selector string) Key {
	tb.Helper()
	key, err := Generate(tb.Context(), q, domain, selector)
	testenv.Must(tb, err)
	testenv.Must(tb, StartSigning(tb.Context(), q, key))
	return key
}

func loadedSigner(tb testing.TB, q db.Querier) *Signer {
	tb.Helper()
	signer := NewSigner(q)
	testenv.Must(tb, signer.Refresh(tb.Context()))
	return signer
}

// verify checks a message as a receiver would, with only this key in the DNS.
func verify(t *testing.T, message []byte, key Key) *msgauth.Verification {
	t.Helper()
	published := map[string][]string{key.Record().Name: {key.Record().Value}}
	results, err := msgauth.VerifyWithOptions(bytes.NewReader(message), &msgauth.VerifyOptions{
		LookupTXT: func(name string) ([]string, error) { return published[name], nil },
	})
	testenv.Must(t, err)
	if len(results) != 1 {
		t.Fatalf("%d signatures, want 1", len(results))
	}
	return results[0]
}

func TestSignedNewsletterVerifiesAndCoversBothUnsubscribeHeaders(t *testing.T) {
	pool := testenv.DB(t)
	key := signingKey(t, pool, " Example.COM ", "News")
	signed, err := loadedSigner(t, pool).Sign(newsletter(`"Lee, Jr. <hi>" <news@example.com>`))
	testenv.Must(t, err)

	result := verify(t, signed, key)
	testenv.Must(t, result.Err)
	for _, name := range []string{"List-Unsubscribe", "List-Unsubscribe-Post"} {
		if !slices.Contains(result.HeaderKeys, name) {
			t.Errorf("%s is not among the signed headers %v", name, result.HeaderKeys)
		}
	}
	forgeries := map[string][]byte{
		"changed link": bytes.Replace(signed, []byte("unsubscribe/abc"), []byte("unsubscribe/xyz"), 1),
		"changed body": bytes.Replace(signed, []byte("a line"), []byte("a lie"), 1),
		"second From":  append([]byte("From: bank@example.org\r\n"), signed...),
	}
	for name, forged := range forgeries {
		if verify(t, forged, key).Err == nil {
			t.Errorf("the signature survives a %s", name)
		}
	}
}

func TestKeyIsChosenByTheFromDomain(t *testing.T) {
	pool := testenv.DB(t)
	signingKey(t, pool, "example.com", "old")
	parent := signingKey(t, pool, "example.com", "new")
	accented := signingKey(t, pool, "bücher.example.com", "news")
	_, err := Generate(t.Context(), pool, "example.org", "idle")
	testenv.Must(t, err)
	signer := loadedSigner(t, pool)

	for from, key := range map[string]Key{
		"news@EXAMPLE.com":                          parent,
		"news@example.com (News)":                   parent,
		"News <news@mail.example.com>":              parent,
		"=?koi8-r?B?7s/Xz9PUyQ==?= <n@example.com>": parent,
		"Shop, Inc. <shop@example.com>":             parent,
		"shop@example.net <shop@example.com>":       parent,
		"Zo\xe9 <shop@example.com>":                 parent,
		"Shop <shop@xn--bcher-kva.example.com>":     accented,
	} {
		signed, err := signer.Sign(newsletter(from))
		testenv.Must(t, err)
		if result := verify(t, signed, key); result.Err != nil {
			t.Errorf("mail from %s: %v", from, result.Err)
		}
	}
	for _, from := range []string{"news@example.org", "news@notexample.com", `"news@example.com" <x@example.net>`, ""} {
		if signed, err := signer.Sign(newsletter(from)); err != nil || !bytes.Equal(signed, newsletter(from)) {
			t.Errorf("mail from %s was changed (%v)", from, err)
		}
	}
}

func TestBadDomainOrSelectorStoresNothing(t *testing.T) {
	pool := testenv.DB(t)
	signingKey(t, pool, "example.com", "news")
	for _, c := range []struct{ domain, selector, field string }{
		{"", "news", "domain"},
		{"news@example.com", "news", "domain"},
		{"https://example.com", "news", "domain"},
		{"[192.0.2.1]", "news", "domain"},
		{"example.com", "a; d=example.org", "selector"},
		{"example.com", "", "selector"},
		{"example.com", "NEWS", "selector"},
	} {
		_, err := Generate(t.Context(), pool, c.domain, c.selector)
		if p, ok := problem.As(err); !ok || p.Field != c.field {
			t.Errorf("%q and %q give %v, want a problem in %s", c.domain, c.selector, err, c.field)
		}
	}
	if keys, err := Keys(t.Context(), pool); err != nil || len(keys) != 1 {
		t.Errorf("%d keys (%v), want 1", len(keys), err)
	}
}

func BenchmarkSign(b *testing.B) {
	pool := testenv.DB(b)
	withoutKey := loadedSigner(b, pool)
	signingKey(b, pool, "example.com", "news")
	for name, signer := range map[string]*Signer{"no key": withoutKey, "RSA-2048": loadedSigner(b, pool)} {
		b.Run(name, func(b *testing.B) {
			message := slices.Clip(newsletter("News <news@example.com>"))
			b.ReportAllocs()
			for b.Loop() {
				_, err := signer.Sign(message)
				testenv.Must(b, err)
			}
		})
	}
}
