package intake

import (
	"context"
	"net/http"
	"time"

	"postlane/internal/bounce"
)

// NotificationsPath is where providers post, each below it under its own name.
const NotificationsPath = "/notifications"

// Notifications takes the reports that providers post.
type Notifications struct {
	inbox  *Inbox
	amazon sns
}

// Notifications reaches Amazon SNS through transport, for its certificate and to
// confirm a subscription.
func (in *Inbox) Notifications(transport http.RoundTripper) *Notifications {
	client := &http.Client{
		Transport:     transport,
		Timeout:       10 * time.Second, // SNS gives up on a call after 15.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &Notifications{inbox: in, amazon: sns{client: client}}
}

// Receive takes the body of a call that bounce.Admit has let in. Events that Postlane
// has no use for, or that are about other mail, are no error.
func (n *Notifications) Receive(ctx context.Context, provider bounce.Source, body []byte) error {
	reports, err := n.read(ctx, provider, body)
	if err != nil {
		return err
	}
	for _, report := range reports {
		if _, err := n.inbox.Take(ctx, provider, report); err != nil {
			return err
		}
	}
	return nil
}

func (n *Notifications) read(ctx context.Context, provider bounce.Source, body []byte) ([]bounce.Report, error) {
	switch provider {
	case bounce.Postmark:
		return bounce.ReadPostmark(body)
	case bounce.Brevo:
		return bounce.ReadBrevo(body)
	}
	message, err := n.amazon.open(ctx, body)
	if err != nil {
		return nil, err
	}
	return bounce.ReadAmazon(message)
}
