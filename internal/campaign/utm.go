package campaign

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"postlane/internal/writing/plaintext"
	"postlane/internal/writing/render/href"
)

// maxUTMCampaign is the length of the tag utm_campaign, in characters.
const maxUTMCampaign = 100

// Tags returns the UTM tags that the campaign's links get, if any.
func (c Campaign) Tags() href.UTM {
	if !c.UTM {
		return href.UTM{}
	}
	return href.UTM{Source: "newsletter", Medium: "email", Campaign: c.campaignTag(), Content: strings.ToLower(c.Letter())}
}

// Liquid, and whatever else lies between the words of a subject.
var betweenWords = regexp.MustCompile(`(?:\{\{.*?\}\}|\{%.*?%\}|[^\pL\pM\pN])+`)

// campaignTag is made of the subject by default. Readers see the tag, and the name is for the team alone.
func (c Campaign) campaignTag() string {
	return cmp.Or(c.UTMCampaign, asTag(c.Variants[0].Subject), "campaign-"+strconv.FormatInt(c.ID, 10))
}

func asTag(line string) string {
	const size = 60
	return strings.Trim(plaintext.Clip(betweenWords.ReplaceAllString(strings.ToLower(line), "-"), size), "-")
}
