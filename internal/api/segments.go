package api

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"postlane/internal/access/staff"
	"postlane/internal/audience/field"
	"postlane/internal/audience/segment"
	"postlane/internal/usage"
)

type newSegment struct {
	Name string       `json:"name" example:"VIPs"`
	Rule segment.Rule `json:"rule"`
}

// TransformSchema documents the rule, whose type knows nothing of the API.
func (newSegment) TransformSchema(_ huma.Registry, schema *huma.Schema) *huma.Schema {
	rule := schema.Properties["rule"]
	rule.Examples = []any{segment.Rule{
		Match: segment.All, Conditions: []segment.Condition{{Subject: segment.OnTag, Operator: segment.Is, Value: "vip"}},
	}}
	rule.Description = "Its match is all, any or none. The subjects and their operators are:"
	for _, subject := range segment.Subjects() {
		rule.Description += fmt.Sprintf(" %s %v", subject, subject.Operators(field.Text))
	}
	rule.Description += ". A field of another type than text also has:"
	for _, t := range field.Types()[1:] {
		rule.Description += fmt.Sprintf(" %s %v", t, segment.OnField.Operators(t))
	}
	return schema
}

type savedSegment struct {
	ID        int64        `json:"id"`
	Name      string       `json:"name"`
	Rule      segment.Rule `json:"rule"`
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

func segmentReply(found segment.Segment, err error) (*reply[savedSegment], error) {
	return &reply[savedSegment]{savedSegment(found)}, err
}

func (s *server) listSegments(ctx context.Context, in *Paging) (*reply[pageOf[savedSegment]], error) {
	all, err := segment.List(ctx, s.Pool)
	return pageOfAll(all, *in, func(g segment.Segment) int64 { return g.ID }, func(g segment.Segment) savedSegment { return savedSegment(g) }), err
}

func (s *server) createSegment(ctx context.Context, in *withBody[newSegment]) (*reply[savedSegment], error) {
	return segmentReply(segment.Create(ctx, s.Pool, in.Body.Name, in.Body.Rule))
}

func (s *server) getSegment(ctx context.Context, in *byID) (*reply[savedSegment], error) {
	return segmentReply(segment.Get(ctx, s.Pool, in.ID))
}

func (s *server) countSegment(ctx context.Context, in *byID) (*reply[segmentSize], error) {
	found, err := segment.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	matches, err := segment.CountRule(ctx, s.Pool, found.Rule)
	return &reply[segmentSize]{segmentSize(matches)}, err
}

func (s *server) replaceSegment(ctx context.Context, in *byIDWithBody[newSegment]) (*reply[savedSegment], error) {
	return segmentReply(segment.Update(ctx, s.Pool, in.ID, in.Body.Name, in.Body.Rule))
}

func (s *server) deleteSegment(ctx context.Context, in *byID) (*nothing, error) {
	return s.deleteUnused(ctx, usage.Thing{Kind: usage.Segment, ID: in.ID})
}
