package readers

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"postlane/internal/testenv"
	"postlane/internal/testenv/programs"
)

// What gives each brand away.
const (
	ofCoffee = `Coffee Times|coffee\.example|Bean Road|Espresso|Baristas`
	ofTea    = `Tea Club|tea-club|tea\.example|Leaf Lane|Oolong`
)

// twoBrands has the first brand, Coffee Times, with the public list 1 and the
// private list 2, and the Tea Club with the public list 3. Ana is on all three, and Bo on the last.
type twoBrands struct {
	*testing.T
	*programs.Stack
	seen map[string]int // How many of their mails each reader has looked at.
}

func (s twoBrands) call(route, body string) error {
	method, path, _ := strings.Cut(route, " ")
	return s.API.Do(s.Context(), method, path, strings.NewReader(body), nil)
}

func (s twoBrands) must(route, body string) {
	s.Helper()
	testenv.Must(s.T, s.call(route, body))
}

// nextMail returns a reader's next mail as text, and checks that it holds nothing of the other brand.
func (s twoBrands) nextMail(to, other string, wanted ...string) string {
	s.Helper()
	s.seen[to]++
	sent := s.Relay.WaitFor(s.T, to, s.seen[to])[s.seen[to]-1]
	mail := sent.Parse(s.T)
	head, _, _ := strings.Cut(string(sent.Data), "\r\n\r\n")
	return s.check(fmt.Sprintf("envelope %s\n%s\n%s\n%s", sent.From, head, mail.Text, mail.HTML), other, wanted)
}

// page opens an address, or posts these names and values to it.
func (s twoBrands) page(method, address, other string, form url.Values, wanted ...string) {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), method, address, strings.NewReader(form.Encode()))
	testenv.Must(s.T, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	answer, err := http.DefaultClient.Do(request)
	testenv.Must(s.T, err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	testenv.Must(s.T, err)
	s.check(string(body), other, wanted)
}

func (s twoBrands) check(text, other string, wanted []string) string {
	s.Helper()
	if leak := regexp.MustCompile(other).FindString(text); leak != "" {
		s.Errorf("%q shows in:\n%.3000s", leak, text)
	}
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			s.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
	return text
}

func linkTo(section, text string) string {
	return regexp.MustCompile(`http://[^\s"<]+/` + section + `/[\w.-]*\w`).FindString(text)
}

func (s twoBrands) wantOn(listID int64, row string) {
	s.Helper()
	list, err := s.API.Export(s.Context(), listID)
	testenv.Must(s.T, err)
	s.check(list, `^$`, []string{row})
}

func TestReaderOfOneBrandLearnsNothingOfTheOther(t *testing.T) {
	const ana, bo, cy = "ana@example.org", "bo@example.org", "cy@example.org"
	s := twoBrands{t, programs.Start(t, "POSTLANE_RATE=off", "POSTLANE_FROM=Postlane <news@coffee.example.org>"), map[string]int{}}
	s.must("PATCH /brands/1", `{"name": "Coffee Times", "address": "2 Bean Road"}`)
	s.must("POST /brands", `{"name": "Tea Club", "address": "1 Leaf Lane", "from": "hello@tea.example.org", "reply_to": "desk@tea.example.org", "utm": true}`)
	s.must("POST /lists", `{"name": "Espresso", "public": true}`)
	s.must("POST /lists", `{"name": "Baristas"}`)
	s.must("POST /lists", `{"name": "Oolong", "public": true, "brand_id": 2}`)
	s.must("POST /contacts", `{"email": "`+ana+`", "list_ids": [1, 2, 3]}`)
	s.must("POST /contacts", `{"email": "`+bo+`", "list_ids": [3]}`)
	s.must("POST /segments", `{"name": "All", "rule": {"match": "all", "conditions": [{"subject": "email", "operator": "contains", "value": "@"}]}}`)

	// A campaign is one brand's, and a segment reaches only that brand's subscribers.
	if err := s.call("POST /campaigns", `{"subject": "Both", "body": "Hi", "list_ids": [1, 3]}`); !strings.Contains(fmt.Sprint(err), "belongs to Tea Club") {
		t.Errorf("a campaign to two brands gives %v", err)
	}
	s.must("POST /campaigns", `{"name": "Espresso news", "subject": "Roast", "body": "Hi", "segment_ids": [1]}`)
	s.must("POST /campaigns/1/send", "")
	coffee := s.nextMail(ana, ofTea+"|Postlane\"? <", `"Coffee Times" <news@coffee.example.org>`, "2 Bean Road")
	s.page("GET", linkTo("unsubscribe", coffee), ofTea+"|Baristas", nil, "Espresso")
	s.must("POST /campaigns", `{"subject": "Steep", "body": "[Shop](https://example.org/shop)", "list_ids": [3]}`)
	s.must("POST /campaigns/2/send", "")
	s.nextMail(bo, ofCoffee, "Steep")
	tea := s.nextMail(ana, ofCoffee, "envelope hello@tea.example.org", `"Tea Club" <hello@`, "desk@tea.example.org", "1 Leaf Lane", "utm_source")

	// Each link leads to that brand's pages, even a broken one.
	preferences := linkTo("preferences", tea)
	for _, address := range []string{linkTo("unsubscribe", tea), linkTo("view", tea), preferences, preferences + "x", strings.Replace(preferences, "/b/tea-club", "", 1)} {
		s.page("GET", address, ofCoffee, nil, "Tea Club")
	}
	s.page("POST", preferences+"/link", ofCoffee, nil, "We have sent")
	personal := linkTo("my-data", s.nextMail(ana, ofCoffee, "Tea Club"))
	s.page("POST", personal+"/data", ofCoffee, nil, "Oolong", "Steep")
	s.page("GET", personal+"/erase", ofCoffee, nil, "any other newsletter")

	// Whoever types Bo's address at the first brand's pages, it is his own brand that writes.
	testenv.Must(t, s.API.ForgotPassword(t.Context(), bo))
	s.page("GET", linkTo("reset-password", s.nextMail(bo, ofCoffee, "Tea Club")), ofCoffee, nil, "Tea Club")
	s.page("POST", s.URL+"/preferences/link", ofTea, url.Values{"email": {bo}})
	s.nextMail(bo, ofCoffee, "/b/tea-club/my-data/")

	s.must("PUT /templates/receipt", `{"brand_id": 2, "variants": [{"subject": "Receipt", "body": "Thanks"}]}`)
	s.must("POST /messages", `{"to": "`+bo+`", "template": "receipt"}`)
	s.nextMail(bo, ofCoffee, "envelope hello@tea.example.org", "1 Leaf Lane")

	s.page("GET", s.URL+"/", ofTea+"|Baristas", nil, "Espresso")
	s.page("POST", s.URL+"/b/tea-club/subscribe", ofCoffee, url.Values{"email": {cy}}, "Tea Club")
	s.page("POST", linkTo("confirm", s.nextMail(cy, ofCoffee, "Oolong")), ofCoffee, nil, "Oolong")

	// Leaving everything ends that brand's mail, from lists made later too, and no other's.
	s.page("POST", preferences+"/leave", ofCoffee, nil)
	s.must("POST /lists", `{"name": "Later", "brand_id": 2}`)
	testenv.Must(t, s.API.Import(t.Context(), 4, strings.NewReader("email\n"+ana+"\n"+bo+"\n")))
	s.wantOn(1, ana+",,,subscribed")
	s.wantOn(3, ana+",,,unsubscribed")
	s.wantOn(4, ana+",,,unsubscribed")
	s.wantOn(4, bo+",,,subscribed")
}
