package upgrade

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"postlane/internal/platform/config"
	"postlane/internal/testenv"
	"postlane/internal/testenv/process"
	"postlane/internal/testenv/programs"
)

// tests/applications runs the released manual's commands and programs. Its other examples are here.

func releasedPage(t *testing.T, name string) string {
	t.Helper()
	text, err := process.Output(exec.CommandContext(t.Context(), "git", "show", programs.Release+":docs/"+name))
	testenv.Must(t, err)
	return text
}

// They are only read: nothing connects to these relays.
func TestReleasedRelaySettingsAreStillValid(t *testing.T) {
	page := releasedPage(t, "relays.md")
	urls := regexp.MustCompile("smtps?://[^`\n]+").FindAllString(page, -1)
	rates := regexp.MustCompile("`(\\d+/[^`]+)`").FindAllStringSubmatch(page, -1)
	if len(urls) < 10 || len(rates) < 5 {
		t.Fatalf("found only %q and %q", urls, rates)
	}
	for _, url := range urls {
		testenv.Must(t, new(config.Relay).UnmarshalText([]byte(url)))
	}
	for _, rate := range rates {
		testenv.Must(t, new(config.Rate).UnmarshalText([]byte(rate[1])))
	}
}

// liquid has what the released docs/templates.md promises about fields, also of
// those that the upgrade gives a type, and of those whose names now mean more.
const liquid = `
{% if spent >= 100 %}much{% else %}little{% endif %}, {% case spent %}{% when 50 %}fifty{% else %}other{% endcase %}.
{% if postcode == "01234" %}text{% endif %} {% if postcode == "1234" %}wrong{% endif %} {% if joined == blank %}never{% endif %}
{% if joined > "2026-01-01" %}lately{% endif %} {% if trial or city == "Lyon" and false %}grouped{% endif %}
{{ spent }} {{ spent | size }} {{ spent | append: " euros" }} {{ joined }} {{ joined | date: "%d/%m/%Y" }} {{ joined | slice: 0, 4 }}
{{ city | upcase }} {{ city | escape }} {{ postcode | default: "none" }} {{ brand_name }} [Map](https://example.com/{{ city }})
{{ event }} {{ posts }} {{ post_title }} {{ external_id }}
{% for n in (1..3) %}{% cycle "a", "b" %}{{ n }} {% endfor %}`

const liquidReaders = `email,first_name,city,spent,joined,trial,postcode,event,posts,post_title,external_id
liquid1@example.org,Ana,Bo's <Tea> & Co,25000,2026-03-15,yes,01234,Fair,12,Clerk,u-1
liquid2@example.org,Bo,Lyon,50,2025-12-31,no,69001,,,,u-1
liquid3@example.org,,Küche,600.50,2026-01-01T23:30:00Z,,,,,,
liquid4@example.org,Di,,n/a,,,,,,,
`

// fillLiquid sends the manual's example of a mail, and keeps a copy as a draft.
func (i *installation) fillLiquid() {
	list, err := i.API.CreateList(i.t.Context(), "Liquid")
	i.must(err)
	i.must(i.API.Import(i.t.Context(), list, strings.NewReader(liquidReaders)))
	example := i.find("(?s)```markdown\n(.*?)```", releasedPage(i.t, "templates.md"))
	i.call(fmt.Sprintf("POST /campaigns/%d/duplicate", i.Send(list, "For {{ city }}", example+liquid)), "")
	i.Relay.WaitFor(i.t, "liquid4@example.org", 1)
}

func (i *installation) checkLiquid() {
	i.Control(liquidCopy, "send")
	read := func(reader, number int) string {
		mail := i.mail(fmt.Sprintf("liquid%d@example.org", reader), number)
		return mail.Subject + "\n" + i.find(`(?s)Hello.*a1 b2 a3`, mail.Text) // The links in the footer differ.
	}
	i.want("the release's mail", read(2, 1), "Hello Bo", "Our shop on the quay", "little, fifty")
	for reader := 1; reader <= 4; reader++ {
		if before, after := read(reader, 1), read(reader, 2); after != before {
			i.t.Errorf("a mail read\n%s\nand now reads\n%s", before, after)
		}
	}
}
