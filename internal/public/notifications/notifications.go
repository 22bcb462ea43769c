// Package notifications is where Amazon SES, Postmark and Brevo post their reports
// of bounces and complaints.
package notifications

import (
	"io"
	"net/http"
	"strings"

	"postlane/internal/bounce"
	"postlane/internal/bounce/intake"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/memory"
)

// maxBody leaves room for a Postmark bounce with its content, and for a batch from Brevo.
const maxBody = 4 << 20

type handlers struct {
	db            db.Querier
	notifications *intake.Notifications
}

// Mount adds the providers' addresses to the site.
func Mount(site *page.Site, q db.Querier, notifications *intake.Notifications) {
	h := handlers{db: q, notifications: notifications}
	site.Post(intake.NotificationsPath+"/{provider}", h.receive, page.CrossOrigin, page.Streamed, page.MaxBody(maxBody), page.Memory(memory.Ordinary))
}

func (h handlers) receive(r *page.Request) error {
	r.Header.Set("Accept", "application/json") // Providers show an error's body in their logs.
	provider := bounce.Source(r.PathValue("provider"))
	admitted, err := bounce.Admit(r.Context(), h.db, provider, password(r))
	if err != nil {
		return err
	}
	if !admitted {
		// Amazon SNS sends the password only after this challenge.
		r.W.Header().Set("WWW-Authenticate", `Basic realm="Postlane"`)
		r.W.WriteHeader(http.StatusUnauthorized)
		return nil
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	// The answer is 200, since Postmark tries again after any other status.
	return h.notifications.Receive(r.Context(), provider, body)
}

// password comes by basic authentication, or from Brevo also as a bearer token.
func password(r *page.Request) string {
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}
