package automations

import (
	"context"
	"time"

	"postlane/internal/automation"
	"postlane/internal/page"
	"postlane/internal/platform/problem"
)

type startView struct {
	automation.Automation
	Starts  string
	Faults  []*problem.Problem
	Backlog int64
}

// askToStart shows who would get mail. For an automation that has started it offers the backlog alone.
func (h handlers) askToStart(r *page.Request) error {
	a, err := h.get(r)
	if err != nil {
		return err
	}
	words, err := h.words(r)
	if err != nil {
		return err
	}
	view := startView{Automation: a, Starts: words.trigger(a.Plan)}
	if view.Faults, err = h.editor(r).Faults(r.Context(), h.db, a); err == nil && len(view.Faults) == 0 {
		view.Backlog, err = a.Backlog(r.Context(), h.db)
	}
	if err != nil {
		return err
	}
	return r.Render("automations/start", view)
}

func (h handlers) start(r *page.Request) error {
	a, err := h.get(r)
	if err != nil {
		return err
	}
	// A closed tab must not leave half of them enrolled.
	ctx, editor, seen := context.WithoutCancel(r.Context()), h.editor(r), r.Int("backlog")
	if seen > 0 && a.Status == automation.Draft { // Before the start, so that a refusal changes nothing.
		if err := a.CheckBacklog(ctx, h.db, seen); err != nil {
			return err
		}
	}
	if a.Status == automation.Draft {
		if err := editor.Start(ctx, h.db, a.ID, time.Now()); err != nil {
			return err
		}
	}
	if seen <= 0 {
		return r.Done(pathOf(a.ID, ""), "automation.started")
	}
	entered, err := editor.Enrol(ctx, h.db, a.ID, seen, time.Now())
	if err != nil {
		return err
	}
	r.Flash(r.N("automation.enrolled", entered))
	return r.Redirect(pathOf(a.ID, ""))
}

func (h handlers) pause(r *page.Request) error {
	if err := h.editor(r).Pause(r.Context(), h.db, r.ID("id")); err != nil {
		return err
	}
	return r.Redirect(pathOf(r.ID("id"), ""))
}

func (h handlers) resume(r *page.Request) error {
	if err := h.editor(r).Resume(r.Context(), h.db, r.ID("id")); err != nil {
		return err
	}
	return r.Redirect(pathOf(r.ID("id"), ""))
}

func (h handlers) delete(r *page.Request) error {
	if err := h.editor(r).Delete(r.Context(), h.db, r.ID("id")); err != nil {
		return err
	}
	return r.Done(root, "automation.deleted")
}
