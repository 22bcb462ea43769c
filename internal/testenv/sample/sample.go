// Package sample fills a new Postlane with a shop, through its API: for people
// who want to look around, and for tests that need pages with something on them.
// Every address is at example.org, which takes no mail.
package sample

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"postlane/internal/testenv/programs"
)

// The ids that the shop's things get in a new Postlane.
const (
	List       = 1
	Automation = 1
	Report     = 1 // The campaign that was sent.
	Design     = 2 // The draft.
)

// Shop is a new Postlane whose mail is caught.
type Shop struct {
	programs.API
	// People is the size of its list.
	People int
	// Mail returns the HTML of the latest mail to an address.
	Mail func(ctx context.Context, address string) (string, error)
}

// Fill gives the shop customers, a sent campaign that they have read, a draft in
// the visual editor, a welcome series with people in it, and a receipt.
func (s Shop) Fill(ctx context.Context) error {
	for _, step := range []func(context.Context) error{s.addAudience, s.sendCampaign, s.readCampaign, s.addDraft, s.welcome, s.sendReceipt} {
		if err := step(ctx); err != nil {
			return fmt.Errorf("sample data: %w", err)
		}
	}
	return nil
}

// calls makes API calls, given as pairs of a route and its JSON.
func (s Shop) calls(ctx context.Context, pairs ...string) error {
	for n := 0; n < len(pairs); n += 2 {
		method, path, _ := strings.Cut(pairs[n], " ")
		if err := s.Do(ctx, method, path, strings.NewReader(pairs[n+1]), nil); err != nil {
			return err
		}
	}
	return nil
}

func (s Shop) addAudience(ctx context.Context) error {
	err := s.calls(ctx,
		"PATCH /brands/1", `{"name": "Sample Shop", "address": "1 Sample Street, Sampletown", "color": "#0f766e",
			"description": "Sample data: this shop and its customers are made up.", "track": true}`,
		"POST /lists", `{"name": "Sample customers", "description": "News from the shop, once a month.", "public": true}`,
		"PUT /fields/orders", `{"type": "number"}`)
	if err != nil {
		return err
	}
	if err := s.Import(ctx, List, strings.NewReader(customers(s.People, time.Now()))); err != nil {
		return err
	}
	return s.calls(ctx,
		"POST /segments", `{"name": "Sample regulars", "rule": {"match": "all", "conditions": [
			{"subject": "field", "field": "orders", "operator": "greater", "value": "4"}]}}`,
		"POST /forms", `{"name": "Sample sign-up", "list_ids": [1], "title": "News from the shop",
			"questions": [{"field": "first_name"}, {"field": "city", "label": "City"}]}`)
}

func (s Shop) sendCampaign(ctx context.Context) error {
	if err := s.addCampaign(ctx, "Sample: new in the shop", design(s.URL, "products")); err != nil {
		return err
	}
	if err := s.calls(ctx, "PATCH /campaigns/1", `{"in_archive": true}`, "POST /campaigns/1/send", ""); err != nil {
		return err
	}
	return await("the campaign to finish", func() (bool, error) {
		campaign, err := s.Campaign(ctx, Report)
		return campaign.Status == "finished", err
	})
}

func (s Shop) addDraft(ctx context.Context) error {
	return s.addCampaign(ctx, "Sample: the next letter", design(s.URL, "digest"))
}

func (s Shop) addCampaign(ctx context.Context, name string, m mail) error {
	_, err := s.CreateCampaign(ctx, programs.Draft{Name: name, Subject: m.subject, ListIDs: []int64{List}, Format: "blocks", Body: m.body, Track: true})
	return err
}

// welcome starts a series, and lets newcomers reach its first wait.
func (s Shop) welcome(ctx context.Context) error {
	greeting, offer := design(s.URL, "welcome"), design(s.URL, "sale")
	err := s.calls(ctx, "POST /automations", fmt.Sprintf(`{
		"name": "Sample: welcome series", "list_id": 1, "trigger": {"type": "subscribed"}, "track": true, "steps": [
			{"key": "greeting", "type": "mail", "format": "blocks", "subject": %q, "body": %q},
			{"key": "rest", "type": "wait", "seconds": 259200},
			{"key": "interest", "type": "branch", "if": "clicked", "mail": "greeting",
				"yes": [{"key": "keen", "type": "add_tag", "tag": "keen"}],
				"no": [{"key": "offer", "type": "mail", "format": "blocks", "subject": %q, "body": %q}]}
		]}`, greeting.subject, greeting.body, offer.subject, offer.body),
		"POST /automations/1/start", "")
	if err != nil {
		return err
	}
	newcomers := max(s.People/25, 2)
	for n := range newcomers {
		if err := s.calls(ctx, "POST /lists/1/contacts", fmt.Sprintf(`{"email": %q, "first_name": "Newcomer"}`, address(s.People+n))); err != nil {
			return err
		}
	}
	err = await("the welcome mails", func() (bool, error) {
		var automation struct {
			Steps []struct{ Counts struct{ Sent int } }
		}
		err := s.Do(ctx, http.MethodGet, "/automations/1", nil, &automation)
		return err == nil && automation.Steps[0].Counts.Sent == newcomers, err
	})
	for n := 0; n < newcomers && err == nil; n += 2 {
		err = s.read(ctx, address(s.People+n), n%4 == 0, 0)
	}
	return err
}

func (s Shop) sendReceipt(ctx context.Context) error {
	receipt := design(s.URL, "order")
	return s.calls(ctx,
		"PUT /templates/sample-receipt", fmt.Sprintf(`{"format": "blocks", "sample": %s, "variants": [{"subject": %q, "body": %q}]}`,
			receipt.data, receipt.subject, receipt.body),
		"POST /messages", fmt.Sprintf(`{"to": %q, "template": "sample-receipt", "data": %s}`, address(0), receipt.data))
}

func await(what string, holds func() (bool, error)) error {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if done, err := holds(); done || err != nil {
			return err
		}
	}
	return fmt.Errorf("gave up waiting for %s", what)
}
