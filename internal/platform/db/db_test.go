package db_test

import (
	"context"
	"net/url"
	"strings"
	"testing"

	"postlane/internal/platform/db"
	"postlane/internal/testenv"
)

func TestAFirstStartRefusesADatabaseThatIsNotUTF8(t *testing.T) {
	server := testenv.DB(t)
	for _, encoding := range []string{"SQL_ASCII", "LATIN1"} {
		name := testenv.UniqueName("test_")
		_, err := server.Exec(t.Context(), "CREATE DATABASE "+name+" ENCODING '"+encoding+"' LOCALE 'C' TEMPLATE template0")
		testenv.Must(t, err)
		t.Cleanup(func() { _, _ = server.Exec(context.WithoutCancel(t.Context()), "DROP DATABASE "+name+" WITH (FORCE)") })
		address, err := url.Parse(server.Config().ConnString())
		testenv.Must(t, err)
		address.Path = name
		pool, err := db.Open(t.Context(), address.String())
		testenv.Must(t, err)
		t.Cleanup(pool.Close)

		for range 2 { // A restart is still a first start.
			if err := db.Migrate(t.Context(), pool); err == nil || !strings.Contains(err.Error(), "the encoding "+encoding) {
				t.Errorf("%s: got %v", encoding, err)
			}
		}
	}
}
