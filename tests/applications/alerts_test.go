package applications

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"postlane/internal/testenv"
)

func (m manual) mailerMetrics() string {
	m.t.Helper()
	request, err := http.NewRequestWithContext(m.t.Context(), http.MethodGet, m.Mailer.MetricsURL+"/metrics", nil)
	testenv.Must(m.t, err)
	answer, err := http.DefaultClient.Do(request)
	testenv.Must(m.t, err)
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	testenv.Must(m.t, err)
	return string(text)
}

// An alert on an increase misses the events that bring its series into being.
func TestEveryAlertHasItsSeriesBeforeTheFirstMail(t *testing.T) { inBothManuals(t, testAlerts) }

func testAlerts(t *testing.T, m manual) {
	selectors := regexp.MustCompile(`\((postlane_\w+)(?:\{(.+?)\})?`).FindAllStringSubmatch(m.page("operations.md"), -1)
	if len(selectors) < 6 {
		t.Fatalf("found only the selectors %q", selectors)
	}
	for _, selector := range selectors {
		series := regexp.MustCompile(`(?m)^` + selector[1] + `\b.*` + regexp.QuoteMeta(selector[2]))
		testenv.Eventually(t, "the mailer has "+selector[0], func() bool { return series.MatchString(m.mailerMetrics()) })
	}

	reset := `{"to": "ana@example.org", "subject": "Reset", "text": "Here", "priority": 3}`
	testenv.Must(t, m.API.Do(t.Context(), http.MethodPost, "/messages", strings.NewReader(reset), nil))
	testenv.Eventually(t, "an application's reset counts as a reset", func() bool {
		return strings.Contains(m.mailerMetrics(), `postlane_urgent_mail_wait_seconds_count{priority="3"} 1`)
	})
}
