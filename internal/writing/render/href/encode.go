package href

import "strings"

// The characters beside letters and digits that each part of a URL keeps.
const (
	KeptInQuery = "-._~"
	KeptInPath  = KeptInQuery + "/@:+,="
	KeptInURL   = KeptInPath + "?#%&;!$'()*[]"
)

// AppendEncoded encodes all of a text but letters, digits and the kept characters.
func AppendEncoded(dst []byte, text, kept string) []byte {
	const hex = "0123456789ABCDEF"
	for _, c := range []byte(text) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || 'A' <= c && c <= 'Z' || strings.IndexByte(kept, c) >= 0 {
			dst = append(dst, c)
		} else {
			dst = append(dst, '%', hex[c>>4], hex[c&15])
		}
	}
	return dst
}
