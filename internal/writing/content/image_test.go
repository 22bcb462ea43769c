package content_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/jpeg"
	"net/url"
	"slices"
	"strings"
	"testing"

	"postlane/internal/platform/link"
	"postlane/internal/testenv"
	"postlane/internal/writing/content"
)

func plainPhoto(t *testing.T) []byte {
	t.Helper()
	var file bytes.Buffer
	testenv.Must(t, jpeg.Encode(&file, image.NewGray(image.Rect(0, 0, 1500, 30)), nil))
	return file.Bytes()
}

func TestImageOfAnEarlierReleaseKeepsItsLinkButNotItsLocation(t *testing.T) {
	pool, photo := testenv.DB(t), plainPhoto(t)
	const file = "0123456789abcdef01234567-1500x30.jpeg"
	located := slices.Concat(photo[:2], []byte("\xff\xe1\x00\x12Exif\x00\x00GPS 48.858"), photo[2:])
	_, err := pool.Exec(t.Context(), `INSERT INTO images (file, name, width, height, data) VALUES ($1, 'home.jpg', 1500, 30, $2)`, file, located)
	testenv.Must(t, err)

	served, mediaType, err := content.ImageData(t.Context(), pool, file)

	if err != nil || mediaType != "image/jpeg" || !bytes.Equal(served, photo) {
		t.Errorf("got %d bytes of %s, %v; want the %d of the photo alone", len(served), mediaType, err, len(photo))
	}
}

func TestPastedImageBecomesAnUpload(t *testing.T) {
	pool, links := testenv.DB(t), link.New(&url.URL{Scheme: "https", Host: "example.com"}, nil)
	saved, err := content.SaveImage(t.Context(), pool, "photo.jpg", plainPhoto(t))
	testenv.Must(t, err)
	digits := base64.StdEncoding.EncodeToString(plainPhoto(t))
	pasted := "data:image/jpeg;base64," + digits

	for body, address := range map[string]string{
		`<img src="@" alt="a"><td style="background:url('@')">`: "DATA:image/JPEG;base64," + digits[:76] + "\r\n" + digits[76:],
		"![a](@) and ![b](@ \"title\")":                         pasted,
		`{"image":{"url":"@"}}`:                                 strings.ReplaceAll(pasted, "/", `\/`),
	} {
		got, err := content.StorePastedImages(t.Context(), pool, links, strings.ReplaceAll(body, "@", address))
		if want := strings.ReplaceAll(body, "@", "https://example.com"+saved.Path); err != nil || got != want {
			t.Errorf("got %.200s, %v; want %s", got, err, want)
		}
	}
	_, err = content.StorePastedImages(t.Context(), pool, links, "![a]("+pasted+") ![b]("+pasted[:len(pasted)/2]+")")
	if err == nil || !strings.HasPrefix(err.Error(), "Pasted image 2: This image is damaged") {
		t.Errorf("a cut image gives %v", err)
	}
}
