package story

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"strings"
	"testing"

	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/relay"
)

func TestShopOwnerBuildsATwoColumnMailWithoutMarkup(t *testing.T) {
	s, b := story{programs.Start(t), t}, browser.New(t)
	s.List(1)
	s.signIn(b)
	b.Open(s.URL + "/admin/campaigns")
	b.Press("New campaign")
	b.Screenshot("shop-gallery")
	b.Follow("[name=design][value=blocks]")

	s.writeGreeting(b)
	b.Click("[data-add='1-1']")
	s.addProductByMouse(b)
	s.addProductByKeyboard(b)
	b.Screenshot("shop-editor")
	b.Click("[name=track]")
	b.Press("Review and send")
	b.Screenshot("shop-review")
	b.Click("#send button")
	b.Follow("#confirm [value=yes]")

	mail := s.Relay.WaitFor(t, programs.Reader(0), 1)[0].Parse(t)
	s.saysWhatWasTyped(mail)
	s.standsSideBySideAndStacksOnAPhone(b, mail)
}

func (s story) signIn(b *browser.Browser) {
	b.Open(s.URL + "/sign-in")
	b.Fill("[name=email]", admin)
	b.Fill("[name=password]", programs.AdminPassword)
	b.Follow("main form button")
}

func (s story) photo(name string, shade color.Gray) string {
	picture := image.NewGray(image.Rect(0, 0, 600, 400))
	draw.Draw(picture, picture.Rect, image.NewUniform(shade), image.Point{}, draw.Src)
	var file bytes.Buffer
	testenv.Must(s.t, png.Encode(&file, picture))
	return s.file(name, file.Bytes())
}

func (s story) writeGreeting(b *browser.Browser) {
	b.Click("#subject")
	b.Type("New in the shop")
	b.Click("[data-type=heading] [data-key]")
	b.Keys("Control+a")
	b.Type("Hello ")
	b.Click("[data-text=field]")
	b.Keys("Tab")
	b.Type("there")
	b.Keys("Enter")
	b.Type(", tea time")
	b.Click("[data-type=text] [data-key]")
	b.Keys("Control+a")
	b.Type("Two things, ")
	b.Keys("Control+b")
	b.Type("just in")
}

const (
	firstColumn  = "[data-layout='1-1'] .column:first-child"
	secondColumn = "[data-layout='1-1'] .column:last-child"
)

func (s story) addProductByMouse(b *browser.Browser) {
	b.Grab("[data-add=card]")
	b.DropAt(b.Box(firstColumn).Middle())
	b.Click(firstColumn + " .picture")
	b.Upload("#file", s.photo("mug.png", color.Gray{Y: 190}))
	b.Attribute(firstColumn+" img", "src")
	for _, part := range [][2]string{
		{firstColumn + " [data-key=title]", "Mug & saucer"}, {firstColumn + " [data-key=price]", "$18"}, {firstColumn + " [data-key=label]", "Buy the mug"},
		{"[data-setting=url]", "https://example.org/mug"}, {"[data-setting=alt]", "A mug"},
	} {
		b.Click(part[0])
		b.Type(part[1])
	}
}

// From the first product's settings, it is copied, moved across and rewritten.
func (s story) addProductByKeyboard(b *browser.Browser) {
	retype := func(text string, then ...string) {
		b.Keys("Control+a")
		b.Type(text)
		b.Keys(then...)
	}
	b.Keys("Escape", "Control+d", "Alt+Right", "Enter")
	retype("Teapot", "Tab", "Tab")
	retype("$42", "Enter")
	retype("Buy the teapot", "Tab", "Tab")
	retype("https://example.org/teapot", "Tab", "Enter")
	b.Upload("#file", s.photo("teapot.png", color.Gray{Y: 120}))
	testenv.Eventually(s.t, "the second product has its own picture", func() bool {
		return b.Attribute(secondColumn+" img", "src") != b.Attribute(firstColumn+" img", "src")
	})
	b.Keys("Tab", "Tab", "Tab")
	b.Type("A teapot")
}

func (s story) saysWhatWasTyped(mail relay.Message) {
	for _, want := range []string{"Hello Ana, tea time", "Two things, just in", "Mug & saucer", "$18", "Buy the mug", "Teapot", "$42", "Buy the teapot", s.URL + "/unsubscribe/"} {
		if !strings.Contains(mail.Text, want) {
			s.t.Errorf("the text part lacks %q:\n%s", want, mail.Text)
		}
	}
	// Nobody added an unsubscribe block, and the links and the opening are tracked.
	for _, want := range []string{"<strong>just in</strong>", `href="` + s.URL + "/unsubscribe/", `href="` + s.URL + "/c/", `src="` + s.URL + "/o/"} {
		if !strings.Contains(mail.HTML, want) {
			s.t.Errorf("the HTML lacks %q:\n%s", want, mail.HTML)
		}
	}
	if strings.Contains(mail.HTML, `href="https://example.org/`) {
		s.t.Errorf("a product's link is not tracked:\n%s", mail.HTML)
	}
}

func (s story) standsSideBySideAndStacksOnAPhone(b *browser.Browser, mail relay.Message) {
	b.Open("file://" + s.file("shop.html", []byte(mail.HTML)))
	b.Screenshot("shop-mail")
	pictures := func(width int) (mug, teapot browser.Box) {
		b.Resize(width)
		if scrolls := browser.Eval[bool](b, `document.documentElement.scrollWidth > innerWidth`); scrolls {
			s.t.Errorf("at %d px the mail scrolls sideways", width)
		}
		return b.Box(`img[alt="A mug"]`), b.Box(`img[alt="A teapot"]`)
	}
	// A row of 560 px has two columns, with 12 px at each side of each.
	if mug, teapot := pictures(900); mug.Y != teapot.Y || mug.Width != 256 || teapot.Width != 256 || teapot.X != mug.X+280 || math.Round(mug.Height) != 171 {
		s.t.Errorf("at 900 px the pictures are at %+v and %+v", mug, teapot)
	}
	if mug, teapot := pictures(375); mug.X != 20 || teapot.X != 20 || mug.Width < 320 || teapot.Y < mug.Y+mug.Height {
		s.t.Errorf("at 375 px the pictures are at %+v and %+v", mug, teapot)
	}
}
