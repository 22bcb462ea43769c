package api

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/form"
	"postlane/internal/audience/segment"
	"postlane/internal/automation"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/webhook"
	"postlane/internal/writing/content"
	"postlane/internal/writing/plaintext"
)

func (s *server) addSetUp() {
	setUp := s.section("Set-up", "For a script that is run again and again. Each call changes the thing that has the name in its body, "+
		"as the call with an id does, or creates it. If several have that name, it gets 409.")
	const audience, campaigns = staff.ScopeAudience, staff.ScopeCampaigns
	handle(setUp, call{Route: "PUT /brands", Summary: "Set up a brand", Scope: campaigns}, s.setUpBrand)
	handle(setUp, call{Route: "PUT /layouts", Summary: "Set up a layout", Scope: campaigns, Heavy: true}, s.setUpLayout)
	handle(setUp, call{Route: "PUT /lists", Summary: "Set up a list", Scope: audience, Details: "It is known by its name and its brand."}, s.setUpList)
	handle(setUp, call{Route: "PUT /segments", Summary: "Set up a segment", Scope: audience}, s.setUpSegment)
	handle(setUp, call{Route: "PUT /forms", Summary: "Set up a form", Scope: audience}, s.setUpForm)
	handle(setUp, call{Route: "PUT /automations", Summary: "Set up an automation", Scope: campaigns, MaxBytes: maxDraftBytes}, s.setUpAutomation)
	handle(setUp, call{
		Route: "PUT /webhooks", Summary: "Set up a webhook", Scope: staff.ScopeWebhooks,
		Details: "It is known by its url. Only the call that creates it gives the secret.",
	}, s.setUpWebhook)
}

// saveMatch calls save with the one thing that matches, or with fresh if none does.
func saveMatch[Thing, Out any](
	ctx context.Context, s *server, all func(context.Context, db.Querier) ([]Thing, error),
	matches func(Thing) bool, fresh Thing, save func(Thing) (*Out, error),
) (out *Out, err error) {
	// Two runs of a script must not both find nothing. The mutex keeps those that
	// wait for the database's lock from holding every connection.
	s.settingUp.Lock()
	defer s.settingUp.Unlock()
	err = pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('set-up'))`); err != nil {
			return fmt.Errorf("wait for another set-up call: %w", err)
		}
		things, err := all(ctx, tx)
		if err != nil {
			return err
		}
		chosen, found := fresh, false
		for _, thing := range things {
			if !matches(thing) {
				continue
			}
			if found {
				return problem.Conflict("api.several_match")
			}
			chosen, found = thing, true
		}
		out, err = save(chosen)
		return err
	})
	return out, err
}

func sameName(stored string, given *string) bool {
	return given != nil && strings.EqualFold(plaintext.OneLine(stored), plaintext.OneLine(*given))
}

func (s *server) setUpBrand(ctx context.Context, in *withBody[newBrand]) (*reply[brand], error) {
	matches := func(b content.Brand) bool { return sameName(b.Name, &in.Body.Name) }
	return saveMatch(ctx, s, content.Brands, matches, content.NewBrand(), func(b content.Brand) (*reply[brand], error) {
		return s.saveBrand(ctx, b, brandChange{&in.Body.Name, in.Body.BrandSettings})
	})
}

func (s *server) setUpLayout(ctx context.Context, in *withBody[layoutChange]) (*reply[layout], error) {
	all := func(ctx context.Context, q db.Querier) ([]content.Layout, error) {
		branding, err := s.Library.Current(ctx, q)
		if err != nil {
			return nil, err
		}
		return branding.Layouts(), nil
	}
	matches := func(l content.Layout) bool { return !l.BuiltIn && sameName(l.Name, in.Body.Name) }
	return saveMatch(ctx, s, all, matches, content.Layout{}, func(l content.Layout) (*reply[layout], error) {
		if l.ID == 0 {
			return s.createLayout(ctx, in)
		}
		return s.changeLayout(ctx, &byIDWithBody[layoutChange]{l.ID, in.Body})
	})
}

func (s *server) setUpList(ctx context.Context, in *withBody[listChange]) (*reply[list], error) {
	var given contact.ListSettings
	in.Body.apply(&given)
	matches := func(l contact.List) bool {
		return sameName(l.Name, in.Body.Name) && l.BrandID == cmp.Or(given.BrandID, content.FirstBrand)
	}
	return saveMatch(ctx, s, contact.Lists, matches, contact.List{}, func(l contact.List) (*reply[list], error) {
		if l.ID == 0 {
			return s.createList(ctx, &withBody[newList]{newList(given)})
		}
		return s.changeList(ctx, &byIDWithBody[listChange]{l.ID, in.Body})
	})
}

func (s *server) setUpSegment(ctx context.Context, in *withBody[newSegment]) (*reply[savedSegment], error) {
	matches := func(g segment.Segment) bool { return sameName(g.Name, &in.Body.Name) }
	return saveMatch(ctx, s, segment.List, matches, segment.Segment{}, func(g segment.Segment) (*reply[savedSegment], error) {
		if g.ID == 0 {
			return s.createSegment(ctx, in)
		}
		return s.replaceSegment(ctx, &byIDWithBody[newSegment]{g.ID, in.Body})
	})
}

func (s *server) setUpForm(ctx context.Context, in *withBody[newForm]) (*reply[embeddedForm], error) {
	matches := func(f form.Form) bool { return sameName(f.Name, &in.Body.Name) }
	return saveMatch(ctx, s, form.All, matches, form.Form{}, func(f form.Form) (*reply[embeddedForm], error) {
		return s.saveForm(ctx, f, formChange{&in.Body.Name, &in.Body.ListIDs, in.Body.FormSettings})
	})
}

func (s *server) setUpAutomation(ctx context.Context, in *withBody[AutomationPlan]) (*reply[automationState], error) {
	if plaintext.OneLine(in.Body.Name) == "" { // A draft may lack one, and could then not be found again.
		return nil, problem.Invalid("name", "api.needs_name")
	}
	matches := func(a automation.Automation) bool { return sameName(a.Name, &in.Body.Name) }
	return saveMatch(ctx, s, automation.List, matches, automation.Automation{}, func(a automation.Automation) (*reply[automationState], error) {
		if a.ID == 0 {
			return s.createAutomation(ctx, in)
		}
		return s.replaceAutomation(ctx, &byIDWithBody[AutomationPlan]{a.ID, in.Body})
	})
}

func (s *server) setUpWebhook(ctx context.Context, in *withBody[newWebhook]) (*reply[webhookState], error) {
	matches := func(w webhook.Summary) bool { return w.URL == strings.TrimSpace(in.Body.URL) }
	return saveMatch(ctx, s, webhook.List, matches, webhook.Summary{}, func(w webhook.Summary) (*reply[webhookState], error) {
		if w.ID == 0 {
			return s.createWebhook(ctx, in)
		}
		return s.changeWebhook(ctx, &byIDWithBody[webhookChange]{w.ID, webhookChange{Events: &in.Body.Events, Enabled: in.Body.Enabled}})
	})
}
