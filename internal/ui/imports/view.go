package imports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/importer"
	"postlane/internal/page"
	"postlane/internal/platform/spreadsheet"
	"postlane/internal/ui"
)

type previewView struct {
	importer.Import
	Reason     string            // why the file cannot be imported as it is
	Outcome    *importer.Outcome // unless it is unknown, or depends on an answer
	Rejections []rejection
	Charset    spreadsheet.Charset
	Charsets   []page.Choice
	Questions  []question
	Parts      []partView
	Uses       []page.Choice
	Statuses   []page.Choice
	Enrolment  ui.Enrolment
}

// question is a group of radio buttons, above the columns.
type question struct {
	Control, Label, Answer string
	Choices                []page.Choice
}

type partView struct {
	importer.Part
	Control, Status string
	Columns         []columnView
}

type columnView struct {
	importer.Column
	Control string
	Reading *importer.Reading // of its custom field
	Type    field.Type        // as chosen
	Types   []page.Choice
	Values  []question // as selects
	// StopsMail says that some of the values mean "do not mail", or are not understood.
	StopsMail bool
}

func (h handlers) preview(r *page.Request, found importer.Import) error {
	view := previewView{Import: found, Charset: found.Choices.Charset, Charsets: charsetChoices(r, found)}
	if found.Problem != nil && found.HasDryRun {
		view.Reason = found.Problem.Text(r.Lang)
	}
	if found.Findings != nil && found.HasDryRun {
		view.Outcome, view.Rejections = &found.Findings.Outcome, describe(r, found.Plan, found.Findings.Outcome.Rejections)
	}
	for _, use := range importer.Uses() {
		view.Uses = append(view.Uses, page.Choice{Value: string(use), Label: r.T("import.use_" + string(use))})
	}
	for _, status := range []contact.Status{contact.Subscribed, contact.Unconfirmed, leftThisList, contact.Unsubscribed, contact.Bounced} {
		view.Statuses = append(view.Statuses, page.Choice{Value: string(status), Label: r.T("import.all_" + string(status))})
	}
	for p := range found.Plan {
		view.addPart(r, p)
	}
	for _, reading := range readingsOf(found) {
		if len(reading.Choices) > 0 {
			view.Questions = append(view.Questions, spellingQuestion(r, reading))
		}
	}
	if view.Outcome != nil {
		var err error
		if view.Enrolment, err = ui.AskToEnrol(r, h.db, found.ListID, view.Outcome.Mailed()); err != nil {
			return err
		}
	}
	view.Enrolment.Chosen = found.Choices.Enrol
	return r.Render("import/preview", view)
}

func (v *previewView) addPart(r *page.Request, p int) {
	part := partView{Part: v.Plan[p], Control: strconv.Itoa(p), Status: string(v.Plan[p].Status)}
	if part.ListOnly && part.Part.Status == contact.Unsubscribed {
		part.Status = leftThisList
	}
	if part.Label != "" && !part.Skip {
		label := r.T("import.ask_status", "Label", part.Label)
		v.Questions = append(v.Questions, question{Control: part.Control, Label: label, Answer: part.Status, Choices: v.Statuses})
		if part.Status == "" {
			v.Outcome = nil
		}
	}
	for c, column := range part.Part.Columns {
		view, stats := columnView{Column: column, Control: fmt.Sprintf("%d.%d", p, c)}, statsOf(v.Import, p, c)
		view.addType(r, v.Import)
		view.addValues(r, stats)
		if part.Columns = append(part.Columns, view); stats.Notes > 0 {
			v.Questions = append(v.Questions, question{
				Control: view.Control + ".notes", Answer: string(column.Notes),
				Label: r.N("import.ask_notes", stats.Notes, "Column", cmp.Or(column.Header, column.Field), "Value", stats.Note),
				Choices: []page.Choice{
					{Value: string(importer.HonourNotes), Label: r.T("import.notes_honour")},
					{Value: string(importer.MailNotes), Label: r.T("import.notes_mail")},
				},
			})
		}
	}
	v.Parts = append(v.Parts, part)
}

// addType offers the type that was found as the empty choice, so that only
// another one counts as the admin's.
func (c *columnView) addType(r *page.Request, found importer.Import) {
	readings := readingsOf(found)
	at := slices.IndexFunc(readings, func(reading importer.Reading) bool { return reading.Name == c.Field })
	if at < 0 || c.Use != importer.Field {
		return
	}
	c.Reading = &readings[at]
	for _, t := range field.Types() {
		choice := page.Choice{Value: string(t), Label: r.T("import.type_" + string(t))}
		if t == c.Reading.Found {
			choice.Value = ""
		}
		c.Types = append(c.Types, choice)
	}
	if c.Reading.Type != c.Reading.Found {
		c.Type = c.Reading.Type
	}
}

// addValues offers what a value reads as as the empty choice, likewise.
func (c *columnView) addValues(r *page.Request, stats importer.ColumnStats) {
	isDetail := slices.Contains([]importer.Use{importer.Email, importer.FirstName, importer.LastName, importer.FullName, importer.JSONFields}, c.Use)
	isIdle := len(stats.Values) == 1 && stats.Values[0].Status == "" && !stats.Values[0].Unknown
	if len(c.Statuses) == 0 && (isDetail || isIdle) {
		return
	}
	for v, value := range stats.Values {
		q := question{Control: c.Control + "." + strconv.Itoa(v), Answer: string(c.Statuses[value.Text]),
			Label: r.N("import.value_rows", value.Rows, "Value", cmp.Or(value.Text, r.T("import.empty_value")))}
		read := cmp.Or(value.Status, contact.Subscribed)
		if value.Unknown {
			read, q.Choices = "", []page.Choice{{Label: r.T("import.value_unknown")}}
		} else if read == contact.Unlisted {
			q.Choices = []page.Choice{{Label: r.T("import.value_unlisted")}}
		}
		for _, status := range contact.Statuses() {
			choice := page.Choice{Value: string(status), Label: r.T("import.value_" + string(status))}
			if status == read && q.Answer != string(status) {
				choice.Value = ""
			}
			q.Choices = append(q.Choices, choice)
		}
		c.Values, c.StopsMail = append(c.Values, q), c.StopsMail || q.Answer != "" || read != contact.Subscribed
	}
}

func spellingQuestion(r *page.Request, reading importer.Reading) question {
	q := question{Control: "spelling." + reading.Name, Answer: string(reading.Spelling),
		Label: r.T("import.ask_spelling", "Column", reading.Label, "Value", reading.Doubt)}
	for _, choice := range reading.Choices {
		meaning := choice.Read(reading.Doubt)
		example := string(meaning)
		if day, isDate := meaning.Time(time.UTC); isDate {
			example = r.Date(time.Date(day.Year(), day.Month(), day.Day(), 12, 0, 0, 0, r.Zone))
		} else if n, isNumber := meaning.Number(); isNumber {
			example = r.Exact(n)
		}
		q.Choices = append(q.Choices, page.Choice{Value: string(choice.Spelling), Label: example, Hint: r.T("import.spelling_" + string(choice.Spelling))})
	}
	return q
}

// charsetChoices show the file's own accented words in each encoding that has
// letters for them.
func charsetChoices(r *page.Request, found importer.Import) (choices []page.Choice) {
	if !found.HasCharsets() {
		return nil
	}
	for _, charset := range spreadsheet.Charsets() {
		words := make([]string, len(found.Encoding.Samples))
		for i, sample := range found.Encoding.Samples {
			words[i] = charset.Decode(sample)
		}
		choice := page.Choice{Value: string(charset), Label: strings.Join(words, " · "), Hint: r.T("import.charset_" + string(charset))}
		if charset == found.Choices.Charset || !strings.ContainsRune(choice.Label, utf8.RuneError) {
			choices = append(choices, choice)
		}
	}
	return choices
}
