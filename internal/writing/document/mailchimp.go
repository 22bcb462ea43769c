package document

import "regexp"

// mailchimpTag matches the merge tags that stay in a design copied from
// Mailchimp. To Liquid they are plain text.
var mailchimpTag = regexp.MustCompile(`\*\|([A-Z][^|\n]{0,60})\|\*`)

// fieldOfMailchimpTag returns the field that does the work of a tag, or "".
func fieldOfMailchimpTag(name string) string {
	switch name {
	case "FNAME":
		return "first_name"
	case "LNAME":
		return "last_name"
	case "EMAIL":
		return "email"
	case "UNSUB":
		return "unsubscribe_url"
	case "UPDATE_PROFILE":
		return "preferences_url"
	case "ARCHIVE":
		return "view_url"
	case "LIST:COMPANY":
		return "brand_name"
	case "LIST:ADDRESS", "LIST:ADDRESSLINE", "HTML:LIST_ADDRESS_HTML":
		return "brand_address"
	}
	return ""
}
