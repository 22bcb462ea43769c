// Package email decides what an address is, and when two spellings are one
// mailbox. Files, forms, the API and SMTP all go through Parse.
package email

import (
	"net/mail"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

// RFC 5321, section 4.5.3.1.3. The 64 bytes for the local part are not
// enforced, because forwarders and ticket systems make longer ones that work.
const maxLength = 254

// maxNamedLength is for a name with its address. Reading a name takes thirty
// times its size in memory.
const maxNamedLength = 4000

// Underscores and "--" in third place are not host name syntax, but exist in
// domains that take mail.
var domains = idna.New(idna.MapForLookup(), idna.StrictDomainName(false),
	idna.CheckHyphens(false), idna.VerifyDNSLength(true), idna.BidiRule())

// Word processors and phone keyboards curl the apostrophe of d'arc@.
var apostrophes = strings.NewReplacer("’", "'", "‘", "'")

// In "ana@example.org, Bo <bo@example.org>", Ana must not pass for a part of Bo's name.
var (
	addressList = regexp.MustCompile(`(?s)@.*[,;>].*@`)
	quotedText  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// Address is a valid address. The zero value is no address.
type Address struct {
	mailbox     string // The local part, without quotes or escapes.
	domain      string // In lower case, in the script in which it was typed.
	asciiDomain string
}

// Parse reads a bare address, ignoring what copying it brings along: blanks,
// invisible characters and "mailto:". Its error is a problem in the field "email".
func Parse(text string) (Address, error) {
	text = unlinked(strings.TrimFunc(text, isBlank))
	if text == "" {
		return Address{}, problem.Invalid("email", "email.empty")
	}
	if len(text) > maxLength {
		return Address{}, problem.Invalid("email", "email.too_long")
	}
	at := strings.LastIndexByte(text, '@')
	if at < 0 {
		return Address{}, malformed("email.no_at", text)
	}
	mailbox, ok := parseMailbox(normalised(text[:at]))
	if !ok {
		return Address{}, malformed("email.bad_mailbox", text)
	}
	domain, ascii, ok := parseDomain(text[at+1:])
	if !ok {
		return Address{}, malformed("email.bad_domain", text)
	}
	return Address{mailbox: mailbox, domain: domain, asciiDomain: ascii}, nil
}

// ParseNamed reads "Name <address>" or a bare address.
func ParseNamed(text string) (name string, address Address, err error) {
	text = strings.TrimFunc(text, isBlank)
	if len(text) > maxNamedLength {
		return "", Address{}, problem.TooLarge("email", "email.name_too_long")
	}
	if strings.Count(text, "@") > 1 && addressList.MatchString(quotedText.ReplaceAllString(text, "")) {
		return "", Address{}, malformed("email.several", text)
	}
	open := strings.LastIndexByte(text, '<')
	if open < 0 || !strings.HasSuffix(text, ">") {
		address, err = Parse(text)
		return "", address, err
	}
	if address, err = Parse(text[open+1 : len(text)-1]); err != nil {
		return "", Address{}, err
	}
	// People also type names that RFC 5322 would have them quote: Lee, Jr.
	name = text[:open]
	if strict, err := mail.ParseAddress(name + "<a@example.com>"); err == nil && strings.ContainsAny(name, `"?`) {
		name = strict.Name
	}
	return strings.Join(strings.Fields(name), " "), address, nil
}

// String is the address as it is shown and stored.
func (a Address) String() string {
	if a.IsZero() {
		return ""
	}
	return quoted(a.mailbox, isMailboxText(a.mailbox)) + "@" + a.domain
}

// Wire is the address for SMTP and headers: the domain in punycode, and the
// local part quoted where RFC 5321, section 4.1.2, asks for it.
func (a Address) Wire() string {
	dotsFit := !strings.HasPrefix(a.mailbox, ".") && !strings.HasSuffix(a.mailbox, ".") && !strings.Contains(a.mailbox, "..")
	return quoted(a.mailbox, dotsFit && isMailboxText(a.mailbox)) + "@" + a.asciiDomain
}

// Key is the same for every spelling of one mailbox. Dots and "+tags" count,
// since only some providers ignore them.
func (a Address) Key() string {
	lower := strings.ReplaceAll(strings.ToLower(a.mailbox), "ς", "σ") // Σ has two small forms.
	return quoted(lower, isMailboxText(a.mailbox)) + "@" + a.asciiDomain
}

// Domain is the domain in punycode.
func (a Address) Domain() string { return a.asciiDomain }

// IsZero reports whether a is no address.
func (a Address) IsZero() bool { return a.mailbox == "" }

func malformed(id, text string) error {
	return problem.Invalid("email", id, "Address", plaintext.Storable(strings.ReplaceAll(text, "\x00", "\uFFFD")))
}

// unlinked returns the address of a link (RFC 6068), or else the text.
func unlinked(text string) string {
	const scheme = "mailto:"
	if len(text) <= len(scheme) || !strings.EqualFold(text[:len(scheme)], scheme) {
		return text
	}
	text, _, _ = strings.Cut(text[len(scheme):], "?")
	if decoded, err := url.PathUnescape(text); err == nil {
		text = decoded
	}
	return strings.TrimFunc(text, isBlank)
}

// normalised gives a local part one spelling. It drops soft hyphens and the
// like, but keeps a joiner where it can belong to the word, as in Persian.
func normalised(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	var previous rune
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) && (!isJoiner(r) || previous < firstJoiningScript) {
			return -1
		}
		previous = r
		return r
	}, width.Fold.String(text))
	return apostrophes.Replace(norm.NFC.String(text))
}

const firstJoiningScript = '\u0600' // Arabic

func isJoiner(r rune) bool { return unicode.Is(unicode.Join_Control, r) }

// parseMailbox takes dots anywhere, as Japanese carriers gave such mailboxes out.
func parseMailbox(text string) (string, bool) {
	if isMailboxText(text) {
		return text, strings.Trim(text, ".") != ""
	}
	if !strings.HasPrefix(text, `"`) || !strings.HasSuffix(text, `"`) || strings.ContainsFunc(text, unicode.IsControl) {
		return "", false
	}
	const anyDomain = "@example.com"
	parsed, err := mail.ParseAddress("<" + text + anyDomain + ">")
	if err != nil {
		return "", false
	}
	return strings.TrimSuffix(parsed.Address, anyDomain), true
}

func parseDomain(text string) (shown, ascii string, ok bool) {
	if literal, isLiteral := strings.CutPrefix(text, "["); isLiteral {
		return parseLiteral(literal)
	}
	text = strings.TrimSuffix(text, ".")
	ascii, err := domains.ToASCII(text)
	if err != nil || !utf8.ValidString(text) || strings.ContainsFunc(ascii, isNotHostText) {
		return "", "", false
	}
	// A name without a dot, or one that ends in a single letter or a number, is a typing error.
	dot := strings.LastIndexByte(ascii, '.')
	top := ascii[dot+1:]
	if dot < 0 && top != "localhost" || len(top) < 2 || strings.Trim(top, "0123456789") == "" {
		return "", "", false
	}
	if dotted := "." + ascii + "."; strings.Contains(dotted, ".-") || strings.Contains(dotted, "-.") {
		return "", "", false
	}
	if strings.EqualFold(text, ascii) {
		return ascii, ascii, true
	}
	shown, err = domains.ToUnicode(ascii)
	return shown, ascii, err == nil
}

// parseLiteral reads what follows the "[" of RFC 5321, section 4.1.3.
func parseLiteral(text string) (shown, ascii string, ok bool) {
	text, closed := strings.CutSuffix(strings.ToLower(text), "]")
	text, tagged := strings.CutPrefix(text, "ipv6:")
	ip, err := netip.ParseAddr(text)
	if err != nil || !closed || tagged != ip.Is6() || ip.Zone() != "" {
		return "", "", false
	}
	literal := "[" + ip.String() + "]"
	if tagged {
		literal = "[IPv6:" + ip.String() + "]"
	}
	return literal, literal, true
}

var quoteEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func quoted(mailbox string, plain bool) string {
	if plain && strings.Trim(mailbox, ".") != "" {
		return mailbox
	}
	return `"` + quoteEscapes.Replace(mailbox) + `"`
}

// isMailboxText reports whether text has only dots and the atext of RFC 6531.
func isMailboxText(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		if r >= utf8.RuneSelf {
			return r == utf8.RuneError || isBlank(r) && !isJoiner(r) || unicode.IsControl(r)
		}
		return r <= ' ' || r == 0x7f || strings.ContainsRune(`"(),:;<>@[\]`, r)
	})
}

func isNotHostText(r rune) bool {
	return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '.' && r != '-' && r != '_'
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
