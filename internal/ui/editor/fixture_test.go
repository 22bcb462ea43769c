package editor_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/locale"
	"postlane/internal/public/mailed"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/site"
	"postlane/internal/transactional"
	"postlane/internal/ui/campaigns"
	"postlane/internal/ui/design"
	"postlane/internal/ui/templates"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

type fixture struct {
	*site.Site
	campaigns campaigntest.Fixture
	t         testing.TB
}

func setUp(t testing.TB) fixture {
	t.Helper()
	s := site.New(t)
	library := content.NewLibrary(s.Links)
	campaigns.Mount(s.Admin, s.DB, s.Config, newsletter.NewComposer(s.DB, s.Config, s.Links, testenv.Signer()), library)
	templates.Mount(s.Admin, s.DB, transactional.NewRenderer(s.DB, library), library, s.Links, s.Config.From)
	design.Mount(s.Admin, s.DB, library, s.Links, s.Config.From)
	mailed.Mount(s.Public, s.DB, tracking.NewLinks(s.Links, testenv.Signer()), tracking.NewRecorder(s.DB))
	return fixture{s, campaigntest.New(t, s.DB, s.Config), t}
}

// studio is a browser that has a campaign of blocks open.
type studio struct {
	*browser.Browser
	fixture
	id int64
}

func (f fixture) browser() *browser.Browser {
	b := browser.New(f.t)
	b.SetCookie(f.URL, f.As(staff.Admin).Cookie)
	return b
}

func section(layout string, columns ...[]blocks.Block) blocks.Section {
	s := blocks.Section{Layout: layout}
	for _, column := range columns {
		s.Columns = append(s.Columns, blocks.Column{Blocks: column})
	}
	return s
}

func texts(words ...string) (column []blocks.Block) {
	for _, word := range words {
		column = append(column, blocks.Block{ID: word, Type: "text", Text: "<p>" + word + "</p>"})
	}
	return column
}

func (f fixture) create(lang locale.Lang, sections ...blocks.Section) int64 {
	body, err := json.Marshal(blocks.Document{Version: blocks.Version, Sections: sections})
	testenv.Must(f.t, err)
	draft := campaigntest.Draft("Spring")
	draft.Document = document.Of(document.Variant{Language: lang, Format: render.Blocks, Subject: "Spring", Body: string(body)})
	return f.campaigns.Create(draft)
}

func openStudio(t testing.TB, lang locale.Lang, sections ...blocks.Section) studio {
	t.Helper()
	f := setUp(t)
	s := studio{f.browser(), f, f.create(lang, sections...)}
	s.Open(fmt.Sprintf("%s/admin/campaigns/%d/edit", f.URL, s.id))
	return s
}

func (s studio) parse(body string) (d blocks.Document) {
	s.t.Helper()
	testenv.Must(s.t, json.Unmarshal([]byte(body), &d))
	return d
}

// shown is the design that the page would save.
func (s studio) shown() blocks.Document { return s.parse(s.Value("#body")) }

func (s studio) stored() blocks.Document {
	s.t.Helper()
	s.Keys("Control+s")
	s.WaitText("#save-state", "Saved")
	return s.parse(s.campaigns.Get(s.id).Variants[0].Body)
}

// outline writes a design's texts, with "|" between columns and "/" between sections.
func outline(d blocks.Document) string {
	var words []string
	for _, section := range d.Sections {
		for _, column := range section.Columns {
			for _, block := range column.Blocks {
				words = append(words, strings.TrimSuffix(strings.TrimPrefix(cmp.Or(block.Text, block.Type), "<p>"), "</p>"))
			}
			words = append(words, "|")
		}
		words[len(words)-1] = "/"
	}
	return strings.TrimSuffix(strings.Join(words, " "), " /")
}

func (s studio) want(after, design string) {
	s.t.Helper()
	if got := outline(s.shown()); got != design {
		s.t.Errorf("after %s the design is %q, want %q", after, got, design)
	}
}
