package transactional

import (
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
	"postlane/internal/writing/document"
)

func receipt() Template {
	return Template{Name: "Receipt", Document: document.Of(
		document.Variant{Language: "en", Subject: "Order {{ number }} at {{ shop }}", Body: "Hi {{ first_name }}!\n{% for line in lines %}\n- {{ line.name }}{% endfor %}"},
		document.Variant{Language: "fr-CA", Subject: "Commande {{ number }}", Body: "Bonjour {{ first_name }} de {{ city }}"},
	)}
}

func (f fixture) fill(to string, lang locale.Lang, data string) Message {
	f.Helper()
	fields, err := ParseData([]byte(data))
	testenv.Must(f, err)
	item := Item{Message: note(to), Data: fields}
	item.Language, item.Template = lang, "RECEIPT"
	testenv.Must(f, f.renderer.Render(f.Context(), &item))
	testenv.Must(f, item.Refusal)
	return item.Message
}

func TestTemplateDataIsEscapedOnceAndNeverRun(t *testing.T) {
	f := newFixture(t)
	_, err := CreateTemplate(t.Context(), f.pool, staff.Operator(), receipt())
	testenv.Must(t, err)
	mail := f.sent(f.accept(f.fill("ana@example.org", "",
		`{"number": 12345678901234567890, "shop": "Bo's <Tea> & Co", "lines": [{"name": "<b>{{ shop }}</b>"}]}`))[0])
	if mail.Subject != "Order 12345678901234567890 at Bo's <Tea> & Co" {
		t.Errorf("subject: %q", mail.Subject)
	}
	if !strings.Contains(mail.Text, "Hi !") || !strings.Contains(mail.Text, "<b>{{ shop }}</b>") {
		t.Errorf("text: %q", mail.Text)
	}
	if !strings.Contains(mail.HTML, "&lt;b&gt;{{ shop }}&lt;/b&gt;") || strings.Count(mail.HTML, "<html") != 1 {
		t.Errorf("HTML: %s", mail.HTML)
	}
}

func TestTemplateSpeaksTheRecipientsLanguage(t *testing.T) {
	f := newFixture(t)
	_, err := CreateTemplate(t.Context(), f.pool, staff.Operator(), receipt())
	testenv.Must(t, err)
	profile := contact.Profile{FirstName: "Zoé", Language: locale.French, Fields: map[string]string{"city": "Lyon"}}
	_, err = contact.Create(t.Context(), f.pool, address("zoe@example.org"), profile, nil, history.Cause{Source: history.ByAPI})
	testenv.Must(t, err)
	for _, c := range []struct{ to, lang, data, want string }{
		{"ZOE@example.org", "", ``, "Bonjour Zoé de Lyon"},
		{"zoe@example.org", "", `{"city": "Nice"}`, "Bonjour Zoé de Nice"},
		{"zoe@example.org", "en", ``, "Hi Zoé!"},
		{"ana@example.org", "fr", `{"first_name": "Ana"}`, "Bonjour Ana"},
		{"ana@example.org", "de", ``, "Hi !"},
	} {
		if text := f.fill(c.to, locale.Lang(c.lang), c.data).Text; !strings.Contains(text, c.want) {
			t.Errorf("%+v: got %q", c, text)
		}
	}
}

func TestEditCountsAtOnceButLeavesWaitingMail(t *testing.T) {
	f := newFixture(t)
	saved, err := CreateTemplate(t.Context(), f.pool, staff.Operator(), receipt())
	testenv.Must(t, err)
	waiting := f.accept(f.fill("ana@example.org", "fr", `{"number": 1}`))[0]

	saved.Variants[1].Subject = "Merci"
	_, err = UpdateTemplate(t.Context(), f.pool, staff.Operator(), saved)
	testenv.Must(t, err)
	if subject := f.fill("ana@example.org", "fr", "").Subject; subject != "Merci" {
		t.Errorf("after the edit: %q", subject)
	}
	if _, err := UpdateTemplate(t.Context(), f.pool, staff.Operator(), saved); !problem.Is(err, problem.KindConflict) {
		t.Errorf("a save over someone else's: %v", err)
	}
	err = DeleteTemplate(t.Context(), f.pool, staff.Operator(), saved.ID)
	testenv.Must(t, err)
	late := Item{Message: note("ana@example.org")}
	late.Template = "receipt"
	if err := f.renderer.Render(t.Context(), &late); err != nil || !problem.Is(late.Refusal, problem.KindInvalid) {
		t.Errorf("after the deletion: %v, %v", err, late.Refusal)
	}
	if subject := f.sent(waiting).Subject; subject != "Commande 1" {
		t.Errorf("the waiting mail: %q", subject)
	}
}

func TestBadTemplateNamesItsField(t *testing.T) {
	for field, spoil := range map[string]func(*Template){
		"name":       func(t *Template) { t.Name = "a/b" },
		"format":     func(t *Template) { t.Variants[0].Format = "rtf" },
		"sample":     func(t *Template) { t.Sample = "[1]" },
		"subject":    func(t *Template) { t.Variants = []document.Variant{{Language: "en"}} },
		"language.1": func(t *Template) { t.Variants[1].Language = "EN" },
		"body.1":     func(t *Template) { t.Variants[1].Body = "{% if a %}" },
	} {
		template := receipt()
		spoil(&template)
		if p, ok := problem.As(template.settle()); !ok || p.Field != field {
			t.Errorf("%s: got %+v", field, p)
		}
	}
}

func TestDataHasLimits(t *testing.T) {
	nested := func(depth int) string {
		return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	for text, ok := range map[string]bool{
		"": true, "null": true, nested(MaxDataDepth): true,
		nested(MaxDataDepth + 1): false, nested(100_000): false, `{} {}`: false, `"text"`: false,
		`{"a":"` + strings.Repeat("a", MaxDataBytes) + `"}`: false,
	} {
		if _, err := ParseData([]byte(text)); (err == nil) != ok {
			t.Errorf("%.40q: %v", text, err)
		}
	}
}
