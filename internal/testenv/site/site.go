// Package site serves an area's pages to a test, under a base path, with
// clients that are signed in. Every page that a client receives is checked for
// what holds on all pages.
package site

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/page"
	"postlane/internal/platform/config"
	"postlane/internal/platform/link"
	"postlane/internal/platform/memory"
	"postlane/internal/testenv"
	"postlane/internal/ui"
)

// BasePath is not empty, so that a link that forgets it is caught.
const BasePath = "/mail"

// Site is a running site with no pages yet, on a database of its own.
type Site struct {
	DB     *pgxpool.Pool
	Config config.Config
	Links  link.Builder
	Log    *slog.Logger
	Public *page.Site // A test may put a site of its own here.
	Admin  *ui.Admin
	URL    string // With the base path.

	tb testing.TB
}

// New starts a Site. Settings have the form NAME=value.
func New(tb testing.TB, settings ...string) *Site {
	tb.Helper()
	server := httptest.NewUnstartedServer(nil)
	s := &Site{DB: testenv.DB(tb), URL: "http://" + server.Listener.Addr().String() + BasePath, tb: tb}
	s.Config = testenv.Config(tb, append([]string{"POSTLANE_BASE_URL=" + s.URL}, settings...)...)
	s.Links = testenv.Links(s.Config)
	s.Log = slog.New(slog.NewTextHandler(io.MultiWriter(tb.Output(), missingTexts{tb}), nil))
	var err error
	s.Public, err = page.New(s.Config, s.DB, s.Log)
	testenv.Must(tb, err)
	s.Admin = ui.New(s.Public, s.DB, s.Config.MailpitURL)
	server.Config.Handler = memory.NewBudget().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.Public.ServeHTTP(w, r) }))
	server.Start()
	tb.Cleanup(server.Close)
	return s
}

// missingTexts reads the log, and fails the test when the catalog lacks a text.
type missingTexts struct{ tb testing.TB }

func (m missingTexts) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte(page.MissingText)) {
		m.tb.Fail()
	}
	return len(line), nil
}
