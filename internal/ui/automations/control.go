package automations

import (
	"time"

	"github.com/jackc/pgx/v5"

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
	editor, seen := h.editor(r), r.Int("backlog")
	var entered int64
	err = pgx.BeginFunc(r.Context(), h.db, func(tx pgx.Tx) (err error) { // A refused backlog leaves a draft as it is.
		if a.Status == automation.Draft {
			err = editor.Start(r.Context(), tx, a.ID, time.Now())
		}
		if err == nil && seen > 0 {
			entered, err = editor.Enrol(r.Context(), tx, a.ID, seen)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case seen <= 0:
		return r.Done(pathOf(a.ID, ""), "automation.started")
	case entered == 0:
		return r.Done(pathOf(a.ID, ""), "automation.no_backlog")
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
