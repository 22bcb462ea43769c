package relay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	_ "github.com/emersion/go-message/charset" // Decodes mail in other charsets than UTF-8.
	"github.com/emersion/go-message/mail"
)

// Mail is a mail as the relay received it.
type Mail struct {
	Hello      string // the client's name in EHLO
	From, To   string // the envelope
	Parameters string // of the MAIL command
	Data       []byte // with the dot-stuffing removed
	Encrypted  bool
	At         time.Time // when the relay accepted it
}

// Message is a decoded mail.
type Message struct {
	Header      mail.Header
	Subject     string
	Text, HTML  string
	Attachments []Attachment // every other part, inline images included
}

// Attachment is a decoded part of a Message.
type Attachment struct {
	Name, ContentType string
	Data              []byte
}

// Decode parses the mail. Tests call Parse instead.
func (m Mail) Decode() (Message, error) {
	reader, err := mail.CreateReader(bytes.NewReader(m.Data))
	if err != nil {
		return Message{}, fmt.Errorf("read the mail to %s: %w", m.To, err)
	}
	message := Message{Header: reader.Header}
	if message.Subject, err = reader.Header.Subject(); err != nil {
		return Message{}, fmt.Errorf("read the subject of the mail to %s: %w", m.To, err)
	}
	for {
		part, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			return message, nil
		}
		if err == nil {
			err = message.add(part)
		}
		if err != nil {
			return Message{}, fmt.Errorf("read a part of the mail to %s: %w", m.To, err)
		}
	}
}

func (m *Message) add(part *mail.Part) error {
	data, err := io.ReadAll(part.Body)
	if err != nil {
		return err
	}
	contentType, _, _ := strings.Cut(part.Header.Get("Content-Type"), ";")
	attached, isAttached := part.Header.(*mail.AttachmentHeader)
	switch {
	case isAttached:
		name, err := attached.Filename()
		m.Attachments = append(m.Attachments, Attachment{name, contentType, data})
		return err
	case contentType == "text/html":
		m.HTML += string(data)
	case contentType == "text/plain", contentType == "":
		m.Text += string(data)
	default:
		m.Attachments = append(m.Attachments, Attachment{ContentType: contentType, Data: data})
	}
	return nil
}
