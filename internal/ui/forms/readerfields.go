package forms

import (
	"net/http"

	"postlane/internal/audience/form"
	"postlane/internal/page"
	"postlane/internal/writing/content"
)

type readerFieldsView struct {
	BrandID int64
	Builder builder
	Shown   string
}

func (h handlers) editReaderFields(r *page.Request) error {
	brand, err := content.GetBrand(r.Context(), h.db, r.ID("brand"))
	if err != nil {
		return err
	}
	questions, err := form.ReaderFields(r.Context(), h.db, brand.ID)
	if err != nil {
		return err
	}
	view := readerFieldsView{BrandID: brand.ID, Shown: page.Digest(questions)}
	if r.Method == http.MethodPost {
		questions = postedQuestions(r)
	}
	if view.Builder, err = h.builder(r, questions, false); err != nil {
		return err
	}
	return r.Render("forms/reader-fields", view)
}

func (h handlers) saveReaderFields(r *page.Request) error {
	if err := h.createField(r); err != nil {
		return err
	}
	if rearranges(r) {
		return h.editReaderFields(r)
	}
	stored, err := form.ReaderFields(r.Context(), h.db, r.ID("brand"))
	if err != nil {
		return err
	}
	if err := r.CheckShown(page.Digest(stored)); err != nil {
		return err
	}
	if _, err := form.SaveReaderFields(r.Context(), h.db, r.Member.Actor(), r.ID("brand"), postedQuestions(r)); err != nil {
		return err
	}
	return r.Done(formsPath, "audience.saved")
}
