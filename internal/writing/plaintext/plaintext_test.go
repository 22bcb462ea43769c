package plaintext

import (
	"strings"
	"testing"
)

func TestEachCleaning(t *testing.T) {
	for _, c := range [][2]string{
		{Storable("a\x00b\xe9\n"), "ab\uFFFD\n"},
		{OneLine(" a\r\n\tb\x00c\xff "), "a b c\uFFFD"},
		{Clip("Zoë", 3), "Zo"}, {Clip("Zoë", 4), "Zoë"},
		{Excerpt("Zoë", 3), "Zoë"}, {Excerpt("Zoëy", 3), "Zoë…"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func FuzzCleanedTextIsStorable(f *testing.F) {
	f.Add("Zo\xc3\x00\xab\r\n", uint8(3))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		line := OneLine(text)
		for _, clean := range []string{Storable(text), line, Clip(line, int(size)), Excerpt(line, int(size))} {
			if !IsStorable(clean) {
				t.Errorf("%q gives %q", text, clean)
			}
		}
		if strings.ContainsAny(line, "\r\n") || len(Clip(line, int(size))) > int(size) {
			t.Errorf("%q gives the line %q", text, line)
		}
	})
}
