package sample

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"

	"postlane/internal/writing/blocks"
	"postlane/internal/writing/plaintext"
)

// mail is a design of the gallery. Only a template's design has data.
type mail struct{ subject, body, data string }

// design returns a design of the gallery, with the links that it leaves empty filled in.
func design(site, name string) mail {
	gallery := blocks.Designs("en", site)
	chosen := gallery[slices.IndexFunc(gallery, func(d blocks.Design) bool { return d.Name == name })]
	var document blocks.Document
	_ = json.Unmarshal([]byte(chosen.Body), &document) // The gallery has just encoded it.
	for _, section := range document.Sections {
		for _, column := range section.Columns {
			for n := range column.Blocks {
				addLinks(&column.Blocks[n])
			}
		}
	}
	body, _ := json.Marshal(document)
	return mail{chosen.Subject, string(body), chosen.Sample}
}

func addLinks(b *blocks.Block) {
	if b.Label != "" && b.URL == "" {
		b.URL = "https://example.org/" + plaintext.Slug(cmp.Or(b.Title, b.Label), 40)
	}
	for n, link := range b.Links {
		b.Links[n].URL = "https://example.org/" + link.Network
	}
}
