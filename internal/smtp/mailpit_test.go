package smtp

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"postlane/internal/testenv"
	"postlane/internal/testenv/servers"
)

// wantHeld checks that a server holds each accepted mail once, and no other. It may
// have put headers of its own in front.
func wantHeld(t *testing.T, held []string, mails []Mail, results []Result, accepted int) {
	t.Helper()
	if len(held) != accepted {
		t.Errorf("the server holds %d mails, want %d", len(held), accepted)
	}
	lines := func(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }
	for i, mail := range mails {
		sent := lines(string(mail.Data))
		isHeld := slices.ContainsFunc(held, func(copied string) bool { return strings.HasSuffix(lines(copied), sent) })
		if isHeld != (results[i].Status == Accepted) {
			t.Errorf("mail %d is %v (%s), but held is %v", i, results[i].Status, results[i].Words(), isHeld)
		}
	}
}

func get(t *testing.T, url string) []byte {
	t.Helper()
	response, err := http.Get(url)
	testenv.Must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testenv.Must(t, err)
	return body
}

func TestAgainstMailpit(t *testing.T) {
	t.Parallel()
	address, web := servers.StartMailpit(t)
	wantResult(t, connect(t, "smtp://news:guess@"+address).Send(mailTo("reader@example.org"), nil), Refused, "535")
	mails := numbered(10)
	mails[4] = mailTo("gone@example.org")
	results := sendAll(connect(t, "smtp://news:secret@"+address), mails)
	wantResult(t, results[4], Refused, "550")

	var list struct{ Messages []struct{ ID string } }
	testenv.Must(t, json.Unmarshal(get(t, "http://"+web+"/api/v1/messages"), &list))
	var held []string
	for _, message := range list.Messages {
		held = append(held, string(get(t, "http://"+web+"/api/v1/message/"+message.ID+"/raw")))
	}
	wantHeld(t, held, mails, results, len(mails)-1)
}
