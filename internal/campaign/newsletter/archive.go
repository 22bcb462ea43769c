package newsletter

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"

	"postlane/internal/campaign"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/mimemail"
)

// ForArchive shows each language of a campaign with no reader's data, and
// without a built-in layout. Their subjects are the public titles.
func (n *Composer) ForArchive(ctx context.Context, c campaign.Campaign) ([]render.Preview, error) {
	branding, err := n.library.Current(ctx, n.db)
	if err != nil {
		return nil, err
	}
	c.Snapshot = branding.Of(c.Audience.BrandID).ForWeb(c.Snapshot, c.LayoutID)
	e, mails := n.newEdition(c, branding, inArchive, mimemail.Files{}), make([]render.Preview, len(c.Variants))
	for i, v := range c.Variants {
		if mails[i], err = e.anonymous(v.Language, true); err != nil {
			return nil, document.InVariant(i, err)
		}
	}
	return mails, nil
}

// anonymous shows an edition for the medium inArchive.
func (e *edition) anonymous(lang locale.Lang, isPublic bool) (render.Preview, error) {
	template, err := e.template(lang)
	if err != nil {
		return render.Preview{}, err
	}
	fields := render.Fields{render.FieldPreferencesURL: e.links.URL("/preferences")}
	if isPublic {
		fields[render.FieldViewURL] = e.links.URL("/archive/" + strconv.FormatInt(e.campaign.ID, 10))
	}
	mail, err := template.Preview(render.Reader{Fields: fields})
	if err != nil {
		return mail, err
	}
	v := e.campaign.Variant(lang)
	if v.Title == "" && strings.Contains(v.Subject, "{") {
		mail.Subject = closeGaps(mail.Subject)
	}
	if strings.Contains(v.Preheader, "{") {
		mail.Preheader = closeGaps(mail.Preheader)
	}
	mail.HTML = forAnyone(mail.HTML, mail.Subject)
	return mail, nil
}

var (
	strayAtEnds  = regexp.MustCompile(`^[\pZ,;:!?.–—-]+|[\pZ,;:–—-]+$`)
	strayInside  = regexp.MustCompile(`(?:,\pZ*|\pZ+)([,.])|,\pZ*([!?])`)
	doubleSpaces = regexp.MustCompile(` {2,}`)
)

// closeGaps mends a line whose fields were empty: ", the sale is on" becomes
// "The sale is on", and "Welcome, !" becomes "Welcome!".
func closeGaps(line string) string {
	mended := strayInside.ReplaceAllString(doubleSpaces.ReplaceAllString(line, " "), "$1$2")
	trimmed := strayAtEnds.ReplaceAllString(mended, "")
	if strings.HasPrefix(mended, trimmed) {
		return trimmed
	}
	first, size := utf8.DecodeRuneInString(trimmed)
	return string(unicode.ToTitle(first)) + trimmed[size:]
}

// forAnyone gives a mail its public title, and turns the links that only a
// reader has, and which are thus empty, into plain text.
func forAnyone(mail, title string) string {
	var out strings.Builder
	tokens, inTitle := html.NewTokenizer(strings.NewReader(mail)), false
	for tokens.Next() != html.ErrorToken {
		raw := string(tokens.Raw())
		token := tokens.Token()
		switch {
		case inTitle && token.Type == html.TextToken:
			raw = html.EscapeString(title)
		case token.Type == html.StartTagToken && token.Data == "a":
			if i := slices.IndexFunc(token.Attr, isEmptyLink); i >= 0 {
				token.Attr = slices.Delete(token.Attr, i, i+1)
				raw = token.String()
			}
		}
		inTitle = token.Type == html.StartTagToken && token.Data == "title"
		out.WriteString(raw)
	}
	return out.String()
}

func isEmptyLink(a html.Attribute) bool { return a.Key == "href" && strings.TrimSpace(a.Val) == "" }
