package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/spreadsheet"
)

// verdict is what a table or a cell says about mailing someone. The zero
// verdict says nothing.
type verdict struct {
	status   contact.Status
	suppress suppression.Reason
	unknown  bool // The value might be a refusal, and so rejects its row.
}

// and gives the verdict that allows less mail.
func (v verdict) and(other verdict) verdict {
	order := []contact.Status{contact.Subscribed, contact.Unlisted, contact.Unconfirmed, contact.Unsubscribed, contact.Bounced}
	if slices.Index(order, other.status) > slices.Index(order, v.status) {
		v.status = other.status
	}
	v.suppress = suppression.Gravest([]suppression.Reason{v.suppress, other.suppress})
	return v
}

// verdict is that of the whole table. A file of opt-outs is for every list,
// unless the admin says otherwise.
func (p Part) verdict() verdict {
	switch {
	case p.Status == contact.Unsubscribed && !p.ListOnly:
		return verdict{status: p.Status, suppress: suppression.Unsubscribed}
	case p.Status == contact.Subscribed && !p.Confirms:
		return verdict{}
	}
	return verdict{status: p.Status}
}

// verdict is the gravest that the table and the row's cells give.
func (r *reader) verdict(row spreadsheet.Row) (all verdict, err error) {
	all = r.Part.verdict()
	for i, column := range r.Columns {
		said := r.statusReaders[i].verdict(row.Cell(i))
		if said.unknown {
			err = problem.Invalid("", "import.unknown_status", "Value", row.Cell(i), "Column", cmp.Or(column.Header, strconv.Itoa(i+1)))
		}
		if said != (verdict{}) {
			all = all.and(said)
		}
	}
	return all, err
}

// statusReader reads what one column says about mailing.
type statusReader struct {
	Column
	own, everywhere bool
	productWords    map[string]contact.Status
	// A custom field may hold notes, unless it is about another channel. Under
	// a name such as "status", any word for a refusal is one.
	takesNotes, isNamedStatus bool
	seen                      map[string]verdict
}

func newStatusReader(part Part, column Column) *statusReader {
	from := part.Origin.product()
	return &statusReader{
		Column: column, own: part.Own, everywhere: from.IsMailer || column.Everywhere, productWords: index(from.Statuses),
		takesNotes:    column.Use == Field && !part.Own && !otherChannel.MatchString(fold(column.Header)),
		isNamedStatus: headerUses[fold(column.Header)] == Status, seen: map[string]verdict{},
	}
}

// verdict is what the admin has said of a value, or else what it reads as.
func (s *statusReader) verdict(cell string) verdict {
	if status, chosen := s.Statuses[cell]; chosen {
		if status == contact.Subscribed && s.Use != Status && s.Use != Consent {
			return verdict{}
		}
		return verdict{status: status}
	}
	return s.reading(cell)
}

func (s *statusReader) reading(cell string) verdict {
	if !s.Use.isAboutMailing() {
		if s.Notes != MailNotes && s.isNote(cell) {
			return verdict{status: contact.Unsubscribed}
		}
		return verdict{}
	}
	said, seen := s.seen[cell]
	if !seen {
		if said = s.read(cell); s.everywhere && said.status == contact.Unsubscribed && said.suppress == "" {
			said.suppress = suppression.Unsubscribed
		}
		if len(s.seen) <= FewValues {
			s.seen[cell] = said
		}
	}
	return said
}

func (s *statusReader) isNote(cell string) bool {
	if !s.takesNotes || cell == "" {
		return false
	}
	if s.isNamedStatus {
		if status, _ := statusOfWord(fold(cell)); status == contact.Unsubscribed || status == contact.Bounced {
			return true
		}
	}
	_, isAboutMail := readNote(cell)
	return isAboutMail
}

func (s *statusReader) read(cell string) verdict {
	word := word(cell)
	switch {
	case s.Use == OptOut && strings.HasPrefix(cell, "["):
		return readOptOutList(cell)
	case s.Use == OptOut:
		return flag(word, contact.Unsubscribed)
	case s.Use == Bounce:
		return flag(word, contact.Bounced)
	case s.Use == Consent && word == "":
		return verdict{status: contact.Unconfirmed}
	case word == "":
		return verdict{}
	case s.Use == Suppression:
		if reason := suppression.Reason(word); reason == suppression.Bounced || reason == suppression.Complained || reason == suppression.Manual {
			return verdict{suppress: reason}
		}
		return verdict{suppress: suppression.Unsubscribed}
	case s.own && word == "blocked":
		return verdict{status: contact.Unconfirmed, suppress: suppression.Manual}
	case s.own && word == string(contact.Unlisted):
		return verdict{status: contact.Unlisted}
	case s.productWords[word] != "":
		return verdict{status: s.productWords[word]}
	}
	status, known := parseStatus(word)
	return verdict{status: status, unknown: !known}
}

// readOptOutList reads Brevo's list of blocked channels, or Klaviyo's of reasons.
func readOptOutList(cell string) verdict {
	switch list := fold(cell); {
	case list == "", strings.HasPrefix(cell, "['") && !strings.Contains(list, "email") && otherChannel.MatchString(list):
		return verdict{}
	case strings.Contains(list, "hardbounce"), strings.Contains(list, "invalidemail"):
		return verdict{status: contact.Bounced}
	}
	return verdict{status: contact.Unsubscribed}
}

// flag reads a column that marks people with a yes, a date or a count.
func flag(word string, marked contact.Status) verdict {
	switch said := answer(word); {
	case word == "" || said == field.No:
		return verdict{}
	case said == field.Yes || strings.ContainsAny(word, "0123456789"):
		return verdict{status: marked}
	}
	status, known := statusOfWord(word)
	if status == contact.Subscribed {
		return verdict{}
	}
	return verdict{status: status, unknown: !known}
}

// parseStatus reads a state, or the answer to "subscribed?".
func parseStatus(word string) (status contact.Status, known bool) {
	switch answer(word) {
	case field.Yes:
		return contact.Subscribed, true
	case field.No:
		return contact.Unsubscribed, true
	default:
		return statusOfWord(word)
	}
}

func statusOfWord(word string) (status contact.Status, known bool) {
	if plainStatus(word) == contact.Unsubscribed { // such as "Unsubscribed by admin"
		return contact.Unsubscribed, true
	}
	status, known = statusWords[word]
	return status, known
}

// answer reads a folded word as yes or no, or gives field.Misfit.
func answer(word string) field.Meaning {
	if slices.Contains(noWords, word) {
		return field.No
	}
	return field.Format{Type: field.Boolean}.Read(word)
}

// politeAnswer is an option of a form, such as "Yes, please" or "Non merci".
var politeAnswer = regexp.MustCompile(`(?i)^(\pL{2,4})\s*([,!]|please|thank|merci|bitte|danke|gracias|grazie)`)

// word folds a cell that holds a state or an answer. What programs write for
// "no value" comes out empty; a formula's error or an unknown sign does not.
func word(cell string) string {
	if strings.ContainsAny(cell, "✓✔☑✅") {
		return "yes"
	} else if strings.ContainsAny(cell, "✗✘❌") {
		return "no"
	}
	if match := politeAnswer.FindStringSubmatch(cell); match != nil && answer(fold(match[1])) != field.Misfit {
		cell = match[1]
	} else if number, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil && (number == 0 || number == 1) {
		cell = strconv.Itoa(int(number)) // A column of numbers is often saved as 1.0 and 0.0.
	}
	switch folded := fold(cell); {
	case noValue.MatchString(folded):
		return ""
	case strings.HasPrefix(cell, "#"), strings.HasPrefix(cell, "Err:"), folded == "" && strings.Trim(cell, "'-–—./[]☐ ") != "":
		return "?"
	default:
		return folded
	}
}

// noValue also holds the dates that databases and spreadsheets write for "never".
var noValue = regexp.MustCompile(`^(null|none|nil|na|nan|0{4,}|(00010101|19000100|00011900)t?0*z?)$`)
