package privacy

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"

	"postlane/internal/access/staff"
	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/automation"
	"postlane/internal/bounce"
	"postlane/internal/campaign"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/sending/delivery"
	"postlane/internal/webhook"
	"postlane/internal/writing/content"
)

// Export writes all that is stored about a person as JSON, for the team.
func Export(ctx context.Context, q db.Querier, by staff.Actor, contactID int64, w io.Writer) error {
	lists, err := contact.Lists(ctx, q)
	if err != nil {
		return err
	}
	p, err := find(ctx, q, contactID)
	if err != nil {
		return err
	}
	if err := contact.Audit(ctx, q, by, staff.Exported, contactID); err != nil {
		return err
	}
	return export(ctx, q, p, scope{lists: lists, deletedLists: true}, w)
}

// Export writes the reader's own copy, which names no other brand and no list
// that they cannot know.
func (r Reader) Export(ctx context.Context, q db.Querier, w io.Writer) error {
	brands, err := content.Brands(ctx, q)
	if err != nil {
		return err
	}
	s := scope{deletedLists: len(brands) == 1}
	if len(brands) > 1 {
		s.brandID = cmp.Or(r.BrandID, content.FirstBrand)
	}
	if s.lists, err = r.knownLists(ctx, q); err != nil {
		return err
	}
	p, err := r.find(ctx, q)
	if err != nil {
		return err
	}
	return export(ctx, q, p, s, w)
}

// scope is what an exportFile may tell of.
type scope struct {
	brandID      int64 // Zero for all.
	lists        []contact.List
	deletedLists bool // Nobody knows any more whose they were.
}

func (s scope) has(brandID int64) bool {
	return s.brandID == 0 || s.brandID == cmp.Or(brandID, content.FirstBrand)
}

func export(ctx context.Context, q db.Querier, person person, s scope, w io.Writer) error {
	f := exportFile{
		Email: person.Email, FirstName: person.FirstName, LastName: person.LastName, Language: person.Language,
		Fields: person.Fields, Tags: person.Tags, TrackingRefused: person.TrackingRefused,
		Suppression: person.Suppression, CreatedAt: person.CreatedAt, scope: s,
	}
	if err := f.addHistory(ctx, q, person.Contact); err != nil {
		return err
	}
	if err := f.addRuns(ctx, q, person.ID); err != nil {
		return err
	}
	if err := f.addMail(ctx, q, person); err != nil {
		return err
	}
	for i, address := range person.addresses {
		if i > 0 {
			f.FormerEmails = append(f.FormerEmails, address.String())
		}
		if err := f.addAddress(ctx, q, address); err != nil {
			return err
		}
	}
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(f)
}

func (f *exportFile) addHistory(ctx context.Context, q db.Querier, person contact.Contact) error {
	for _, list := range f.scope.lists {
		if status := person.StatusOn(list.ID); status != contact.Unlisted {
			f.Lists = append(f.Lists, membership{list.Name, status})
		}
	}
	events, err := history.Of(ctx, q, person.ID, history.Filter{})
	for _, e := range events {
		if e.Source == history.ByStaff || e.Source == history.ByUndo || e.Source == history.ByImportUndo {
			e.Detail = "" // It names somebody else.
		}
		switch by := (cause{e.Source, e.Detail, e.IP, e.Wording}); {
		case e.Kind == history.OnList && (hasList(f.scope.lists, e.ListID) || e.ListName == "" && f.scope.deletedLists):
			f.Consents = append(f.Consents, consent{e.At, membership{e.ListName, contact.Status(e.Status)}, by})
		case e.Kind != history.OnList:
			if f.scope.brandID != 0 {
				by.Detail = "" // A file or a key may be named after another brand.
			}
			f.Changes = append(f.Changes, change{e.At, e.Kind, e.Changes, e.Tags, e.Reason, e.Name, json.RawMessage(e.Data), by})
		}
	}
	return err
}

func (f *exportFile) addRuns(ctx context.Context, q db.Querier, contactID int64) error {
	runs, err := automation.RunsOf(ctx, q, contactID)
	for _, r := range runs {
		if hasList(f.scope.lists, r.Automation.ListID) {
			f.Runs = append(f.Runs, run{r.Automation.Name, r.State, r.StartedAt, r.Data})
		}
	}
	return err
}

// addAddress adds what is stored under one address.
func (f *exportFile) addAddress(ctx context.Context, q db.Querier, address email.Address) error {
	requests, err := confirmation.OfAddress(ctx, q, address)
	if err != nil {
		return err
	}
	for _, r := range requests {
		if f.scope.has(r.BrandID) {
			typed := request{r.CreatedAt, r.Purpose, r.IP, r.FirstName, r.LastName, map[string]string{}}
			for _, signup := range r.Signups {
				maps.Copy(typed.Fields, signup.Fields)
			}
			f.Requests = append(f.Requests, typed)
		}
	}
	records, err := bounce.OfAddress(ctx, q, address)
	if err != nil {
		return err
	}
	for _, record := range records {
		if f.scope.brandID == 0 || slices.Contains(f.mailIDs, record.MailID) {
			f.Bounces = append(f.Bounces, bounced{record.ReceivedAt, record.Kind, record.Reason})
		}
	}
	if f.scope.brandID != 0 {
		return nil // Webhooks serve all brands.
	}
	payloads, err := webhook.OfAddress(ctx, q, address)
	for _, payload := range payloads {
		f.WebhookCalls = append(f.WebhookCalls, json.RawMessage(payload))
	}
	return err
}

func (f *exportFile) addMail(ctx context.Context, q db.Querier, person person) error {
	var rows []delivery.Row
	var campaignIDs []int64
	var filters []delivery.Filter
	for _, id := range person.ids {
		for _, address := range person.addresses {
			filters = append(filters, delivery.Filter{ContactID: id, Address: address})
		}
	}
	for _, filter := range filters {
		err := delivery.Each(ctx, q, filter, func(row delivery.Row) error {
			rows, campaignIDs = append(rows, row), append(campaignIDs, row.StreamID)
			return nil
		})
		if err != nil {
			return err
		}
	}
	slices.SortFunc(rows, func(a, b delivery.Row) int { return cmp.Compare(b.ID, a.ID) })
	rows = slices.CompactFunc(rows, func(a, b delivery.Row) bool { return a.ID == b.ID })
	visits, err := tracking.History(ctx, q, person.ID)
	if err != nil {
		return err
	}
	for _, a := range visits {
		campaignIDs = append(campaignIDs, a.CampaignID)
	}
	names, err := campaign.Names(ctx, q, campaignIDs)
	if err != nil {
		return err
	}
	brands, err := campaign.Brands(ctx, q, campaignIDs)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if f.scope.has(cmp.Or(brands[row.StreamID], row.BrandID)) {
			f.Mails = append(f.Mails, mail{
				row.CreatedAt, row.To, row.Kind, names[row.StreamID], row.Subject, row.State, row.Tags, row.Metadata, row.OpenedAt, row.ClickedAt,
			})
			f.mailIDs = append(f.mailIDs, row.ID)
		}
	}
	for _, a := range visits {
		if f.scope.has(brands[a.CampaignID]) {
			f.Activity = append(f.Activity, activity{names[a.CampaignID], a.URL, a.FirstAt, a.LastAt, a.Times})
		}
	}
	return nil
}
