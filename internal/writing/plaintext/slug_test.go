package plaintext

import "testing"

func TestSlugIsReadableInAnyScript(t *testing.T) {
	for title, want := range map[string]string{
		"Le thé d’été !":                   "le-the-d-ete",
		"Tea & <Co> in 2027 ☕️":            "tea-co-in-2027",
		"がんばる、春のお茶":                        "がんばる-春のお茶",
		"شاي الربيع":                       "شاي-الربيع",
		"../../?#":                         "",
		"A title that goes on and on":      "a-title-that-goes-on",
		"Donaudampfschifffahrtskapitän Bo": "donaudampfschifffahr",
	} {
		if got := Slug(title, 20); got != want {
			t.Errorf("Slug(%q) = %q, want %q", title, got, want)
		}
	}
}
