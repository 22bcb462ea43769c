package newsletter

import (
	"cmp"
	"context"
	"maps"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/mimemail"
)

// Preview shows a campaign, saved or not, with a contact's fields, or with
// those of a sample reader if contactID is 0. Its links are not tracked and
// act for nobody, so that staff cannot unsubscribe the contact by trying them.
func (n *Composer) Preview(ctx context.Context, c campaign.Campaign, lang locale.Lang, contactID int64) (render.Preview, error) {
	_, preview, err := n.preview(ctx, c, lang, contactID, nil)
	return preview, err
}

func (n *Composer) preview(ctx context.Context, c campaign.Campaign, lang locale.Lang, contactID int64, instead render.Fields) (*edition, render.Preview, error) {
	branding, err := n.library.Current(ctx, n.db)
	if err != nil {
		return nil, render.Preview{}, err
	}
	reader, err := n.reader(ctx, contactID)
	if err != nil {
		return nil, render.Preview{}, err
	}
	data, err := n.eventFields(ctx, c, 0)
	if err != nil {
		return nil, render.Preview{}, err
	}
	maps.Copy(data, instead)
	e := n.newEdition(c, branding, onScreen, mimemail.Files{})
	preview, err := n.show(e, lang, reader, link.Recipient{CampaignID: c.ID}, data)
	return e, preview, err
}

// View shows a recipient's own mail, untracked. Once the contact is deleted it
// shows what the archive would.
func (n *Composer) View(ctx context.Context, recipient link.Recipient) (render.Preview, error) {
	states, err := campaign.States(ctx, n.db, []int64{recipient.CampaignID})
	if err != nil {
		return render.Preview{}, err
	}
	revision := states[recipient.CampaignID].Revision
	reader, err := n.reader(ctx, recipient.ContactID)
	if problem.Is(err, problem.KindNotFound) {
		e, err := n.edition(ctx, recipient.CampaignID, revision, finalVersion, inArchive)
		if err != nil {
			return render.Preview{}, err
		}
		return e.anonymous("", e.campaign.Public())
	}
	if err != nil {
		return render.Preview{}, err
	}
	version, err := campaign.VersionSentTo(ctx, n.db, recipient.CampaignID, recipient.ContactID)
	if err != nil {
		return render.Preview{}, err
	}
	e, err := n.edition(ctx, recipient.CampaignID, revision, version, onScreen)
	if err != nil {
		return render.Preview{}, err
	}
	data, err := n.eventFields(ctx, e.campaign, recipient.ContactID)
	if err != nil {
		return render.Preview{}, err
	}
	return n.show(e, reader.Language, reader, recipient, data)
}

// show renders an edition for a reader. The fields in instead replace theirs.
func (n *Composer) show(e *edition, lang locale.Lang, reader segment.Reader, recipient link.Recipient, instead render.Fields) (render.Preview, error) {
	template, err := e.template(cmp.Or(lang, reader.Language))
	if err != nil {
		return render.Preview{}, err
	}
	fields := e.fields(template, reader, recipient, e.links.Unsubscribe(recipient))
	maps.Copy(fields, instead)
	return template.Preview(render.Reader{Fields: fields})
}

func (n *Composer) reader(ctx context.Context, contactID int64) (segment.Reader, error) {
	if contactID == 0 {
		return segment.Reader{Email: content.SampleEmail, FirstName: content.SampleFirstName, LastName: content.SampleLastName}, nil
	}
	c, err := contact.Get(ctx, n.db, contactID)
	return segment.Reader{Email: c.Email, FirstName: c.FirstName, LastName: c.LastName, Language: c.Language, Fields: c.Fields, Meanings: c.Meanings}, err
}
