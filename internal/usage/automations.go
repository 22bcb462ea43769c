package usage

import (
	"context"
	"slices"

	"postlane/internal/audience/segment"
	"postlane/internal/automation"
	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

func automationsUsing(ctx context.Context, q db.Querier, t Thing) (users []User, err error) {
	all, err := automation.List(ctx, q)
	if err != nil {
		return nil, err
	}
	var layoutID int64
	if t.Kind == Layout {
		layoutID = t.ID
	}
	worthReading, err := campaign.AutomationsWith(ctx, q, layoutID, t.text())
	if err != nil {
		return nil, err
	}
	for _, a := range all {
		if slices.Contains(worthReading, a.ID) {
			if a, err = automation.Get(ctx, q, a.ID); problem.Is(err, problem.KindNotFound) {
				continue
			} else if err != nil {
				return nil, err
			}
		}
		uses, err := t.isInPlan(ctx, q, a.Plan)
		if err != nil {
			return nil, err
		}
		if uses {
			users = append(users, User{Automation, a.ID, a.Name, pathOf("/admin/automations", a.ID)})
		}
	}
	return users, nil
}

func (t Thing) isInPlan(ctx context.Context, q db.Querier, p automation.Plan) (bool, error) {
	lists, segments, fields, tags := []int64{p.ListID}, []int64{p.Trigger.SegmentID, p.ExitSegmentID}, []string{p.Trigger.Field}, []string{p.Trigger.Tag}
	for _, n := range p.Steps.Nodes() {
		lists, segments, fields, tags = append(lists, n.ListID), append(segments, n.SegmentID), append(fields, n.Field), append(tags, n.Tag)
	}
	if t.Kind == Tag { // Its spellings are those that a segment would take for the same.
		var rule segment.Rule
		for _, tag := range tags {
			rule.Conditions = append(rule.Conditions, segment.Condition{Subject: segment.OnTag, Operator: segment.Is, Value: tag})
		}
		return t.isInRule(ctx, q, rule)
	}
	isInMail := func(m automation.Mail) bool {
		return t.Kind == Layout && m.LayoutID == t.ID || t.isInDocument(m.Document, "")
	}
	return t.isInAudience(segment.Audience{ListIDs: lists, SegmentIDs: segments}) ||
		t.Kind == Field && slices.Contains(fields, t.Name) || slices.ContainsFunc(p.Steps.Mails(), isInMail), nil
}
