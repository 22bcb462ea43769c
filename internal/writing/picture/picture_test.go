package picture_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
	"postlane/internal/testenv/budget"
	"postlane/internal/writing/picture"
)

const (
	location       = "48.8584 N, 2.2945 E"
	afterPNGHeader = 33
)

// flag is blue, with a red quarter at its top left.
func flag(width, height int) *image.RGBA {
	m := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(m, m.Rect, image.NewUniform(color.RGBA{B: 255, A: 255}), image.Point{}, draw.Src)
	draw.Draw(m, image.Rect(0, 0, width/2, height/2), image.NewUniform(color.RGBA{R: 255, A: 255}), image.Point{}, draw.Src)
	return m
}

func redCorner(m image.Image) string {
	w, h := m.Bounds().Dx(), m.Bounds().Dy()
	for name, at := range map[string]image.Point{
		"top left": {w / 4, h / 4}, "top right": {w * 3 / 4, h / 4}, "bottom left": {w / 4, h * 3 / 4}, "bottom right": {w * 3 / 4, h * 3 / 4},
	} {
		if r, _, b, _ := m.At(at.X, at.Y).RGBA(); r > 0xc000 && b < 0x4000 {
			return name
		}
	}
	return "nowhere"
}

func segment(marker byte, content string) []byte {
	return append(binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(len(content)+2)), content...)
}

// photo has the location wherever phones put one: in Exif, XMP, a comment, and after its end.
func photo(t testing.TB, m image.Image, orientation byte) []byte {
	t.Helper()
	var file bytes.Buffer
	testenv.Must(t, jpeg.Encode(&file, m, nil))
	exif := "Exif\x00\x00II\x2a\x00\x08\x00\x00\x00\x02\x00" +
		"\x0e\x01\x02\x00\x14\x00\x00\x00\x26\x00\x00\x00" + // A description, of 20 bytes at 38.
		"\x12\x01\x03\x00\x01\x00\x00\x00" + string(orientation) + "\x00\x00\x00" + "\x00\x00\x00\x00" + location + "\x00"
	return slices.Concat(file.Bytes()[:2], segment(0xe1, exif), segment(0xe1, "http://ns.adobe.com/xap/1.0/\x00"+location),
		segment(0xfe, location), file.Bytes()[2:], []byte(location))
}

func chunk(name, content string) []byte {
	return binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), name+content...), crc32.ChecksumIEEE([]byte(name+content)))
}

func drawing(t testing.TB, m image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	testenv.Must(t, png.Encode(&file, m))
	return slices.Concat(file.Bytes()[:afterPNGHeader], chunk("tEXt", "Place\x00"+location), file.Bytes()[afterPNGHeader:], []byte(location))
}

func animation(t testing.TB, width int) []byte {
	t.Helper()
	frame := image.NewPaletted(image.Rect(0, 0, width, 10), color.Palette{color.Black, color.White})
	var file bytes.Buffer
	testenv.Must(t, gif.EncodeAll(&file, &gif.GIF{Image: []*image.Paletted{frame, frame}, Delay: []int{5, 7}}))
	return slices.Concat(file.Bytes()[:file.Len()-1], []byte("!\xfe\x13"+location+"\x00;"+location))
}

func prepare(t *testing.T, data []byte, format string, width, height int) (picture.Picture, image.Image) {
	t.Helper()
	p, err := picture.Prepare(t.Context(), data)
	testenv.Must(t, err)
	m, decodedFormat, err := image.Decode(bytes.NewReader(p.Data))
	testenv.Must(t, err)
	if size := image.Pt(width, height); p.Format != format || decodedFormat != format || image.Pt(p.Width, p.Height) != size || m.Bounds().Size() != size {
		t.Errorf("got a %s of %v, called a %s of %d × %d; want a %s of %v", decodedFormat, m.Bounds().Size(), p.Format, p.Width, p.Height, format, size)
	}
	if bytes.Contains(p.Data, []byte(location)) || bytes.Contains(p.Data, []byte("Exif")) {
		t.Error("the picture still has metadata")
	}
	return p, m
}

func TestPhotoIsTurnedUprightScaledAndStripped(t *testing.T) {
	stored := flag(1600, 1280)
	for i, corner := range []string{"top left", "top right", "bottom right", "bottom left", "top left", "top right", "bottom right", "bottom left"} {
		height := 960
		if i >= 4 {
			height = 1500
		}

		_, shown := prepare(t, photo(t, stored, byte(i+1)), "jpeg", 1200, height)

		if got := redCorner(shown); got != corner {
			t.Errorf("with orientation %d the red corner is %s, want %s", i+1, got, corner)
		}
	}
}

func TestSmallImageLosesOnlyItsMetadata(t *testing.T) {
	for format, data := range map[string][]byte{"jpeg": photo(t, flag(40, 10), 1), "png": drawing(t, flag(40, 10)), "gif": animation(t, 40)} {
		before, _, err := image.Decode(bytes.NewReader(data))
		testenv.Must(t, err)

		_, after := prepare(t, data, format, 40, 10)

		if !reflect.DeepEqual(before, after) {
			t.Errorf("the %s has other pixels", format)
		}
	}
}

func TestAnimationStaysWhole(t *testing.T) {
	p, _ := prepare(t, animation(t, 1500), "gif", 1500, 10)

	all, err := gif.DecodeAll(bytes.NewReader(p.Data))
	if err != nil || !slices.Equal(all.Delay, []int{5, 7}) || all.LoopCount != 0 {
		t.Errorf("got %+v, %v", all, err)
	}
}

func TestFormatSuitsTheImage(t *testing.T) {
	read := func(name string) []byte {
		data, err := os.ReadFile("testdata/" + name)
		testenv.Must(t, err)
		return data
	}
	noise := image.NewGray(image.Rect(0, 0, 900, 900))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	logo := flag(2400, 100)
	draw.Draw(logo, image.Rect(1200, 0, 2400, 100), image.Transparent, image.Point{}, draw.Src)

	prepare(t, drawing(t, noise), "jpeg", 900, 900)
	prepare(t, drawing(t, flag(2400, 1)), "png", 1200, 1)
	_, opaque := prepare(t, read("opaque.webp"), "jpeg", 64, 32)
	_, transparent := prepare(t, read("transparent.webp"), "png", 64, 32)
	_, scaledLogo := prepare(t, drawing(t, logo), "png", 1200, 50)

	for name, m := range map[string]image.Image{"opaque": opaque, "transparent": transparent, "logo": scaledLogo} {
		_, _, _, alpha := m.At(m.Bounds().Dx()-2, m.Bounds().Dy()-2).RGBA()
		if redCorner(m) != "top left" || (alpha == 0) == (name == "opaque") {
			t.Errorf("%s has its red corner %s, and an alpha of %d", name, redCorner(m), alpha)
		}
	}
}

// displayP3 is the colour profile of Apple's cameras and screens, as a chunk of PNG.
func displayP3(t *testing.T) []byte {
	t.Helper()
	fixed := func(start string, numbers ...float64) []byte {
		data := []byte(start)
		for _, n := range numbers {
			data = binary.BigEndian.AppendUint32(data, uint32(int32(n*65536)))
		}
		return data
	}
	const xyz = "XYZ \x00\x00\x00\x00"
	curve := fixed("para\x00\x00\x00\x00\x00\x03\x00\x00", 2.4, 1/1.055, 0.055/1.055, 1/12.92, 0.04045)
	tags := map[string][]byte{
		"rXYZ": fixed(xyz, 0.5151, 0.2412, -0.0011), "gXYZ": fixed(xyz, 0.292, 0.6922, 0.0419), "bXYZ": fixed(xyz, 0.1571, 0.0666, 0.7841),
		"wtpt": fixed(xyz, 0.9642, 1, 0.8249), "rTRC": curve, "gTRC": curve, "bTRC": curve,
	}
	profile, values := binary.BigEndian.AppendUint32(make([]byte, 128), uint32(len(tags))), []byte{}
	for name, value := range tags {
		profile = binary.BigEndian.AppendUint32(append(profile, name...), uint32(132+12*len(tags)+len(values)))
		profile, values = binary.BigEndian.AppendUint32(profile, uint32(len(value))), append(values, value...)
	}
	profile = append(profile, values...)
	binary.BigEndian.PutUint32(profile, uint32(len(profile)))
	copy(profile[8:], "\x04\x00\x00\x00mntrRGB XYZ ")
	copy(profile[36:], "acsp")
	copy(profile[68:], tags["wtpt"][len(xyz):])
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, err := packer.Write(profile)
	testenv.Must(t, errors.Join(err, packer.Close()))
	return chunk("iCCP", "P3\x00\x00"+packed.String())
}

func TestScaledPictureKeepsTheColorsOfItsProfile(t *testing.T) {
	inP3 := []color.NRGBA{{255, 255, 255, 255}, {128, 128, 128, 255}, {200, 100, 50, 255}, {200, 100, 50, 128}}
	inSRGB := []color.NRGBA{{255, 255, 255, 255}, {128, 128, 128, 255}, {215, 92, 31, 255}, {215, 92, 31, 128}}
	stripes := image.NewNRGBA(image.Rect(0, 0, 2400, 2))
	for i := range 2 * 2400 {
		stripes.SetNRGBA(i%2400, i/2400, inP3[i%2400/600])
	}

	_, shown := prepare(t, slices.Insert(drawing(t, stripes), afterPNGHeader, displayP3(t)...), "png", 1200, 1)

	for i, want := range inSRGB {
		if got := shown.At(300*i+150, 0); got != want {
			t.Errorf("%v became %v, want %v", inP3[i], got, want)
		}
	}
}

// forPrint is a CMYK JPEG, 8 pixels high, with 37% of black and half of each other
// ink. By its profile only black shows, so its lightness is 63%.
func forPrint(width uint16) []byte {
	var ramp, corners []byte
	for i := range 256 {
		ramp = append(ramp, byte(i))
	}
	for range 8 {
		corners = append(corners, 255, 128, 128, 0, 128, 128) // In Lab: without black, and with it.
	}
	const one, zero = "\x00\x01\x00\x00", "\x00\x00\x00\x00"
	table := slices.Concat([]byte("mft1"+zero+"\x04\x03\x02\x00"+one+strings.Repeat(zero+zero+zero+one, 2)), bytes.Repeat(ramp, 4), corners, bytes.Repeat(ramp, 3))
	profile := slices.Concat(make([]byte, 128), binary.BigEndian.AppendUint32([]byte("\x00\x00\x00\x01A2B0\x00\x00\x00\x90"), uint32(len(table))), table)
	binary.BigEndian.PutUint32(profile, uint32(len(profile)))
	copy(profile[8:], "\x02\x00\x00\x00prtrCMYKLab ")
	copy(profile[36:], "acsp")
	copy(profile[68:], "\x00\x00\xf6\xd6"+one+"\x00\x00\xd3\x2d")

	return slices.Concat([]byte("\xff\xd8"), segment(0xe2, "ICC_PROFILE\x00\x01\x01"+string(profile)), segment(0xee, "Adobe\x00\x64"+zero+"\x00"),
		segment(0xdb, "\x00"+strings.Repeat("\xff", 64)),
		segment(0xc0, "\x08\x00\x08"+string(binary.BigEndian.AppendUint16(nil, width))+"\x04C\x11\x00M\x11\x00Y\x11\x00K\x11\x00"),
		segment(0xc4, "\x00\x01\x01"+strings.Repeat("\x00", 14)+"\x00\x01"), segment(0xc4, "\x10\x01"+strings.Repeat("\x00", 16)),
		segment(0xda, "\x04C\x00M\x00Y\x00K\x00\x00\x3f\x00"),
		[]byte{0x02, 0x80}, make([]byte, width/8), []byte("\xff\xd9")) // The first block lowers black, and the others repeat it.
}

func TestCMYKPictureKeepsTheColorsOfItsProfileAtAnyWidth(t *testing.T) {
	for width, height := range map[uint16]int{1200: 8, 2400: 4} {
		_, shown := prepare(t, forPrint(width), "jpeg", 1200, height)

		if got := color.GrayModel.Convert(shown.At(600, 2)).(color.Gray).Y; got < 150 || got > 154 {
			t.Errorf("at %d pixels the gray is %d, want 152", width, got)
		}
	}
}

func TestBadImageIsRefusedQuickly(t *testing.T) {
	claim := func(width, height uint32, depth string) []byte {
		size := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, width), height)
		return append([]byte("\x89PNG\r\n\x1a\n"), chunk("IHDR", string(size)+depth+"\x06\x00\x00\x00")...)
	}
	progressive := slices.Concat([]byte("\xff\xd8"), segment(0xe0, "JFIF\x00"), segment(0xc2, "\x08\x17\x70\x17\x70\x03\x01\x22\x00\x02\x11\x01\x03\x11\x01"))
	for want, data := range map[string][]byte{
		"larger than 25 MB":                     make([]byte, picture.MaxSize+1),
		"not a JPEG, PNG, GIF or WebP":          []byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`),
		"damaged":                               drawing(t, flag(40, 10))[:90],
		"8000 × 8000 pixels. For its kind, the": claim(8000, 8000, "\x08"),
		"30000 × 1 pixels":                      claim(30_000, 1, "\x08"),
		"the limit is 26 million":               claim(6000, 6000, "\x10"),
		"6000 × 6000 pixels":                    progressive,
	} {
		budget.Within(t, 16, want, func() {
			_, err := picture.Prepare(t.Context(), data)
			if p, ok := problem.As(err); !ok || p.Field != "file" || !strings.Contains(p.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		})
	}
}

func TestStrippedPhotoKeepsItsOrientation(t *testing.T) {
	stripped := picture.Strip(photo(t, flag(40, 10), 6), "jpeg")

	if bytes.Contains(stripped, []byte(location)) {
		t.Error("the location is still there")
	}
	if _, shown := prepare(t, stripped, "jpeg", 10, 40); redCorner(shown) != "top right" {
		t.Errorf("the red corner is %s", redCorner(shown))
	}
}

func TestAnyDamageGivesAPictureOrAProblem(t *testing.T) {
	files := map[string][]byte{"jpeg": photo(t, flag(16, 8), 6), "png": drawing(t, flag(16, 8)), "gif": animation(t, 16)}
	rapid.Check(t, func(r *rapid.T) {
		format := rapid.SampledFrom([]string{"jpeg", "png", "gif"}).Draw(r, "format")
		data := slices.Clone(files[format][:rapid.IntRange(1, len(files[format])).Draw(r, "length")])
		data[rapid.IntRange(0, len(data)-1).Draw(r, "place")] = rapid.Byte().Draw(r, "byte")

		picture.Strip(data, format)
		_, err := picture.Prepare(t.Context(), data)

		if _, ok := problem.As(err); err != nil && !ok {
			r.Fatal(err)
		}
	})
}

// A picture that is taken must decode at its stated size, and have nothing left to strip.
func FuzzPrepare(f *testing.F) {
	webp, err := os.ReadFile("testdata/transparent.webp")
	testenv.Must(f, err)
	for _, data := range [][]byte{photo(f, flag(16, 8), 1), photo(f, flag(16, 8), 6), drawing(f, flag(16, 8)), animation(f, 16), webp} {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := picture.Prepare(t.Context(), data)
		if _, refused := problem.As(err); refused {
			return
		}
		testenv.Must(t, err)

		again, err := picture.Prepare(t.Context(), p.Data)

		if err != nil || again.Width != p.Width || again.Height != p.Height || p.Width*p.Height == 0 {
			t.Fatalf("a %s of %d × %d reads back as %d × %d: %v", p.Format, p.Width, p.Height, again.Width, again.Height, err)
		}
		if !bytes.Equal(picture.Strip(p.Data, p.Format), p.Data) {
			t.Errorf("the %s still has metadata", p.Format)
		}
	})
}
