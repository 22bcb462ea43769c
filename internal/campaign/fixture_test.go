package campaign_test

import (
	"context"
	"testing"
	"time"

	"postlane/internal/campaign"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
)

func setUp(t *testing.T, settings ...string) campaigntest.Fixture {
	t.Helper()
	return campaigntest.New(t, testenv.DB(t), testenv.Config(t, settings...))
}

// wantProblem ends the test unless err is the problem with this id, in this field.
func wantProblem(t *testing.T, err error, field, id string) {
	t.Helper()
	p, ok := problem.As(err)
	if !ok || p.ID != id || p.Field != field {
		t.Fatalf("got %#v (%v), want %s in field %q", p, err, id, field)
	}
}

func wantStatus(t *testing.T, f campaigntest.Fixture, id int64, want campaign.Status) campaign.Campaign {
	t.Helper()
	c := f.Get(id)
	if c.Status != want {
		t.Fatalf("campaign %d is %s, want %s", id, c.Status, want)
	}
	return c
}

// stepAt runs a step of the Worker once.
func stepAt(t *testing.T, now time.Time, step func(context.Context, time.Time) (bool, error)) {
	t.Helper()
	_, err := step(t.Context(), now)
	testenv.Must(t, err)
}

// applied returns a check that a transition changed its campaign.
func applied(t *testing.T) func(bool, error) {
	return func(changed bool, err error) {
		t.Helper()
		if !changed || err != nil {
			t.Fatalf("the transition gave %v, %v", changed, err)
		}
	}
}
