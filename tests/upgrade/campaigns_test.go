package upgrade

import (
	"fmt"
	"strings"

	"postlane/internal/testenv"
	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/relay"
)

// The ids of the campaigns, in the order in which they are made.
const finished, scheduled, draft, underWay, bounced, cancelled, liquidCopy = 1, 2, 3, 4, 5, 6, 8

// The first readers are on the list of each long campaign.
const readers = 200

func (i *installation) fillCampaigns() {
	i.Relay.Set(relay.Faults{Answer: relay.Recipients(map[string]string{
		"gone@example.org": "550 5.1.1 No such user", "full@example.org": "452 4.2.2 Mailbox full",
		"later@example.org": "452 4.2.2 Mailbox full", "refused@example.org": "550 5.7.1 Not from you",
	})})
	picture := i.find(`http[^"]+-40x30.png`, i.visit(i.admin, "/admin/settings/images.json"))
	letter := `"format": "markdown", "body": "{{ first_name }} of {{ city }} spent {{ spent }} on {{ joined }} at {{ postcode }}; ` +
		`{% if trial == 'yes' %}on trial{% endif %} [Shop](https://example.net/shop?who={{ email }}) ![Harbour](` + picture +
		`) [Online]({{ view_url }}) [Choose]({{ preferences_url }})", `
	add := func(name, fields string) {
		i.call("POST /campaigns", fmt.Sprintf(`{"name": %q, "subject": %[1]q, %s}`, name, fields))
	}
	add("Spring", letter+`"list_ids": [2], "track": true, "in_archive": true, "layout_id": 4`)
	add("Summer", `"format": "text", "body": "Sun", "segment_ids": [1], "exclude_list_ids": [2], "send_ahead": true`)
	add("Autumn", letter+`"list_ids": [1], "from": "Shop <shop@example.com>", "reply_to": "help@example.com", "preheader": "Leaves", "language": "en",
		"translations": [{"language": "fr", "subject": "Automne", "body": "Bonjour {{ first_name }}"}]`)
	add("Winter", letter+fmt.Sprintf(`"list_ids": [1, %d]`, i.List(readers)))
	add("Storm", fmt.Sprintf(`"format": "html", "body": "<p>Wind</p>", "list_ids": [%d]`, i.listOf("storm", 120)))
	add("Drought", fmt.Sprintf(`"format": "html", "body": "<p>Dust</p>", "list_ids": [%d]`, i.listOf("drought", 120)))
	i.call("POST /campaigns/3/attachments?name=notes.txt", "Notes")
	i.call("POST /campaigns/2/schedule", `{"at": "2099-01-01T00:00:00Z"}`)
	i.fillSegments()

	i.Control(finished, "send")
	i.open(i.mail("ana@example.org", 1))
	i.bounce("ana@example.org", "5.2.2")
	i.await("GET /campaigns/1/report", "example.net/shop")
	i.mail(programs.AdminEmail, 1)

	i.Control(cancelled, "send")
	i.mail("drought0@example.org", 1)
	i.Control(cancelled, "cancel")
	i.await("GET /campaigns/6", `"waiting":0`)

	i.Control(bounced, "send")
	for number := range 10 {
		i.bounce(fmt.Sprintf("storm%d@example.org", number), "5.1.1")
	}
	i.await("GET /campaigns/5", `"paused"`)
}

func (i *installation) listOf(name string, people int) int64 {
	list, err := i.API.CreateList(i.t.Context(), name)
	i.must(err)
	lines := []string{"email"}
	for number := range people {
		lines = append(lines, fmt.Sprintf("%s%d@example.org", name, number))
	}
	i.must(i.API.Import(i.t.Context(), list, strings.NewReader(strings.Join(lines, "\n"))))
	return list
}

// bounce returns the first mail to an address with a status.
func (i *installation) bounce(address, status string) {
	i.call("POST /bounces", "Content-Type: multipart/report; report-type=delivery-status; boundary=b\r\n\r\n--b\r\nContent-Type: message/delivery-status\r\n\r\n"+
		"Final-Recipient: rfc822; "+address+"\r\nAction: failed\r\nStatus: "+status+"\r\n\r\n--b\r\nContent-Type: message/rfc822\r\n\r\n"+
		string(i.Relay.WaitFor(i.t, address, 1)[0].Data)+"\r\n--b--\r\n")
}

func (i *installation) startLastCampaign() {
	i.Control(underWay, "send")
	testenv.Eventually(i.t, "the campaign is under way", func() bool {
		counts := i.Campaign(underWay).Counts
		return counts.Failed == 1 && counts.Retrying == 1 && counts.Sent > 10
	})
}

func (i *installation) checkCampaignPages() {
	if counts := i.Campaign(underWay).Counts; counts.Waiting == 0 {
		i.t.Fatalf("no campaign was under way: %+v", counts)
	}
	i.wantPages(map[string]string{
		"/admin": "Winter", "/admin/campaigns/1": "example.net/shop", "/admin/campaigns/2/review": "2099", "/admin/campaigns/3/edit": "shop@example.com",
		"/admin/campaigns/5": "bounce", "/admin/campaigns/6": "Cancelled", "/admin/failures": "No such user", "/admin/deliveries?state=retrying": "full@example.org",
		"/archive": "Spring", "/archive/1": "spent", "/archive/feed.xml": "Spring",
	})
}

func (i *installation) checkNewsletterLinks(sent []relay.Mail) {
	spring := i.mail("ana@example.org", 1)
	i.want("what Spring's links show", i.open(spring), "https://example.net/shop?who=ana", "Blue header", "spent 25000", "Readers", "PNG", "GIF")
	i.await("GET /campaigns/1/report", `"clicks":2`)
	i.want("the link of a notice", i.visit(i.admin, i.link(i.mail(programs.AdminEmail, 1), "/admin/")), "Spring")

	oneClick, byPage := sent[len(sent)-1], sent[len(sent)-2]
	header := oneClick.Parse(i.t).Header
	i.submit(i.newBrowser(), strings.Trim(header.Get("List-Unsubscribe"), "<>"), "List-Unsubscribe", "One-Click")
	i.submit(i.newBrowser(), i.link(byPage.Parse(i.t), "/unsubscribe/"))
	for _, to := range []string{oneClick.To, byPage.To} {
		i.want("who has unsubscribed", string(i.call("GET /contacts?email="+to, "")), `"status":"unsubscribed"`)
	}

	i.bounce(programs.Reader(0), "5.1.1")
	i.want("whose old mail bounced", string(i.call("GET /contacts?email="+programs.Reader(0), "")), `"status":"bounced"`)
}

func (i *installation) checkCampaignsGoOn() {
	i.await("GET /campaigns/4", `"finished"`)
	if counts := i.Campaign(underWay).Counts; counts != (programs.Counts{Total: readers + 5, Sent: readers + 4, Failed: 1}) {
		i.t.Errorf("it finished with %+v", counts)
	}
	for number := range readers {
		if copies := len(i.Relay.MailsTo(programs.Reader(number))); copies != 1 {
			i.t.Errorf("reader %d got %d copies", number, copies)
		}
	}
	i.want("the deferred newsletter", i.mail("full@example.org", 1).Text, "Di of Oslo spent n/a")
	for id, want := range map[int64]string{scheduled: "scheduled", bounced: "paused", cancelled: "cancelled"} {
		if status := i.Campaign(id).Status; status != want {
			i.t.Errorf("campaign %d is %s, want %s", id, status, want)
		}
	}

	i.Control(draft, "send")
	english := i.mail("ana@example.org", 3)
	i.want("the draft", strings.Join(strings.Fields(english.Text), " "), "Ana of Bo's <Tea> & Co spent 25000 on 2026-03-15 at 01234; on trial")
	if len(english.Attachments) != 1 || i.mail("bo@example.org", 3).Subject != "Automne" {
		i.t.Error("the draft has lost its attachment or its translation")
	}
	i.Control(bounced, "resume") // The bounces from before the pause must not stop it again.
	i.await("GET /campaigns/5", `"finished"`)
}
