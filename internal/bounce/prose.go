package bounce

import (
	"cmp"
	"regexp"
	"strings"

	"postlane/internal/smtp"
	"postlane/internal/writing/plaintext"
)

// qmail, Yahoo, older Exim and others report in sentences, and then quote the mail.
var (
	tellsOfDelay = smtp.AnyOf(
		`not yet been delivered`, `(has been|is) delayed`, `warning message only`, `will (be retried|keep trying|retry)`,
		`attempts will continue`, `(still|continue|continue to) (try|retry)`, `do not need to resend`,
	)
	tellsOfFailure = smtp.AnyOf(
		`(could not|couldn't|cannot|can't) be delivered`, `(unable|wasn't able|not able|failed) to deliver`,
		`failed permanently`, `permanent (fatal )?(error|failure)`, `error has occurred while attempting to deliver`,
		`undeliverable`, `did not reach`, `wasn't delivered`, `was rejected`, `failed addresses`, `delivery (has )?failed`,
	)
	startOfCopy = regexp.MustCompile(`(?im)^(received|return-path|dkim-signature|message-id|x-postlane-id):|^from \S+@|^> ` +
		`|^.*(copy of (the|your) (original )?message|message (text|headers) follows?|-- ?original message|original message (headers|follows))`)
	repeatedSubject = regexp.MustCompile(`(?im)^[ \t]*(subject|the subject of the message is):.*$`)

	anyAddress = regexp.MustCompile(`[^\s<>"():;,\[\]]+@[^\s<>"'():;,\[\]]*[\pL\d]`)
	// A failed address opens a line, or else closes one that introduces it.
	listedAddress     = regexp.MustCompile(`(?m)^[ \t]*["<]?(` + anyAddress.String() + `)`)
	introducedAddress = regexp.MustCompile(`(?i)(?:recipient|address|delivered to):? +<?(` + anyAddress.String() + `)`)
)

// cutAtCopy parts a server's explanation from the mail that it quotes, whose
// words must not be taken for the server's.
func cutAtCopy(text string) (explanation, quoted string) {
	explanation = text
	if at := startOfCopy.FindStringIndex(text); at != nil {
		explanation, quoted = text[:at[0]], text[at[0]:]
	}
	return repeatedSubject.ReplaceAllString(explanation, ""), quoted
}

// proseNotices reads a report that follows no standard. Failed is the value of
// its X-Failed-Recipients header.
func proseNotices(explanation, failed string) []Notice {
	failed, _, _ = strings.Cut(failed, ",")
	recipient := cmp.Or(addressIn(failed).String(), submatch(listedAddress, explanation), submatch(introducedAddress, explanation))
	wording := smtp.Wording(plaintext.OneLine(explanation))
	words := cmp.Or(passageAbout(recipient, explanation), explanation)

	var notice Notice
	switch {
	case recipient == "" && failed == "":
		return nil
	case tellsOfDelay.MatchString(wording):
		notice = Notice{Kind: Delayed, Reason: reasonOf(words)}
	case failed != "", tellsOfFailure.MatchString(wording):
		notice = failure("", words)
	default:
		return nil
	}
	notice.Recipient = addressIn(recipient)
	return []Notice{notice}
}

// passageAbout returns the explanation from its first mention of an address up to
// the next recipient that it lists.
func passageAbout(address, explanation string) string {
	at := strings.Index(explanation, address)
	if address == "" || at < 0 {
		return ""
	}
	passage := explanation[at:]
	for _, match := range listedAddress.FindAllStringSubmatchIndex(passage, maxNotices) {
		if other := passage[match[2]:match[3]]; other != address && opensEntry(passage[match[3]:]) {
			return passage[:match[0]]
		}
	}
	return passage
}

// opensEntry tells a listed recipient from an address that a reply happens to
// have at the start of a wrapped line.
func opensEntry(afterAddress string) bool {
	rest, _, _ := strings.Cut(afterAddress, "\n")
	return strings.TrimSpace(rest) == "" || strings.TrimSpace(rest) == ">:" || strings.HasPrefix(rest, ":")
}

func submatch(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
