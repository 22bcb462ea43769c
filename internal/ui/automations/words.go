package automations

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/segment"
	"postlane/internal/automation"
	"postlane/internal/page"
	"postlane/internal/platform/db"
)

// words says in sentences what an automation does, and offers what its forms can choose.
type words struct {
	Lists, Segments, Fields, DateFields []page.Choice
	Tags                                []string
	Zone                                string

	r *page.Request
}

func (h handlers) words(r *page.Request) (w words, err error) {
	w.r = r
	lists, err := contact.Lists(r.Context(), h.db)
	if err != nil {
		return w, err
	}
	for _, list := range lists {
		w.Lists = append(w.Lists, page.Choice{Value: text(list.ID), Label: list.Label()})
	}
	segments, err := segment.List(r.Context(), h.db)
	if err != nil {
		return w, err
	}
	for _, saved := range segments {
		w.Segments = append(w.Segments, page.Choice{Value: text(saved.ID), Label: saved.Name})
	}
	fields, err := contact.Fields(r.Context(), h.db)
	if err != nil {
		return w, err
	}
	for _, f := range fields {
		choice := page.Choice{Value: f.Name, Label: f.Name}
		if w.Fields = append(w.Fields, choice); f.Type == field.Date {
			w.DateFields = append(w.DateFields, choice)
		}
	}
	if w.Tags, err = contact.TagNames(r.Context(), h.db); err != nil {
		return w, err
	}
	zone, err := db.TimeZone(r.Context(), h.db)
	w.Zone = zone.String()
	return w, err
}

// unchosen stands for a name in an unfinished plan.
const unchosen = "…"

func nameOf(choices []page.Choice, id int64) string {
	if i := slices.IndexFunc(choices, func(c page.Choice) bool { return c.Value == text(id) }); i >= 0 {
		return choices[i].Label
	}
	return unchosen
}

func orUnchosen(name string) string {
	if name == "" {
		return unchosen
	}
	return name
}

func (w words) trigger(p automation.Plan) string {
	t := p.Trigger
	args := []string{
		"List", nameOf(w.Lists, p.ListID), "Tag", orUnchosen(t.Tag), "Segment", nameOf(w.Segments, t.SegmentID),
		"Field", orUnchosen(t.Field), "Hour", clock(t.Hour), "URL", orUnchosen(t.URL), "Name", orUnchosen(t.Name),
	}
	if t.Type != automation.OnDate {
		return w.r.T("automation.when_"+string(t.Type), args...)
	}
	when := w.r.T("automation.when_on_date", args...)
	if t.Days < 0 {
		when = w.r.N("automation.when_before_date", int64(-t.Days), args...)
	} else if t.Days > 0 {
		when = w.r.N("automation.when_after_date", int64(t.Days), args...)
	}
	if t.Yearly {
		return w.r.T("automation.when_yearly", "When", when)
	}
	return when
}

// rules says who may enter, and what ends a run early.
func (w words) rules(p automation.Plan) []string {
	var rules []string
	switch {
	case p.Trigger.Yearly:
	case !p.Repeat:
		rules = append(rules, w.r.T("automation.rule_once"))
	case p.RepeatAfterDays == 0:
		rules = append(rules, w.r.T("automation.rule_each_time"))
	default:
		rules = append(rules, w.r.N("automation.rule_every", int64(p.RepeatAfterDays)))
	}
	rules = append(rules, w.r.T("automation.rule_leaving", "List", nameOf(w.Lists, p.ListID)))
	if p.StopOnEvent != "" {
		rules = append(rules, w.r.T("automation.rule_event", "Name", p.StopOnEvent))
	}
	if p.ExitSegmentID != 0 {
		rules = append(rules, w.r.T("automation.rule_segment", "Segment", nameOf(w.Segments, p.ExitSegmentID)))
	}
	return rules
}

func (w words) step(steps automation.Steps, s automation.Step) string {
	switch s.Type {
	case automation.SendMail:
		return w.subject(s)
	case automation.Wait:
		return w.r.T("automation.does_wait", "Duration", w.r.Duration(s.Duration()))
	case automation.WaitUntil:
		return w.r.T("automation.does_wait_until", "Days", w.days(s.Weekdays), "Hour", clock(s.Hour))
	case automation.Branch:
		subject := unchosen
		if mail, err := steps.Find(s.MailKey); err == nil {
			subject = w.subject(*mail.Step)
		}
		return w.r.T("automation.asks_"+string(s.If), "Segment", nameOf(w.Segments, s.SegmentID), "Subject", subject)
	default:
		return w.r.T("automation.does_"+string(s.Type), "Tag", orUnchosen(s.Tag), "List", nameOf(w.Lists, s.ListID), "Field", orUnchosen(s.Field), "Value", s.Value)
	}
}

func (w words) subject(s automation.Step) string {
	if s.Mail.Subject() == "" {
		return w.r.T("editor.no_subject_yet")
	}
	return s.Mail.Subject()
}

func (w words) days(days []time.Weekday) string {
	week := w.Weekdays()
	if len(days) == len(week) {
		return w.r.T("automation.any_day")
	}
	var names []string
	for i, day := range week {
		if slices.Contains(days, time.Weekday((i+1)%7)) {
			names = append(names, day.Label)
		}
	}
	return strings.Join(names, ", ")
}

// Weekdays offers the days from Monday on, each by its English name.
func (w words) Weekdays() (days []page.Choice) {
	for i := range 7 {
		day := time.Weekday((i + 1) % 7).String()
		days = append(days, page.Choice{Value: day, Label: w.r.T("automation.day_" + strings.ToLower(day))})
	}
	return days
}

// Hours offers the hours of a day.
func (words) Hours() (hours []page.Choice) {
	for hour := range 24 {
		hours = append(hours, page.Choice{Value: strconv.Itoa(hour), Label: clock(hour)})
	}
	return hours
}

func clock(hour int) string { return fmt.Sprintf("%02d:00", hour) }
