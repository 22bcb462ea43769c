package ops

import (
	"errors"
	"time"

	"github.com/getsentry/sentry-go"
)

// Sentry reports events to an error tracker. Without a DSN it does nothing.
type Sentry struct{ client *sentry.Client }

// NewSentry does not connect.
func NewSentry(dsn string) (Sentry, error) {
	if dsn == "" {
		return Sentry{}, nil
	}
	client, err := sentry.NewClient(sentry.ClientOptions{Dsn: dsn, Release: Version()})
	if err != nil {
		return Sentry{}, errors.New("SENTRY_DSN: write https://key@host/project, as Sentry shows it")
	}
	return Sentry{client}, nil
}

// Report sends an error in the background. Events with one message are grouped.
func (s Sentry) Report(message string, tags map[string]string) {
	if s.client != nil {
		s.client.CaptureEvent(&sentry.Event{Level: sentry.LevelError, Message: message, Fingerprint: []string{message}, Tags: tags}, nil, nil)
	}
}

// Flush waits a moment for the reports under way.
func (s Sentry) Flush() {
	if s.client != nil {
		s.client.Flush(2 * time.Second)
	}
}
