package smtp

import (
	"regexp"
	"strings"

	"postlane/internal/writing/plaintext"
)

// PostmarkMetadataKey is the key under which Postmark's notifications return a
// mail's reference.
const PostmarkMetadataKey = "postlane-id"

// referenceHeader names the header whose value a provider repeats in its
// notifications, or is empty for a relay that has none.
func referenceHeader(host string) string {
	host = "." + strings.ToLower(host)
	switch {
	case strings.HasSuffix(host, ".postmarkapp.com"):
		return "X-PM-Metadata-" + PostmarkMetadataKey
	case strings.HasSuffix(host, ".brevo.com"), strings.HasSuffix(host, ".sendinblue.com"):
		return "X-Mailin-custom"
	}
	return ""
}

// Amazon SES answers "Ok" and the local part of the Message-ID that it sets.
var amazonID = regexp.MustCompile(`^Ok ([0-9a-f]{16}-[0-9a-f-]{36}-[0-9]{6})$`)

// relayID finds, in the text of an acceptance, a Message-ID other than ours.
func relayID(text, reference string) string {
	if strings.HasSuffix(text, ">") {
		_, id, _ := strings.Cut(text[:len(text)-1], "queued as <")
		if reference != "" && strings.Contains(id, reference) {
			return ""
		}
		return plaintext.Storable(id)
	}
	if match := amazonID.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
