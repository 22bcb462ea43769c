package picture

import (
	"bytes"
	"image"

	"github.com/kovidgoyal/imaging"
	"github.com/kovidgoyal/imaging/prism/meta/autometa"
	"github.com/kovidgoyal/imaging/prism/meta/icc"
)

// toSRGB keeps the colours of a picture whose profile is about to be dropped, such
// as an iPhone's photo or a Mac's screenshot. If the profile is unreadable they
// stay as they are.
func toSRGB(m image.Image, data []byte) image.Image {
	about, _, err := autometa.Load(bytes.NewReader(data))
	if err != nil || about == nil {
		return m
	}
	profile, err := about.ICCProfile()
	if err != nil || profile == nil || profile.IsSRGB() {
		return m
	}
	convert := func(m image.Image) image.Image {
		if converted, err := imaging.ConvertToSRGB(profile, imaging.Relative, true, m); err == nil {
			return converted
		}
		return m
	}
	if profile.Header.DataColorSpace != icc.ColorSpaceRGB {
		return convert(m)
	}
	return convertEachColorOnce(imaging.AsNRGBA(m), convert)
}

// convertEachColorOnce changes m in place. Converting a pixel is slow, and even a
// photo has several pixels of each colour.
func convertEachColorOnce(m *image.NRGBA, convert func(image.Image) image.Image) image.Image {
	// The colours get 16 bits, since the library rounds down: with 8, white would turn a faint green.
	var colors []byte
	rows, rowOf := make([]int, len(m.Pix)/4), map[[4]byte]int{}
	for i := range rows {
		p := [4]byte(m.Pix[4*i:])
		row, seen := rowOf[p]
		if !seen {
			row = len(rowOf)
			rowOf[p], colors = row, append(colors, p[0], p[0], p[1], p[1], p[2], p[2], p[3], p[3])
		}
		rows[i] = row
	}
	// Each has a row of its own, because the library shares rows among the cores.
	converted := imaging.AsNRGBA(convert(&image.NRGBA64{Pix: colors, Stride: 8, Rect: image.Rect(0, 0, 1, len(rowOf))}))
	for i, row := range rows {
		copy(m.Pix[4*i:], converted.Pix[4*row:][:4])
	}
	return m
}
