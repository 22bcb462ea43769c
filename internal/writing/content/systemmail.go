package content

import (
	"maps"
	"slices"

	"postlane/internal/platform/locale"
	"postlane/internal/writing/render"
)

// SystemMail names a mail that Postlane sends by itself. Each takes the fields
// email, first_name and last_name, and those listed here.
type SystemMail string

// The system mails.
const (
	Reset            SystemMail = "reset"             // reset_url, minutes
	Invitation       SystemMail = "invitation"        // invitation_url, inviter, role, days
	Confirmation     SystemMail = "confirmation"      // confirm_url, lists
	Preferences      SystemMail = "preferences"       // preferences_url, minutes
	CampaignFinished SystemMail = "campaign_finished" // report_url, campaign, sent, failed, skipped
	CampaignPaused   SystemMail = "campaign_paused"   // report_url, campaign, reason
)

// SystemMails lists them all.
func SystemMails() []SystemMail {
	return []SystemMail{Confirmation, Reset, Preferences, Invitation, CampaignFinished, CampaignPaused}
}

// Langs lists the languages that the mail comes in.
func (m SystemMail) Langs() []locale.Lang {
	if m == Confirmation || m == Preferences || m == Reset {
		return locale.ReaderLangs()
	}
	return locale.Langs()
}

// linkField names the link without which the mail is of no use.
func (m SystemMail) linkField() string {
	switch m {
	case Reset, Invitation, Preferences:
		return string(m) + "_url"
	case Confirmation:
		return "confirm_url"
	}
	return "report_url"
}

// The reader whom previews show.
const (
	SampleFirstName = "Ana"
	SampleLastName  = "Martin"
	SampleEmail     = "ana@example.com"
)

// SampleReader returns the fields of the reader whom previews show.
func SampleReader() render.Fields {
	return render.Fields{render.FieldFirstName: SampleFirstName, render.FieldLastName: SampleLastName, render.FieldEmail: SampleEmail}
}

const sampleLink = "https://example.com/the-link"

// Sample returns every field of the mail, with values for a preview.
func (m SystemMail) Sample(lang locale.Lang) render.Fields {
	fields := SampleReader()
	fields[m.linkField()] = sampleLink
	switch m {
	case Reset, Preferences:
		fields["minutes"] = 60
	case Invitation:
		fields["inviter"], fields["role"], fields["days"] = "admin@example.com", locale.T(lang, "content.sample_role"), 7
	case Confirmation:
		fields["lists"] = locale.T(lang, "content.sample_list")
	case CampaignFinished:
		fields["campaign"] = locale.T(lang, "content.sample_campaign")
		fields["sent"], fields["failed"], fields["skipped"] = 9982, 6, 12
	case CampaignPaused:
		fields["campaign"], fields["reason"] = locale.T(lang, "content.sample_campaign"), locale.T(lang, "content.sample_reason")
	}
	return fields
}

// FieldNames lists the fields of the mail.
func (m SystemMail) FieldNames() []string { return slices.Sorted(maps.Keys(m.Sample(locale.English))) }
