package install

import (
	"regexp"
	"strings"
	"testing"

	"postlane/internal/platform/config"
)

// They are only read: nothing connects to these relays.
func TestDocumentedRelaySettingsAreValid(t *testing.T) {
	page := string(read(t, "docs/relays.md"))
	urls := regexp.MustCompile("smtps?://[^`\n]+").FindAllString(page, -1)
	rates := regexp.MustCompile("`(\\d+/[^`]+)`").FindAllStringSubmatch(page, -1)
	if len(urls) < 10 || len(rates) < 5 {
		t.Fatalf("found only %q and %q", urls, rates)
	}
	for _, url := range urls {
		if err := new(config.Relay).UnmarshalText([]byte(url)); err != nil {
			t.Errorf("%s: %v", url, err)
		}
	}
	for _, rate := range rates {
		if err := new(config.Rate).UnmarshalText([]byte(rate[1])); err != nil {
			t.Errorf("%s: %v", rate[1], err)
		}
	}
}

func TestWebUnitMayListenOnTheSubmissionPorts(t *testing.T) {
	unit := string(read(t, "deploy/postlane-web.service"))
	// An ambient capability counts only inside the bounding set.
	for _, setting := range []string{"AmbientCapabilities", "CapabilityBoundingSet"} {
		if !strings.Contains(unit, "\n"+setting+"=CAP_NET_BIND_SERVICE\n") {
			t.Errorf("%s does not allow a port below 1024", setting)
		}
	}
}
