package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
)

const jpegQuality = 85

// encode keeps drawings and screenshots sharp as PNG, unless that is heavy and
// they have no transparency to lose.
func encode(m *image.NRGBA, isPhoto bool) (Picture, error) {
	var file bytes.Buffer
	var err error
	format := "png"
	if isPhoto || m.Opaque() && estimatePNGSize(m) > lightSize {
		// Without transparency both types hold the same bytes, and the encoder is several times faster on this one.
		format, err = "jpeg", jpeg.Encode(&file, (*image.RGBA)(m), &jpeg.Options{Quality: jpegQuality})
	} else {
		err = png.Encode(&file, m)
	}
	if err != nil {
		return Picture{}, fmt.Errorf("encode a picture: %w", err)
	}
	return Picture{file.Bytes(), format, m.Rect.Dx(), m.Rect.Dy()}, nil
}

// estimatePNGSize compresses a tenth of the rows, since all of a photo would take
// several times as long as its JPEG. They are in bands, because PNG stores how
// each row differs from the one above.
func estimatePNGSize(m *image.NRGBA) int {
	const band, period = 10, 100
	var rows []byte
	for y := 0; y < m.Rect.Dy(); y += period {
		rows = append(rows, m.Pix[y*m.Stride:min(y+band, m.Rect.Dy())*m.Stride]...)
	}
	sample := &image.NRGBA{Pix: rows, Stride: m.Stride, Rect: image.Rect(0, 0, m.Rect.Dx(), len(rows)/m.Stride)}
	var file bytes.Buffer
	_ = png.Encode(&file, sample) // Only an empty image fails.
	return file.Len() * m.Rect.Dy() / sample.Rect.Dy()
}
