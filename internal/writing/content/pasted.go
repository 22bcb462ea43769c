package content

import (
	"context"
	"encoding/base64"
	"regexp"
	"strconv"
	"strings"

	"postlane/internal/platform/db"
	"postlane/internal/platform/link"
	"postlane/internal/platform/problem"
)

// maxPastedImages keeps one save short.
const maxPastedImages = 50

// pastedImage matches the start of a "data:" address where HTML, CSS, Markdown
// or a block would have it. Some JSON encoders write "/" as "\/".
var pastedImage = regexp.MustCompile(`(?i)["'(=](data:image\\?/(?:png|jpe?g|gif|webp);base64,)`)

// StorePastedImages makes an upload of each image that a body carries in a
// "data:" address, which Gmail would not show, and returns the body with the
// uploads' addresses. Its problems are in the field "body".
func StorePastedImages(ctx context.Context, q db.Querier, links link.Builder, body string) (string, error) {
	if !strings.Contains(body, "base64,") {
		return body, nil
	}
	var stored strings.Builder
	for count := 0; ; count++ {
		match := pastedImage.FindStringSubmatchIndex(body)
		if match == nil {
			break
		}
		if count == maxPastedImages {
			return "", problem.TooLarge("body", "content.too_many_pasted", "Limit", strconv.Itoa(maxPastedImages))
		}
		encoded, rest := cutBase64(body[match[3]:])
		data, err := base64.RawStdEncoding.DecodeString(encoded)
		if err != nil {
			return "", problem.At(problem.Invalid("body", "picture.damaged"), "content.in_pasted", "Number", strconv.Itoa(count+1))
		}
		image, err := SaveImage(ctx, q, "pasted", data)
		if err != nil {
			return "", problem.At(problem.InField("body", err), "content.in_pasted", "Number", strconv.Itoa(count+1))
		}
		stored.WriteString(body[:match[2]] + links.URL(image.Path))
		body = rest
	}
	return stored.String() + body, nil
}

// cutBase64 returns the digits at the start of a text, without their line
// breaks and padding, and what follows them.
func cutBase64(text string) (digits, rest string) {
	var found strings.Builder
	for ; text != ""; text = text[1:] {
		switch c := text[0]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', c == '+', c == '/':
			found.WriteByte(c)
		case c != '=' && c != '\n' && c != '\r' && !strings.HasPrefix(text, `\/`):
			return found.String(), text
		}
	}
	return found.String(), ""
}
