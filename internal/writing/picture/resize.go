package picture

import (
	"image"

	"github.com/kovidgoyal/imaging"
)

// resize scales a CMYK picture ink by ink. The library would return it as RGB,
// to which its colour profile no longer applies.
func resize(m image.Image, width, height int) image.Image {
	inks, isCMYK := m.(*image.CMYK)
	if !isCMYK {
		return imaging.ResizeWithOpacity(m, width, height, imaging.CatmullRom, imaging.IsOpaque(m))
	}
	scaled, plate := image.NewCMYK(image.Rect(0, 0, width, height)), image.NewGray(inks.Rect)
	for ink := range 4 {
		for y := range plate.Rect.Dy() {
			for x := range plate.Rect.Dx() {
				plate.Pix[y*plate.Stride+x] = inks.Pix[y*inks.Stride+4*x+ink]
			}
		}
		gray := imaging.AsNRGBA(resize(plate, width, height))
		for i := 0; i < len(scaled.Pix); i += 4 {
			scaled.Pix[i+ink] = gray.Pix[i]
		}
	}
	return scaled
}
