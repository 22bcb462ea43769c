package automations

import (
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/automation"
	"postlane/internal/page"
	"postlane/internal/platform/problem"
	"postlane/internal/ui"
	"postlane/internal/writing/document"
)

type startView struct {
	automation.Automation
	document.Review
	Starts    string
	NoAddress bool // The brand has no postal address.
	Backlog   int64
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
	view := startView{Automation: a, Starts: words.trigger(a.Plan), NoAddress: len(a.Steps.Mails()) > 0 && r.BrandOf(a.BrandID).Address == ""}
	if view.Review, err = h.editor(r).Review(r.Context(), h.db, a); err == nil && len(view.Faults) == 0 {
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
	if r.Checked("revision") && r.Int("revision") != int64(a.Revision) {
		return problem.Conflict("automation.changed_since_review")
	}
	editor, seen := h.editor(r), r.Int("backlog")
	var started bool
	var entered int64
	err = pgx.BeginFunc(r.Context(), h.db, func(tx pgx.Tx) (err error) { // A refused backlog leaves a draft as it is.
		if a.Status == automation.Draft || seen <= 0 {
			started, err = editor.Start(r.Context(), tx, a.ID, time.Now())
		}
		if err == nil && seen > 0 {
			entered, err = editor.Enrol(r.Context(), tx, a.ID, seen)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case entered > 0:
		r.Flash(r.N("automation.enrolled", entered))
	case seen > 0:
		r.Flash(r.T("automation.no_backlog"))
	case started:
		r.Flash(r.T("automation.started"))
	}
	return ui.GoOn(r, pathOf(a.ID, ""), started || seen > 0, nil)
}

func (h handlers) pause(r *page.Request) error {
	changed, err := h.editor(r).Pause(r.Context(), h.db, r.ID("id"))
	return ui.GoOn(r, pathOf(r.ID("id"), ""), changed, err)
}

func (h handlers) resume(r *page.Request) error {
	changed, err := h.editor(r).Resume(r.Context(), h.db, r.ID("id"))
	return ui.GoOn(r, pathOf(r.ID("id"), ""), changed, err)
}

func (h handlers) delete(r *page.Request) error {
	if err := h.editor(r).Delete(r.Context(), h.db, r.ID("id")); err != nil {
		return err
	}
	return r.Done(root, "automation.deleted")
}
