package upgrade

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"postlane/internal/testenv"
	"postlane/internal/testenv/files"
)

func testImportFinishes(t *testing.T, release string) {
	t.Parallel()
	const rows = 12_000
	i := startRelease(t, release)
	i.call("POST /lists", `{"name": "Readers"}`)
	i.call("POST /contacts", `{"email": "last@example.org"}`)
	var file strings.Builder
	file.WriteString("E-mail;Prénom;status;Order total;tags\n")
	for number := range rows {
		fmt.Fprintf(&file, "row%d@example.org;Hélène;%s;12,50;fair\n", number, []string{"subscribed", "unsubscribed"}[number%2])
	}
	file.WriteString("no address;;;;\nlast@example.org;Last;subscribed;7;fair\n")

	// The import cannot get past its last row while that contact is locked.
	lock, err := i.DB.Begin(t.Context())
	i.must(err)
	defer lock.Rollback(t.Context()) //nolint:errcheck // It has ended, unless the test has failed.
	_, err = lock.Exec(t.Context(), `SELECT FROM contacts FOR UPDATE`)
	i.must(err)
	i.call("POST /lists/1/imports", files.Encode(t, charmap.Windows1252, file.String()))
	testenv.Eventually(t, "some rows are in", func() bool { return !strings.Contains(string(i.call("GET /imports/1", "")), `"added":0`) })
	i.Web.Kill()
	i.must(i.Mailer.Term())
	i.must(lock.Rollback(t.Context()))
	_, err = i.DB.Exec(t.Context(), `UPDATE imports SET leased_until = now()`) // The upgrade takes its time.
	i.must(err)

	i.upgradeWeb()

	i.await("GET /imports/1", `"status":"done"`)
	i.want("the import", string(i.call("GET /imports/1", "")), `"total":12002`, `"added":12001`, `"rejected":1`, `"repeated":0`, `"marked_out":6000`)
	i.want("the export", string(i.call("GET /lists/1/contacts.csv", "")), "email,first_name,last_name,status,order_total,tags",
		`row0@example.org,Hélène,,subscribed,"12,50",fair`, `row11999@example.org,Hélène,,unsubscribed,"12,50",fair`, "last@example.org,Last,,subscribed,7,fair")
}
