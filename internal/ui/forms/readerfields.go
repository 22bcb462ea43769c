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
}

func (h handlers) editReaderFields(r *page.Request) error {
	brand, err := content.GetBrand(r.Context(), h.db, r.ID("brand"))
	if err != nil {
		return err
	}
	questions := postedQuestions(r)
	if r.Method != http.MethodPost {
		if questions, err = form.ReaderFields(r.Context(), h.db, brand.ID); err != nil {
			return err
		}
	}
	view := readerFieldsView{BrandID: brand.ID}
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
	if _, err := form.SaveReaderFields(r.Context(), h.db, r.Member.Actor(), r.ID("brand"), postedQuestions(r)); err != nil {
		return err
	}
	return r.Done(formsPath, "audience.saved")
}
