// Package languages has the settings pages on which an admin corrects what
// readers read, or translates it into a further language.
package languages

import (
	"cmp"
	"slices"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/ui"
	"postlane/internal/writing/content"
)

const path = "/admin/settings/languages"

type handlers struct{ db db.Querier }

// Mount adds the pages to the admin.
func Mount(admin *ui.Admin, q db.Querier) {
	h := handlers{db: q}
	admin.Get(staff.Admin, path, h.list)
	admin.Get(staff.Admin, path+"/new", page.Form(h.add, h.list))
	admin.Get(staff.Admin, path+"/{language}", h.edit)
	admin.Post(staff.Admin, path+"/{language}", page.Form(h.save, h.edit))
}

type language struct {
	Code       locale.Lang
	Name       string
	Own, Total int // Texts.
}

func (l language) IsBuiltIn() bool { return slices.Contains(locale.ReaderLangs(), l.Code) }

func describe(r *page.Request, lang locale.Lang, own map[string]string) language {
	l := language{Code: lang, Name: r.LanguageName(lang), Own: len(own)}
	for _, group := range locale.ReaderTexts() {
		l.Total += len(group.IDs)
	}
	return l
}

type listView struct {
	Languages []language
	Others    []page.Choice
}

func (h handlers) list(r *page.Request) error {
	var view listView
	texts := r.ReaderTexts()
	for _, lang := range texts.Langs() {
		view.Languages = append(view.Languages, describe(r, lang, texts[lang]))
	}
	view.Others = slices.DeleteFunc(r.CommonLanguages(""), func(c page.Choice) bool {
		return slices.Contains(texts.Langs(), locale.Lang(c.Value))
	})
	return r.Render("languages/index", view)
}

// add only opens the language's page. It exists once it has a text.
func (h handlers) add(r *page.Request) error {
	lang, err := contact.ParseLanguage(r.Field("language"))
	if err == nil && lang == "" {
		err = problem.Invalid("language", "texts.choose_language")
	}
	if err != nil {
		return err
	}
	return r.Redirect(path + "/" + string(lang))
}

func (h handlers) stored(r *page.Request) (content.Translation, error) {
	lang, err := contact.ParseLanguage(r.PathValue("language"))
	if err != nil || lang == "" {
		return content.Translation{}, problem.NotFound("page.not_found")
	}
	return content.GetTranslation(r.Context(), h.db, lang)
}

type editView struct {
	language
	Revision  int64
	Direction string
	Groups    []group
}

type group struct {
	Name  string
	Texts []text
}

type text struct {
	ID       string
	Meaning  string // The built-in text in the admin's language.
	Value    string
	Fallback string // What readers get while Value is empty.
	IsOwn    bool
}

func (h handlers) edit(r *page.Request) error {
	t, err := h.stored(r)
	if err != nil {
		return err
	}
	view := editView{language: describe(r, t.Language, t.Texts), Revision: t.Revision}
	view.Direction, _, _ = t.Language.Direction()
	for _, listed := range locale.ReaderTexts() {
		g := group{Name: listed.Name}
		for _, id := range listed.IDs {
			row := text{ID: id, Meaning: locale.Original(r.Lang, id), Value: t.Texts[id], IsOwn: t.Texts[id] != ""}
			if view.IsBuiltIn() {
				row.Fallback = locale.Original(t.Language, id)
				row.Value = cmp.Or(row.Value, row.Fallback)
			} else {
				row.Fallback = r.ReaderTexts().Source(t.Language.Base(), id)
			}
			g.Texts = append(g.Texts, row)
		}
		view.Groups = append(view.Groups, g)
	}
	return r.Render("languages/edit", view)
}

// save stores the form's texts. The form that restores a language has none.
func (h handlers) save(r *page.Request) error {
	t, err := h.stored(r)
	if err != nil {
		return err
	}
	t.Texts, t.Revision = map[string]string{}, r.Int("revision")
	for id := range r.PostForm {
		if text := r.Field(id); id != "revision" && text != "" {
			t.Texts[id] = text
		}
	}
	if err := content.SaveTranslation(r.Context(), h.db, r.Member.Actor(), t); err != nil {
		return err
	}
	if len(t.Texts) == 0 && !(language{Code: t.Language}).IsBuiltIn() {
		return r.Done(path, "texts.none_saved", "Name", r.LanguageName(t.Language))
	}
	return r.Done(path, "texts.saved", "Name", r.LanguageName(t.Language))
}
