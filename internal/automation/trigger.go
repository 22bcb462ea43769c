package automation

import (
	"cmp"
	"strings"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/document"
)

// TriggerType is what makes a subscriber of an automation's list enter it.
type TriggerType string

// The triggers, each with the fields of Trigger that it takes.
const (
	OnSubscribed TriggerType = "subscribed"
	OnTagged     TriggerType = "tagged"  // Tag
	OnSegment    TriggerType = "segment" // SegmentID
	OnDate       TriggerType = "date"    // Field, Days, Yearly, Hour
	OnClicked    TriggerType = "clicked" // URL
	OnEvent      TriggerType = "event"   // Name, Sample
)

// TriggerTypes lists every TriggerType.
func TriggerTypes() []TriggerType {
	return []TriggerType{OnSubscribed, OnTagged, OnSegment, OnDate, OnClicked, OnEvent}
}

const maxURL = 1400 // A longer link is not tracked.

// Trigger starts a run. It is stored as this JSON, which the database's triggers read too.
type Trigger struct {
	Type      TriggerType `json:"type"`
	Tag       string      `json:"tag,omitempty"`
	SegmentID int64       `json:"segment_id,omitempty"`
	Field     string      `json:"field,omitempty"`
	Days      int         `json:"days,omitempty"` // After the date, or before it if negative.
	Yearly    bool        `json:"yearly,omitempty"`
	Hour      int         `json:"hour,omitempty"` // In the installation's time zone.
	URL       string      `json:"url,omitempty"`
	Name      string      `json:"name,omitempty"`
	Sample    string      `json:"sample,omitempty"` // The event's data in previews and tests, as JSON.
}

// tidy keeps only the fields that the type takes.
func (t *Trigger) tidy() (err error) {
	kept := Trigger{Type: t.Type}
	switch t.Type {
	case OnSubscribed:
	case OnTagged:
		kept.Tag, err = tidyTag("trigger.tag", t.Tag)
	case OnSegment:
		kept.SegmentID = t.SegmentID
	case OnDate:
		kept.Field, kept.Days, kept.Yearly, kept.Hour = contact.FieldName(t.Field), t.Days, t.Yearly, t.Hour
		err = cmp.Or(document.CheckLine("trigger.field", kept.Field, contact.MaxFieldName),
			checkRange("trigger.days", t.Days, -MaxDays, MaxDays), checkRange("trigger.hour", t.Hour, 0, 23))
	case OnClicked:
		kept.URL = strings.TrimSuffix(strings.TrimSpace(t.URL), "/")
		err = document.CheckLine("trigger.url", kept.URL, maxURL)
	case OnEvent:
		kept.Name, kept.Sample = strings.TrimSpace(t.Name), strings.TrimSpace(t.Sample)
		_, err = parseData(kept.Sample)
		err = cmp.Or(document.CheckLine("trigger.name", kept.Name, MaxName), problem.InField("trigger.sample", err))
	default:
		err = problem.Invalid("trigger.type", "automation.unknown_type")
	}
	*t = kept
	return err
}

func tidyTag(field, tag string) (string, error) {
	if tag = strings.TrimSpace(tag); strings.Contains(tag, ",") {
		return tag, problem.Invalid(field, "automation.one_tag")
	}
	return tag, document.CheckLine(field, tag, contact.MaxTag)
}
