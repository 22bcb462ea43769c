// Package picture makes an uploaded image fit for mail: upright, no wider than a
// mail needs, in a format that every client shows, and without the metadata that
// tells where and by whom it was taken.
package picture

import (
	"bytes"
	"context"
	"image"
	"image/color"
	_ "image/gif" // With JPEG and PNG, the formats that every mail client shows. None can hold script.
	"slices"
	"strconv"

	"github.com/kovidgoyal/imaging"
	anyjpeg "github.com/kovidgoyal/imaging/jpeg"
	_ "golang.org/x/image/webp" // Taken, but never sent: Outlook does not show it.

	"postlane/internal/platform/memory"
	"postlane/internal/platform/problem"
)

// MaxSize is that of an upload, in bytes.
const MaxSize = 25 << 20

const (
	// What a picture is scaled to fit, in pixels: twice the width of a mail, for sharp screens.
	maxWidth, maxHeight = 1200, 8000
	// A file that fits and is this light is kept as it is, but for its metadata.
	lightSize = 500 << 10
	// An animation is never scaled, so every reader loads all of it.
	maxAnimationSize = 5 << 20

	maxPixels = 52_000_000 // The largest photos of phones have 50.1 million.
	maxSide   = 20_000
	maxMemory = 200 << 20 // To decode one picture.
)

// Picture is an image that is ready for mail.
type Picture struct {
	Data          []byte
	Format        string // "jpeg", "png" or "gif".
	Width, Height int
}

// Prepare converts an upload. Its problems are in the field "file".
func Prepare(ctx context.Context, data []byte) (Picture, error) {
	if len(data) > MaxSize {
		return Picture{}, tooLarge("picture.too_large", MaxSize>>20)
	}
	header, format, err := readHeader(data)
	if err != nil || header.Width == 0 || header.Height == 0 || !slices.Contains([]string{"jpeg", "png", "gif", "webp"}, format) {
		return Picture{}, problem.Invalid("file", "picture.unknown_format")
	}
	pixels, perPixel := header.Width*header.Height, bytesPerPixel(data, format, header.ColorModel)
	if limit := min(maxPixels, maxMemory/perPixel); pixels > limit || max(header.Width, header.Height) > maxSide {
		return Picture{}, problem.TooLarge("file", "picture.too_many_pixels", "Width", strconv.Itoa(header.Width),
			"Height", strconv.Itoa(header.Height), "Limit", strconv.Itoa(limit/1_000_000), "Side", strconv.Itoa(maxSide))
	}
	// Scaling and turning make copies.
	if err := memory.Need(ctx, int64(2*pixels*perPixel)); err != nil {
		return Picture{}, err
	}
	return convert(data, format)
}

// readHeader and decode leave JPEG to the library, since package image refuses
// the rarer ways of subsampling colour that browsers show.
func readHeader(data []byte) (header image.Config, format string, err error) {
	if bytes.HasPrefix(data, []byte{0xff, startOfImage}) {
		header, err = anyjpeg.DecodeConfig(bytes.NewReader(data))
		return header, "jpeg", err
	}
	return image.DecodeConfig(bytes.NewReader(data))
}

func decode(data []byte, format string) (image.Image, error) {
	if format == "jpeg" {
		return anyjpeg.Decode(bytes.NewReader(data))
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	return decoded, err
}

func tooLarge(id string, megabytes int) error {
	return problem.TooLarge("file", id, "Limit", strconv.Itoa(megabytes))
}

// bytesPerPixel is the most that the decoder takes for this kind of image.
func bytesPerPixel(data []byte, format string, model color.Model) int {
	const pngInterlacing = 28 // The offset of that byte.
	switch format {
	case "jpeg":
		return jpegBytesPerPixel(data)
	case "webp":
		return 8
	case "gif":
		return 2
	}
	size := 4
	if model == color.RGBA64Model || model == color.NRGBA64Model {
		size = 8
	}
	if data[pngInterlacing] != 0 {
		size *= 2
	}
	return size
}

func convert(data []byte, format string) (Picture, error) {
	decoded, err := decode(data, format)
	if err != nil {
		return Picture{}, problem.Invalid("file", "picture.damaged")
	}
	turn := orientationOf(data, format)
	width, height := turn.swap(decoded.Bounds().Dx(), decoded.Bounds().Dy())
	scale := min(1, float64(maxWidth)/float64(width), float64(maxHeight)/float64(height))

	kept, isCMYK := Picture{Strip(data, format), format, width, height}, decoded.ColorModel() == color.CMYKModel
	switch {
	case format == "gif" && isAnimated(data):
		if len(kept.Data) > maxAnimationSize {
			return Picture{}, tooLarge("picture.animation_too_large", maxAnimationSize>>20)
		}
		header, _, _ := image.DecodeConfig(bytes.NewReader(data)) // Its first frame may be smaller than the whole.
		return Picture{kept.Data, format, header.Width, header.Height}, nil
	case scale == 1 && turn == upright && format != "webp" && !isCMYK && len(kept.Data) <= lightSize:
		return kept, nil
	}
	isPhoto := format == "jpeg" || decoded.ColorModel() == color.YCbCrModel
	width, height = turn.swap(max(1, int(float64(width)*scale+0.5)), max(1, int(float64(height)*scale+0.5)))
	return encode(imaging.AsNRGBA(turn.apply(toSRGB(resize(decoded, width, height), data))), isPhoto)
}
