package importer

import (
	"strings"
	"testing"

	"postlane/internal/testenv/files"
)

func TestANameCanSpeakForAWholeTable(t *testing.T) {
	const lea, omar, left = "lea@example.org", "omar@example.com", " unsubscribed everywhere"
	for name, want := range map[string]string{
		"Unsubscribed 2026.csv":            left,
		"2024 unsubscribes.csv":            left,
		"newsletter_opt-outs.csv":          left,
		"Liste des de\u0301sabonnés.csv":   left,
		"suppression_list.csv":             left,
		"hard bounces.csv":                 " bounced",
		"members without unsubscribed.csv": "",
		"cleaned list.csv":                 "",
		"2026_jun_subscribers.csv":         "",
		"FunRunSubscribers.csv":            "",
		"Adopt outreach.csv":               "",
		"De\u0301sabonne\u0301s.csv":       left,
		ByAPI + "unsubscribe sync":         "",
	} {
		wantRows(t, name, lea, lea+want)
	}
	wantRows(t, "unsubscribed.zip", files.ZIP(t, "list.csv", lea), lea+left)
	wantRows(t, "", files.ZIP(t, "members/list.csv", lea, "unsubscribed/list.csv", omar), lea, omar+left)
	wantRows(t, "", files.XLSX(t,
		files.Sheet{Name: "Members", Rows: [][]any{{lea}}},
		files.Sheet{Name: "Old", Hidden: true, Rows: [][]any{{"pia@example.org"}}},
		files.Sheet{Name: "Opt-outs", Hidden: true, Rows: [][]any{{omar}}},
	), lea, omar+left)
}

func TestAnUnclearLabelIsNotGuessed(t *testing.T) {
	const lea = "lea@example.org"
	for _, c := range []struct{ name, content, label string }{
		{"active and unsubscribed.csv", lea, "active and unsubscribed.csv"},
		{"unsubscribed and active.csv", lea, "unsubscribed and active.csv"},
		{"", "Unsubscribed emails\n" + lea, "Unsubscribed emails"},
		{"unsubscribes removed.csv", lea, "unsubscribes removed.csv"},
		{"Bounce House customers.csv", lea, "Bounce House customers.csv"},
		{"", "People who opted out\n\nemail,name\n" + lea + ",Léa", "People who opted out"},
		{"", "email,Unsubscribe reason\n" + lea + ",too many", "Unsubscribe reason"},
	} {
		if _, err := read(c.name, c.content); err == nil || !strings.Contains(err.Error(), "“"+c.label+"” may mean") {
			t.Errorf("%s: got %v", c.label, err)
		}
	}
}

func TestAStatusColumnWinsOverAName(t *testing.T) {
	const lea = "lea@example.org"
	wantRows(t, "bounce_dance_studio-2027-01-02.csv", "email,first_name,last_name,status\n"+lea+",,,subscribed", lea)
	wantRows(t, "Bounce Dance Studio.csv", "email,status\n"+lea+",active", lea)
	wantRows(t, "unsubscribed.csv", "email,status\n"+lea+",subscribed", lea)
	wantRows(t, "cleaned list 2027.csv", "Email Address,MEMBER_RATING,LAST_CHANGED\n"+lea+",2,", lea)
	// An active member may have left the newsletter.
	wantRows(t, "unsubscribed.csv", "email,status\n"+lea+",active", lea+" unsubscribed everywhere")
}
