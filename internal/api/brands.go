package api

import (
	"context"
	"net/http"
	"slices"

	"postlane/internal/access/staff"
	"postlane/internal/platform/link"
	"postlane/internal/platform/problem"
	"postlane/internal/usage"
	"postlane/internal/writing/content"
)

// BrandSettings is embedded in the bodies about a brand. In a request, a missing field keeps its value.
type BrandSettings struct {
	Address     *string `json:"address,omitempty" example:"1 Leaf Lane, Bath" doc:"The postal address, at the foot of its mail and pages."`
	From        *string `json:"from,omitempty" example:"hello@example.org" doc:"An address, or a name and an address. Required, except for the first brand, which has the address of POSTLANE_FROM by default."`
	ReplyTo     *string `json:"reply_to,omitempty"`
	Slug        *string `json:"slug,omitempty" doc:"Its pages are under /b/SLUG. By default it is made from the name. The first brand has none."`
	Description *string `json:"description,omitempty" doc:"Introduces its archive."`
	Color       *string `json:"color,omitempty" doc:"As #rrggbb."`
	Background  *string `json:"background,omitempty" doc:"Around a mail's card, as #rrggbb."`
	LogoID      *int64  `json:"logo_id,omitempty" doc:"From POST /images. 0 is none."`
	LayoutID    *int64  `json:"layout_id,omitempty" doc:"From GET /layouts."`
	Track       *bool   `json:"track,omitempty" doc:"New campaigns record opens and clicks."`
	UTM         *bool   `json:"utm,omitempty" doc:"New campaigns add UTM tags to their links."`
	InArchive   *bool   `json:"in_archive,omitempty" doc:"New campaigns are shown in the archive."`
}

type newBrand struct {
	Name string `json:"name" example:"Tea Club"`
	BrandSettings
}

type brandChange struct {
	Name *string `json:"name,omitempty"`
	BrandSettings
}

type brand struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	BrandSettings
	URL string `json:"url" doc:"Its home page."`
}

func (s *server) showBrand(b content.Brand) brand {
	return brand{ID: b.ID, Name: b.Name, URL: b.Links(link.New(s.Config.BaseURL, nil)).URL("/"), BrandSettings: BrandSettings{
		Address: &b.Address, From: &b.From, ReplyTo: &b.ReplyTo, Slug: &b.Slug, Description: &b.Description,
		Color: &b.Color, Background: &b.Background, LogoID: &b.LogoID, LayoutID: &b.LayoutID, Track: &b.Track, UTM: &b.UTM, InArchive: &b.InArchive,
	}}
}

func (given brandChange) apply(b *content.Brand) {
	patch(&b.Name, given.Name)
	patch(&b.Address, given.Address)
	patch(&b.From, given.From)
	patch(&b.ReplyTo, given.ReplyTo)
	patch(&b.Slug, given.Slug)
	patch(&b.Description, given.Description)
	patch(&b.Color, given.Color)
	patch(&b.Background, given.Background)
	patch(&b.LogoID, given.LogoID)
	patch(&b.LayoutID, given.LayoutID)
	patch(&b.Track, given.Track)
	patch(&b.UTM, given.UTM)
	patch(&b.InArchive, given.InArchive)
}

func (s *server) addBrands() {
	brands := s.section("Brands", "Who readers hear from: a name, a look, a sender and public pages. Each list belongs to one.")
	const scope = staff.ScopeCampaigns
	handle(brands, call{Route: "GET /brands", Summary: "List brands", Scope: scope}, s.listBrands)
	handle(brands, call{
		Route: "POST /brands", Summary: "Create a brand", Scope: scope, Status: http.StatusCreated,
		Details: "To choose its layout, the key needs every scope.",
	}, s.createBrand)
	handle(brands, call{Route: "GET /brands/{id}", Summary: "Get a brand", Scope: scope}, s.getBrand)
	handle(brands, call{
		Route: "PATCH /brands/{id}", Summary: "Change a brand", Scope: scope,
		Details: "To change its sender, its reply address or its layout, the key needs every scope.",
	}, s.changeBrand)
	handle(brands, call{
		Route: "DELETE /brands/{id}", Summary: "Delete a brand", Scope: scope, Details: "Refused for the first brand, and while anything belongs to it.",
	}, s.deleteBrand)
	s.addLayouts(brands)
}

// requireEveryScope guards what could lead a password reset's link to a
// stranger. In the admin, only admins can change that.
func requireEveryScope(ctx context.Context) error {
	if slices.ContainsFunc(staff.Scopes(), func(scope staff.Scope) bool { return !callerOf(ctx).key.Allows(scope) }) {
		return problem.Forbidden("brand.needs_every_scope")
	}
	return nil
}

func (s *server) listBrands(ctx context.Context, in *Paging) (*reply[pageOf[brand]], error) {
	all, err := content.Brands(ctx, s.Pool)
	return pageOfAll(all, *in, func(b content.Brand) int64 { return b.ID }, s.showBrand), err
}

func (s *server) getBrand(ctx context.Context, in *byID) (*reply[brand], error) {
	b, err := content.GetBrand(ctx, s.Pool, in.ID)
	return &reply[brand]{s.showBrand(b)}, err
}

func (s *server) createBrand(ctx context.Context, in *withBody[newBrand]) (*reply[brand], error) {
	return s.saveBrand(ctx, content.NewBrand(), brandChange{&in.Body.Name, in.Body.BrandSettings})
}

func (s *server) changeBrand(ctx context.Context, in *byIDWithBody[brandChange]) (*reply[brand], error) {
	stored, err := content.GetBrand(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	return s.saveBrand(ctx, stored, in.Body)
}

func (s *server) saveBrand(ctx context.Context, was content.Brand, given brandChange) (*reply[brand], error) {
	b := was
	given.apply(&b)
	if b.LayoutID != was.LayoutID || was.ID != 0 && (b.From != was.From || b.ReplyTo != was.ReplyTo) {
		if err := requireEveryScope(ctx); err != nil {
			return nil, err
		}
	}
	b, err := content.SaveBrand(ctx, s.Pool, callerOf(ctx).key.Actor(), b)
	return &reply[brand]{s.showBrand(b)}, renamed(err, "logo", "logo_id")
}

func (s *server) deleteBrand(ctx context.Context, in *byID) (*nothing, error) {
	return s.deleteUnused(ctx, usage.Thing{Kind: usage.Brand, ID: in.ID})
}
