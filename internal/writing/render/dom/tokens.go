// Package dom reads HTML as its author spelled it.
package dom

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Token is a piece of an HTML document, with the author's own spelling. Mail
// is written for clients that a parser's corrections would upset, so whatever
// needs no change is copied as it is.
type Token struct {
	Kind   html.TokenType
	Raw    string
	Offset int
	Name   string    // Of a tag, in lower case.
	Tag    atom.Atom // Zero for a name that HTML does not know.
	Inside atom.Atom // For the text of an element such as <style>, which holds no tags.

	tokenizer     *html.Tokenizer
	hasAttributes bool
}

// Tokens yields the same pointer each time, so a caller must not keep it.
func Tokens(document string) iter.Seq[*Token] {
	return func(yield func(*Token) bool) {
		t := Token{tokenizer: html.NewTokenizer(strings.NewReader(document))}
		for {
			previous := t
			t = Token{tokenizer: t.tokenizer, Offset: t.End(), Kind: t.tokenizer.Next()}
			if t.Kind == html.ErrorToken {
				return
			}
			t.Raw = document[t.Offset : t.Offset+len(t.tokenizer.Raw())]
			if t.IsStart() || t.Kind == html.EndTagToken {
				var name []byte
				name, t.hasAttributes = t.tokenizer.TagName()
				t.Tag, t.Name = atom.Lookup(name), atom.String(name)
			} else if previous.opensRawText() {
				t.Inside = previous.Tag
			}
			if !yield(&t) {
				return
			}
		}
	}
}

// End is the offset of what follows.
func (t *Token) End() int { return t.Offset + len(t.Raw) }

// IsStart reports whether the token opens an element.
func (t *Token) IsStart() bool {
	return t.Kind == html.StartTagToken || t.Kind == html.SelfClosingTagToken
}

// Opens reports whether the token is this start tag.
func (t *Token) Opens(tag atom.Atom) bool { return t.IsStart() && t.Tag == tag }

// Closes reports whether the token is this end tag.
func (t *Token) Closes(tag atom.Atom) bool { return t.Kind == html.EndTagToken && t.Tag == tag }

func (t *Token) opensRawText() bool {
	switch t.Tag {
	case atom.Style, atom.Script, atom.Title, atom.Textarea, atom.Iframe, atom.Noscript,
		atom.Noembed, atom.Noframes, atom.Xmp, atom.Plaintext:
		return t.IsStart()
	}
	return false
}

// isMarkupBoundary reports whether a tag may follow the token.
func (t *Token) isMarkupBoundary() bool {
	if t.Kind == html.CommentToken {
		return strings.HasSuffix(t.Raw, "-->")
	}
	return t.Inside == 0 && !t.opensRawText()
}

// Attributes decodes those of a start tag. It can be called once.
func (t *Token) Attributes() Attributes {
	var all Attributes
	for t.hasAttributes {
		var key, value []byte
		key, value, t.hasAttributes = t.tokenizer.TagAttr()
		all = append(all, html.Attribute{Key: atom.String(key), Val: string(value)})
	}
	return all
}

// Closing is how the author ended a start tag.
func (t *Token) Closing() string {
	if t.Kind == html.SelfClosingTagToken {
		return " />"
	}
	return ">"
}

// Attributes are those of one tag.
type Attributes []html.Attribute

// Has reports whether the attribute is there, even if empty.
func (all Attributes) Has(key string) bool {
	return slices.ContainsFunc(all, func(attribute html.Attribute) bool { return attribute.Key == key })
}

// Get returns the value of an attribute, or "".
func (all Attributes) Get(key string) string {
	for _, attribute := range all {
		if attribute.Key == key {
			return attribute.Val
		}
	}
	return ""
}

var attributeEscaper = strings.NewReplacer("&", "&amp;", `"`, "&quot;", "<", "&lt;", ">", "&gt;")

// EscapeAttribute leaves single quotes alone, which font names are full of.
func EscapeAttribute(value string) string { return attributeEscaper.Replace(value) }
