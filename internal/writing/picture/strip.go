package picture

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
)

// Strip returns a JPEG, PNG or GIF with only the parts that it takes to show it.
// It decodes nothing, so it is quick, loses no quality and keeps an animation.
// What follows the end of the image goes too: phones put a video or a second
// photo there, with a location of its own.
func Strip(data []byte, format string) []byte {
	stripped := make([]byte, 0, len(data))
	switch format {
	case "jpeg":
		turn := orientationOf(data, format)
		for marker, segment := range jpegSegments(data) {
			if marker == exifMarker && turn != upright {
				stripped, turn = append(stripped, turn.segment()...), upright
			} else if isShownInJPEG(marker, segment) {
				stripped = append(stripped, segment...)
			}
		}
	case "png":
		for name, chunk := range pngChunks(data) {
			if slices.Contains(shownInPNG, name) {
				stripped = append(stripped, chunk...)
			}
		}
	case "gif":
		for kind, block := range gifBlocks(data) {
			if kind != gifExtension || isShownInGIF(block) {
				stripped = append(stripped, block...)
			}
		}
	}
	return stripped
}

// The markers of JPEG, from table B.1 of ITU-T T.81.
const (
	progressiveFrame = 0xc2
	firstRestart     = 0xd0
	startOfImage     = 0xd8
	endOfImage       = 0xd9
	startOfScan      = 0xda
	firstApplication = 0xe0
	exifMarker       = 0xe1
)

// jpegSegments yields each segment with its marker; a scan comes with its data.
func jpegSegments(data []byte) iter.Seq2[byte, []byte] {
	return func(yield func(byte, []byte) bool) {
		for data = data[nextMarker(data, 0):]; len(data) >= 2; data = data[nextMarker(data, 0):] {
			marker, end := data[1], 2
			if marker != startOfImage && marker != endOfImage && len(data) >= 4 {
				end = min(len(data), 2+int(binary.BigEndian.Uint16(data[2:])))
			}
			if marker == startOfScan {
				end = nextMarker(data, end)
			}
			if !yield(marker, data[:end]) || marker == endOfImage {
				return
			}
			data = data[end:]
		}
	}
}

// nextMarker passes over padding, and over the data of a scan with its restarts.
func nextMarker(data []byte, from int) int {
	for {
		i := bytes.IndexByte(data[from:], 0xff)
		if from += i + 1; i < 0 || from == len(data) {
			return len(data)
		}
		if next := data[from]; next != 0 && next != 0xff && (next < firstRestart || next >= startOfImage) {
			return from - 1
		}
	}
}

// isShownInJPEG keeps, of the segments for applications, those that say what the colours mean.
func isShownInJPEG(marker byte, segment []byte) bool {
	return marker < firstApplication || slices.ContainsFunc([]string{"JFIF\x00", "ICC_PROFILE\x00", "Adobe\x00"}, func(name string) bool {
		return bytes.HasPrefix(segment[min(4, len(segment)):], []byte(name))
	})
}

// jpegBytesPerPixel reads the frame's header. A progressive JPEG is decoded with
// four more bytes for each sample, and a CMYK one is copied.
func jpegBytesPerPixel(data []byte) int {
	const firstComponent = 10
	for marker, segment := range jpegSegments(data) {
		if marker < 0xc0 || marker > progressiveFrame || len(segment) < firstComponent {
			continue
		}
		samples, pixels := 0, 1
		for component := segment[firstComponent:]; len(component) >= 3; component = component[3:] {
			count := int(component[1]>>4) * int(component[1]&15)
			samples, pixels = samples+count, max(pixels, count)
		}
		if marker == progressiveFrame {
			samples *= 5
		}
		if segment[firstComponent-1] == 4 {
			samples += 4 * pixels
		}
		return max(1, (samples+pixels-1)/pixels)
	}
	return 4
}

// shownInPNG has the signature, under no name, and the chunks for pixels, colours and animation.
var shownInPNG = []string{"", "IHDR", "PLTE", "tRNS", "IDAT", "IEND", "gAMA", "cHRM", "sRGB", "iCCP", "cICP", "acTL", "fcTL", "fdAT"}

func pngChunks(data []byte) iter.Seq2[string, []byte] {
	const signature, frame = 8, 12 // A chunk's length, name and checksum take 4 bytes each.
	return func(yield func(string, []byte) bool) {
		name, end := "", min(signature, len(data))
		for yield(name, data[:end]) && name != "IEND" && len(data)-end >= frame {
			data = data[end:]
			name, end = string(data[4:8]), min(len(data), frame+int(binary.BigEndian.Uint32(data)))
		}
	}
}

// The kinds of block in a GIF, by their first byte.
const (
	gifHeader    = 'G'
	gifExtension = '!'
	gifFrame     = ','
)

func gifBlocks(data []byte) iter.Seq2[byte, []byte] {
	// at reads past the end as zero, which ends whatever is being read.
	at := func(i int) int {
		if i >= len(data) {
			return 0
		}
		return int(data[i])
	}
	palette := func(flags int) int { return flags >> 7 * 3 << (flags&7 + 1) }
	afterData := func(i int) int {
		for at(i) != 0 {
			i += at(i) + 1
		}
		return i + 1
	}
	return func(yield func(byte, []byte) bool) {
		for len(data) > 0 {
			var end int
			switch data[0] {
			case gifHeader:
				end = 13 + palette(at(10))
			case gifExtension:
				end = afterData(2)
			case gifFrame:
				end = afterData(11 + palette(at(9)))
			default:
				yield(';', []byte{';'}) // The trailer.
				return
			}
			if end = min(end, len(data)); !yield(data[0], data[:end]) {
				return
			}
			data = data[end:]
		}
	}
}

// isShownInGIF keeps a frame's timing and the count of loops.
func isShownInGIF(extension []byte) bool {
	return bytes.HasPrefix(extension, []byte("!\xf9")) || bytes.HasPrefix(extension, []byte("!\xff\x0bNETSCAPE2.0"))
}

func isAnimated(gif []byte) bool {
	frames := 0
	for kind := range gifBlocks(gif) {
		if kind == gifFrame {
			frames++
		}
	}
	return frames > 1
}
