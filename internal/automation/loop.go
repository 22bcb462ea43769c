package automation

import (
	"context"
	"slices"
	"strings"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// checkLoops refuses a step that starts its own automation again, by itself or
// through others. A loop through a segment cannot be foreseen; the SQL function
// enrol ends that one when it closes.
func (a Automation) checkLoops(ctx context.Context, q db.Querier) error {
	if a.repeatAfter() == nil {
		return nil
	}
	others, err := listStarted(ctx, q)
	if err != nil {
		return err
	}
	// An automation that people enter only once cannot be part of a loop.
	others = slices.DeleteFunc(others, func(other Automation) bool { return other.ID == a.ID || other.repeatAfter() == nil })
	seen := map[int64]bool{}
	var leadsBack func(step *Step) (through []string, loops bool)
	leadsBack = func(step *Step) ([]string, bool) {
		if step.triggers(a) {
			return []string{a.Name}, true
		}
		for _, other := range others {
			if seen[other.ID] || !step.triggers(other) {
				continue
			}
			seen[other.ID] = true
			for _, n := range other.Steps.Nodes() {
				if through, loops := leadsBack(n.Step); loops {
					return append([]string{other.Name}, through...), true
				}
			}
		}
		return nil, false
	}
	for _, n := range a.Steps.Nodes() {
		if through, loops := leadsBack(n.Step); loops {
			return n.locate(problem.Invalid("", "automation.loop", "Names", strings.Join(through, " → ")))
		}
	}
	return nil
}

func (s Step) triggers(a Automation) bool {
	return s.Type == AddTag && a.Trigger.Type == OnTagged && strings.EqualFold(s.Tag, a.Trigger.Tag) ||
		s.Type == AddToList && a.Trigger.Type == OnSubscribed && s.ListID == a.ListID
}
