package tracking_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/link"
	"postlane/internal/testenv"
)

func TestClickTellsItsDestinationAndItsName(t *testing.T) {
	links, reader := tracking.NewLinks(testenv.Links(testenv.Config(t)), testenv.Signer()), link.Recipient{CampaignID: 3, ContactID: 7}
	_, start, _ := strings.Cut(links.For(reader).ClickURL, tracking.ClickPath)
	const personal = "https://example.org/rsvp?who=ana&answer=yes"
	// As the first release signed it: the place at which the reader's data starts, and no name.
	older := base64.RawURLEncoding.EncodeToString([]byte(personal)) + "/" + testenv.Signer().Sign("tracked link to "+personal, 3, 29)
	if click, ok := links.ReadClick(start + older); !ok || click.Destination != personal || click.URL != "https://example.org/rsvp?who=…" {
		t.Errorf("a link of older mail reads as %+v", click)
	}
	for destination, name := range map[string]string{
		personal:                               "https://example.org/rsvp?who={{ email }}&answer=yes",
		"https://example.org/p?utm_source=a":   "https://example.org/p",
		"https://example.org/é?utm_source=a#à": "https://example.org/é#à",
		"https://example.org/p?empty=":         "https://example.org/p?empty={{ code }}",
	} {
		if click, ok := links.ReadClick(start + links.Sign(3, destination, name)); !ok || click.Destination != destination || click.URL != name {
			t.Errorf("%s reads as %+v", destination, click)
		}
	}
}
