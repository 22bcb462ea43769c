package privacy

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"postlane/internal/bounce"
	"postlane/internal/campaign"
	"postlane/internal/confirmation"
	"postlane/internal/contact"
	"postlane/internal/db"
	"postlane/internal/delivery"
	"postlane/internal/email"
	"postlane/internal/locale"
	"postlane/internal/suppression"
	"postlane/internal/tracking"
)

// dossier is the downloaded file.
type dossier struct {
	Email           string             `json:"email"`
	FirstName       string             `json:"first_name"`
	LastName        string             `json:"last_name"`
	Language        locale.Lang        `json:"language"`
	Fields          map[string]string  `json:"fields,omitempty"`
	Tags            []string           `json:"tags,omitempty"`
	TrackingRefused bool               `json:"tracking_refused"`
	Suppression     suppression.Reason `json:"suppression,omitempty"`
	CreatedAt       time.Time          `json:"created_at"`

	Lists    []membership `json:"lists,omitempty"`
	Consents []consent    `json:"consents,omitempty"`
	Requests []request    `json:"requests,omitempty"`
	Mails    []mail       `json:"mails,omitempty"`
	Bounces  []bounced    `json:"bounces,omitempty"`
	Activity []activity   `json:"activity,omitempty"`
}

type membership struct {
	List   string         `json:"list"`
	Status contact.Status `json:"status"`
}

type consent struct {
	At time.Time `json:"at"`
	membership
	Source contact.Source `json:"source"`
	Detail string         `json:"detail,omitempty"`
	IP     string         `json:"ip,omitempty"`
}

type request struct {
	At      time.Time            `json:"at"`
	Purpose confirmation.Purpose `json:"purpose"`
	IP      string               `json:"ip"`
}

type mail struct {
	At       time.Time      `json:"at"`
	Kind     delivery.Kind  `json:"kind"`
	Campaign string         `json:"campaign,omitempty"`
	Subject  string         `json:"subject,omitempty"`
	State    delivery.State `json:"state"`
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

// Export writes what is stored about a person as JSON.
func Export(ctx context.Context, q db.Querier, contactID int64, w io.Writer) error {
	person, address, err := find(ctx, q, contactID)
	if err != nil {
		return err
	}
	d := dossier{
		Email: person.Email, FirstName: person.FirstName, LastName: person.LastName, Language: person.Language,
		Fields: person.Fields, Tags: person.Tags, TrackingRefused: person.TrackingRefused,
		Suppression: person.Suppression, CreatedAt: person.CreatedAt,
	}
	for _, add := range []func(context.Context, db.Querier, contact.Contact, email.Address) error{d.addConsent, d.addMail} {
		if err := add(ctx, q, person, address); err != nil {
			return err
		}
	}
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(d)
}

func (d *dossier) addConsent(ctx context.Context, q db.Querier, person contact.Contact, address email.Address) error {
	lists, err := contact.Lists(ctx, q)
	if err != nil {
		return err
	}
	for _, list := range lists {
		if status := person.StatusOn(list.ID); status != contact.Unlisted {
			d.Lists = append(d.Lists, membership{list.Name, status})
		}
	}
	events, err := contact.History(ctx, q, person.ID)
	if err != nil {
		return err
	}
	for _, e := range events {
		if e.Source == contact.ByStaff {
			e.Detail = "" // It names somebody else.
		}
		d.Consents = append(d.Consents, consent{e.At, membership{e.ListName, e.Status}, e.Source, e.Detail, e.IP})
	}
	requests, err := confirmation.OfAddress(ctx, q, address)
	for _, r := range requests {
		d.Requests = append(d.Requests, request{r.CreatedAt, r.Purpose, r.IP})
	}
	return err
}

func (d *dossier) addMail(ctx context.Context, q db.Querier, person contact.Contact, address email.Address) error {
	var rows []delivery.Row
	var campaignIDs []int64
	err := delivery.Each(ctx, q, delivery.Filter{ContactID: person.ID, Address: address}, func(row delivery.Row) error {
		rows, campaignIDs = append(rows, row), append(campaignIDs, row.StreamID)
		return nil
	})
	if err != nil {
		return err
	}
	history, err := tracking.History(ctx, q, person.ID)
	if err != nil {
		return err
	}
	for _, a := range history {
		campaignIDs = append(campaignIDs, a.CampaignID)
	}
	names, err := campaign.Names(ctx, q, campaignIDs)
	if err != nil {
		return err
	}
	for _, row := range rows {
		d.Mails = append(d.Mails, mail{row.CreatedAt, row.Kind, names[row.StreamID], row.Subject, row.State})
	}
	for _, a := range history {
		d.Activity = append(d.Activity, activity{names[a.CampaignID], a.URL, a.FirstAt, a.LastAt, a.Times})
	}
	records, err := bounce.OfAddress(ctx, q, address)
	for _, record := range records {
		d.Bounces = append(d.Bounces, bounced{record.ReceivedAt, record.Kind, record.Reason})
	}
	return err
}
