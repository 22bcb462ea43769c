package webhook

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"postlane/internal/writing/plaintext"
)

const (
	postTimeout    = 15 * time.Second
	maxAnswerBytes = 64 << 10
)

// request is a claimed call with all that posting it takes.
type request struct {
	CallID    int64
	MessageID string
	Payload   string
	Attempts  int
	CreatedAt time.Time
	URL       string
	Secret    string
}

// Answer is what came of one attempt.
type Answer struct {
	Status  int    // 0 when the endpoint did not answer
	Outcome string // the status in words, or why there was none
}

// Accepted reports whether the endpoint took the event.
func (a Answer) Accepted() bool { return a.Status >= 200 && a.Status < 300 }

// newClient follows no redirect, which the specification counts as a failure.
func newClient(guard Guard) *http.Client {
	return &http.Client{
		Timeout:       postTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport:     guard.Transport(),
	}
}

func (r request) post(ctx context.Context, client *http.Client, now time.Time) Answer {
	status, err := r.send(ctx, client, now)
	if err == nil {
		return Answer{status, strings.TrimSpace(strconv.Itoa(status) + " " + http.StatusText(status))}
	}
	// A url.Error repeats the URL, which may hold a secret.
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	return Answer{Outcome: plaintext.Excerpt(plaintext.OneLine(err.Error()), 300)}
}

func (r request) send(ctx context.Context, client *http.Client, now time.Time) (int, error) {
	signer, err := standardwebhooks.NewWebhook(r.Secret)
	if err != nil {
		return 0, err
	}
	signature, err := signer.Sign(r.MessageID, now, []byte(r.Payload))
	if err != nil {
		return 0, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, r.URL, strings.NewReader(r.Payload))
	if err != nil {
		return 0, err
	}
	post.Header.Set("Content-Type", "application/json")
	post.Header.Set("User-Agent", "Postlane")
	post.Header.Set(standardwebhooks.HeaderWebhookID, r.MessageID)
	post.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	post.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	response, err := client.Do(post)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	// The body is read only so that the connection can serve the next call.
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswerBytes)
	return response.StatusCode, nil
}
