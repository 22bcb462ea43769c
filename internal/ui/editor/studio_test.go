package editor_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"postlane/internal/blocks"
	"postlane/internal/content"
	"postlane/internal/document"
	"postlane/internal/locale"
	"postlane/internal/newsletter"
	"postlane/internal/public/mailed"
	"postlane/internal/render"
	"postlane/internal/staff"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/site"
	"postlane/internal/tracking"
	"postlane/internal/transactional"
	"postlane/internal/ui/campaigns"
	"postlane/internal/ui/design"
	"postlane/internal/ui/templates"
)

type fixture struct {
	*site.Site
	campaigns campaigntest.Fixture
	t         *testing.T
}

func setUp(t *testing.T) fixture {
	t.Helper()
	s := site.New(t)
	library := content.NewLibrary(s.Links)
	campaigns.Mount(s.Admin, s.DB, s.Config, newsletter.NewPress(s.DB, s.Config, s.Links, testenv.Signer()), library)
	templates.Mount(s.Admin, s.DB, transactional.NewFiller(s.DB, library), library, s.Links, s.Config.From)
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

func openStudio(t *testing.T, lang locale.Lang, sections ...blocks.Section) studio {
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

func TestKeyboardArrangesBlocksAndUndoTakesEachStepBack(t *testing.T) {
	s := openStudio(t, "en", section("1", texts("a", "b")), section("1-1", texts("c"), texts("d")))
	s.Click("[data-id=a] [data-key]")
	steps := []struct{ keys, design string }{
		{"Escape Alt+Down", "b a / c | d"},
		{"Alt+Down", "b / a c | d"},
		{"Alt+Right", "b / c | a d"},
		{"Control+d", "b / c | a a d"},
		{"Down Delete", "b / c | a a"},
		{"Escape Alt+Up", "c | a a / b"},
		{"Control+d", "c | a a / c | a a / b"},
		{"Enter Enter", "c | a a / c a a / b"},
		{"Escape End Enter x", "c | a a / c a a / bx"},
	}
	for _, step := range steps {
		s.Keys(strings.Fields(step.keys)...)
		s.want(step.keys, step.design)
	}
	for _, step := range slices.Backward(steps[:len(steps)-1]) {
		s.Keys("Control+z")
		s.want("undoing", step.design)
	}
	s.Keys("Control+z")
	s.want("undoing all", "a b / c | d")

	s.Keys("Control+Shift+z", "Escape", "Home", "Down")
	s.Type("+d")
	s.Keys("Enter")
	if got := outline(s.stored()); got != "b divider a / c | d" {
		t.Errorf("after redoing and adding, the stored design is %q", got)
	}
}

func TestLastOfSixtyBlocksMovesToTheTop(t *testing.T) {
	var sections []blocks.Section
	for i := range 20 {
		sections = append(sections, section("1", texts(fmt.Sprint("t", 3*i+1), fmt.Sprint("t", 3*i+2), fmt.Sprint("t", 3*i+3))))
	}
	s := openStudio(t, "en", sections...)
	wantEnds := func(how, start, end string) {
		t.Helper()
		if got := outline(s.stored()); !strings.HasPrefix(got, start) || !strings.HasSuffix(got, end) || strings.Count(got, "t") != 60 {
			t.Errorf("%s gives %s", how, got)
		}
	}
	// Whatever is drawn again loses this mark.
	browser.Eval[bool](s.Browser, `document.querySelectorAll("[data-key]").forEach((text) => (text.kept = true)), true`)

	s.Click("[data-id=t60] [data-key]")
	s.Keys("Escape", "Alt+Shift+Up")
	wantEnds("the keyboard", "t60 t1 t2 t3 / t4", "/ t58 t59")

	s.Keys("End")
	s.Grab(".grip")
	canvas := s.Box(".canvas")
	x, _ := canvas.Middle()
	s.DragTo(x, canvas.Y-30)
	testenv.Eventually(t, "the canvas has scrolled to its top", func() bool {
		return browser.Eval[bool](s.Browser, `document.querySelector(".canvas").scrollTop === 0`)
	})
	s.DropAt(x, s.Box("[data-id=t60]").Y+2)
	wantEnds("dragging", "t59 t60 t1 t2 t3 / t4", "/ t58")

	s.Keys("Enter", "x")
	if kept := browser.Eval[int](s.Browser, `[...document.querySelectorAll("[data-key]")].filter((text) => text.kept).length`); kept != 60 {
		t.Errorf("moving and typing drew %d texts again", 60-kept)
	}
}

func (s studio) paste(mediaType, text string) {
	quoted, _ := json.Marshal(text)
	browser.Eval[bool](s.Browser, fmt.Sprintf(`{
		const clipboardData = new DataTransfer();
		clipboardData.setData(%q, %s);
		document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
	}`, mediaType, quoted))
}

const (
	fromWord = `<html xmlns:o="urn:schemas-microsoft-com:office:office"><head><style><!-- p.MsoNormal {margin:0} --></style></head><body lang=EN-US>
<!--StartFragment--><h1><span style='font-size:20.0pt'>Spring<o:p></o:p></span></h1>
<p class=MsoNormal><b style='mso-bidi-font-weight:normal'><span style='color:red'>New</span></b> teas,
<i>at last</i>: <a href="https://example.org/?a=1&amp;b=2"><span style='color:#0563C1'>see</span></a><o:p></o:p></p>
<p class=MsoNormal><o:p>&nbsp;</o:p></p>
<p class=MsoListParagraphCxSpFirst style='text-indent:-.25in;mso-list:l0 level1 lfo1'><![if !supportLists]><span style='font-family:Symbol'><span style='mso-list:Ignore'>·<span>&nbsp; </span></span></span><![endif]>Green<o:p></o:p></p>
<p class=MsoListParagraphCxSpMiddle style='mso-list:l0 level2 lfo1'><![if !supportLists]><span style='mso-list:
Ignore'>a.<span>&nbsp; </span></span><![endif]>Sencha<o:p></o:p></p>
<p class=MsoListParagraphCxSpLast style='mso-list:l0 level1 lfo1'><![if !supportLists]><span style='mso-list:Ignore'>·</span><![endif]>Black</p><!--EndFragment--></body></html>`

	fromGoogleDocs = `<meta charset="utf-8"><b style="font-weight:normal;" id="docs-internal-guid-1"><p dir="ltr"><span style="font-weight:400;white-space:pre-wrap;">Plain, </span>` +
		`<span style="font-weight:700;">bold</span><span style="font-weight:400;font-style:italic;"> and slanted</span></p><br>` +
		`<ol><li dir="ltr" aria-level="1"><p role="presentation"><span style="font-weight:400;">One</span></p></li>` +
		`<ul><li aria-level="2"><p><span style="font-weight:400;">Inner</span></p></li></ul><li><p><span>Two</span></p></li></ol></b><br class="Apple-interchange-newline">`
)

func TestTextIsCleanWhetherPastedOrTyped(t *testing.T) {
	s := openStudio(t, "en", section("1", append(texts("a"), blocks.Block{ID: "h", Type: "heading"})))
	wantText := func(what string, index int, want string) {
		t.Helper()
		if got := s.shown().Sections[0].Columns[0].Blocks[index].Text; got != want {
			t.Errorf("%s gives\n%s, want\n%s", what, got, want)
		}
	}
	s.Click("[data-id=a] [data-key]")
	for _, c := range []struct{ what, mediaType, pasted, want string }{
		{"Word", "text/html", fromWord, `<p><strong>Spring</strong></p><p><strong>New</strong> teas, <em>at last</em>: <a href="https://example.org/?a=1&amp;b=2">see</a></p>` +
			`<ul><li>Green<ol><li>Sencha</li></ol></li><li>Black</li></ul>`},
		{"Google Docs", "text/html", fromGoogleDocs, `<p>Plain, <strong>bold</strong><em> and slanted</em></p><ol><li>One<ul><li>Inner</li></ul></li><li>Two</li></ol>`},
		{"a web page", "text/html", `<table><tr><td>Tea</td><td><u>£4</u></td></tr></table><script>x()</script><a href="javascript:x()">Go</a>`, `<p>Tea £4</p><p>Go</p>`},
		{"plain text", "text/plain", "1 < 2 & <b>so</b>\r\n\r\nNext", `<p>1 &lt; 2 &amp; &lt;b&gt;so&lt;/b&gt;</p><p>Next</p>`},
	} {
		s.Keys("Control+a")
		s.paste(c.mediaType, c.pasted)
		wantText(c.what, 0, c.want)
	}

	s.Keys("Control+a", "Backspace")
	s.Type("Dear ")
	s.Keys("Control+Shift+f", "Tab")
	s.Type(`"friend"`)
	s.Keys("Enter")
	s.Type(", our shop")
	s.Keys("Control+Shift+Left", "Control+k")
	s.Type("example.org/shop")
	s.Keys("Enter", "End", "Enter", "Control+Shift+8")
	s.Type("ripe ")
	s.paste("text/plain", "pears")
	s.Type("!")
	wantText("typing", 0, `<p>Dear <span data-field="first_name" data-fallback="&quot;friend&quot;"></span>, our <a href="example.org/shop">shop</a></p><ul><li>ripe pears!</li></ul>`)
	s.Screenshot("studio-text")

	s.Click("[data-field]")
	s.Click(".prompt .danger")
	s.Click("[data-id=h] [data-key]")
	s.paste("text/html", fromGoogleDocs)
	wantText("a heading", 1, `Plain, <strong>bold</strong><em> and slanted</em><br>One<br>Inner<br>Two`)
	if got := s.stored().Sections[0].Columns[0].Blocks[0].Text; !strings.HasPrefix(got, "<p>Dear , our") {
		t.Errorf("without its chip the text is %s", got)
	}
}

func TestEveryBlockAndSettingIsStoredAndASectionIsUsedAgain(t *testing.T) {
	s := openStudio(t, "en")
	kinds := strings.Fields("heading text image button card quote video social logo divider spacer html")
	for _, kind := range kinds {
		s.Click("[data-add=" + kind + "]")
	}
	s.Fill("[data-setting=html]", `<p style="color:teal">Raw {{ first_name }}</p>`)
	s.Click("[data-setting=when]")
	s.Keys("Tab", "Down", "Tab", "Down", "Down", "Tab")
	s.Type("Martin")
	s.WaitText(".selected .note", "Only if Last name is Martin")
	s.Screenshot("studio-blank-blocks")
	s.Click("[data-type=image] .picture")
	s.Keys("Escape")
	s.Click("[data-setting=bleed]")
	s.Click("[data-setting=section]")
	for _, setting := range []string{"background-dark", "spacing-large", "align-center"} {
		s.Click("[data-setting=" + setting + "]")
	}
	s.Click("[data-setting=save_section]")
	s.Type("Everything")
	s.Keys("Enter")
	s.Click("[data-add=saved]")
	s.Click("[data-command=design]")
	s.Click("[data-setting=font-serif]")
	s.Screenshot("studio-dark-section")

	d := s.stored()
	if want := strings.Join(kinds, " "); outline(d) != want+" / "+want || d.Font != "serif" {
		t.Fatalf("the stored design is %s, in %q", outline(d), d.Font)
	}
	again, all := d.Sections[1], d.Sections[1].Columns[0].Blocks
	if again.Background != "dark" || again.Spacing != "large" || again.Align != "center" || again.ID == d.Sections[0].ID || !all[2].Bleed ||
		*all[11].When != (blocks.Condition{Field: "last_name", Op: "is", Value: "Martin"}) {
		t.Errorf("the saved section came back as %+v", again)
	}
	s.WaitText("#findings", "block 4 (button)")
	s.Click("#findings [data-block]:not([data-block=''])")
	s.WaitText(".inspector h2", "Image")
}

func TestRightToLeftMirrorsTheCanvasAndEachLanguageHasItsOwnDesign(t *testing.T) {
	s := openStudio(t, "he", section("1-1", texts("first"), texts("second")))
	if first, second := s.Box("[data-id=first]"), s.Box("[data-id=second]"); first.X <= second.X {
		t.Errorf("the first column is at %v, and the second at %v", first.X, second.X)
	}
	s.Click("[data-id=first] [data-key]")
	s.Keys("Escape", "Alt+Left")
	s.want("a step to the left", "| first second")
	s.Screenshot("studio-hebrew")

	s.Press("Add")
	s.Click("[data-id=first] [data-key]")
	s.Keys("Escape", "Delete")
	if direction := s.Attribute(".sheet", "dir"); direction != "ltr" {
		t.Errorf("the English canvas runs %s", direction)
	}
	s.Click(`label:has([name=variant][value="0"])`)
	s.WaitText(".sheet[dir=rtl]", "first")
	if hebrew, english := outline(s.stored()), outline(s.parse(s.campaigns.Get(s.id).Variants[1].Body)); hebrew != "| first second" || english != "| second" {
		t.Errorf("Hebrew has %q, and English %q", hebrew, english)
	}
}

func TestRefusedBlockIsNamedAndTheLastGoodDraftStays(t *testing.T) {
	s := openStudio(t, "en", section("1", texts("a", "b")))
	s.Click("[data-id=b] [data-key]")
	s.paste("text/plain", strings.Repeat("long ", 5000))
	s.Click("[data-id=a] [data-key]")

	s.WaitText("#save-state", "Not saved. Section 1, column 1, block 2 (text)")
	s.WaitText("#studio [data-part=fault]", "block 2 (text)")
	s.Screenshot("studio-refused")

	if got := outline(s.parse(s.campaigns.Get(s.id).Variants[0].Body)); got != "a b" {
		t.Errorf("the stored design is %.40q", got)
	}
	s.Keys("Control+z", "x")
	if got := outline(s.stored()); got != "a bx" {
		t.Errorf("after an undo the stored design is %.40q", got)
	}
}

func TestTemplatesAndSystemMailsHaveTheSameStudio(t *testing.T) {
	f := setUp(t)
	b := f.browser()
	b.Open(f.URL + "/admin/settings/system-mails/reset")
	b.Screenshot("system-mail-markdown")
	b.Click(".convert")
	b.Follow("#confirm [value=yes]")
	b.WaitText("[data-type=button]", "Choose a password")
	b.Click("[data-type=heading] [data-key]")
	b.Keys("End")
	b.Type(" now")
	b.Screenshot("system-mail-blocks")
	b.Press("Save")
	b.WaitText("main", "The mail is saved")
	f.As(staff.Admin).Get("/admin/settings/system-mails/reset/preview").Want(200, "Choose a new password now", "ana@example.com", `href="https://example.com/the-link"`)

	f.campaigns.Exec(`UPDATE staff SET language = 'fr'`)
	b.Open(f.URL + "/admin/templates/new")
	b.Follow("[name=design][value=order]")
	b.Fill("#name", "commande")
	b.Click("[data-type=button] [data-key]")
	b.WaitText(".inspector", "Style du bouton")
	b.Screenshot("template-blocks-french")
}
