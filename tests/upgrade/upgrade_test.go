// Package upgrade builds the released Postlane, uses it, and then puts today's in
// its place. Each area's file fills the old one and checks the new one.
package upgrade

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"postlane/internal/page"
	"postlane/internal/testenv"
	"postlane/internal/testenv/process"
	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/resolver"
)

func TestUpgrade(t *testing.T) {
	release, err := programs.BuildRelease(t.Context(), t.TempDir())
	testenv.Must(t, err)
	t.Run("all that the release stored is whole", func(t *testing.T) { testEverythingIsWhole(t, release) })
	t.Run("an import under way finishes", func(t *testing.T) { testImportFinishes(t, release) })
}

func testEverythingIsWhole(t *testing.T, release string) {
	t.Parallel()
	dns := resolver.Start(t)
	port, err := process.FreePort()
	testenv.Must(t, err)
	submission := process.Loopback(port)
	i := startRelease(t, release, "POSTLANE_RATE=40/s,5000/day", "POSTLANE_RETRY_DELAYS=1h", "POSTLANE_WEBHOOKS_ALLOW_PRIVATE=true",
		"POSTLANE_SUBMISSION_LISTEN="+submission, dns.Setting)
	team := i.fillTeam()
	settings := i.fillSettings(dns)
	reader := i.fillAudience()
	i.fillCampaigns()
	i.fillLiquid()
	i.fillMessages()
	i.startLastCampaign()
	i.must(i.Mailer.Term())
	waiting := i.fillQueue(submission)
	i.wantEveryTableFilled()
	answers, reference, sent := i.answers(), i.call("GET /openapi.json", ""), i.Relay.Mails()
	i.must(i.Web.Term())

	i.upgradeWeb()

	i.checkAnswers(answers)
	i.checkReference(reference)
	i.checkCampaignPages()
	i.checkNewsletterLinks(sent)
	i.checkQueue(waiting)
	i.checkCampaignsGoOn()
	i.checkLiquid()
	i.checkMessages()
	i.checkSettings(settings)
	i.checkAudience(reader)
	i.checkTeam(team)
	i.checkQuota()
	if faults := regexp.MustCompile(`.*("level":"ERROR"|`+page.MissingText+`).*`).FindAllString(i.Web.Output()+i.Mailer.Output(), -1); faults != nil {
		t.Errorf("the new programs logged:\n%s", strings.Join(faults, "\n"))
	}
}

func startRelease(t *testing.T, release string, settings ...string) *installation {
	t.Helper()
	i := &installation{Stack: programs.Prepare(t, settings...), t: t}
	_, err := i.DB.Exec(t.Context(), `DROP SCHEMA public CASCADE; CREATE SCHEMA public`)
	i.must(err)
	i.today, i.Bin = i.Installation, release
	// It knew a mail catcher by its address.
	i.Settings = append(slices.Clone(i.Settings), "POSTLANE_SMTP_URL=smtp://"+i.Relay.Addr())
	i.Start()
	i.admin = i.newBrowser()
	i.post("/sign-in", "email", programs.AdminEmail, "password", programs.AdminPassword)
	return i
}

// upgradeWeb starts today's web, which migrates the database.
func (i *installation) upgradeWeb() {
	i.Installation = i.today
	i.Web = i.Launch("web")
	i.must(i.Web.Await(i.t.Context(), process.Answers(i.URL+"/readyz")))
}

// wantEveryTableFilled shows that the test leaves out no kind of stored thing.
func (i *installation) wantEveryTableFilled() {
	// A setup link lasts only until there is an admin.
	rows, _ := i.DB.Query(i.t.Context(), `SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'setup_links'`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	i.must(err)
	for _, table := range tables {
		var filled bool
		i.must(i.DB.QueryRow(i.t.Context(), fmt.Sprintf(`SELECT EXISTS (SELECT FROM %s)`, table)).Scan(&filled))
		if !filled {
			i.t.Errorf("the release has stored nothing in %s", table)
		}
	}
}
