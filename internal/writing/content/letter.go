package content

import (
	"maps"
	"time"

	"postlane/internal/platform/config"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/mimemail"
)

// Letter is one system mail to one person.
type Letter struct {
	Mail                SystemMail
	Language            locale.Lang
	Installation        config.Sender // For what the brand leaves open of its sender.
	To, Reference       string
	FirstName, LastName string
	Fields              render.Fields // Those that only this Mail has.
}

// Append appends a letter's whole message to dst.
func (l *Branding) Append(dst []byte, letter Letter) ([]byte, error) {
	to, err := email.Parse(letter.To)
	if err != nil {
		return nil, err
	}
	template, err := l.SystemMail(letter.Mail, letter.Language)
	if err != nil {
		return nil, err
	}
	fields := render.Fields{render.FieldEmail: letter.To, render.FieldFirstName: letter.FirstName, render.FieldLastName: letter.LastName}
	maps.Copy(fields, letter.Fields)
	header := mimemail.Header{
		From: l.Brand.Sender(letter.Installation), ReplyTo: l.Brand.Replies(), To: mimemail.Mailbox{Address: to},
		Reference: letter.Reference, Date: time.Now(), Automatic: true,
	}
	return template.Append(dst, header, render.Reader{Fields: fields})
}

// TimeLeft is how many units a link still works, for a letter's "minutes" or "days".
func TimeLeft(expiresAt time.Time, unit time.Duration) int {
	return max(int(time.Until(expiresAt).Round(unit)/unit), 1)
}
