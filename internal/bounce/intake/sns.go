package intake

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"postlane/internal/platform/problem"
)

// snsMessage is what Amazon SNS posts to a subscribed URL.
type snsMessage struct {
	Type, MessageID, TopicARN, Timestamp string
	Subject                              *string // null and absent are not signed
	Message, SubscribeURL, Token         string

	SignatureVersion, SigningCertURL string
	Signature                        []byte
}

// sns checks that messages come from Amazon, as its developer guide describes
// under "Verifying the signatures of Amazon SNS messages".
type sns struct {
	client *http.Client

	mu      sync.Mutex
	certURL string // Amazon changes its certificate about once a year.
	cert    *x509.Certificate
}

// open returns the message inside a notification. It answers a request to confirm
// the subscription, which holds none.
func (s *sns) open(ctx context.Context, body []byte) ([]byte, error) {
	var m snsMessage
	if err := json.Unmarshal(body, &m); err != nil || m.Type == "" {
		return nil, problem.Invalid("", "bounce.not_sns")
	}
	algorithm, known := map[string]x509.SignatureAlgorithm{"1": x509.SHA1WithRSA, "2": x509.SHA256WithRSA}[m.SignatureVersion]
	if !known || !m.isAmazons(m.SigningCertURL) {
		return nil, problem.Forbidden("bounce.bad_signature")
	}
	cert, err := s.certificate(ctx, m.SigningCertURL)
	if err != nil {
		return nil, err
	}
	if cert.CheckSignature(algorithm, m.signedText(), m.Signature) != nil {
		return nil, problem.Forbidden("bounce.bad_signature")
	}
	switch {
	case m.Type == "Notification":
		return []byte(m.Message), nil
	case m.Type != "SubscriptionConfirmation":
		return nil, nil
	case !m.isAmazons(m.SubscribeURL):
		return nil, problem.Forbidden("bounce.bad_signature")
	}
	_, err = s.get(ctx, m.SubscribeURL)
	return nil, err
}

func (m snsMessage) signedText() []byte {
	var text []byte
	add := func(name, value string) { text = fmt.Appendf(text, "%s\n%s\n", name, value) }
	add("Message", m.Message)
	add("MessageId", m.MessageID)
	if m.Type == "Notification" {
		if m.Subject != nil {
			add("Subject", *m.Subject)
		}
		add("Timestamp", m.Timestamp)
	} else {
		add("SubscribeURL", m.SubscribeURL)
		add("Timestamp", m.Timestamp)
		add("Token", m.Token)
	}
	add("TopicArn", m.TopicARN)
	add("Type", m.Type)
	return text
}

// A looser pattern would admit sns.s3.amazonaws.com, a bucket that anyone could own.
var snsHost = regexp.MustCompile(`^sns\.([a-z]{2}(?:-[a-z]+)+-\d+)\.amazonaws\.com(?:\.cn)?$`)

// isAmazons reports whether a URL leads to SNS in the topic's own region.
func (m snsMessage) isAmazons(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" || parsed.User != nil {
		return false
	}
	host := snsHost.FindStringSubmatch(parsed.Host)
	return host != nil && strings.Contains(m.TopicARN, ":sns:"+host[1]+":")
}

// certificate trusts what Amazon serves over TLS from its own host.
func (s *sns) certificate(ctx context.Context, address string) (*x509.Certificate, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.certURL == address {
		return s.cert, nil
	}
	body, err := s.get(ctx, address)
	if err != nil {
		return nil, err
	}
	block, _ := pem.Decode(body)
	if block == nil {
		return nil, problem.Forbidden("bounce.bad_signature")
	}
	cert, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return nil, fmt.Errorf("read Amazon's certificate: %w", err)
	}
	s.certURL, s.cert = address, cert
	return cert, nil
}

func (s *sns) get(ctx context.Context, address string) ([]byte, error) {
	const maxAnswer = 64 << 10
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := s.client.Do(request)
	if err != nil {
		// The wrapping *url.Error would put the subscription's token in the log.
		return nil, fmt.Errorf("call %s: %w", request.URL.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxAnswer))
}
