package api

import (
	"context"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/email"
)

type suppressed struct {
	ID        int64              `json:"id"`
	Email     string             `json:"email" doc:"Empty for an erased address."`
	Reason    suppression.Reason `json:"reason" enum:"bounced,erased,complained,manual,unsubscribed"`
	Detail    string             `json:"detail"`
	CreatedAt time.Time          `json:"created_at"`
}

type newSuppression struct {
	Email  string             `json:"email" example:"bo@example.org"`
	Reason suppression.Reason `json:"reason,omitempty" enum:"manual,unsubscribed,complained,bounced" default:"manual" doc:"Each stops campaigns; bounced also stops messages below priority 3."`
	Detail string             `json:"detail,omitempty" maxLength:"500"`
}

type suppressionFilter struct {
	Paging
	Reason suppression.Reason `query:"reason" enum:"bounced,erased,complained,manual,unsubscribed"`
	Search string             `query:"q" maxLength:"300" doc:"An address, or part of one."`
}

type byAddress struct {
	Email  string             `path:"email" example:"bo@example.org"`
	Reason suppression.Reason `query:"reason" enum:"bounced,complained,manual,unsubscribed" doc:"The one to lift. Needed if the address has several."`
}

func (s *server) addSuppressions() {
	suppressions := s.section("Suppressions", "Addresses that get no campaigns, whatever their lists say.")
	const scope = staff.ScopeAudience
	handle(suppressions, call{Route: "GET /suppressions", Summary: "List suppressions", Scope: scope, Details: "Newest first."}, s.listSuppressions)
	handle(suppressions, call{Route: "POST /suppressions", Summary: "Suppress an address", Scope: scope}, s.suppress)
	handle(suppressions, call{
		Route: "DELETE /suppressions/{email}", Summary: "Lift a suppression", Scope: scope,
		Details: "An erasure cannot be lifted: only the person can, by signing up again.",
	}, s.liftSuppression)
}

func (s *server) listSuppressions(ctx context.Context, in *suppressionFilter) (*reply[pageOf[suppressed]], error) {
	entries, err := suppression.Search(ctx, s.Pool, suppression.Filter{Reason: in.Reason, Text: in.Search}, in.Cursor, in.Limit+1)
	entries, next := cut(entries, in.Limit, func(e suppression.Entry) int64 { return e.ID })
	return newPage(entries, next, func(e suppression.Entry) suppressed { return suppressed(e) }), err
}

func (s *server) suppress(ctx context.Context, in *withBody[newSuppression]) (*nothing, error) {
	address, err := email.Parse(in.Body.Email)
	if err == nil {
		_, err = suppression.AddBy(ctx, s.Pool, callerOf(ctx).consent(), in.Body.Reason, in.Body.Detail, address)
	}
	return nil, err
}

func (s *server) liftSuppression(ctx context.Context, in *byAddress) (*nothing, error) {
	address, err := addressInURL(in.Email)
	if err != nil {
		return nil, err
	}
	return nil, suppression.Remove(ctx, s.Pool, callerOf(ctx).key.Actor(), callerOf(ctx).consent(), address, in.Reason)
}
