package editor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/writing/blocks"
)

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
	s.Keys("Escape", "Tab", "Enter") // Tab leads from the section to its Save button.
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
