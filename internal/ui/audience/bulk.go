package audience

import (
	"net/http"
	"net/url"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/page"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/ui"
)

// changeMany acts on the ticked contacts, or on all that the table's filter takes.
func (h handlers) changeMany(r *page.Request) error {
	bulk := contact.Bulk{Filter: filterOf(r), Consent: byMember(r), Enrols: r.Checked("enrol")}
	if !r.Checked("everyone") {
		if bulk.Filter.IDs = r.IDs("ids"); len(bulk.Filter.IDs) == 0 {
			return problem.Invalid("", "audience.nobody_ticked")
		}
	}
	change := contact.BulkChange{
		Kind: contact.BulkKind(r.Field("change")), ListID: r.Int("list_id"), Tags: []string{r.Field("tags")}, Language: locale.Lang(r.Field("language")),
	}
	done := "audience.changed_many"
	if r.Checked("delete") {
		change.Kind, done = contact.BulkDelete, "audience.deleted_many"
	}
	if change.Kind.ChangesLists() && !r.Checked("confirmed") {
		if asked, err := h.askFirst(r, bulk, change); asked || err != nil {
			return err
		}
	}
	changed, actionID, err := bulk.Do(r.Context(), h.db, r.Member.Actor(), change)
	if err != nil {
		return err
	}
	var undoable string
	if actionID != 0 {
		undoable = text(actionID)
	}
	r.Flash(r.N(done, changed))
	http.Redirect(r.W, r.Request, r.Here("action", undoable), http.StatusSeeOther)
	return nil
}

// bulkQuestion is the page that asks before a change stops people's mail, or could start an automation.
type bulkQuestion struct {
	Kind      history.ActionKind
	People    int64
	From, To  contact.List
	Enrolment ui.Enrolment
	Form      url.Values // what was posted, to post again
}

// askFirst shows the question, unless the change needs none.
func (h handlers) askFirst(r *page.Request, bulk contact.Bulk, change contact.BulkChange) (asked bool, err error) {
	question := bulkQuestion{Kind: history.ActionKind(change.Kind), Form: r.PostForm}
	if question.To, err = contact.GetList(r.Context(), h.db, change.ListID); err != nil {
		return false, problem.Invalid("list_id", "contact.unknown_list", "ID", r.Field("list_id"))
	}
	var enrolment ui.Enrolment
	if question.Kind == history.Add || question.Kind == history.Move {
		if enrolment, err = ui.AskToEnrol(r, h.db, change.ListID, 1); err != nil {
			return false, err
		}
	}
	if question.Kind == history.Add && enrolment.Names == "" {
		return false, nil
	}
	if question.People, err = bulk.Count(r.Context(), h.db, change); err != nil {
		return false, err
	}
	question.Enrolment = ui.Enrolment{Names: enrolment.Names, People: question.People}
	if question.Kind == history.Move {
		if question.From, err = contact.GetList(r.Context(), h.db, bulk.Filter.ListID); err != nil {
			return false, err
		}
	}
	return true, r.Render("audience/bulk-question", question)
}
