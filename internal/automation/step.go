package automation

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/document"
)

// StepType is what a step does.
type StepType string

// The steps, each with the fields of Step that it takes.
const (
	SendMail       StepType = "mail"       // Mail
	Wait           StepType = "wait"       // Seconds
	WaitUntil      StepType = "wait_until" // Weekdays, Hour
	Branch         StepType = "branch"     // If, SegmentID or MailKey, Yes, No
	AddTag         StepType = "add_tag"    // Tag
	RemoveTag      StepType = "remove_tag"
	AddToList      StepType = "add_to_list" // ListID
	RemoveFromList StepType = "remove_from_list"
	SetField       StepType = "set_field"   // Field, Value
	ClearField     StepType = "clear_field" // Field
)

// StepTypes lists every StepType.
func StepTypes() []StepType {
	return []StepType{SendMail, Wait, WaitUntil, Branch, AddTag, RemoveTag, AddToList, RemoveFromList, SetField, ClearField}
}

// Question is what a branch asks about a person.
type Question string

// The questions.
const (
	InSegment Question = "segment"
	Opened    Question = "opened"
	Clicked   Question = "clicked"
)

// Step is one thing that happens in a run. It is stored as this JSON.
type Step struct {
	ID int64 `json:"id"` // Zero until it is stored.
	// Key names the step for good, whatever is edited. One is made up if it is empty.
	Key  string   `json:"key"`
	Type StepType `json:"type"`

	Mail Mail `json:"-"`
	// Revision counts the changes of Mail. Its campaign's also grows with the automation's settings.
	Revision int `json:"revision,omitempty"`

	Seconds  int            `json:"seconds,omitempty"`
	Weekdays []time.Weekday `json:"weekdays,omitempty"`
	Hour     int            `json:"hour,omitempty"` // In the installation's time zone.

	If        Question `json:"if,omitempty"`
	SegmentID int64    `json:"segment_id,omitempty"`
	MailKey   string   `json:"mail,omitempty"` // If empty, the last mail before the branch is filled in.
	// Both paths lead on to the step after the branch.
	Yes Steps `json:"yes,omitempty"`
	No  Steps `json:"no,omitempty"`

	Tag    string `json:"tag,omitempty"`
	ListID int64  `json:"list_id,omitempty"`
	Field  string `json:"field,omitempty"`
	Value  string `json:"value,omitempty"`
}

// Mail is what a step sends.
type Mail struct {
	document.Document
	LayoutID int64
}

// Subject is that of the main language, or empty if the mail was not loaded.
func (m Mail) Subject() string {
	if len(m.Variants) == 0 {
		return ""
	}
	return m.Variants[0].Subject
}

// Duration is the length of a Wait.
func (s Step) Duration() time.Duration { return time.Duration(s.Seconds) * time.Second }

func (s Step) isWait() bool { return s.Type == Wait || s.Type == WaitUntil }

// change returns what the step does to a contact, if it is such a step.
func (s Step) change() (c contact.Change, changes bool) {
	switch s.Type {
	case AddTag:
		c.AddTag = s.Tag
	case RemoveTag:
		c.RemoveTag = s.Tag
	case AddToList:
		c.AddList = s.ListID
	case RemoveFromList:
		c.RemoveList = s.ListID
	case SetField, ClearField:
		c.Field, c.Value = s.Field, s.Value
	default:
		return c, false
	}
	return c, true
}

var keyPattern = regexp.MustCompile(`^[A-Za-z0-9_-]{0,40}$`)

// tidy keeps only the fields that the type takes.
func (s *Step) tidy() (err error) {
	kept := Step{ID: s.ID, Key: s.Key, Type: s.Type}
	switch s.Type {
	case SendMail:
		kept.Mail = s.Mail
		kept.Mail.Document, err = s.Mail.Tidy()
	case Wait:
		if kept.Seconds = s.Seconds; s.Seconds < 1 || s.Seconds > MaxDays*24*60*60 {
			err = problem.Invalid("seconds", "automation.wait_range")
		}
	case WaitUntil:
		kept.Weekdays, kept.Hour = slices.Compact(slices.Sorted(slices.Values(s.Weekdays))), s.Hour
		if err = checkRange("hour", s.Hour, 0, 23); len(s.Weekdays) == 0 || kept.Weekdays[0] < time.Sunday || slices.Max(s.Weekdays) > time.Saturday {
			err = problem.Invalid("weekdays", "automation.no_weekday")
		}
	case Branch:
		switch kept.If, kept.Yes, kept.No = s.If, s.Yes, s.No; s.If {
		case InSegment:
			kept.SegmentID = s.SegmentID
		case Opened, Clicked:
			if kept.MailKey = s.MailKey; !keyPattern.MatchString(s.MailKey) {
				err = problem.Invalid("mail", "automation.bad_key")
			}
		default:
			err = problem.Invalid("if", "automation.unknown_type")
		}
	case AddTag, RemoveTag:
		kept.Tag, err = tidyTag("tag", s.Tag)
	case AddToList, RemoveFromList:
		kept.ListID = s.ListID
	case SetField, ClearField:
		if kept.Field = contact.FieldName(s.Field); s.Type == SetField {
			kept.Value = strings.TrimSpace(s.Value)
		}
		err = cmp.Or(document.CheckLine("field", kept.Field, contact.MaxFieldName), document.CheckLine("value", kept.Value, contact.MaxFieldValue))
	default:
		err = problem.Invalid("type", "automation.unknown_type")
	}
	if *s = kept; !keyPattern.MatchString(s.Key) {
		return problem.Invalid("key", "automation.bad_key")
	}
	return err
}
