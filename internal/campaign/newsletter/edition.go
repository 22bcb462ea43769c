package newsletter

import (
	"cmp"
	"sync"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/segment"
	"postlane/internal/automation"
	"postlane/internal/campaign"
	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/content"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/mimemail"
)

// medium is where an edition is read.
type medium int

const (
	byMail    medium = iota // With attachments, and tracked if the campaign is.
	onScreen                // A preview, a test or "view in browser".
	inArchive               // By anyone, so without an unsubscribe link.
)

// edition is one revision of a campaign, compiled with one version of the branding.
type edition struct {
	campaign      campaign.Campaign
	from, replyTo mimemail.Mailbox
	envelopeFrom  string
	links         link.Builder // To the brand's pages.
	senderProblem error
	// One for each variant, compiled on first use.
	templates []func() (*render.Template, error)
}

func (n *Composer) newEdition(c campaign.Campaign, branding *content.Branding, m medium, files mimemail.Files) *edition {
	brand := branding.Of(c.Audience.BrandID).Brand
	e := &edition{campaign: c, links: brand.Links(n.links)}
	from, fromProblem := mimemail.ParseMailbox("from", c.From)
	replyTo, replyToProblem := mimemail.ParseMailbox("reply_to", c.ReplyTo)
	e.from, e.replyTo, e.senderProblem = cmp.Or(from, brand.Sender(n.sender)), cmp.Or(replyTo, brand.Replies()), cmp.Or(fromProblem, replyToProblem)
	e.envelopeFrom = e.from.Address.Wire()
	for i, v := range c.Variants {
		source := c.Source(i)
		source.Design, source.Files, source.Newsletter = c.Design(branding), files, m != inArchive
		if m == inArchive {
			source.Subject = cmp.Or(v.Title, v.Subject)
		} else {
			source.UTM = c.Tags()
		}
		if c.AutomationID != 0 && m == byMail {
			source.DataField = automation.EventField
		}
		if c.Track && m == byMail {
			source.SignLink = func(destination, name string) string { return n.tracking.Sign(c.ID, destination, name) }
		}
		e.templates = append(e.templates, sync.OnceValues(func() (*render.Template, error) { return render.Compile(source) }))
	}
	return e
}

func (e *edition) template(lang locale.Lang) (*render.Template, error) {
	return e.templates[e.campaign.VariantIndex(lang)]()
}

// fields are what a template knows of a reader, with links that act for recipient.
func (e *edition) fields(template *render.Template, reader segment.Reader, recipient link.Recipient, unsubscribeURL string) render.Fields {
	fields := render.Fields{}
	for name := range reader.Fields {
		if template.Uses(name) {
			fields[name] = contact.FieldValue(name, reader.Fields, reader.Meanings)
		}
	}
	fields[render.FieldEmail] = reader.Email
	fields[render.FieldFirstName] = reader.FirstName
	fields[render.FieldLastName] = reader.LastName
	fields[render.FieldUnsubscribeURL] = unsubscribeURL
	if template.Uses(render.FieldPreferencesURL) {
		fields[render.FieldPreferencesURL] = e.links.Preferences(recipient)
	}
	if template.Uses(render.FieldViewURL) {
		fields[render.FieldViewURL] = e.links.View(recipient)
	}
	return fields
}
