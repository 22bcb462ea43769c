package ui_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"postlane/internal/access/staff"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/site"
)

// weakContrasts lists the components whose text has less than the 4.5 to 1 of
// WCAG 2, under a brand colour and a colour scheme.
const weakContrasts = `((brand, scheme) => {
	const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
	const luminance = (color) => {
		pixel.fillStyle = color;
		pixel.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...pixel.getImageData(0, 0, 1, 1).data].map((v) => (v <= 10 ? v / 3294 : ((v / 255 + 0.055) / 1.055) ** 2.4));
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	document.documentElement.style.setProperty("--brand", brand);
	document.documentElement.style.colorScheme = scheme;
	document.body.innerHTML = ["button primary", "button danger", "button primary danger", "card muted", "badge", "badge good", "badge warn", "badge bad", "badge info", "nav-link"]
		.map((name) => '<a aria-current class="' + name + '">text</a>').join("");
	return [...document.body.children].flatMap((element) => {
		const style = getComputedStyle(element);
		const ratio = luminance(style.color) / luminance(style.backgroundColor);
		return Math.max(ratio, 1 / ratio) < 4.5 ? [element.className + " " + ratio] : [];
	});
})(%q, %q)`

func TestDesignWorksOnAPhoneAndUnderAnyBrandColour(t *testing.T) {
	s := site.New(t)
	s.Admin.Get(staff.Viewer, "/admin", anyPage)
	s.Admin.Get(staff.Viewer, "/admin/lists", anyPage)
	b := browser.New(t)
	b.SetCookie(s.URL, s.As(staff.Viewer).Cookie)
	browser.Run(b, "turn into a phone", chromedp.EmulateViewport(360, 700))
	b.Open(s.URL + "/admin")
	if browser.Eval[bool](b, `document.querySelector("#sidebar").checkVisibility() || document.documentElement.scrollWidth > innerWidth`) {
		t.Error("the menu covers the page, or the page is wider than the phone")
	}
	if browser.Eval[bool](b, `document.querySelector("main").insertAdjacentHTML("beforeend", '<label class="choice"><span>' + "w".repeat(200) + "</span></label>"),
		document.documentElement.scrollWidth > innerWidth`) {
		t.Error("a choice with a long name makes the page wider than the phone")
	}
	b.Click(".topbar button")
	b.Follow(`#sidebar a[href$="/lists"]`)

	for _, brand := range []string{"#4f46e5", "#ffffff", "#000000", "#ffff00", "#00ff00", "#00ffff", "#ff0000", "#0000ff", "#ff00ff"} {
		for _, scheme := range []string{"light", "dark"} {
			if weak := browser.Eval[[]string](b, fmt.Sprintf(weakContrasts, brand, scheme)); len(weak) > 0 {
				t.Errorf("%s, %s: %v", brand, scheme, weak)
			}
		}
	}
}
