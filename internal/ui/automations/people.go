package automations

import (
	"slices"

	"postlane/internal/automation"
	"postlane/internal/page"
)

const peopleShown = 50

type peopleView struct {
	automation.Automation
	Which string
	Runs  []automation.Run
	Next  int64 // The last contact shown, if there are more.
}

// people lists those behind a figure of the flow.
func (h handlers) people(r *page.Request) error {
	a, err := h.get(r)
	if err != nil {
		return err
	}
	words, err := h.words(r)
	if err != nil {
		return err
	}
	view, filter := peopleView{Automation: a}, automation.RunFilter{StepKey: r.Field("step"), After: r.Int("from"), Limit: peopleShown + 1}
	if n, err := a.Steps.Find(filter.StepKey); err == nil {
		view.Which = r.T("automation.at_step_of", "Step", text(int64(n.Number)), "Type", words.step(a.Steps, *n.Step))
	}
	if state := automation.State(r.Field("state")); slices.Contains(automation.Endings(), state) {
		filter.State, view.Which = state, r.T("automation.state_"+string(state))
	}
	if view.Runs, err = a.Runs(r.Context(), h.db, filter); err != nil {
		return err
	}
	if len(view.Runs) > peopleShown {
		view.Runs, view.Next = view.Runs[:peopleShown], view.Runs[peopleShown-1].ContactID
	}
	return r.Render("automations/people", view)
}

func (h handlers) takeOut(r *page.Request) error {
	changed, err := h.editor(r).TakeOut(r.Context(), h.db, r.ID("id"), r.ID("contact"))
	if err != nil {
		return err
	}
	done := "automation.taken_out"
	if !changed {
		done = "automation.out_already"
	}
	return r.Done("/admin/contacts/"+text(r.ID("contact")), done)
}
