package privacy

import (
	"encoding/json"
	"time"

	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/automation"
	"postlane/internal/bounce"
	"postlane/internal/platform/locale"
	"postlane/internal/sending/delivery"
)

// exportFile is the downloaded file.
type exportFile struct {
	Email           string             `json:"email"`
	FormerEmails    []string           `json:"former_emails,omitempty"`
	FirstName       string             `json:"first_name"`
	LastName        string             `json:"last_name"`
	Language        locale.Lang        `json:"language"`
	Fields          map[string]string  `json:"fields,omitempty"`
	Tags            []string           `json:"tags,omitempty"`
	TrackingRefused bool               `json:"tracking_refused"`
	Suppression     suppression.Reason `json:"suppression,omitempty"`
	CreatedAt       time.Time          `json:"created_at,omitzero"`

	Lists    []membership `json:"lists,omitempty"`
	Consents []consent    `json:"consents,omitempty"`
	Changes  []change     `json:"changes,omitempty"`
	Runs     []run        `json:"automations,omitempty"`
	Requests []request    `json:"requests,omitempty"`
	Mails    []mail       `json:"mails,omitempty"`
	Bounces  []bounced    `json:"bounces,omitempty"`
	Activity []activity   `json:"activity,omitempty"`
	// WebhookCalls are what other systems have been told about them.
	WebhookCalls []json.RawMessage `json:"webhook_calls,omitempty"`

	scope   scope
	mailIDs []int64 // Of Mails.
}

type membership struct {
	List   string         `json:"list"`
	Status contact.Status `json:"status"`
}

type consent struct {
	At time.Time `json:"at"`
	membership
	cause
}

type change struct {
	At          time.Time                 `json:"at"`
	Kind        history.Kind              `json:"kind"`
	Details     map[string]history.Change `json:"details,omitempty"`
	Tags        []string                  `json:"tags,omitempty"`
	Suppression string                    `json:"suppression,omitempty"`
	Name        string                    `json:"name,omitempty"`
	Data        json.RawMessage           `json:"data,omitempty"`
	cause
}

type run struct {
	Automation string           `json:"automation"`
	State      automation.State `json:"state"`
	StartedAt  time.Time        `json:"started_at"`
	Data       json.RawMessage  `json:"data,omitempty"`
}

type cause struct {
	Source  history.Source `json:"source"`
	Detail  string         `json:"detail,omitempty"`
	IP      string         `json:"ip,omitempty"`
	Wording string         `json:"wording,omitempty"`
}

type request struct {
	At      time.Time            `json:"at"`
	Purpose confirmation.Purpose `json:"purpose"`
	IP      string               `json:"ip"`
	// What was typed, for a sign-up.
	FirstName string            `json:"first_name,omitempty"`
	LastName  string            `json:"last_name,omitempty"`
	Fields    map[string]string `json:"fields,omitempty"`
}

type mail struct {
	At        time.Time       `json:"at"`
	To        string          `json:"to"`
	Kind      delivery.Kind   `json:"kind"`
	Campaign  string          `json:"campaign,omitempty"`
	Subject   string          `json:"subject,omitempty"`
	State     delivery.State  `json:"state"`
	Tags      []string        `json:"tags,omitempty"`
	Metadata  json.RawMessage `json:"metadata,omitempty"`
	OpenedAt  time.Time       `json:"opened_at,omitzero"`
	ClickedAt time.Time       `json:"clicked_at,omitzero"`
}

type bounced struct {
	At     time.Time   `json:"at"`
	Kind   bounce.Kind `json:"kind"`
	Reason string      `json:"reason"`
}

type activity struct {
	Campaign string    `json:"campaign"`
	Clicked  string    `json:"clicked,omitempty"` // empty for an open
	FirstAt  time.Time `json:"first_at"`
	LastAt   time.Time `json:"last_at"`
	Times    int64     `json:"times"`
}
