package document

import (
	"cmp"
	"regexp"
)

// mailchimpTag matches the merge tags that stay in a design copied from
// Mailchimp. To Liquid they are plain text.
var mailchimpTag = regexp.MustCompile(`\*\|([A-Z][^|\n]{0,60})\|\*`)

// liquidOfMailchimpTag has the Liquid that does the work of a tag. It holds no
// double quote, which would end a string in a body of blocks.
var liquidOfMailchimpTag = map[string]string{
	"*|FNAME|*":                  "{{ first_name }}",
	"*|LNAME|*":                  "{{ last_name }}",
	"*|EMAIL|*":                  "{{ email }}",
	"*|UNSUB|*":                  "{{ unsubscribe_url }}",
	"*|UPDATE_PROFILE|*":         "{{ preferences_url }}",
	"*|ARCHIVE|*":                "{{ view_url }}",
	"*|LIST:COMPANY|*":           "{{ brand_name }}",
	"*|LIST:ADDRESS|*":           "{{ brand_address }}",
	"*|LIST:ADDRESSLINE|*":       "{{ brand_address }}",
	"*|HTML:LIST_ADDRESS_HTML|*": "{{ brand_address }}",
	"*|CURRENT_YEAR|*":           "{{ 'now' | date: '%Y' }}",
}

// WithMailchimpTagsReplaced writes in Liquid each tag that has an equal there.
// The others stay, for the review to name.
func (v Variant) WithMailchimpTagsReplaced() Variant {
	for _, text := range []*string{&v.Subject, &v.Preheader, &v.Body} {
		*text = mailchimpTag.ReplaceAllStringFunc(*text, func(tag string) string { return cmp.Or(liquidOfMailchimpTag[tag], tag) })
	}
	return v
}
