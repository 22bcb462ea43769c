package dkim_test

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"postlane/internal/sending/dkim"
	"postlane/internal/testenv"
	"postlane/internal/testenv/install"
	"postlane/internal/testenv/programs"
)

func TestOpenDKIMVerifiesWhatTheRelayReceives(t *testing.T) {
	opendkim, err := install.OpenDKIM.Get(t.Context())
	testenv.Must(t, err)
	s, folder := programs.Prepare(t, "POSTLANE_RATE=off"), t.TempDir()
	key, err := dkim.Generate(t.Context(), s.DB, "example.com", "news")
	testenv.Must(t, err)
	testenv.Must(t, dkim.StartSigning(t.Context(), s.DB, key))
	write := func(name string, content []byte) string {
		testenv.Must(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
		return filepath.Join(folder, name)
	}
	// It reads the key from this file, and asks no DNS.
	keys := write("keys", []byte(key.Record().Name+" "+key.Record().Value+"\n"))
	settings := write("opendkim.conf", []byte("Mode v\nTestPublicKeys "+keys+"\n"))
	verdict := func(mail []byte) string {
		output, _ := opendkim.Command(t.Context(), "-x", settings, "-t", write("mail", mail)).CombinedOutput()
		return string(output)
	}

	s.Start()
	s.Send(s.List(1), "Des nouvelles très longues, pour que cet objet soit plié sur plusieurs lignes à l’envoi", "Voilà, {{ first_name }}.  \n\n.A line with a dot.\n\n\n")
	testenv.Must(t, s.API.Do(t.Context(), http.MethodPost, "/messages", map[string]any{
		"to": "Zoé <zoe@example.org>", "subject": "Your ticket", "text": "Seat\t12. ",
		"attachments": []map[string]string{{"name": "ticket.pdf", "content": base64.StdEncoding.EncodeToString(make([]byte, 5000))}},
	}, nil))

	const verified = "verification (s=news, d=example.com, 2048-bit key) succeeded"
	for _, mail := range s.Relay.Wait(t, 2) {
		if got := verdict(mail.Data); !strings.Contains(got, verified) {
			t.Errorf("the mail to %s: %s", mail.To, got)
		}
		if got := verdict(bytes.Replace(mail.Data, []byte("\r\nSubject: "), []byte("\r\nSubject: Re: "), 1)); !strings.Contains(got, "failed") {
			t.Errorf("the mail to %s, with a changed subject: %s", mail.To, got)
		}
	}
}
