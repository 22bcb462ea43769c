package submission

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // Subjects come in any character set.
	"github.com/emersion/go-message/textproto"

	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/transactional"
)

const (
	priorityHeader = "X-Postlane-Priority"
	tagHeader      = "X-Postlane-Tag"
	metadataHeader = "X-Postlane-Metadata"
	maxHeaderBytes = 256 << 10
)

// Scripts end lines with LF alone, which relays refuse (RFC 5321, section 2.3.8).
var lineEnds = strings.NewReplacer("\r\n", "\r\n", "\r", "\r\n", "\n", "\r\n")

// readMessage keeps a mail as it came, but for what RFC 6409, section 8, lets a
// submission server complete, and the headers that no recipient should see.
// Sender stands in for a missing From.
func readMessage(data []byte, sender email.Address, priority int, now time.Time) (transactional.Message, error) {
	text := lineEnds.Replace(string(data))
	if end := strings.Index(text, "\r\n\r\n"); end > maxHeaderBytes || end < 0 && len(text) > maxHeaderBytes {
		return transactional.Message{}, problem.TooLarge("", "submission.header_too_large", "Max", strconv.Itoa(maxHeaderBytes>>10))
	}
	rest := bufio.NewReader(strings.NewReader(text))
	header, err := textproto.ReadHeader(rest)
	if err != nil || text == "" {
		return transactional.Message{}, problem.Invalid("", "submission.bad_header")
	}
	if header.Has(priorityHeader) {
		if priority, err = strconv.Atoi(header.Get(priorityHeader)); err != nil || priority < 0 || priority >= delivery.Priorities {
			return transactional.Message{}, problem.Invalid("", "submission.bad_priority")
		}
	}
	labels := delivery.Labels{Tags: texts(header, tagHeader), Metadata: []byte(strings.Join(texts(header, metadataHeader), ""))}
	for _, name := range []string{"Bcc", "Resent-Bcc", priorityHeader, tagHeader, metadataHeader, transactional.IDHeader} {
		header.Del(name)
	}
	for _, field := range [][2]string{
		{"Message-Id", "<" + rand.Text() + "@" + sender.Domain() + ">"}, {"Date", now.Format(time.RFC1123Z)}, {"From", sender.Wire()},
	} {
		if !header.Has(field[0]) {
			header.Add(field[0], field[1])
		}
	}

	raw := bytes.NewBuffer(make([]byte, 0, len(text)+bytes.MinRead))
	if err := textproto.WriteHeader(raw, header); err != nil {
		return transactional.Message{}, problem.Invalid("", "submission.bad_header")
	}
	if _, err := io.Copy(raw, rest); err != nil {
		return transactional.Message{}, err
	}
	m := transactional.Message{Subject: cmp.Or(texts(header, "Subject")...), Raw: raw.Bytes(), Priority: delivery.Priority(priority), Labels: labels}
	m.From.Address = sender
	return m, nil
}

// texts decodes each field of this name. They are only for the log, where one may stay encoded.
func texts(header textproto.Header, name string) (values []string) {
	for fields := (&message.Header{Header: header}).FieldsByKey(name); fields.Next(); {
		text, _ := fields.Text()
		values = append(values, cmp.Or(text, fields.Value()))
	}
	return values
}
