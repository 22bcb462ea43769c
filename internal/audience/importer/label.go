package importer

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/spreadsheet"
)

// A label is text that speaks of a whole table: the name of its file, folder or
// sheet, a title, or the name of a column.

// unclear is the status of a table whose label may or may not mean an opt-out.
// Either guess would do lasting harm, so the import waits for a choice.
const unclear contact.Status = ""

var (
	labelFillers, labelExceptions = labelWords("fillers"), labelWords("without")
	labelHedges, labelBounces     = labelWords("hedges"), labelWords("bounces")
	doubtfulLabel                 = regexp.MustCompile(strings.Join(append(labelWords("doubts"), labelBounces...), "|"))
)

// statusByLabel is sure of "2024 unsubscribes" and of "members without
// unsubscribed", but not of "active and unsubscribed".
func statusByLabel(label string) contact.Status {
	var words []string
	for _, word := range wordsOf(label) {
		if slices.Contains(labelExceptions, word) {
			break
		} else if len(words) > 0 || !slices.Contains(labelFillers, word) {
			words = append(words, word)
		}
	}
	text := strings.Join(words, "")
	isHedged := slices.ContainsFunc(words, func(word string) bool { return slices.Contains(labelHedges, word) })
	optOutAt := optOutName.FindStringIndex(text)
	switch {
	case strings.HasPrefix(text, "nonsubscribed"):
		return contact.Unconfirmed
	case !namesOptOuts(words) && !doubtfulLabel.MatchString(text):
		return contact.Subscribed
	case isHedged:
		return unclear
	case optOutAt != nil && optOutAt[0] == 0, strings.HasPrefix(text, "suppressionlist"):
		return contact.Unsubscribed
	case slices.Contains(labelBounces, words[0]):
		return contact.Bounced
	}
	return unclear
}

// readLabels sets the status of everybody in a table. The nearest name that
// says something decides. A title or a column's name can only raise a doubt:
// "Unsubscribed: 12" or "Email (unsubscribe any time)" may head subscribers.
//
// A status column wins over a doubt. It also wins over a sure name if it plainly
// speaks of mail, which "active" and listmonk's "enabled" do not.
func (p *Part) readLabels(fileName string, above []spreadsheet.Row, samples []sample) {
	var hasStatuses, isPlain bool
	for i, column := range p.Columns {
		if column.Use == Status {
			hasStatuses = hasStatuses || len(samples[i].values) > 0
			isPlain = isPlain || samples[i].has(func(value string) bool { return plainStatus(word(value)) != "" })
		}
	}
	if p.Status = contact.Subscribed; isPlain || p.Own && hasStatuses {
		return
	}
	names := []string{path.Base(p.Name)}
	// Mailchimp names its folders after the audience.
	if p.Origin != Mailchimp || p.Name == "" {
		names = append(names, path.Base(path.Dir(p.Name)), spreadsheet.Clean(fileName))
	}
	for _, name := range names {
		if status := statusByLabel(name); status != contact.Subscribed && (status != unclear || !hasStatuses) {
			// listmonk's people leave one list at a time.
			p.Status, p.Label, p.ListOnly = status, name, p.Origin == Listmonk
			return
		}
	}
	if hasStatuses {
		return
	}
	var hints []string
	for _, row := range above {
		hints = append(hints, row.Cells...)
	}
	isSettled := p.Own || p.Origin != "" || p.column(Status) >= 0 || p.column(OptOut) >= 0
	for _, column := range p.Columns {
		isUnread := column.Use == Field && len(column.Samples) > 0 && isAboutOptOuts(column.Header)
		if column.Use == Email || isUnread && !isSettled {
			hints = append(hints, column.Header)
		}
	}
	if i := slices.IndexFunc(hints, mayNameOptOuts); i >= 0 {
		p.Status, p.Label = unclear, hints[i]
	}
}

func mayNameOptOuts(label string) bool {
	return !strings.Contains(label, "@") && statusByLabel(label) != contact.Subscribed
}

// startsOptOuts recognises a title or a second row of column names, below which
// a table goes on with people who have left.
func (p Part) startsOptOuts(row spreadsheet.Row) bool {
	address := row.Cell(p.column(Email))
	if strings.Contains(address, "@") || len(row.Cells) > 1 && headerUses[fold(address)] != Email {
		return false
	}
	return p.Status == contact.Subscribed && slices.ContainsFunc(row.Cells, func(cell string) bool {
		return mayNameOptOuts(cell) && !slices.ContainsFunc(p.Columns, func(column Column) bool { return column.Header == cell })
	})
}
