package locale

import (
	"strings"

	"github.com/BurntSushi/toml"
)

// Area returns the texts whose ids start with a prefix such as "studio.", by the
// rest of their ids. They are for a page's script, so they have no plural forms,
// and their placeholders are left for it to fill.
func Area(lang Lang, prefix string) map[string]string {
	var byID map[string]string
	if _, err := toml.DecodeFS(Catalog, "catalog/"+prefix+string(Match(string(lang)))+".toml", &byID); err != nil {
		panic("embedded texts " + prefix + ": " + err.Error())
	}
	texts := make(map[string]string, len(byID))
	for id, text := range byID {
		texts[strings.TrimPrefix(id, prefix)] = text
	}
	return texts
}
