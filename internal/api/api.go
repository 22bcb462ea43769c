// Package api is the HTTP interface for applications, under /api/v1. A handler
// translates JSON, calls the package that holds the rules, and answers. The
// OpenAPI document and the reference page are made from the handlers' types.
package api

import (
	"fmt"
	"log/slog"
	"net/http"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/access/staff"
	"postlane/internal/audience/confirmation"
	"postlane/internal/automation"
	"postlane/internal/bounce/intake"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/page"
	"postlane/internal/platform/config"
	"postlane/internal/platform/locale"
	"postlane/internal/transactional"
	"postlane/internal/webhook"
	"postlane/internal/writing/content"
)

const prefix = "/api/v1"

// Services is what the handlers call.
type Services struct {
	Pool          *pgxpool.Pool
	Config        config.Config
	Log           *slog.Logger
	Keys          *staff.Keys
	Intake        *transactional.Intake
	Templates     *transactional.Renderer
	Inbox         *intake.Inbox
	Newsletters   *newsletter.Composer
	Confirmations *confirmation.Sender
	Library       *content.Library
}

type server struct {
	Services
	events     *automation.Events
	guard      webhook.Guard
	webhooks   *webhook.Sender
	settingUp  sync.Mutex // See saveMatch.
	router     *chi.Mux
	huma       huma.API
	operations []*huma.Operation // In the order of the reference page.
}

func newServer(services Services) *server {
	s := &server{Services: services, events: automation.NewEvents(services.Pool), router: chi.NewRouter()}
	s.guard = webhook.Guard{AllowPrivate: services.Config.WebhooksAllowPrivateTargets}
	s.webhooks = webhook.NewSender(services.Pool, s.guard)
	s.router.NotFound(func(w http.ResponseWriter, r *http.Request) { refuse(w, r, http.StatusNotFound, "api.no_such_call") })
	s.router.MethodNotAllowed(s.refuseMethod)
	s.huma = alwaysJSON{humachi.New(s.router, huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info:           &huma.Info{Title: "Postlane API", Version: "1"},
			Servers:        []*huma.Server{{URL: services.Config.BaseURL.String() + prefix}},
			OnAddOperation: []huma.AddOpFunc{func(_ *huma.OpenAPI, op *huma.Operation) { s.operations = append(s.operations, op) }},
			Components: &huma.Components{
				SecuritySchemes: map[string]*huma.SecurityScheme{keyScheme: {Type: "http", Scheme: "bearer"}},
			},
		},
		Formats:      huma.DefaultFormats,
		Transformers: []huma.Transformer{tidyValidation},
	})}

	s.addMessages()
	s.addTemplates()
	s.addLists()
	s.addContacts()
	s.addFields()
	s.addForms()
	s.addImports()
	s.addSegments()
	s.addSuppressions()
	s.addCampaigns()
	s.addAutomations()
	s.addBrands()
	s.addImages()
	s.addDeliveries()
	s.addBounces()
	s.addWebhooks()
	s.addSetUp()
	return s
}

// Mount adds the API, its OpenAPI document and its reference page to a site.
func Mount(site *page.Site, services Services) error {
	s := newServer(services)
	document, err := s.huma.OpenAPI().MarshalJSON()
	if err != nil {
		return fmt.Errorf("write the OpenAPI document: %w", err)
	}
	s.router.Get("/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", jsonType)
		_, _ = w.Write(document) // The client may have left.
	})
	site.Router.Mount(prefix, s.router)
	reference := newReference(s.huma.OpenAPI(), s.operations)
	site.Get("/api/docs", func(r *page.Request) error { return r.Render("api/reference", reference) })
	return nil
}

func (s *server) refuseMethod(w http.ResponseWriter, r *http.Request) {
	page.AllowMethods(w, s.router, chi.RouteContext(r.Context()).RoutePath)
	refuse(w, r, http.StatusMethodNotAllowed, "api.wrong_method")
}

func refuse(w http.ResponseWriter, r *http.Request, status int, textID string) {
	writeProblem(w, newProblem(status, locale.T(locale.Match(r.Header.Get("Accept-Language")), textID)))
}
