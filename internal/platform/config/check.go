package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"postlane/internal/platform/email"
)

// check holds the rules that a value's type does not.
func (c Config) check() error {
	var faults []error
	require := func(holds bool, name, rule string) {
		if !holds {
			faults = append(faults, fmt.Errorf("%s: %s", name, rule))
		}
	}
	const hostAndPort = "write a host and a port, such as 127.0.0.1:8080"
	require(!slices.ContainsFunc(c.AMQPNodes(), isNoNode), "POSTLANE_AMQP_URL",
		"write amqp://user:password@host:5672/, with special characters percent-encoded, or a comma list of such URLs")
	require(len(c.Queue) <= 200 && !strings.HasPrefix(c.Queue, "amq."), "POSTLANE_QUEUE", "use at most 200 characters that do not start with amq.")
	require(c.Prefetch >= 0 && c.Prefetch <= 10000, "POSTLANE_PREFETCH", "use a number from 1 to 10000")
	require(c.Connections >= 0 && c.Connections <= 1000, "POSTLANE_SMTP_CONNECTIONS", "use a number from 1 to 1000")
	require(slices.Min(c.RetryDelays) >= 10*time.Millisecond && slices.Max(c.RetryDelays) <= 7*24*time.Hour,
		"POSTLANE_RETRY_DELAYS", "each wait must be from 10ms to 168h")
	require(c.RetentionDays >= 0, "POSTLANE_RETENTION_DAYS", "use a number of days, or 0 to keep everything")
	require(isListenAddress(c.Listen), "POSTLANE_LISTEN", hostAndPort)
	require(c.MetricsListen == "" || isListenAddress(c.MetricsListen), "POSTLANE_METRICS_LISTEN", hostAndPort)
	require(c.SubmissionListen == "" || isListenAddress(c.SubmissionListen), "POSTLANE_SUBMISSION_LISTEN", hostAndPort)
	require((c.SubmissionCertFile == "") == (c.SubmissionKeyFile == ""), "POSTLANE_SUBMISSION_TLS_CERT", "set it together with POSTLANE_SUBMISSION_TLS_KEY")
	require((c.AdminEmail == "") == (c.AdminPassword == ""), "POSTLANE_ADMIN_EMAIL", "set it together with POSTLANE_ADMIN_PASSWORD")
	if _, err := email.Parse(c.AdminEmail); c.AdminEmail != "" && err != nil {
		require(false, "POSTLANE_ADMIN_EMAIL", err.Error())
	}
	if slices.ContainsFunc(c.Relays, func(r Relay) bool { return r.OAuth || r.Bulk.OAuth }) || c.Mailbox.Server.OAuth {
		require(isURL(c.OAuth.TokenURL, "http", "https") && c.OAuth.ClientID != "",
			"POSTLANE_OAUTH_TOKEN_URL", "auth=xoauth2 needs it, and POSTLANE_OAUTH_CLIENT_ID")
	}
	if c.OIDC != (OIDC{}) || c.OIDCOnly {
		issuer, ok := parseURL(c.OIDC.Issuer, "http", "https")
		require(ok && (issuer.Scheme == "https" || IsLoopback(issuer.Hostname())), "POSTLANE_OIDC_ISSUER",
			"single sign-on needs the provider's https URL, such as https://accounts.google.com")
		require(c.OIDC.ClientID != "", "POSTLANE_OIDC_CLIENT_ID", "single sign-on needs it")
	}
	return errors.Join(faults...)
}

// parseURL accepts a URL that has one of the schemes, a host, and a valid port
// or none. It gives no error, since the parser's would repeat a password.
func parseURL(text string, schemes ...string) (u *url.URL, ok bool) {
	u, err := url.Parse(text)
	return u, err == nil && slices.Contains(schemes, u.Scheme) && u.Hostname() != "" && (u.Port() == "" || isPort(u.Port()))
}

func isURL(text string, schemes ...string) bool {
	_, ok := parseURL(text, schemes...)
	return ok
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

func isListenAddress(text string) bool {
	_, port, err := net.SplitHostPort(text)
	return err == nil && isPort(port)
}
