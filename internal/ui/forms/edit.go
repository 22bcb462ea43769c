package forms

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/form"
	"postlane/internal/page"
	"postlane/internal/platform/locale"
)

func postedSettings(r *page.Request) form.Settings {
	return form.Settings{
		Name: r.Field("name"), Language: locale.Lang(r.Field("language")),
		ListIDs: r.IDs("list_ids"), ChooseLists: r.Checked("choose_lists"), Questions: postedQuestions(r),
		Consent: r.Field("consent"), PolicyURL: r.Field("policy_url"), Tags: []string{r.Field("tags")},
		Title: r.Field("title"), Intro: r.Field("intro"), Button: r.Field("button"), Thanks: r.Field("thanks"),
		ThanksURL: r.Field("thanks_url"), ConfirmedURL: r.Field("confirmed_url"),
	}
}

// draft returns the form as the page has it, or as the page starts.
func (h handlers) draft(r *page.Request) (f form.Form, err error) {
	if r.PathValue("id") != "" {
		if f, err = form.Get(r.Context(), h.db, r.ID("id")); err != nil {
			return f, err
		}
	}
	switch {
	case r.Method == http.MethodPost:
		f.Settings = postedSettings(r)
	case f.ID != 0:
	case r.Checked("copy"):
		original, err := form.Get(r.Context(), h.db, r.Int("copy"))
		f.Settings = original.Settings
		f.Name = r.T("campaign.copy_name", "Name", original.Name)
		return f, err
	default:
		f.ChooseLists, f.Questions = true, form.Questions{{Field: form.FirstName}}
	}
	return f, nil
}

type editView struct {
	form.Form
	Builder          builder
	Lists, Languages []page.Choice
	TagsText         string
}

func (h handlers) edit(r *page.Request) error {
	f, err := h.draft(r)
	if err != nil {
		return err
	}
	branding, err := r.Branding()
	if err != nil {
		return err
	}
	public, err := contact.PublicLists(r.Context(), h.db)
	if err != nil {
		return err
	}
	if len(public) == 1 && r.Method != http.MethodPost && f.ID == 0 {
		f.ListIDs = []int64{public[0].ID}
	}
	view := editView{Form: f, TagsText: strings.Join(f.Tags, ", ")}
	for _, list := range public {
		choice := page.Choice{Value: strconv.FormatInt(list.ID, 10), Label: list.Name}
		if branding.HasBrands() {
			choice.Hint = branding.Of(list.BrandID).Brand.Name
		}
		view.Lists = append(view.Lists, choice)
	}
	langs := branding.Texts.Langs()
	if f.Language != "" && !slices.Contains(langs, f.Language) {
		langs = append(langs, f.Language)
	}
	view.Languages = page.NamedLanguages(langs)
	if view.Builder, err = h.builder(r, f.Questions, true); err != nil {
		return err
	}
	return r.Render("forms/edit", view)
}

func (h handlers) save(r *page.Request) error {
	if err := h.createField(r); err != nil {
		return err
	}
	if rearranges(r) {
		return h.edit(r)
	}
	f, err := h.draft(r)
	if err != nil {
		return err
	}
	f.Revision = r.Int("revision")
	if f, err = form.Save(r.Context(), h.db, r.Member.Actor(), f); err != nil {
		return err
	}
	return r.Done(pathOf(f), "audience.saved")
}

// preview shows the page that readers would get, for settings that are not saved.
func (h handlers) preview(r *page.Request) error {
	open, err := form.Form{Settings: postedSettings(r)}.Open(r.Context(), h.db)
	if err != nil {
		return err
	}
	if len(open.Lists) == 0 {
		open.Lists = []contact.List{{ListSettings: contact.ListSettings{Name: r.T("content.sample_list")}}}
	}
	r.Preview(cmp.Or(open.Language, r.Lang))
	if err := r.ShowAs(open.BrandID()); err != nil {
		return err
	}
	return r.Render("reader/subscribe", form.Page{Open: open, Brand: r.Brand().Name, Action: formsPath, IsPreview: true})
}
