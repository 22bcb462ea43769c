package shape

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"postlane/internal/writing/render/dom"
	"postlane/internal/writing/render/href"
	"postlane/internal/writing/render/marker"
)

var urlAttributes = []string{"href", "src", "background", "action", "formaction", "poster", "cite", "data", "xlink:href"}

// html writes a document, with each value escaped for its place. It leaves out
// scripts, which no mail client runs and spam filters count against a mail.
func (c *cutter) html(document string) error {
	inScript := false
	for t := range dom.Tokens(document) {
		var err error
		switch {
		case inScript:
			if inScript = !t.Closes(atom.Script); !inScript {
				c.write(" ") // Without it, a "<" before the script would join what follows into a tag.
			}
		case t.IsStart():
			all := t.Attributes()
			// Gmail reads its annotations from JSON-LD.
			if inScript = t.Tag == atom.Script && all.Get("type") != "application/ld+json"; !inScript {
				err = c.startTag(t, all)
			}
		case isForOutlook(t):
			c.write(outlookStart)
			err = c.html(t.Raw[len(outlookStart) : len(t.Raw)-len(outlookEnd)])
			c.write(outlookEnd)
		case t.Inside == atom.Style || t.Inside == atom.Script:
			c.text(t.Raw, appendCode)
		case t.Kind == html.TextToken && t.Inside == 0:
			c.text(t.Raw, appendHTML)
		default:
			c.text(t.Raw, appendAttribute)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

const outlookStart, outlookEnd = "<!--[if", "<![endif]-->"

// isForOutlook recognises a conditional comment, whose content Outlook shows.
func isForOutlook(t *dom.Token) bool {
	return t.Kind == html.CommentToken && strings.HasPrefix(t.Raw, outlookStart) && strings.HasSuffix(t.Raw, outlookEnd) &&
		strings.Count(t.Raw, "<!--") == 1
}

func (c *cutter) startTag(t *dom.Token, all dom.Attributes) error {
	// The part is in UTF-8 whatever Word declared, and some clients believe the tag.
	if t.Tag == atom.Meta && declaresOtherCharset(all) {
		c.write(`<meta http-equiv="Content-Type" content="text/html; charset=utf-8"` + t.Closing())
		return nil
	}
	trackable := (t.Tag == atom.A || t.Tag == atom.Area || strings.HasPrefix(t.Name, "v:")) && all.Has("href") && !all.Has(href.NoTrack)
	needsWork := (trackable && c.links.apply()) || strings.Contains(t.Raw, marker.Start) || slices.ContainsFunc(all, isScript) || slices.ContainsFunc(all, lacksScheme)
	if !needsWork {
		c.write(t.Raw)
		return nil
	}
	if err := c.refuseValueIn(t.Name); err != nil {
		return err
	}
	c.write("<" + t.Name)
	for _, attribute := range slices.DeleteFunc(all, isScript) {
		if err := c.refuseValueIn(attribute.Key); err != nil {
			return err
		}
		c.write(" " + attribute.Key + `="`)
		switch {
		case slices.Contains(urlAttributes, attribute.Key):
			c.url(href.Complete(href.Clean(attribute.Val)), trackable && attribute.Key == "href", appendAttribute)
		case attribute.Key == "style":
			c.text(dom.EscapeAttribute(attribute.Val), appendCode)
		default:
			c.text(dom.EscapeAttribute(attribute.Val), appendAttribute)
		}
		c.write(`"`)
	}
	c.write(t.Closing())
	return nil
}

func declaresOtherCharset(meta dom.Attributes) bool {
	charset := meta.Get("charset")
	if strings.EqualFold(meta.Get("http-equiv"), "Content-Type") {
		_, charset, _ = strings.Cut(strings.ToLower(meta.Get("content")), "charset=")
	}
	return charset != "" && !strings.EqualFold(charset, "utf-8")
}

// refuseValueIn refuses a value in the name of a tag or an attribute, where no
// escaping makes it safe.
func (c *cutter) refuseValueIn(name string) error {
	if _, h, _ := c.holes.Cut(name); h != nil {
		return h.Problem("render.value_in_tag")
	}
	return nil
}

func lacksScheme(attribute html.Attribute) bool {
	return slices.Contains(urlAttributes, attribute.Key) && href.Complete(href.Clean(attribute.Val)) != href.Clean(attribute.Val)
}

func isScript(attribute html.Attribute) bool {
	return strings.HasPrefix(attribute.Key, "on") || attribute.Key == "srcdoc" ||
		(slices.Contains(urlAttributes, attribute.Key) && href.RunsCode(href.Clean(attribute.Val)))
}

// What stands around the address of the pixel that counts opens.
const (
	PixelStart = `<img src="`
	PixelEnd   = `" alt="" width="1" height="1" style="display:block;border:0">`
)

func (c *cutter) pixel() {
	c.write(PixelStart)
	c.fill(func(dst []byte, r *Reader) []byte { return appendEscaped(dst, r.PixelURL) })
	c.write(PixelEnd)
}
