package api

import (
	"bytes"
	"encoding/json"
	"image"
	"image/jpeg"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/testenv"
)

func TestImageIsUploadedScaledAndStoredOnce(t *testing.T) {
	c := newClient(t)
	var photo bytes.Buffer
	testenv.Must(t, jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 2400, 600)), nil))

	first := c.want("POST /images?name=hills.jpg", photo.String(), 201, `{"id": 1, "width": 1200, "height": 300}`)
	again := c.http.Upload(prefix+"/images", "file", "hills.jpg", photo.Bytes()).Want(201)

	var stored, storedAgain storedImage
	testenv.Must(t, json.Unmarshal([]byte(first.Body), &stored))
	testenv.Must(t, json.Unmarshal([]byte(again.Body), &storedAgain))
	if stored != storedAgain || stored.URL == "" {
		t.Errorf("the same photo gives %v and then %v", stored, storedAgain)
	}
	c.want("POST /images", "<svg/>", 422, "").Want(422, "not a JPEG")
	c.with(staff.ScopeSend).want("POST /images", photo.String(), 403, "")
}
