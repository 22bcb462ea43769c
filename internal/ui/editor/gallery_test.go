package editor_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/platform/locale"
	"postlane/internal/testenv"
	"postlane/internal/writing/render"
	"postlane/web"
)

func TestGalleryStartsACampaignFromEachDesignInTheBrandsColor(t *testing.T) {
	f := setUp(t)
	editor := f.As(staff.Editor)
	f.campaigns.Exec(`UPDATE brands SET name = 'Tea House', color = '#0f766e'; UPDATE content_version SET version = version + 1`)
	offered := regexp.MustCompile(`class="choose" name="design" value="(\w+)"`).FindAllStringSubmatch(editor.Get("/admin/campaigns/new").Want(200, "Markdown", "Plain text").Body, -1)
	if len(offered) < 8 {
		t.Fatalf("the gallery offers %v", offered)
	}
	for i, design := range offered {
		editor.Get("/admin/designs/"+design[1]+"/preview").Want(200, "Tea House", "#0f766e")
		editor.Post("/admin/campaigns", "design", design[1]).Want(200, `id="studio"`)
		if v := f.campaigns.Get(int64(i + 1)).Variants[0]; v.Format != render.Blocks || v.Subject == "" {
			t.Errorf("%s starts as %+v", design[1], v)
		}
	}
	editor.Post("/admin/campaigns", "design", "html").Want(200, `value="html" checked`).Without(`id="studio"`)
	editor.Post("/admin/campaigns", "design", "unknown").Want(404)
}

func TestTeamsDesignIsOfferedUntilItIsDeleted(t *testing.T) {
	f := setUp(t)
	editor := f.As(staff.Editor)
	design := []string{"kind", "design", "name", "Our <letter>", "format", "markdown", "body", "Dear **all**"}
	f.As(staff.Viewer).Post("/admin/designs", design...).Want(403)
	editor.Post("/admin/designs", design...).Want(200)
	editor.Post("/admin/designs", design...).Want(422, "is taken")
	editor.Post("/admin/designs", "name", "Broken", "format", "blocks", "body", "{").Want(422, "not a block document")

	editor.Get("/admin/templates/new").Want(200, "Our &lt;letter&gt;")
	editor.Get("/admin/designs/1/preview").Want(200, "<strong>all</strong>")
	editor.Post("/admin/campaigns", "design", "1").Want(200, "Dear **all**")
	editor.Post("/admin/designs/1/delete")

	editor.Get("/admin/campaigns/new").Want(200).Without("Our &lt;letter&gt;")
	editor.Get("/admin/campaigns/1/edit").Want(200, "Dear **all**")
}

func TestTemplateOfBlocksIsNotSavedWithAnEmptyLink(t *testing.T) {
	editor := setUp(t).As(staff.Editor)
	form := func(url string) []string {
		return []string{"name", "receipt", "format", "blocks", "subject", "Thanks",
			"body", `{"version":1,"sections":[{"columns":[{"blocks":[{"type":"button","label":"See","url":"` + url + `"}]}]}]}`}
	}
	editor.Post("/admin/templates/new", form("")...).Want(422, "block 1 (button): its link is missing")
	editor.Post("/admin/templates/new", form("{{ order.url }}")...).Want(200, "is saved")
}

func embeddedImage(t *testing.T) string {
	var file bytes.Buffer
	testenv.Must(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 60, 40))))
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes())
}

func TestPastedImageBecomesAnUploadOnEverySave(t *testing.T) {
	f := setUp(t)
	form := []string{"revision", "1", "name", "mine", "format", "html", "subject", "Hi",
		"body", `<a href="{{ reset_url }}"><img src="` + embeddedImage(t) + `"></a>`}
	campaign := fmt.Sprintf("/admin/campaigns/%d/edit", f.create("en"))
	for _, path := range []string{campaign, "/admin/templates/new", "/admin/settings/system-mails/reset"} {
		f.As(staff.Admin).Post(path, form...).Want(200, "-60x40.png").Without("base64,")
	}
}

func TestEveryTextThatAScriptNamesExists(t *testing.T) {
	texts, named := locale.Area(locale.English, "studio."), 0
	testenv.Must(t, fs.WalkDir(web.Files, "static/editor", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".js") {
			return err
		}
		source, err := web.Files.ReadFile(path)
		for _, call := range regexp.MustCompile(`\bt\("(\w+)"`).FindAllSubmatch(source, -1) {
			if named++; texts[string(call[1])] == "" {
				t.Errorf("%s: the catalog has no studio.%s", path, call[1])
			}
		}
		return err
	}))
	if named == 0 {
		t.Error("no script names a text")
	}
}

func TestTemplatesHoldEveryKindThatTheMemberMayOpen(t *testing.T) {
	f := setUp(t)
	const inTemplates = `/admin/designs" aria-current="page"><svg`
	for _, path := range []string{"/admin/designs", "/admin/settings/layouts", "/admin/templates", "/admin/settings/system-mails"} {
		f.As(staff.Admin).Get(path).Want(200, inTemplates, ">Designs</a>", ">Layouts</a>", ">Transactional templates</a>", ">System mails</a>")
	}
	f.As(staff.Editor).Get("/admin/designs").Want(200, "Layouts").Without("System mails")
	f.As(staff.Viewer).Get("/admin/campaigns").Want(200, `/admin/templates"`).Without("/admin/designs")
}

func TestDesignIsNotSavedOverSomeoneElses(t *testing.T) {
	editor := setUp(t).As(staff.Editor)
	form := func(body string) []string {
		return []string{"name", "Letter", "format", "markdown", "revision", "1", "body", body}
	}
	editor.Post("/admin/designs/new", form("First")...).Want(200, "is saved")
	editor.Post("/admin/designs/new", form("Twin")...).Want(422, "is taken", "Twin")
	editor.Post("/admin/designs/1", form("Theirs")...).Want(200, "is saved")
	editor.Post("/admin/designs/1", form("Mine")...).Want(409, "Mine")
	editor.Post("/admin/campaigns", "design", "1").Want(200, "Theirs")
	editor.Post("/admin/designs/1/delete").Want(200, "is deleted")
	editor.Post("/admin/designs/1/delete").Want(404, "no such design")
	editor.Post("/admin/campaigns", "design", "1").Want(404, "no such design")
	editor.Get("/admin/campaigns/1/edit").Want(200, "Theirs")
}

func TestNewcomerPastesADesignAndStartsACampaignFromIt(t *testing.T) {
	f := setUp(t)
	b := f.browser()
	b.Open(f.URL + "/admin/designs/new?design=html")
	b.Fill("[name=name]", "Monthly letter")
	b.Fill("[name=body]", "{{ half")
	b.WaitText("#preview.outdated", "Line 1")
	b.Fill("[name=body]", "<h1>Hello *|FNAME|*</h1>*|CURRENT_YEAR|* *|REWARDS|*")
	b.WaitText("#findings", "first_name")
	b.Press("Replace those that Postlane knows")
	b.WaitText("#findings", "*|REWARDS|*")
	b.Press("Save")
	b.Screenshot("design")
	b.Open(f.URL + "/admin/designs/new?design=sale")
	b.Screenshot("design-blocks")
	b.Open(f.URL + "/admin/settings/layouts")
	b.Screenshot("layouts")
	b.Open(f.URL + "/admin/designs")
	b.Screenshot("designs")
	b.Press("Monthly letter")
	b.WaitText("h1", "Untitled")
	if v := f.campaigns.Get(1).Variants[0]; v.Format != render.HTML || v.Body != "<h1>Hello {{ first_name }}</h1>{{ 'now' | date: '%Y' }} *|REWARDS|*" {
		t.Errorf("the campaign starts as %+v", v)
	}
}
