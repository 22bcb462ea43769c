package api

import (
	"context"
	"net/http"

	"postlane/internal/access/staff"
	"postlane/internal/platform/problem"
	"postlane/internal/usage"
	"postlane/internal/writing/content"
)

type layout struct {
	ID      int64  `json:"id"`
	Name    string `json:"name"`
	BuiltIn bool   `json:"built_in" doc:"It can be copied, but not changed."`
	HTML    string `json:"html,omitempty" doc:"Left out of listings."`
}

type layoutChange struct {
	Name *string `json:"name,omitempty" example:"Plain"`
	HTML *string `json:"html,omitempty" example:"<html><body>{{ content }}</body></html>" doc:"A whole document in Liquid, with {{ content }} once."`
}

func (s *server) addLayouts(brands section) {
	const scope = staff.ScopeCampaigns
	handle(brands, call{Route: "GET /layouts", Summary: "List layouts", Scope: scope}, s.listLayouts)
	handle(brands, call{Route: "POST /layouts", Summary: "Create a layout", Scope: scope, Status: http.StatusCreated, Heavy: true}, s.createLayout)
	handle(brands, call{Route: "GET /layouts/{id}", Summary: "Get a layout", Scope: scope}, s.getLayout)
	handle(brands, call{
		Route: "PATCH /layouts/{id}", Summary: "Change a layout", Scope: scope, Heavy: true,
		Details: "Campaigns that are scheduled or sent keep it as it was. If it is a brand's layout, the key needs every scope.",
	}, s.changeLayout)
	handle(brands, call{Route: "DELETE /layouts/{id}", Summary: "Delete a layout", Scope: scope, Details: refusedInUse}, s.deleteLayout)
}

func (s *server) listLayouts(ctx context.Context, in *Paging) (*reply[pageOf[layout]], error) {
	branding, err := s.Library.Current(ctx, s.Pool)
	if err != nil {
		return nil, err
	}
	lang := callerOf(ctx).lang()
	show := func(l content.Layout) layout { return layout{ID: l.ID, Name: l.Title(lang), BuiltIn: l.BuiltIn} }
	return pageOfAll(branding.Layouts(), *in, func(l content.Layout) int64 { return l.ID }, show), nil
}

func (s *server) getLayout(ctx context.Context, in *byID) (*reply[layout], error) {
	branding, err := s.Library.Current(ctx, s.Pool)
	if err != nil {
		return nil, err
	}
	l, err := branding.Layout(in.ID)
	return &reply[layout]{layout{l.ID, l.Title(callerOf(ctx).lang()), l.BuiltIn, l.HTML}}, err
}

// ownLayout returns a layout that the caller may change.
func (s *server) ownLayout(ctx context.Context, id int64) (content.Layout, error) {
	branding, err := s.Library.Current(ctx, s.Pool)
	if err != nil {
		return content.Layout{}, err
	}
	l, err := branding.Layout(id)
	switch {
	case l.BuiltIn:
		return l, problem.Conflict("brand.layout_built_in")
	case branding.BrandsIn(id) != nil:
		return l, requireEveryScope(ctx)
	}
	return l, err
}

func (s *server) createLayout(ctx context.Context, in *withBody[layoutChange]) (*reply[layout], error) {
	return s.saveLayout(ctx, content.Layout{}, in.Body)
}

func (s *server) changeLayout(ctx context.Context, in *byIDWithBody[layoutChange]) (*reply[layout], error) {
	l, err := s.ownLayout(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return s.saveLayout(ctx, l, in.Body)
}

func (s *server) saveLayout(ctx context.Context, l content.Layout, given layoutChange) (*reply[layout], error) {
	patch(&l.Name, given.Name)
	patch(&l.HTML, given.HTML)
	id, err := s.Library.SaveLayout(ctx, s.Pool, callerOf(ctx).key.Actor(), l)
	if err != nil {
		return nil, renamed(err, "layout", "html")
	}
	return s.getLayout(ctx, &byID{id})
}

func (s *server) deleteLayout(ctx context.Context, in *byID) (*nothing, error) {
	l, err := s.ownLayout(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return s.deleteUnused(ctx, usage.Thing{Kind: usage.Layout, ID: l.ID})
}

// checkLayout refuses a given id that would silently get the default layout.
func (s *server) checkLayout(ctx context.Context, id *int64) error {
	if id == nil || *id == 0 {
		return nil
	}
	branding, err := s.Library.Current(ctx, s.Pool)
	if err != nil {
		return err
	}
	if _, err := branding.Layout(*id); err != nil {
		return problem.Invalid("layout_id", "content.no_layout")
	}
	return nil
}
