package api

import (
	"cmp"
	"context"
	"io"
	"net/http"

	"postlane/internal/access/staff"
	"postlane/internal/writing/content"
	"postlane/internal/writing/picture"
)

type storedImage struct {
	ID     int64  `json:"id"`
	URL    string `json:"url" doc:"Anyone who has it can see the image."`
	Width  int    `json:"width" doc:"In pixels, after scaling."`
	Height int    `json:"height"`
}

type imageInput struct {
	OwnBody
	Name string `query:"name" maxLength:"200" example:"teapot.jpg" doc:"What the list of images calls it."`
}

func (s *server) addImages() {
	images := s.section("Images", "An upload is turned upright, scaled for mail and stripped of its metadata.")
	handle(images, call{
		Route: "POST /images", Summary: "Upload an image", Scope: staff.ScopeCampaigns, Status: http.StatusCreated,
		Takes: takesFile("application/octet-stream", "JPEG, PNG, GIF or WebP, up to 25 MB, under any Content-Type. The same file again gives the same image."),
	}, s.uploadImage)
}

func (s *server) uploadImage(ctx context.Context, in *imageInput) (*reply[storedImage], error) {
	file, err := in.file(picture.MaxSize, uploadTimeout)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(file.content)
	if err != nil {
		return nil, err
	}
	image, err := content.SaveImage(ctx, s.Pool, cmp.Or(in.Name, file.name, "image"), data)
	return &reply[storedImage]{storedImage{image.ID, s.Config.BaseURL.String() + image.Path, image.Width, image.Height}}, err
}
