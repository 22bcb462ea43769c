package api

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/usage"
)

type newSegment struct {
	Name string       `json:"name" example:"VIPs"`
	Rule contact.Rule `json:"rule"`
}

// TransformSchema documents the rule, whose type knows nothing of the API.
func (newSegment) TransformSchema(_ huma.Registry, schema *huma.Schema) *huma.Schema {
	rule := schema.Properties["rule"]
	rule.Examples = []any{contact.Rule{
		Match: contact.All, Conditions: []contact.Condition{{Subject: contact.OnTag, Operator: contact.Is, Value: "vip"}},
	}}
	rule.Description = "Its match is all, any or none. The subjects and their operators are:"
	for _, subject := range contact.Subjects() {
		rule.Description += fmt.Sprintf(" %s %v", subject, subject.Operators(field.Text))
	}
	rule.Description += ". A field of another type than text also has:"
	for _, t := range field.Types()[1:] {
		rule.Description += fmt.Sprintf(" %s %v", t, contact.OnField.Operators(t))
	}
	return schema
}

type segment struct {
	ID        int64        `json:"id"`
	Name      string       `json:"name"`
	Rule      contact.Rule `json:"rule"`
	UpdatedAt time.Time    `json:"updated_at"`
}

type segmentSize struct {
	Contacts   int64 `json:"contacts"`
	Subscribed int64 `json:"subscribed" doc:"Those that a campaign would reach."`
}

func (s *server) addSegments() {
	segments := s.section("Segments", "Named rules that select contacts. GET /contacts?segment_id= lists their members.")
	const scope = staff.ScopeAudience
	handle(segments, call{Route: "GET /segments", Summary: "List segments", Scope: scope}, s.listSegments)
	handle(segments, call{Route: "POST /segments", Summary: "Create a segment", Scope: scope, Status: http.StatusCreated}, s.createSegment)
	handle(segments, call{Route: "GET /segments/{id}", Summary: "Get a segment", Scope: scope}, s.getSegment)
	handle(segments, call{Route: "GET /segments/{id}/count", Summary: "Count a segment", Scope: scope}, s.countSegment)
	handle(segments, call{Route: "PUT /segments/{id}", Summary: "Replace a segment", Scope: scope}, s.replaceSegment)
	handle(segments, call{Route: "DELETE /segments/{id}", Summary: "Delete a segment", Scope: scope, Details: refusedInUse}, s.deleteSegment)
}

func segmentReply(found contact.Segment, err error) (*reply[segment], error) {
	return &reply[segment]{segment(found)}, err
}

func (s *server) listSegments(ctx context.Context, in *Paging) (*reply[pageOf[segment]], error) {
	all, err := contact.Segments(ctx, s.Pool)
	return pageOfAll(all, *in, func(g contact.Segment) int64 { return g.ID }, func(g contact.Segment) segment { return segment(g) }), err
}

func (s *server) createSegment(ctx context.Context, in *withBody[newSegment]) (*reply[segment], error) {
	return segmentReply(contact.CreateSegment(ctx, s.Pool, in.Body.Name, in.Body.Rule))
}

func (s *server) getSegment(ctx context.Context, in *byID) (*reply[segment], error) {
	return segmentReply(contact.GetSegment(ctx, s.Pool, in.ID))
}

func (s *server) countSegment(ctx context.Context, in *byID) (*reply[segmentSize], error) {
	found, err := contact.GetSegment(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	matches, err := contact.CountRule(ctx, s.Pool, found.Rule)
	return &reply[segmentSize]{segmentSize(matches)}, err
}

func (s *server) replaceSegment(ctx context.Context, in *byIDWithBody[newSegment]) (*reply[segment], error) {
	return segmentReply(contact.UpdateSegment(ctx, s.Pool, in.ID, in.Body.Name, in.Body.Rule))
}

func (s *server) deleteSegment(ctx context.Context, in *byID) (*nothing, error) {
	return s.deleteUnused(ctx, usage.Thing{Kind: usage.Segment, ID: in.ID})
}
