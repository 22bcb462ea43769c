package importer

import (
	"path"
	"regexp"
	"slices"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
)

// Origin is the program that exported a table, or empty.
type Origin string

// The origins that the code knows by name. words/products.toml has them all.
const (
	Mailchimp Origin = "Mailchimp"
	Listmonk  Origin = "listmonk"
	Google    Origin = "Google Contacts"
	Outlook   Origin = "Outlook"
)

// product is an entry of products.toml, which explains it.
type product struct {
	Name         Origin
	Marks        [][]string
	Columns      map[Use][]string
	Statuses     map[contact.Status][]string
	IsMailer     bool `toml:"is_mailer"`
	Spelling     field.Spelling
	TagSeparator string `toml:"tag_separator"`
}

var products = readWords[struct{ Product []product }]("products.toml").Product

func (o Origin) product() product {
	if i := slices.IndexFunc(products, func(p product) bool { return p.Name == o }); i >= 0 && o != "" {
		return products[i]
	}
	return product{}
}

// IsMailer reports whether an opt-out in the program's export is from all mail.
func (o Origin) IsMailer() bool { return o.product().IsMailer }

// isOwnExport recognises the columns that contact.Export starts with.
func isOwnExport(header []string) bool {
	start := []string{"email", "first_name", "last_name", "status"}
	return len(header) >= len(start) && slices.Equal(header[:len(start)], start)
}

// recognise takes the folded names of a table's columns.
func recognise(names []string) product {
	isMissing := func(name string) bool { return !slices.Contains(names, fold(name)) }
	for _, candidate := range products {
		for _, mark := range candidate.Marks {
			if !slices.ContainsFunc(mark, isMissing) {
				return candidate
			}
		}
	}
	return product{}
}

// mailchimpFile matches the folded names that Mailchimp gives its files, such
// as cleaned_email_audience_export_1a2b.csv.
var mailchimpFile = regexp.MustCompile(`^(subscribed|unsubscribed|cleaned|nonsubscribed|archived|transactional|smsonly)\w*export`)

// mailchimpStatus is the state of everybody in one of Mailchimp's files, which
// says it by its choice of columns or by its name. It is empty if neither does.
func mailchimpStatus(file string, names []string) contact.Status {
	// Subscribers have LAST_CHANGED, and so has a file merged from all states.
	isOneState := !slices.Contains(names, "lastchanged")
	state := mailchimpFile.FindStringSubmatch(fold(path.Base(file)))
	switch {
	case isOneState && slices.Contains(names, "unsubtime"):
		return contact.Unsubscribed
	case isOneState && slices.Contains(names, "cleantime"):
		return contact.Bounced
	case state == nil:
		return ""
	case state[1] == "smsonly":
		return contact.Unconfirmed
	}
	status, _ := parseStatus(state[1])
	return status
}
