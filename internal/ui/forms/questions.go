package forms

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/form"
	"postlane/internal/page"
	"postlane/internal/platform/problem"
)

// The builder of questions serves both a form and the preference page. Its
// buttons add, move or remove one, and show the page again unsaved. Save also
// adds a field that is chosen or typed, since people skip the button beside it.

func rearranges(r *page.Request) bool {
	return slices.ContainsFunc([]string{"add", "create", "up", "remove"}, r.Checked)
}

// postedQuestions returns the page's questions, after what its button asks for.
func postedQuestions(r *page.Request) (questions form.Questions) {
	for _, name := range r.PostForm["question"] {
		question := form.Question{Field: name, Label: r.Field("label." + name), Required: r.Checked("required." + name)}
		if choices := r.Field("choices." + name); choices != "" {
			question.Choices = strings.Split(strings.ReplaceAll(choices, "\r", ""), "\n")
		}
		if last := len(questions) - 1; name == r.Field("up") && last >= 0 {
			questions = slices.Insert(questions, last, question)
		} else if name != r.Field("remove") {
			questions = append(questions, question)
		}
	}
	if added := r.Field("existing_field"); added != "" && !questions.Asks(added) {
		questions = append(questions, form.Question{Field: added})
	}
	return questions
}

// createField makes the field that the page describes, if any, and adds a
// question about it to the page's.
func (h handlers) createField(r *page.Request) error {
	label := r.Field("new_field")
	if !r.Checked("create") && (label == "" || rearranges(r)) {
		return nil
	}
	name := contact.FieldName(label)
	if err := contact.CreateField(r.Context(), h.db, r.Member.Actor(), name, field.Type(r.Field("new_type"))); err != nil {
		return problem.InField("new_field", err)
	}
	r.PostForm.Add("question", name)
	r.Form.Set("label."+name, label)
	r.Form.Del("new_field") // A refused form must not offer to make it again.
	r.PostForm.Del("new_field")
	return nil
}

type builder struct {
	Rows           []questionRow
	Unasked, Types []page.Choice
	// A form may also ask for names, and require answers.
	IsForm bool
	// IsUnsaved marks a page that a button has rearranged.
	IsUnsaved bool
}

type questionRow struct {
	form.Question
	Type        field.Type
	Title       string
	ChoicesText string
	Next        string // The field of the next row.
}

func (h handlers) builder(r *page.Request, questions form.Questions, isForm bool) (builder, error) {
	fields, err := contact.Fields(r.Context(), h.db)
	if err != nil {
		return builder{}, err
	}
	b := builder{IsForm: isForm, IsUnsaved: r.Method == http.MethodPost}
	titles := map[string]string{form.FirstName: r.T("reader.first_name"), form.LastName: r.T("reader.last_name")}
	for i, question := range questions {
		f, _ := fields.Named(question.Field)
		b.Rows = append(b.Rows, questionRow{
			Question: question, Type: f.Type, Title: cmp.Or(titles[f.Name], f.Name), ChoicesText: strings.Join(question.Choices, "\n"),
		})
		if i > 0 {
			b.Rows[i-1].Next = question.Field
		}
	}
	if isForm {
		fields = append(contact.FieldSet{{Name: form.FirstName}, {Name: form.LastName}}, fields...)
	}
	for _, f := range fields {
		if !questions.Asks(f.Name) {
			b.Unasked = append(b.Unasked, page.Choice{Value: f.Name, Label: cmp.Or(titles[f.Name], f.Name)})
		}
	}
	for _, t := range field.Types() {
		b.Types = append(b.Types, page.Choice{Value: string(t), Label: r.T("fields.type_" + string(t))})
	}
	return b, nil
}
