package audience

import (
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/page"
	"postlane/internal/platform/problem"
)

const changesPath = contactsPath + "/changes"

type changesView struct {
	Actions []history.Action
	Pager   page.Pager
}

func (h handlers) changes(r *page.Request) error {
	actions, err := history.RecentActions(r.Context(), h.db, r.Offset(pageSize), pageSize+1)
	if err != nil {
		return err
	}
	return r.Render("audience/changes", changesView{actions[:min(len(actions), pageSize)], r.Pages(len(actions) > pageSize)})
}

// justDone returns the action that the table's address names, for its undo button.
func (h handlers) justDone(r *page.Request) (history.Action, error) {
	if r.Int("action") == 0 {
		return history.Action{}, nil
	}
	action, err := history.GetAction(r.Context(), h.db, r.Int("action"))
	if problem.Is(err, problem.KindNotFound) {
		err = nil
	}
	return action, err
}

func (h handlers) undo(r *page.Request) error {
	action, err := history.GetAction(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	changed, lifted, err := contact.Undo(r.Context(), h.db, action, r.Member.Actor())
	if err != nil {
		return err
	}
	message := r.N("history.undone_people", changed)
	if lifted > 0 {
		message += " " + r.N("history.undone_suppressions", lifted)
	}
	r.Flash(message)
	return r.Redirect(changesPath)
}
