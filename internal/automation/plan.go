package automation

import (
	"cmp"
	"strconv"
	"strings"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/document"
)

// Limits of a Plan.
const (
	MaxName  = 100 // In characters, also of an event's name.
	MaxDays  = 3650
	MaxSteps = 100
	MaxDepth = 5 // Of branches within branches.
)

// yearlyRepeatDays keeps a corrected birthday from bringing a second mail in one year.
const yearlyRepeatDays = 330

// Plan is what an editor writes and chooses.
type Plan struct {
	Name string
	// ListID is the list whose subscribers it may mail. Leaving it ends a run.
	ListID  int64
	Trigger Trigger
	// Repeat lets a person enter again once their run has ended, and so many days after its start.
	Repeat          bool
	RepeatAfterDays int
	StopOnEvent     string
	ExitSegmentID   int64
	Mailing
	Steps Steps
}

// Mailing is what all the mails of an automation share.
type Mailing struct {
	From    string `json:"from,omitempty"` // Empty for the default sender.
	ReplyTo string `json:"reply_to,omitempty"`
	Track   bool   `json:"track,omitempty"`
	UTM     bool   `json:"utm,omitempty"`
}

// tidy refuses only what cannot be stored, since a draft may be unfinished. Review has the other rules.
func (p *Plan) tidy() error {
	p.Name, p.StopOnEvent = strings.TrimSpace(p.Name), strings.TrimSpace(p.StopOnEvent)
	p.From, p.ReplyTo = strings.TrimSpace(p.From), strings.TrimSpace(p.ReplyTo)
	if p.Name == "" {
		return problem.Invalid("name", "automation.no_name")
	}
	return cmp.Or(
		document.CheckLine("name", p.Name, MaxName), document.CheckLine("stop_on_event", p.StopOnEvent, MaxName),
		document.CheckLine("from", p.From, document.MaxLine), document.CheckLine("reply_to", p.ReplyTo, document.MaxLine),
		checkRange("repeat_after_days", p.RepeatAfterDays, 0, MaxDays), p.Trigger.tidy(), p.Steps.tidy(),
	)
}

// repeatAfter is the number of days from the start of a run until the person may enter again, or nil for never.
func (p Plan) repeatAfter() *int {
	switch {
	case p.Trigger.Yearly:
		return new(yearlyRepeatDays)
	case p.Repeat:
		return &p.RepeatAfterDays
	}
	return nil
}

func checkRange(field string, value, least, most int) error {
	if value < least || value > most {
		return problem.Invalid(field, "automation.out_of_range", "Min", strconv.Itoa(least), "Max", strconv.Itoa(most))
	}
	return nil
}
