package smtp

import (
	"fmt"
	"regexp"
	"strings"
)

// Scope is what the words of a refusal say that it is about. Words are only a
// hint: "Relay access denied" may be meant for one domain or for all mail.
type Scope int

// The scopes.
const (
	Unknown     Scope = iota
	NoMailbox         // The recipient does not exist.
	Mailbox           // It is full or disabled, or its address is malformed.
	Greylisting       // New mail must come a second time.
	Sender
	Content    // Size, spam or a virus.
	Connection // A limit on what one connection may send.
	Account    // Quota, throttling, suspension or permission.
)

// IsRecipient reports whether the words are about the recipient alone.
func (s Scope) IsRecipient() bool { return s == NoMailbox || s == Mailbox || s == Greylisting }

// wordings holds all that Postlane knows of the words of relays. Each pattern is
// matched against a reply as "550 5.1.1 text", and the first row that matches counts.
var wordings = []struct {
	scope   Scope
	pattern *regexp.Regexp
}{
	{Connection, AnyOf(`(this|one|per|single|same) (smtp )?(connection|session)`)},
	{Account, AnyOf(
		`^(525|530|534|535|538) `, // These ask for a login (RFC 4954); 525 is Brevo's.
		`^\d+ ([45]\.4\.5|4\.3\.1|5\.1\.90|5\.7\.23[23]) `,
		// Microsoft 365 reports on the sender's own mailbox with a recipient's codes.
		`submission\.exception:(outboundspam|(submission)?quotaexceeded)`, `bad outbound sender`,
	)},
	{Sender, AnyOf(`^\d+ 5\.(1\.[78]|2\.252|7\.60|7\.515) `, `sender address`, `send ?as ?denied`, `send as `)},
	{NoMailbox, AnyOf(`^\d+ [45]\.1\.(1|6|10) `, `user unknown|unknown (user|recipient)`, `no such (user|mailbox|recipient)`)},
	{Mailbox, AnyOf(`^\d+ [45]\.(1\.[23]|2\.[12]) `, `(mailbox|inbox) (is )?(full|quota)`, `over ?quota`, `unroute?able`)},
	{Greylisting, AnyOf(`gr[ae]y-?list`)},
	{Content, AnyOf(`^\d+ 5\.3\.4 `, `too (large|big|long)`, `(message|mail) (size|length)`, `size (limit|exceeds)`)},
	{Account, AnyOf(
		`^421 `, `server busy`,
		// Quota and throttling.
		`(sending|send|messages?|e-?mails?|mail|relay|submission|daily|hourly|monthly) (limit|rate)`,
		`quota`, `limit (exceeded|reached)`, `rate.?limit`, `throttl`, `too many (messages|mails|e-?mails|requests|connections)`,
		`credits|emails per hour|messages per (hour|day)`,
		// Suspension.
		`(your|sender'?s?|smtp|sending) account`, `account .*(suspended|blocked|locked)`,
		`sending (is |has been )?(paused|suspended|disabled)`, `not allowed to send`, `tenant has exceeded`,
		// Missing permission to use the relay at all.
		`relay(ing)? (access )?(is )?(denied|not (permitted|allowed))`, `unable to relay`,
		`authentication (is )?required`, `not authenticated`, `not authorized to perform`,
		`unauthorized ip`, `client host rejected`, `not accepted from this ip`,
	)},
	// Rspamd and most milters greylist without saying so.
	{Greylisting, AnyOf(`^4.*(try (again )?later|come back)`)},
	{Sender, AnyOf(
		`sender (identity|domain|signature|verif|rejected|refused|denied|not |is not )`, `(invalid|unknown|bad) (sender|from)`,
		`from.? (address|header|domain)`, `not verified`, `sending domain`, `\b(spf|dkim|dmarc)\b`,
	)},
	{Content, AnyOf(`^\d+ 5\.6\.[01] `, `\bspam\b`, `virus`, `malware`, `\bcontent\b`, `attachment`, `illegal header`)},
}

func scopeOf(r Result) Scope {
	reply := fmt.Sprintf("%d %s %s", r.Code, r.Enhanced, Wording(r.Text))
	for _, row := range wordings {
		// At MAIL the relay does not know the recipient yet.
		if (!row.scope.IsRecipient() || r.Stage != StageSender) && row.pattern.MatchString(reply) {
			return row.scope
		}
	}
	return Unknown
}

// AnyOf matches any of the patterns.
func AnyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(strings.Join(patterns, "|"))
}

// MeansNoMailbox reports whether an enhanced code says that the recipient does not
// exist: a bad mailbox, one that has moved, or a domain with a null MX (RFC 7505).
func MeansNoMailbox(enhanced string) bool {
	return enhanced == "5.1.1" || enhanced == "5.1.6" || enhanced == "5.1.10"
}

var addresses = regexp.MustCompile(`\S*@\S*|https?://\S*`)

// Wording prepares a server's text for a search for words: in lower case, and
// without addresses, or mail to quota@example.com would look like a spent quota.
func Wording(text string) string { return WithoutAddresses(strings.ToLower(text)) }

// WithoutAddresses drops each word of a server's text that is an address or a URL.
func WithoutAddresses(text string) string { return addresses.ReplaceAllString(text, "") }
