package mimemail

import (
	"cmp"
	"encoding/base64"
	"mime"
	"path"
	"slices"
	"strings"

	"postlane/internal/writing/plaintext"
	"postlane/internal/writing/render/href"
)

// Attachment is a file that goes with a mail.
type Attachment struct {
	Name        string
	ContentType string // Taken from the name's extension if empty.
	ContentID   string // Set for an image that the HTML shows as "cid:…".
	Data        []byte
}

// Neither quoted-printable nor base64 can produce "=_", so these boundaries
// occur in no part (RFC 2045, section 6.7).
const (
	mixed       = "=_mixed"
	alternative = "=_alternative"
	related     = "=_related"
)

// Files are encoded attachments, which several templates can share.
type Files struct{ inline, attached []byte } // Each part follows its boundary.

// AppendParts appends the Content-Type header and the body. The two functions
// append quoted-printable.
func AppendParts(dst []byte, files Files, appendText, appendHTML func([]byte) []byte) ([]byte, error) {
	const quoted = "; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
	start := len(dst)
	if files.attached != nil {
		dst = beginMultipart(dst, "mixed", mixed)
	}
	dst = beginMultipart(dst, "alternative", alternative)
	dst = appendText(append(dst, "Content-Type: text/plain"+quoted...))
	dst = append(dst, "\r\n--"+alternative+"\r\n"...)
	if files.inline != nil {
		dst = beginMultipart(dst, `related; type="text/html"`, related)
	}
	dst = appendHTML(append(dst, "Content-Type: text/html"+quoted...))
	if err := CheckSize(len(dst) - start); err != nil {
		return nil, err
	}
	if files.inline != nil {
		dst = endMultipart(append(dst, files.inline...), related)
	}
	dst = endMultipart(dst, alternative)
	if files.attached != nil {
		dst = endMultipart(append(dst, files.attached...), mixed)
	}
	return dst, nil
}

func beginMultipart(dst []byte, subtype, boundary string) []byte {
	return appendAll(dst, "Content-Type: multipart/", subtype, `; boundary="`, boundary, "\"\r\n\r\n--", boundary, "\r\n")
}

func endMultipart(dst []byte, boundary string) []byte {
	return appendAll(dst, "\r\n--", boundary, "--\r\n")
}

// EncodeFiles makes a MIME part of each attachment.
func EncodeFiles(attachments []Attachment) Files {
	var files Files
	for _, a := range attachments {
		if a.ContentID == "" {
			files.attached = a.appendTo(files.attached, mixed, "attachment")
		} else {
			files.inline = a.appendTo(files.inline, related, "inline")
		}
	}
	return files
}

func (a Attachment) appendTo(dst []byte, boundary, disposition string) []byte {
	name := cmp.Or(OneLine(a.Name), "attachment")
	if extension := plaintext.Clip(path.Ext(name), 20); len(name) > maxName {
		name = plaintext.Clip(name, maxName-len(extension)) + extension
	}
	dst = appendAll(dst, "\r\n--", boundary, "\r\nContent-Type: ", a.contentType(),
		"\r\nContent-Disposition: ", mime.FormatMediaType(disposition, map[string]string{"filename": name}))
	if a.ContentID != "" {
		id := plaintext.Clip(strings.Trim(a.ContentID, "<> "), maxName)
		dst = append(href.AppendEncoded(append(dst, "\r\nContent-ID: <"...), id, href.KeptInURL), '>')
	}
	dst = append(dst, "\r\nContent-Transfer-Encoding: base64\r\n\r\n"...)
	dst = slices.Grow(dst, a.EncodedSize())
	for line := range slices.Chunk(a.Data, 57) {
		dst = append(base64.StdEncoding.AppendEncode(dst, line), "\r\n"...)
	}
	return dst
}

// EncodedSize is the size of the data as it is sent. It counts lines of 57 bytes, which take 78 in base64 with their end.
func (a Attachment) EncodedSize() int { return (len(a.Data)/57 + 1) * 78 }

func (a Attachment) contentType() string {
	kind, parameters, err := mime.ParseMediaType(cmp.Or(a.ContentType, mime.TypeByExtension(path.Ext(a.Name))))
	formatted := mime.FormatMediaType(kind, parameters)
	// Messages and multiparts may not be in base64 (RFC 2045, section 6.4).
	if err != nil || len(formatted) > maxName || !strings.Contains(kind, "/") ||
		strings.HasPrefix(kind, "message/") || strings.HasPrefix(kind, "multipart/") {
		return "application/octet-stream"
	}
	return formatted
}
