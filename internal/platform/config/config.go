// Package config reads and checks the environment, which is the same for both
// programs. docs/configuration.md describes each variable.
package config

import (
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// Config is the checked environment.
type Config struct {
	DatabaseURL string `env:"POSTLANE_DATABASE_URL,required"`
	AMQPURL     string `env:"POSTLANE_AMQP_URL,required"`
	Queue       string `env:"POSTLANE_QUEUE" envDefault:"mailer"`

	Relays []Relay `env:"-"` // At least one, in the order in which they are used.
	From   Sender  `env:"POSTLANE_FROM,required"`
	OAuth  OAuth

	// Rate is the first relay's, of which mail that anybody can cause gets a share.
	Rate        Rate            `env:"-"`
	Prefetch    int             `env:"POSTLANE_PREFETCH"`         // Zero follows the speed of sending.
	Connections int             `env:"POSTLANE_SMTP_CONNECTIONS"` // Zero follows the need.
	RetryDelays []time.Duration `env:"POSTLANE_RETRY_DELAYS" envDefault:"30s,5m,30m,2h,8h"`
	OnlyTo      OnlyTo          `env:"POSTLANE_ONLY_TO"`
	// RetentionDays is how long finished mail stays in the ledger; zero is for ever.
	RetentionDays int `env:"POSTLANE_RETENTION_DAYS" envDefault:"180"`

	BaseURL        *url.URL `env:"POSTLANE_BASE_URL" envDefault:"http://localhost:8080"` // Its Path never ends in "/".
	Listen         string   `env:"POSTLANE_LISTEN" envDefault:"127.0.0.1:8080"`
	TrustedProxies Networks `env:"POSTLANE_TRUSTED_PROXIES"`
	MailpitURL     string   `env:"POSTLANE_MAILPIT_URL"` // Empty with a real relay.
	AdminEmail     string   `env:"POSTLANE_ADMIN_EMAIL"`
	AdminPassword  string   `env:"POSTLANE_ADMIN_PASSWORD"`
	OIDC           OIDC
	OIDCOnly       bool `env:"POSTLANE_OIDC_ONLY"` // Members' passwords are switched off.

	SubmissionListen   string `env:"POSTLANE_SUBMISSION_LISTEN"`
	SubmissionCertFile string `env:"POSTLANE_SUBMISSION_TLS_CERT"`
	SubmissionKeyFile  string `env:"POSTLANE_SUBMISSION_TLS_KEY"`

	Mailbox Mailbox `env:"POSTLANE_IMAP_URL"`
	// BounceAddress, if set, is the envelope sender of every mail.
	BounceAddress Sender         `env:"POSTLANE_BOUNCE_ADDRESS"`
	DNSServer     netip.AddrPort `env:"POSTLANE_DNS_SERVER"`

	WebhooksAllowPrivateTargets bool `env:"POSTLANE_WEBHOOKS_ALLOW_PRIVATE"`

	MetricsListen string     `env:"POSTLANE_METRICS_LISTEN"`
	LogLevel      slog.Level `env:"POSTLANE_LOG_LEVEL" envDefault:"info"`
	SentryDSN     string     `env:"SENTRY_DSN"`

	// Unknown names the variables that look like ours but are not, and so may be
	// mistyped. They are no error, since Kubernetes sets some for a service.
	Unknown []string
}

// OAuth is the client that gets tokens for XOAUTH2. Without a RefreshToken it
// uses the client credentials grant.
type OAuth struct {
	TokenURL     string   `env:"POSTLANE_OAUTH_TOKEN_URL"`
	ClientID     string   `env:"POSTLANE_OAUTH_CLIENT_ID"`
	ClientSecret string   `env:"POSTLANE_OAUTH_CLIENT_SECRET"`
	RefreshToken string   `env:"POSTLANE_OAUTH_REFRESH_TOKEN"`
	Scopes       []string `env:"POSTLANE_OAUTH_SCOPES"`
}

// OIDC is the OpenID Connect provider that signs members in, if there is an Issuer.
type OIDC struct {
	Issuer       string `env:"POSTLANE_OIDC_ISSUER"`
	ClientID     string `env:"POSTLANE_OIDC_CLIENT_ID"`
	ClientSecret string `env:"POSTLANE_OIDC_CLIENT_SECRET"`
}

// Networks is a list of IP addresses and prefixes.
type Networks []netip.Prefix

// UnmarshalText reads a list such as "127.0.0.1,10.0.0.0/8".
func (n *Networks) UnmarshalText(text []byte) error {
	for part := range strings.SplitSeq(strings.ReplaceAll(string(text), " ", ""), ",") {
		if address, err := netip.ParseAddr(part); err == nil {
			part = fmt.Sprintf("%s/%d", address, address.BitLen())
		}
		prefix, err := netip.ParsePrefix(part)
		if err != nil {
			return fmt.Errorf("%q is neither an IP address nor a network such as 10.0.0.0/8", part)
		}
		*n = append(*n, prefix)
	}
	return nil
}
