package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/usage"
)

type newList struct {
	Name        string `json:"name" example:"Newsletter"`
	Description string `json:"description,omitempty"`
	Public      bool   `json:"public,omitempty" doc:"Offered on the sign-up and preference pages."`
	SingleOptIn bool   `json:"single_opt_in,omitempty" doc:"A sign-up needs no confirmation."`
	BrandID     int64  `json:"brand_id,omitempty" doc:"From GET /brands. By default the first brand."`
}

type listChange struct {
	Name        *string `json:"name,omitempty" example:"Weekly news"`
	Description *string `json:"description,omitempty"`
	Public      *bool   `json:"public,omitempty"`
	SingleOptIn *bool   `json:"single_opt_in,omitempty"`
	BrandID     *int64  `json:"brand_id,omitempty"`
}

func (given listChange) apply(l *contact.ListSettings) {
	patch(&l.Name, given.Name)
	patch(&l.Description, given.Description)
	patch(&l.Public, given.Public)
	patch(&l.SingleOptIn, given.SingleOptIn)
	patch(&l.BrandID, given.BrandID)
}

type list struct {
	ID          int64        `json:"id"`
	Name        string       `json:"name"`
	Description string       `json:"description"`
	Public      bool         `json:"public"`
	SingleOptIn bool         `json:"single_opt_in"`
	BrandID     int64        `json:"brand_id"`
	Counts      memberCounts `json:"counts"`
	CreatedAt   time.Time    `json:"created_at"`
}

type memberCounts struct {
	Subscribed   int64 `json:"subscribed"`
	Unconfirmed  int64 `json:"unconfirmed"`
	Unsubscribed int64 `json:"unsubscribed"`
	Bounced      int64 `json:"bounced"`
}

func showList(l contact.List) list {
	return list{
		ID: l.ID, Name: l.Name, Description: l.Description, Public: l.Public, SingleOptIn: l.SingleOptIn, BrandID: l.BrandID,
		CreatedAt: l.CreatedAt, Counts: memberCounts{l.Counts.Subscribed, l.Counts.Unconfirmed, l.Counts.Unsubscribed, l.Counts.Bounced},
	}
}

func (s *server) addLists() {
	lists := s.section("Lists", "What people subscribe to.")
	const scope = staff.ScopeAudience
	handle(lists, call{Route: "GET /lists", Summary: "List lists", Scope: scope}, s.listLists)
	handle(lists, call{Route: "POST /lists", Summary: "Create a list", Scope: scope, Status: http.StatusCreated}, s.createList)
	handle(lists, call{Route: "GET /lists/{id}", Summary: "Get a list", Scope: scope}, s.getList)
	handle(lists, call{Route: "PATCH /lists/{id}", Summary: "Change a list", Scope: scope}, s.changeList)
	handle(lists, call{Route: "DELETE /lists/{id}", Summary: "Delete a list", Scope: scope, Details: "Its members stay as contacts. " + refusedInUse}, s.deleteList)
	handle(lists, call{
		Route: "GET /lists/{id}/contacts.csv", Summary: "Export a list", Scope: scope, Gives: "text/csv",
		Details: "UTF-8 CSV with the columns email, first_name, last_name and status, then the custom fields.",
	}, s.exportList)
}

func (s *server) listLists(ctx context.Context, in *Paging) (*reply[pageOf[list]], error) {
	all, err := contact.Lists(ctx, s.Pool)
	return pageOfAll(all, *in, func(l contact.List) int64 { return l.ID }, showList), err
}

func (s *server) createList(ctx context.Context, in *withBody[newList]) (*reply[list], error) {
	l, err := contact.CreateList(ctx, s.Pool, contact.ListSettings(in.Body))
	return &reply[list]{showList(l)}, err
}

func (s *server) getList(ctx context.Context, in *byID) (*reply[list], error) {
	l, err := contact.GetList(ctx, s.Pool, in.ID)
	return &reply[list]{showList(l)}, err
}

func (s *server) changeList(ctx context.Context, in *byIDWithBody[listChange]) (*reply[list], error) {
	l, err := contact.GetList(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	in.Body.apply(&l.ListSettings)
	l, err = contact.UpdateList(ctx, s.Pool, l.ID, l.ListSettings)
	return &reply[list]{showList(l)}, err
}

func (s *server) deleteList(ctx context.Context, in *byID) (*nothing, error) {
	return s.deleteUnused(ctx, usage.Thing{Kind: usage.List, ID: in.ID})
}

func (s *server) exportList(ctx context.Context, in *byID) (*huma.StreamResponse, error) {
	l, err := contact.GetList(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	return s.csvFile(ctx, fmt.Sprintf("list-%d.csv", l.ID), func(w io.Writer) error {
		return contact.Export(ctx, s.Pool, callerOf(ctx).key.Actor(), w, contact.Filter{ListID: l.ID})
	}), nil
}
