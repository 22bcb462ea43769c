package story

import (
	"net/http"
	"strings"
	"testing"

	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/programs"
)

func TestShopOwnerRemindsOfACartAndLearnsOfABrokenEvent(t *testing.T) {
	s, b := story{programs.Start(t), t}, browser.New(t)
	s.List(3)
	s.signIn(b)
	b.Press("Automations")
	b.Follow("a[href$='recipe=cart']")
	b.Click("#track")
	b.Screenshot("cart-settings")
	b.Press("Create and see the steps")
	b.Press("1 hour")
	b.Fill("#seconds", "3")
	b.Choose("#unit", "seconds")
	b.Press("Save")
	b.Press("You left something in your cart")
	b.WaitText("[data-part=subject]", "You left something")
	b.Screenshot("cart-mail")
	b.Press("Save")
	b.Press("Review and start")
	b.Screenshot("cart-start")
	b.Press("Start")
	flow := b.Location()

	report := func(reader int, name, data string) {
		body := `{"email": "` + programs.Reader(reader) + `", "name": "` + name + `", "data": ` + data + `}`
		testenv.Must(t, s.API.Do(t.Context(), http.MethodPost, "/events", strings.NewReader(body), nil))
	}
	const cart = `{"url": "https://example.org/cart/7", "items": [{"name": "Teapot"}]}`
	report(0, "cart", cart)
	report(0, "checkout", "{}")
	report(1, "cart", `{"link": "https://example.org/cart/8"}`)
	report(2, "cart", cart)

	if mail := s.Relay.WaitFor(t, programs.Reader(2), 1)[0].Parse(t); !strings.Contains(mail.Text, "Teapot") {
		t.Errorf("the reminder reads:\n%s", mail.Text)
	}
	testenv.Eventually(t, "the flow shows one mail sent and one failed", func() bool {
		b.Open(flow)
		return strings.Contains(b.Text(".flow"), "1 sent") && strings.Contains(b.Text(".flow"), "1 failed")
	})
	b.Screenshot("cart-live")
	b.Follow(".step .failed")
	b.WaitText("#reasons", "event.url")
	b.Screenshot("cart-report")
	if s.Relay.Count() != 1 {
		t.Errorf("the relay has %d mails, want 1", s.Relay.Count())
	}
}
