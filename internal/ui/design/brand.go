package design

import (
	"cmp"
	"strconv"

	"postlane/internal/page"
	"postlane/internal/ui"
	"postlane/internal/usage"
	"postlane/internal/writing/content"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/mimemail"
)

type brandView struct {
	content.Brand
	FormPath      string
	Layouts       []page.Choice
	DefaultSender mimemail.Mailbox // What an empty From gives.
	PagesURL      string           // With "…" for a slug that is not known yet.
	MaxLogoSize   int64
}

func pathOfBrand(b content.Brand) string {
	switch {
	case b.ID == 0:
		return brandPath + "/new"
	case b.IsFirst():
		return brandPath
	}
	return brandPath + "/" + strconv.FormatInt(b.ID, 10)
}

// storedBrand returns the brand that the path names, or a new one to start from.
func (h handlers) storedBrand(r *page.Request) (content.Brand, error) {
	switch r.PathValue("id") {
	case "new":
		return content.NewBrand(), nil
	case "":
		return content.GetBrand(r.Context(), h.db, content.FirstBrand)
	}
	return content.GetBrand(r.Context(), h.db, r.ID("id"))
}

func (h handlers) editBrand(r *page.Request) error {
	brand, err := h.storedBrand(r)
	if err != nil {
		return err
	}
	branding, err := h.branding(r)
	if err != nil {
		return err
	}
	withoutSender := brand
	withoutSender.From = ""
	view := brandView{
		Brand: brand, FormPath: pathOfBrand(brand), DefaultSender: withoutSender.Sender(h.from),
		PagesURL: h.links.URL(content.BrandsPath + cmp.Or(brand.Slug, "…")), MaxLogoSize: content.MaxImageSize,
	}
	for _, layout := range branding.Layouts() {
		view.Layouts = append(view.Layouts, page.Choice{Value: strconv.FormatInt(layout.ID, 10), Label: layout.Title(r.Lang)})
	}
	return r.Render("design/brand", view)
}

// typedBrand is the stored brand with the form's changes, but for a new logo.
func (h handlers) typedBrand(r *page.Request) (content.Brand, error) {
	brand, err := h.storedBrand(r)
	if err != nil {
		return brand, err
	}
	brand.Revision, brand.LayoutID = cmp.Or(r.Int("revision"), brand.Revision), cmp.Or(r.Int("layout_id"), brand.LayoutID)
	brand.Name, brand.Slug, brand.Description = r.Field("name"), r.Field("slug"), r.Field("description")
	brand.Color, brand.Background, brand.Address = r.Field("color"), r.Field("background"), r.Field("address")
	brand.From, brand.ReplyTo = r.Field("from"), r.Field("reply_to")
	brand.Track, brand.UTM, brand.InArchive = r.Checked("track"), r.Checked("utm"), r.Checked("in_archive")
	if r.Checked("remove_logo") {
		brand.LogoID, brand.LogoPath = 0, ""
	}
	return brand.Clean()
}

func (h handlers) saveBrand(r *page.Request) error {
	brand, err := h.typedBrand(r)
	if err != nil {
		return err
	}
	logo, err := h.saveUpload(r, "logo")
	if err != nil {
		return err
	}
	brand.LogoID = cmp.Or(logo.ID, brand.LogoID)
	saved, err := content.SaveBrand(r.Context(), h.db, r.Member.Actor(), brand)
	if err != nil {
		return err
	}
	if brand.ID == 0 {
		return r.Done("/admin/lists/new?brand_id="+strconv.FormatInt(saved.ID, 10), "brand.created")
	}
	return r.Done(pathOfBrand(saved), "design.brand_saved")
}

func (h handlers) deleteBrand(r *page.Request) error {
	return ui.Delete(r, h.db, usage.Thing{Kind: usage.Brand, ID: r.ID("id")}, brandPath)
}

func (h handlers) previewBrand(r *page.Request) error {
	brand, err := h.typedBrand(r)
	if err != nil {
		return err
	}
	preview, err := h.sampleOf(r, brand)
	return answerPreview(r, preview, err)
}

func (h handlers) brandSample(r *page.Request) error {
	brand, err := h.storedBrand(r)
	if err != nil {
		return err
	}
	brand.Name = cmp.Or(brand.Name, r.T("brand.new"))
	preview, err := h.sampleOf(r, brand)
	if err != nil {
		return err
	}
	return r.Sandboxed([]byte(preview.HTML))
}

func (h handlers) sampleOf(r *page.Request, brand content.Brand) (render.Preview, error) {
	branding, err := h.branding(r)
	if err != nil {
		return render.Preview{}, err
	}
	design := branding.Design(cmp.Or(brand.LayoutID, branding.Layouts()[0].ID))
	design.Brand = brand.ForMail(h.links)
	return sampleNewsletter(r, design)
}
