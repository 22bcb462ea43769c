package design

import (
	"postlane/internal/page"
	"postlane/internal/platform/problem"
	"postlane/internal/ui"
	"postlane/internal/usage"
	"postlane/internal/writing/content"
)

const (
	imagesPerPage  = 24
	imagesInEditor = 200
)

type imageCard struct {
	content.Image
	URL string
}

type imagesView struct {
	Images  []imageCard
	Pager   page.Pager
	MaxSize int64
}

// editorImage is what the campaign editor's script gets.
type editorImage struct {
	Name   string `json:"name"`
	URL    string `json:"url"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

func (h handlers) forEditor(image content.Image) editorImage {
	return editorImage{image.Name, h.links.URL(image.Path), image.Width, image.Height}
}

func (h handlers) images(r *page.Request) error {
	images, err := content.Images(r.Context(), h.db, r.Offset(imagesPerPage), imagesPerPage+1)
	if err != nil {
		return err
	}
	view := imagesView{MaxSize: content.MaxImageSize, Pager: r.Pages(len(images) > imagesPerPage)}
	for _, image := range images[:min(len(images), imagesPerPage)] {
		view.Images = append(view.Images, imageCard{image, h.links.URL(image.Path)})
	}
	return r.Render("design/images", view)
}

func (h handlers) imagesForEditor(r *page.Request) error {
	images, err := content.Images(r.Context(), h.db, 0, imagesInEditor)
	if err != nil {
		return err
	}
	listed := make([]editorImage, len(images))
	for i, image := range images {
		listed[i] = h.forEditor(image)
	}
	return r.JSON(listed)
}

func (h handlers) uploadImage(r *page.Request) error {
	image, err := h.saveUpload(r, "file")
	switch {
	case err != nil:
		return err
	case image.ID == 0:
		return problem.Invalid("file", "design.choose_image")
	case r.IsScripted():
		return r.JSON(h.forEditor(image))
	}
	return r.Done(imagesPath, "design.image_uploaded", "Name", image.Name)
}

func (h handlers) deleteImage(r *page.Request) error {
	return ui.Delete(r, h.db, usage.Thing{Kind: usage.Image, ID: r.ID("id"), EvenIfSent: r.Checked("even_if_sent")}, imagesPath)
}
