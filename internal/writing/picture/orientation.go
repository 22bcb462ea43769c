package picture

import (
	"bytes"
	"image"

	"github.com/bep/imagemeta"
	"github.com/kovidgoyal/imaging"
)

// orientation is Exif's tag of that name: how the camera was held, from 1 to 8.
type orientation uint16

const upright orientation = 1

var corrections = map[orientation]func(image.Image) image.Image{
	2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV,
	5: imaging.Transpose, 6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
}

var formatsWithExif = map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG, "webp": imagemeta.WebP}

func orientationOf(data []byte, format string) orientation {
	found := upright
	if container, ok := formatsWithExif[format]; ok {
		// With damaged metadata, a picture is shown as it is stored.
		_, _ = imagemeta.Decode(imagemeta.Options{
			R: bytes.NewReader(data), ImageFormat: container, Sources: imagemeta.EXIF,
			ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == "Orientation" && tag.Namespace == "IFD0" },
			HandleTag: func(tag imagemeta.TagInfo) error {
				if value, ok := tag.Value.(uint16); ok && corrections[orientation(value)] != nil {
					found = orientation(value)
				}
				return imagemeta.ErrStopWalking
			},
		})
	}
	return found
}

// swap turns the size as stored into the size as shown, and back.
func (o orientation) swap(width, height int) (int, int) {
	if o >= 5 {
		return height, width
	}
	return width, height
}

func (o orientation) apply(m image.Image) image.Image {
	if o == upright {
		return m
	}
	return corrections[o](m)
}

// segment is the Exif of a JPEG that says nothing else: a TIFF header, and a
// directory whose one entry is the tag 0x0112.
func (o orientation) segment() []byte {
	return []byte("\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08" +
		"\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(rune(o)) + "\x00\x00\x00\x00\x00\x00")
}
