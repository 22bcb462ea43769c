package config

import (
	"strings"
	"testing"
)

func TestMailboxURL(t *testing.T) {
	for text, want := range map[string]Mailbox{
		"imaps://a%40example.com:p%2Fw@imap.example.com":  {Server{"imap.example.com", "993", "a@example.com", "p/w", ImplicitTLS, false, false, false}, "INBOX"},
		"imap://a:p@imap.example.com/Retours/%C3%89checs": {Server{"imap.example.com", "143", "a", "p", StartTLS, false, false, false}, "Retours/Échecs"},
		"imap://a@[::1]:1143/?auth=xoauth2":               {Server{"::1", "1143", "a", "", Plain, true, false, false}, "INBOX"},
	} {
		var got Mailbox
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%s gives %#v (%v), want %#v", text, got, err, want)
		}
	}
	for _, text := range []string{"imaps://imap.example.com", "pop3://a:secret@example.com", "imaps://a:secret/x@example.com", "imaps://a:secret@example.com?tls=off"} {
		if err := new(Mailbox).UnmarshalText([]byte(text)); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gives %v, want an error without the password", text, err)
		}
	}
}
