package api

import (
	"slices"
	"strings"
	"time"

	"postlane/internal/automation"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

// AutomationPlan is what is saved of an automation, and embedded in what is shown.
type AutomationPlan struct {
	Name    string            `json:"name" example:"Welcome"`
	ListID  int64             `json:"list_id" example:"1" doc:"The list whose subscribers it may mail. Leaving it ends a run."`
	Trigger automationTrigger `json:"trigger"`
	Steps   []automationStep  `json:"steps,omitempty" maxItems:"100" example:"[{\"type\": \"mail\", \"subject\": \"Welcome\", \"body\": \"Glad to have you.\"}]"`

	Repeat          bool   `json:"repeat,omitempty" doc:"A person may enter again once their run has ended. By default each enters once."`
	RepeatAfterDays int    `json:"repeat_after_days,omitempty" doc:"With repeat: not sooner than so many days after their last entry."`
	StopOnEvent     string `json:"stop_on_event,omitempty" doc:"The name of an event that ends a run."`
	ExitSegmentID   int64  `json:"exit_segment_id,omitempty" doc:"Matching this segment ends a run."`

	From    string `json:"from,omitempty" doc:"By default that of the list's brand."`
	ReplyTo string `json:"reply_to,omitempty"`
	Track   bool   `json:"track,omitempty" doc:"Records opens and clicks."`
	UTM     bool   `json:"utm,omitempty" doc:"Adds UTM tags to links."`
}

type automationTrigger struct {
	Type      automation.TriggerType `json:"type" enum:"subscribed,tagged,segment,date,clicked,event" example:"subscribed"`
	Tag       string                 `json:"tag,omitempty" doc:"For tagged."`
	SegmentID int64                  `json:"segment_id,omitempty" doc:"For segment."`
	Field     string                 `json:"field,omitempty" doc:"For date: a field of that type."`
	Days      int                    `json:"days,omitempty" doc:"For date: so many days after it, or before it if negative."`
	Yearly    bool                   `json:"yearly,omitempty" doc:"For date: each anniversary."`
	Hour      int                    `json:"hour,omitempty" doc:"For date: 0 to 23, in the installation's time zone."`
	URL       string                 `json:"url,omitempty" doc:"For clicked: a link in any tracked mail."`
	Name      string                 `json:"name,omitempty" doc:"For event."`
	Sample    object                 `json:"sample,omitzero" doc:"For event: its data in previews and tests."`
}

type automationStep struct {
	Type automation.StepType `json:"type" enum:"mail,wait,wait_until,branch,add_tag,remove_tag,add_to_list,remove_from_list,set_field,clear_field"`
	Key  string              `json:"key,omitempty" doc:"Names the step for good, whatever is changed. Without it, a step is known again by its content or its place."`

	Subject      string        `json:"subject,omitempty" doc:"For mail, as are the next six."`
	Preheader    string        `json:"preheader,omitempty"`
	Format       render.Format `json:"format,omitempty" enum:"markdown,html,text,blocks"`
	Body         string        `json:"body,omitempty"`
	Language     locale.Lang   `json:"language,omitempty"`
	Translations []translation `json:"translations,omitempty"`
	LayoutID     int64         `json:"layout_id,omitempty"`

	Seconds  int      `json:"seconds,omitempty" doc:"For wait. It counts from the step before, and after a mail from when that left."`
	Weekdays []string `json:"weekdays,omitempty" enum:"monday,tuesday,wednesday,thursday,friday,saturday,sunday" doc:"For wait_until."`
	Hour     int      `json:"hour,omitempty" doc:"For wait_until: 0 to 23, in the installation's time zone."`

	If        automation.Question `json:"if,omitempty" enum:"segment,opened,clicked" doc:"For branch."`
	SegmentID int64               `json:"segment_id,omitempty" doc:"For a branch on a segment."`
	Mail      string              `json:"mail,omitempty" doc:"For a branch on opened or clicked: the key of an earlier mail. By default the last."`
	Yes       []automationStep    `json:"yes,omitempty" maxItems:"100" doc:"For branch: steps like these. Both paths lead on to the step after it."`
	No        []automationStep    `json:"no,omitempty" maxItems:"100"`

	Tag    string `json:"tag,omitempty" doc:"For add_tag and remove_tag."`
	ListID int64  `json:"list_id,omitempty" doc:"For add_to_list and remove_from_list."`
	Field  string `json:"field,omitempty" doc:"For set_field and clear_field."`
	Value  string `json:"value,omitempty" doc:"For set_field."`

	CampaignID int64       `json:"campaign_id,omitempty" readOnly:"true" doc:"Of a mail: the id by which the log, webhooks and reports know it."`
	Counts     *stepCounts `json:"counts,omitempty" readOnly:"true"`
}

type stepCounts struct {
	Waiting int64 `json:"waiting"`
	Sent    int64 `json:"sent"`
	Failed  int64 `json:"failed"`
	Skipped int64 `json:"skipped"`
	Opened  int64 `json:"opened"`
	Clicked int64 `json:"clicked"`
}

var weekdayNames = strings.Fields("sunday monday tuesday wednesday thursday friday saturday")

func (p AutomationPlan) plan() automation.Plan {
	t := p.Trigger
	return automation.Plan{
		Name: p.Name, ListID: p.ListID, Steps: convert(p.Steps, automationStep.step),
		Trigger: automation.Trigger{
			Type: t.Type, Tag: t.Tag, SegmentID: t.SegmentID, Field: t.Field, Days: t.Days, Yearly: t.Yearly, Hour: t.Hour,
			URL: t.URL, Name: t.Name, Sample: string(t.Sample.RawMessage),
		},
		Repeat: p.Repeat, RepeatAfterDays: p.RepeatAfterDays, StopOnEvent: p.StopOnEvent, ExitSegmentID: p.ExitSegmentID,
		Mailing: automation.Mailing{From: p.From, ReplyTo: p.ReplyTo, Track: p.Track, UTM: p.UTM},
	}
}

func (s automationStep) step() automation.Step {
	main := document.Variant{Language: s.Language, Format: s.Format, Subject: s.Subject, Preheader: s.Preheader, Body: s.Body}
	translations := convert(s.Translations, func(t translation) document.Variant { return document.Variant(t) })
	return automation.Step{
		Type: s.Type, Key: s.Key, Mail: automation.Mail{Document: document.Of(slices.Insert(translations, 0, main)...), LayoutID: s.LayoutID},
		Seconds: s.Seconds, Hour: s.Hour, Weekdays: convert(s.Weekdays, func(name string) time.Weekday { return time.Weekday(slices.Index(weekdayNames, name)) }),
		If: s.If, SegmentID: s.SegmentID, MailKey: s.Mail, Yes: convert(s.Yes, automationStep.step), No: convert(s.No, automationStep.step),
		Tag: s.Tag, ListID: s.ListID, Field: s.Field, Value: s.Value,
	}
}

func showPlan(p automation.Plan, counts automation.Counts) AutomationPlan {
	t := p.Trigger
	return AutomationPlan{
		Name: p.Name, ListID: p.ListID, Steps: showSteps(p.Steps, counts),
		Trigger: automationTrigger{Type: t.Type, Tag: t.Tag, SegmentID: t.SegmentID, Field: t.Field, Days: t.Days, Yearly: t.Yearly, Hour: t.Hour, URL: t.URL, Name: t.Name, Sample: objectOf(t.Sample)},
		Repeat:  p.Repeat, RepeatAfterDays: p.RepeatAfterDays, StopOnEvent: p.StopOnEvent, ExitSegmentID: p.ExitSegmentID,
		From: p.From, ReplyTo: p.ReplyTo, Track: p.Track, UTM: p.UTM,
	}
}

func showSteps(steps automation.Steps, counts automation.Counts) []automationStep {
	return convert(steps, func(s automation.Step) automationStep {
		shown := automationStep{
			Type: s.Type, Key: s.Key, Counts: new(stepCounts(counts.Steps[s.ID])),
			Seconds: s.Seconds, Hour: s.Hour, Weekdays: convert(s.Weekdays, func(day time.Weekday) string { return weekdayNames[day] }),
			If: s.If, SegmentID: s.SegmentID, Mail: s.MailKey, Yes: showSteps(s.Yes, counts), No: showSteps(s.No, counts),
			Tag: s.Tag, ListID: s.ListID, Field: s.Field, Value: s.Value,
		}
		if s.Type == automation.SendMail {
			main := s.Mail.Variants[0]
			shown.Subject, shown.Preheader, shown.Format, shown.Body, shown.Language = main.Subject, main.Preheader, main.Format, main.Body, main.Language
			shown.Translations = convert(ownFormats(s.Mail.Document)[1:], func(v document.Variant) translation { return translation(v) })
			shown.LayoutID, shown.CampaignID = s.Mail.LayoutID, s.ID
		}
		return shown
	})
}

// inSteps names a problem's field as the request has it: "steps[2].body".
func inSteps(err error) error {
	fault, ok := problem.As(err)
	if !ok || fault.Arg("StepPath") == "" {
		return err
	}
	return problem.InField(strings.TrimSuffix(fault.Arg("StepPath")+"."+fault.Field, "."), err)
}
