package blocks

import (
	_ "embed" // For the layout.
	"fmt"
	"slices"
	"strconv"
	"strings"

	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/color"
)

const (
	sansFont  = `-apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif`
	serifFont = `Georgia,'Times New Roman',serif`
)

// layout is the page around the sections. Its class names are those that the
// writer gives to what must change on a phone or in dark mode.
// A table repeats the background, since Outlook for Mac drops the body element.
//
//go:embed layout.html
var layout string

// Setting is what a document's look depends on. The brand's name, logo and
// address come in later, as Liquid fields.
type Setting struct {
	Language          locale.Lang
	Texts             locale.Corrections
	Color, Background color.RGB // The brand's.
	LogoWidth         int       // Zero without a logo.
	Feed              *Feed     // Nil unless a feed makes the mail.
}

// Mail is a compiled document: HTML with Liquid.
type Mail struct {
	Layout, Body string
	// Unfinished has a problem for each block that lacks its link or its picture.
	Unfinished []error
	Empty      bool // No block shows anything.

	places []place // Of each line of the Body.
}

// Compile checks a document as Clean does, and turns it into tables that suit
// every mail client.
func Compile(body string, setting Setting) (*Mail, error) {
	d, err := parse(body)
	if err != nil {
		return nil, err
	}
	w := writer{Setting: setting, headingFont: sansFont, headingWeight: 700, mail: Mail{Empty: true}}
	w.direction, w.start, w.end = setting.Language.Direction()
	outlookHeading := "Arial,sans-serif" // Outlook shows Times for a list that starts with a font that it lacks.
	if d.Font == "serif" {
		w.headingFont, w.headingWeight, outlookHeading = serifFont, 400, serifFont
	}
	for i := range d.Sections {
		w.section(place{section: i + 1, id: d.Sections[i].ID}, &d.Sections[i])
	}

	background, darkTint := d.Background.resolve(setting.Color, setting.Background), color.DarkCard.Mix(setting.Color, 0.14)
	w.mail.Body = w.body.String()
	w.mail.Layout = strings.NewReplacer(
		"[[Background]]", background.String(), "[[SmallPrint]]", background.SmallPrint().String(), "[[Font]]", sansFont, "[[OutlookHeading]]", outlookHeading,
		"[[DarkTint]]", darkTint.String(), "[[DarkAccent]]", setting.Color.LegibleOn(color.DarkCard.Mix(color.White, 0.14)).String(),
	).Replace(layout)
	return &w.mail, nil
}

// Locate makes a problem on a line of the Body name the block that wrote the
// line. Other errors pass unchanged, as all do when m is nil.
func (m *Mail) Locate(err error) error {
	if m == nil || err == nil {
		return err
	}
	if p, ok := problem.As(err); ok && p.Field == field {
		if line, _ := strconv.Atoi(p.Arg("Line")); line > 0 && line <= len(m.places) {
			return m.places[line-1].locate(err)
		}
	}
	return err
}

// writer writes the sections of one document.
type writer struct {
	Setting
	direction, start, end string
	headingFont           string
	headingWeight         int

	mail Mail
	body strings.Builder

	at      place   // What is being written.
	palette palette // Of the present section.
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// line writes HTML and ends its line, so that each line belongs to one place.
func (w *writer) line(format string, args ...any) {
	text := lineEnds.Replace(fmt.Sprintf(format, args...))
	if text != "" {
		w.body.WriteString(text + "\n")
		w.mail.places = append(w.mail.places, slices.Repeat([]place{w.at}, strings.Count(text, "\n")+1)...)
	}
}

// markUnfinished notes that the present block is unfinished.
func (w *writer) markUnfinished(id string) {
	w.mail.Unfinished = append(w.mail.Unfinished, w.at.locate(problem.Invalid(field, id)))
}
