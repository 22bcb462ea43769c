package campaign

import (
	"cmp"
	"strings"

	"postlane/internal/audience/segment"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/document"
)

// MaxName is the length of a name, in characters.
const MaxName = 200

// Draft is what an editor writes and chooses.
type Draft struct {
	document.Document
	Name     string
	From     string // Empty for the brand's, like ReplyTo.
	ReplyTo  string
	LayoutID int64 // Zero for the brand's.
	Audience segment.Audience

	Track     bool
	SendAhead bool
	InArchive bool

	UTM         bool   // Links get UTM tags.
	UTMCampaign string // Empty for a tag that is made of the subject.

	AB    *ABTest      // Nil for a campaign with one version.
	Posts *blocks.Feed // Nil unless it comes from a feed.

	// DataFields are merge fields that its owner fills, as a step does "event". They are not stored.
	DataFields []string
}

// Title is the name, or the subject of a campaign that has none.
func (d Draft) Title(lang locale.Lang) string {
	if title := cmp.Or(d.Name, d.Variants[0].Subject); title != "" {
		return title
	}
	return locale.T(lang, "campaign.untitled")
}

// tidy returns the draft as it is stored. It refuses only what cannot be stored,
// since unfinished work must be saved too; Launcher.Check has the other rules.
func (d Draft) tidy() (_ Draft, err error) {
	d.Name, d.From, d.ReplyTo = strings.TrimSpace(d.Name), strings.TrimSpace(d.From), strings.TrimSpace(d.ReplyTo)
	d.UTMCampaign = strings.TrimSpace(d.UTMCampaign)
	if d.Document, err = d.Tidy(); err == nil {
		d.AB, err = d.AB.tidy()
	}
	return d, cmp.Or(err, document.CheckLine("name", d.Name, MaxName), document.CheckLine("utm_campaign", d.UTMCampaign, maxUTMCampaign),
		document.CheckLine("from", d.From, document.MaxLine), document.CheckLine("reply_to", d.ReplyTo, document.MaxLine))
}
