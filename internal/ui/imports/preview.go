package imports

import (
	"fmt"
	"strconv"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/importer"
	"postlane/internal/page"
	"postlane/internal/platform/spreadsheet"
)

// The preview's controls are named as the problems of a plan name them:
//
//	PART                  the status of a table's people
//	PART.COLUMN           a column's use; also .field, .type and .notes
//	PART.COLUMN.VALUE     what one of a column's few values means
//	spelling.FIELD        the answer for values with two readings

// leftThisList is the status of a table whose people have left only the import's list.
const leftThisList = "left_list"

// revise stores what the form says, and starts the import if that was asked for.
func (h handlers) revise(r *page.Request) error {
	found, err := importer.Get(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	if found.Status != importer.Previewing {
		return r.Redirect(pathOf(found.ID))
	}
	if found, err = readForm(r, found); err != nil {
		return err
	}
	if found, err = importer.Revise(r.Context(), h.db, found); err != nil {
		return err
	}
	if !r.Checked("start") {
		return r.Redirect(pathOf(found.ID))
	}
	if _, err := importer.Start(r.Context(), h.db, r.Member.Actor(), found); err != nil {
		return err
	}
	return r.Redirect(pathOf(found.ID))
}

func readForm(r *page.Request, found importer.Import) (importer.Import, error) {
	if found.HasCharsets() && r.Checked("charset") {
		charset, err := spreadsheet.ParseCharset(r.Field("charset"))
		if err != nil {
			return found, err
		}
		if charset != found.Choices.Charset {
			return found.WithCharset(charset), nil
		}
	}
	formats := map[string]field.Format{}
	for p := range found.Plan {
		part, control := &found.Plan[p], strconv.Itoa(p)
		if !r.PostForm.Has(control + ".0") { // The page did not show the columns.
			return found, nil
		}
		part.Skip = len(found.Plan) > 1 && !r.Checked(control+".include")
		part.Status, part.ListOnly, part.Confirms = contact.Status(r.Field(control)), false, r.Checked(control+".confirms")
		if part.Status == leftThisList {
			part.Status, part.ListOnly = contact.Unsubscribed, true
		}
		for c := range part.Columns {
			column, control := &part.Columns[c], fmt.Sprintf("%d.%d", p, c)
			readColumn(r, control, column, statsOf(found, p, c))
			if chosen := (field.Format{Type: field.Type(r.Field(control + ".type"))}); chosen.IsValid() && column.Use == importer.Field {
				formats[contact.FieldName(column.Field)] = chosen
			}
		}
	}
	for _, reading := range readingsOf(found) {
		if format := formats[reading.Name]; r.Checked("spelling." + reading.Name) {
			format.Spelling = field.Spelling(r.Field("spelling." + reading.Name))
			formats[reading.Name] = format
		}
	}
	found.Choices.Formats, found.Choices.Enrol = formats, r.Checked("enrol")
	return found, nil
}

func readColumn(r *page.Request, control string, column *importer.Column, stats importer.ColumnStats) {
	if use := importer.Use(r.Field(control)); use != column.Use {
		// Whoever makes a column a custom field has said that it is not about mailing.
		column.Use, column.AlsoField, column.Notes = use, false, importer.MailNotes
	} else if r.Checked(control + ".notes") {
		column.Notes = importer.NoteChoice(r.Field(control + ".notes"))
	}
	column.Field = r.Field(control + ".field")
	for v, value := range stats.Values {
		control := control + "." + strconv.Itoa(v)
		if status := contact.Status(r.Field(control)); status != "" {
			if column.Statuses == nil {
				column.Statuses = map[string]contact.Status{}
			}
			column.Statuses[value.Text] = status
		} else if r.PostForm.Has(control) && column.Statuses[value.Text] != "" {
			delete(column.Statuses, value.Text)
		}
	}
}

// statsOf is empty for a table that the last dry run did not read.
func statsOf(found importer.Import, part, column int) importer.ColumnStats {
	if found.Findings == nil || found.Findings.Stats[part] == nil {
		return importer.ColumnStats{}
	}
	return found.Findings.Stats[part][column]
}

func readingsOf(found importer.Import) []importer.Reading {
	if found.Findings == nil {
		return nil
	}
	return found.Findings.Readings
}
