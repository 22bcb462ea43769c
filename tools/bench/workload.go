package main

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"postlane/internal/testenv/relay"
)

// readerAddress scatters the addresses, as those of a real list are.
func readerAddress(number int) string {
	return fmt.Sprintf("%06x.reader-%d@mail%d.example.com", number*2654435761%(1<<24), number, number%97)
}

func readerNumber(address string) (int, bool) {
	_, rest, _ := strings.Cut(address, ".reader-")
	digits, _, _ := strings.Cut(rest, "@")
	number, err := strconv.Atoi(digits)
	return number, err == nil
}

// readerMark is a reader's first name, which no other reader's contains.
func readerMark(number int) string { return "Reader" + strconv.Itoa(number) + "x" }

// contactsFile writes a header, and then one line of the format for each
// reader: the address, first name, last name and city.
func contactsFile(header, format string, count int) []byte {
	lastNames := []string{"Martin", "Nguyen", "O'Brien", "Lefèvre", "Müller", "Diallo", "Silva"}
	cities := []string{"Oslo", "Besançon", "Porto", "Kraków", "Dakar"}
	file := bytes.NewBufferString(header + "\n")
	for number := range count {
		fmt.Fprintf(file, format+"\n", readerAddress(number), readerMark(number), lastNames[number%len(lastNames)], cities[number%len(cities)])
	}
	return file.Bytes()
}

// dialect is how a product's templates say things.
type dialect struct {
	firstName, lastName, city, unsubscribe string
	linkSuffix, pixel                      string
	// logic is a loop and a condition on the reader's data.
	logic string
}

// letter is a campaign's content.
type letter struct {
	name      string
	size      int // Of the HTML, in bytes.
	links     int
	withLogic bool
	signed    bool
	asBlocks  bool // For Postlane alone.
}

var standardLetter = letter{name: "10 KB", size: 10_000, links: 5}

const paragraph = "The harbour road reopens on Monday, and the café by the station has a new owner. " +
	"The library stays open until nine this winter, the choir is looking for tenors, and the market moves back to the square."

// write returns the subject, a whole HTML document and a text part. Postlane
// derives its own text part, with all the text, so listmonk is given as much.
func (l letter) write(d dialect) (subject, html, text string) {
	greeting := d.firstName + " " + d.lastName + ", here is the news from " + d.city + "."
	var page, plain strings.Builder
	page.WriteString("<!doctype html>\n<html><head><meta charset=\"utf-8\"><title>News</title></head>\n<body>\n<p>\n" + greeting + "</p>\n")
	plain.WriteString(greeting + "\n\n")
	if l.withLogic {
		page.WriteString(d.logic + "\n")
	}
	for link := range l.links {
		target := fmt.Sprintf("https://example.org/articles/%d?from=news%s", link, d.linkSuffix)
		fmt.Fprintf(&page, "<p><a href=\"%s\">Article %d</a></p>\n", target, link)
		fmt.Fprintf(&plain, "Article %d: %s\n\n", link, target)
	}
	for page.Len() < l.size-600 {
		page.WriteString(`<table role="presentation" width="100%" cellpadding="0" cellspacing="0" style="border-collapse:collapse;background-color:#ffffff">` + "\n" +
			`<tr><td align="left" valign="top" style="padding:12px 24px;border-bottom:1px solid #e5e7eb;font-family:Helvetica,Arial,sans-serif">` + "\n" +
			`<h2 style="margin:0 0 8px;font-size:20px;line-height:28px;font-weight:600;color:#111827">This week</h2>` + "\n" +
			`<p style="margin:0;font-size:16px;line-height:24px;color:#374151">` + paragraph + "</p>\n</td></tr></table>\n")
		plain.WriteString("This week\n\n" + paragraph + "\n\n")
	}
	page.WriteString(`<p><a href="` + d.unsubscribe + `">Unsubscribe</a></p>` + d.pixel + "\n</body></html>\n")
	plain.WriteString("Unsubscribe: " + d.unsubscribe + "\n")
	return "News for " + d.firstName, page.String(), plain.String()
}

// blocks returns a block document of about the letter's size: a greeting, and
// then rows of two products with a link each.
func (l letter) blocks() string {
	sections := []string{`{"background": "tint", "columns": [{"blocks": [{"type": "logo"}, {"type": "text", "text":
		"<p>\n<span data-field='first_name' data-fallback='Reader'></span> {{ last_name }}, here is the news from {{ city }}.</p><p>` + paragraph + `</p>"}]}]}`}
	product := func(number int) string {
		return fmt.Sprintf(`{"blocks": [{"type": "card", "image": {"url": "https://example.net/%d.jpg", "alt": "A product"}, "title": "This week",
			"text": "%s", "price": "€24", "label": "Buy", "url": "https://example.org/articles/%[1]d?from=news"}]}`, number, paragraph)
	}
	for number := 0; number < l.links/2; number += 2 { // A card links its picture and its button.
		sections = append(sections, `{"layout": "1-1", "columns": [`+product(number)+`, `+product(number+1)+`]}`)
	}
	return `{"version": 1, "sections": [` + strings.Join(sections, ", ") + `]}`
}

// check looks at a decoded mail.
func (l letter) check(mail relay.Message) error {
	links, untracked := strings.Count(mail.HTML, " href="), strings.Count(mail.HTML, `href="https://example.org`)
	if l.asBlocks {
		links -= 2 // Its footer also leads to the preferences and to the browser.
	}
	switch {
	case len(mail.HTML) < l.size-600 || mail.Text == "" || strings.Contains(mail.HTML+mail.Text, "{{"):
		return fmt.Errorf("it has %d bytes of HTML and %d of text, or a raw tag", len(mail.HTML), len(mail.Text))
	case links != l.links+1 || untracked > 0 || !strings.Contains(mail.HTML, "<img"):
		return fmt.Errorf("it has %d links, %d of them untracked, or no pixel", links, untracked)
	case mail.Header.Get("List-Unsubscribe-Post") == "":
		return errors.New("it has no one-click header")
	case l.signed && mail.Header.Get("DKIM-Signature") == "":
		return errors.New("it is not signed")
	default:
		return nil
	}
}

// receipt is a transactional mail for a first name.
func receipt(firstName string) (subject, html string) {
	return "Receipt for " + firstName, "<!doctype html>\n<html><body><p>\n" + firstName + ", thank you for your order.</p>\n<p>" + paragraph + "</p></body></html>"
}
