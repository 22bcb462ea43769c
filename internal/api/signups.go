package api

import (
	"context"
	"net/http"
	"net/netip"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/form"
	"postlane/internal/audience/signup"
	"postlane/internal/page"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/plaintext"
)

type newSignup struct {
	Email     string      `json:"email" example:"ana@example.org"`
	FirstName string      `json:"first_name,omitempty"`
	LastName  string      `json:"last_name,omitempty"`
	Language  locale.Lang `json:"language,omitempty" doc:"A contact who has a language keeps it."`
	ListIDs   []int64     `json:"list_ids,omitempty" maxItems:"1000" doc:"Public lists. It may be left out when there is only one."`
	Fields    fieldValues `json:"fields,omitempty" doc:"Custom fields. A known contact gets them, and the tags, only on confirming."`
	Tags      []string    `json:"tags,omitempty" maxItems:"200"`
	Consent   string      `json:"consent,omitempty" maxLength:"2000" doc:"The words that the visitor agreed to. They are kept in the contact's history."`
	IP        netip.Addr  `json:"ip" example:"203.0.113.7" doc:"The visitor's address: kept as evidence of consent, and counted by the limits on sign-ups."`
}

type signupOutcome struct {
	NeedsConfirmation bool `json:"needs_confirmation" doc:"Whether to tell the visitor to look for a mail."`
}

func (s *server) addSignups(contacts section) {
	handle(contacts, call{
		Route: "POST /signups", Summary: "Pass on a sign-up", Scope: staff.ScopeAudience, Status: http.StatusAccepted,
		Details: "Does for your own form what the public one does: it mails a confirmation link, unless the lists need none.",
	}, s.signUp)
}

func (s *server) signUp(ctx context.Context, in *withBody[newSignup]) (*reply[signupOutcome], error) {
	given := in.Body
	answers := form.Answers{ListIDs: given.ListIDs, Consent: plaintext.Storable(given.Consent)}
	answers.Profile = contact.Profile{FirstName: given.FirstName, LastName: given.LastName, Language: given.Language, Tags: given.Tags}
	given.Fields.putInto(&answers.Profile, func(name string) string { return name })
	needsConfirmation, err := signup.Submit(ctx, s.Pool, s.Confirmations, signup.Request{
		Email: given.Email, Answers: answers,
		Client: confirmation.Client{IP: given.IP.String(), Network: page.Network(given.IP)},
	}, time.Now())
	return &reply[signupOutcome]{signupOutcome{needsConfirmation}}, err
}
