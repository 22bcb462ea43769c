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
	"postlane/internal/locale"
	"postlane/internal/render"
)

// Archive shows a stored campaign with no reader's data. Its subject is the public title.
func (p *Press) Archive(ctx context.Context, c campaign.Campaign, lang locale.Lang) (render.Preview, error) {
	return p.anonymous(ctx, c.ID, c.Revision, lang)
}

func (p *Press) anonymous(ctx context.Context, id int64, revision int, lang locale.Lang) (render.Preview, error) {
	e, err := p.edition(ctx, id, revision, finalVersion, inArchive)
	if err != nil {
		return render.Preview{}, err
	}
	template, err := e.template(lang)
	if err != nil {
		return render.Preview{}, err
	}
	fields := render.Fields{render.FieldPreferencesURL: p.links.URL("/preferences")}
	if e.campaign.Public() {
		fields[render.FieldViewURL] = p.links.URL("/archive/" + strconv.FormatInt(id, 10))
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
