package restore

import (
	"flag"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"postlane/internal/testenv"
	"postlane/internal/testenv/feedtest"
	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/relay"
	"postlane/migrations"
)

var writeFixture = flag.Bool("write-fixture", false, "first write the fixture of today's schema")

// What every fixture holds. Each of these is the first of its kind, so its id is 1.
const (
	fixtureList, fixtureCampaign, fixtureMessage = 1, 1, 1

	fixtureContacts = `email,first_name,last_name,shop
ana@example.com,Ana,Martin,Bo's <Tea> & Co
gone@example.org,Bo,Nguyen,
chloe@example.com,Chloé,Lefèvre,Café du Nord
d'arc@example.com,Jeanne,d'Arc,Rouen
zoe@example.org,Zoé,Müller,Küche
`
	// linkMark starts the line that keeps a link from a mail already sent.
	linkMark = "-- Ana's unsubscribe link: "
)

// Each file in testdata is the dump of a Postlane that stopped long ago, in the
// middle of a campaign. Today's programs must migrate it and lose nothing.
func TestEveryFixtureOpensWhole(t *testing.T) {
	t.Parallel()
	if *writeFixture {
		makeFixture(t)
	}
	fixtures, err := filepath.Glob("testdata/*.sql")
	if err != nil || len(fixtures) == 0 {
		t.Fatalf("no fixture: run make fixture (%v)", err)
	}
	for _, fixture := range fixtures {
		t.Run(filepath.Base(fixture), func(t *testing.T) { openFixture(t, fixture) })
	}
}

func openFixture(t *testing.T, fixture string) {
	s := blank(t, "POSTLANE_RETENTION_DAYS=0")
	postgres(t, "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file="+fixture, s.DatabaseURL)
	s.Start()

	testenv.Eventually(t, "the old campaign waits for an admin", func() bool { return s.Campaign(fixtureCampaign).Status == "paused" })
	s.Relay.WaitFor(t, programs.AdminEmail, 1)
	if got := s.Campaign(fixtureCampaign).Counts; got.Sent != 1 || got.Failed != 1 {
		t.Errorf("before an admin has agreed, the counts are %+v", got)
	}
	s.Control(fixtureCampaign, "resume")
	finishes(t, s, fixtureCampaign, programs.Counts{Total: 5, Sent: 4, Failed: 1})
	if again := s.Relay.MailsTo("ana@example.com"); len(again) > 0 {
		t.Error("a mail that had been sent was repeated")
	}
	if text := s.Relay.WaitFor(t, "zoe@example.org", 1)[0].Parse(t).Text; !strings.Contains(text, "Bonjour, Müller Zoé, de Küche") {
		t.Errorf("the newsletter reads %q", text)
	}
	if message, err := s.API.Message(t.Context(), fixtureMessage); err != nil || message.Status != "sent" {
		t.Errorf("the transactional mail is %+v (%v)", message, err)
	}
	var schema int
	_, err := fmt.Sscanf(filepath.Base(fixture), "schema-%d.sql", &schema)
	testenv.Must(t, err)
	signIn(t, s).checkKinds(schema)

	dump, err := os.ReadFile(fixture)
	testenv.Must(t, err)
	firstLine, _, _ := strings.Cut(string(dump), "\n")
	unsubscribe(t, s, strings.TrimPrefix(firstLine, linkMark))
	var history struct {
		Items []struct{ Status, Source string }
	}
	testenv.Must(t, s.API.Do(t.Context(), http.MethodGet, "/contacts/1/history", nil, &history))
	if got := fmt.Sprint(history.Items); got != "[{unsubscribed one_click} {subscribed import}]" {
		t.Errorf("Ana's history is %s", got)
	}
	testenv.Must(t, s.API.Do(t.Context(), http.MethodGet, "/imports/1", nil, &struct{}{}))
	contacts, err := s.API.Export(t.Context(), fixtureList)
	testenv.Must(t, err)
	for _, row := range []string{
		"ana@example.com,Ana,Martin,unsubscribed,Bo's <Tea> & Co",
		"gone@example.org,Bo,Nguyen,bounced,",
		"d'arc@example.com,Jeanne,d'Arc,subscribed,Rouen",
	} {
		if !strings.Contains(contacts, row) {
			t.Errorf("the export lacks %q:\n%s", row, contacts)
		}
	}
}

// makeFixture uses the product for a moment, and dumps what that leaves.
func makeFixture(t *testing.T) {
	s := programs.Start(t, "POSTLANE_RATE=1000/day", feedtest.AllowLoopback)
	// Newsletters leave in no fixed order, so the relay decides which are left over.
	const full = "452 4.2.2 Mailbox full"
	s.Relay.Set(relay.Faults{Answer: relay.Recipients(map[string]string{
		"gone@example.org": "550 5.1.1 No such user", "chloe@example.com": full, "d'arc@example.com": full, "zoe@example.org": full,
	})})
	_, err := s.API.SendMessage(t.Context(), "customer@example.org", "Your receipt", "Thank you.")
	testenv.Must(t, err)
	list, err := s.API.CreateList(t.Context(), "Readers")
	testenv.Must(t, err)
	testenv.Must(t, s.API.Import(t.Context(), list, strings.NewReader(fixtureContacts)))
	campaign := s.Send(list, "News", "Bonjour, {{ last_name }} {{ first_name }}, de {{ shop }}")
	testenv.Eventually(t, "each newsletter has been tried", func() bool {
		return s.Campaign(campaign).Counts == programs.Counts{Total: 5, Sent: 1, Failed: 1, Retrying: 3}
	})
	signIn(t, s).addKinds()
	testenv.Must(t, s.Mailer.Term())
	testenv.Must(t, s.Web.Term())
	_, err = s.DB.Exec(t.Context(), `
		UPDATE processes SET host = 'example', started_at = started_at - interval '7 hours', seen_at = seen_at - interval '7 hours';
		UPDATE campaigns SET started_at = started_at - interval '7 hours';
		UPDATE deliveries SET due_at = due_at - interval '7 hours', queued_at = queued_at - interval '7 hours' WHERE state = 'retrying'`)
	testenv.Must(t, err)

	dump := postgres(t, "pg_dump", "--no-owner", "--no-privileges", "--no-comments", s.DatabaseURL)
	// Comments only add length, and the rest would tie it to one version of PostgreSQL.
	dump = regexp.MustCompile(`(?m)^(--.*|\\(un)?restrict .*|SET transaction_timeout .*|)\n`).ReplaceAllString(dump, "")
	link := unsubscribePath(t, s.Relay.WaitFor(t, "ana@example.com", 1)[0])

	files, err := fs.Glob(migrations.Files, "*.sql")
	testenv.Must(t, err)
	version, _, _ := strings.Cut(slices.Max(files), "_")
	testenv.Must(t, os.WriteFile(fmt.Sprintf("testdata/schema-%s.sql", version), []byte(linkMark+link+"\n"+dump), 0o600))
}
