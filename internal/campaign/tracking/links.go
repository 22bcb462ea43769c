// Package tracking signs the links and the pixel of a tracked campaign or message, and
// counts what readers do with them.
//
// A tracked link is /c/READER/DESTINATION/SIGNATURE. It carries its own
// destination, so the redirect needs no database and outlives the campaign.
// Reader and destination are signed apart: a mail then costs one signature,
// however many links it has.
package tracking

import (
	"encoding/base64"
	"strings"

	"postlane/internal/platform/link"
	"postlane/internal/platform/token"
	"postlane/internal/sending/delivery"
	"postlane/internal/writing/render"
)

// The paths under which the site takes clicks and opens.
const (
	ClickPath = "/c/"
	OpenPath  = "/o/"
)

// A longer destination stays untracked: Outlook cuts links near 2,080 bytes.
const maxDestination = 1400

const (
	readerPurpose      = "tracked reader"
	messagePurpose     = "tracked message"
	destinationPurpose = "tracked link to "
)

// Links makes and reads tracked addresses.
type Links struct {
	clickURL, openURL string
	signer            *token.Signer
}

// NewLinks returns Links under the site's address.
func NewLinks(site link.Builder, signer *token.Signer) Links {
	return Links{clickURL: site.URL(ClickPath), openURL: site.URL(OpenPath), signer: signer}
}

// For returns the addresses that name one reader.
func (l Links) For(r link.Recipient) render.Tracking {
	return l.of(l.signer.Sign(readerPurpose, r.CampaignID, r.ContactID))
}

// Track makes one recipient's copy of a transactional message tell of opens and clicks.
func (l Links) Track(content *render.Literal, mail delivery.Mail) {
	reader := l.of(l.signer.Sign(messagePurpose, mail.ID, mail.CreatedAt.Unix()))
	content.Track(reader, func(destination, name string) string { return l.Sign(0, destination, name) })
}

func (l Links) of(reader string) render.Tracking {
	return render.Tracking{ClickURL: l.clickURL + reader + "/", PixelURL: l.openURL + reader}
}

// Sign returns the end of a tracked link, or "" for one that is too long. The
// name is what reports call the link. It mostly starts as the destination does,
// so only the rest of it travels, after a line end.
func (l Links) Sign(campaignID int64, destination, name string) string {
	common := 0
	for common < min(len(destination), len(name)) && destination[common] == name[common] {
		common++
	}
	carried := destination
	if name != destination || strings.Contains(destination, "\n") {
		carried += "\n" + name[common:]
	}
	if len(carried) > maxDestination {
		return ""
	}
	signed := base64.RawURLEncoding.AppendEncode(make([]byte, 0, 256), []byte(carried))
	return string(l.signer.Append(append(signed, '/'), destinationPurpose+carried, campaignID, int64(common)))
}

// ReadOpen verifies what follows OpenPath.
func (l Links) ReadOpen(path string) (Reader, bool) {
	if ids, ok := l.signer.Verify(readerPurpose, path, 2); ok {
		return Reader{CampaignID: ids[0], ContactID: ids[1]}, true
	}
	if ids, ok := l.signer.Verify(messagePurpose, path, 2); ok {
		return Reader{mailID: ids[0], storedAt: ids[1]}, true
	}
	return Reader{}, false
}

// Reader is whom a tracked address names: a contact who got a campaign, or else one mail of a message.
type Reader struct {
	CampaignID, ContactID int64

	mailID   int64
	storedAt int64 // In Unix seconds. A restored backup gives ids out again.
}

// Click is a tracked link that was followed.
type Click struct {
	Reader
	Destination string
	// URL names the link in reports. It is the same for every reader.
	URL string
}

// ReadClick verifies what follows ClickPath.
func (l Links) ReadClick(path string) (Click, bool) {
	reader, rest, _ := strings.Cut(path, "/")
	encoded, signature, _ := strings.Cut(rest, "/")
	recipient, ok := l.ReadOpen(reader)
	carried, err := base64.RawURLEncoding.Strict().DecodeString(encoded)
	if !ok || err != nil {
		return Click{}, false
	}
	ids, ok := l.signer.Verify(destinationPurpose+string(carried), signature, 2)
	if !ok || ids[0] != recipient.CampaignID {
		return Click{}, false
	}
	destination, nameEnd, common := string(carried), "", int(ids[1])
	if end := strings.LastIndexByte(destination, '\n'); end >= 0 {
		destination, nameEnd = destination[:end], destination[end+1:]
	} else if common < len(destination) { // A personal link in older mail tells only where the reader's data starts.
		nameEnd = "…"
	}
	return Click{Reader: recipient, Destination: destination, URL: destination[:common] + nameEnd}, true
}
