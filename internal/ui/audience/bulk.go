package audience

import (
	"errors"
	"net/http"
	"net/url"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/page"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/ui"
)

// listChanges are the bulk actions that change statuses, as the audit log names them.
var listChanges = map[history.ActionKind]staff.Action{
	history.Add: staff.Added, history.Move: staff.Moved, history.Remove: staff.Removed, history.Unsubscribe: staff.Unsubscribed,
}

// changeMany acts on the ticked contacts, or on all that the table's filter takes.
func (h handlers) changeMany(r *page.Request) error {
	bulk := contact.Bulk{Filter: filterOf(r), Consent: byMember(r), Enrols: r.Checked("enrol")}
	if !r.Checked("everyone") {
		if bulk.Filter.IDs = r.IDs("ids"); len(bulk.Filter.IDs) == 0 {
			return problem.Invalid("", "audience.nobody_ticked")
		}
	}
	if kind := history.ActionKind(r.Field("change")); listChanges[kind] != "" && !r.Checked("delete") {
		return h.changeLists(r, bulk, kind)
	}
	changed, err := h.act(r, bulk)
	if err != nil {
		return err
	}
	if r.Checked("delete") {
		r.Flash(r.N("audience.deleted_many", changed))
	} else {
		r.Flash(r.N("audience.changed_many", changed))
	}
	http.Redirect(r.W, r.Request, r.Here("action", ""), http.StatusSeeOther)
	return nil
}

func (h handlers) act(r *page.Request, bulk contact.Bulk) (int64, error) {
	ctx := toTheEnd(r)
	if r.Checked("delete") {
		deleted, err := bulk.Delete(ctx, h.db)
		if deleted > 0 {
			err = errors.Join(err, h.audit(r, staff.Deleted, "audience.audit_contacts", "× "+text(deleted)))
		}
		return deleted, err
	}
	switch r.Field("change") {
	case "tag":
		return bulk.Tag(ctx, h.db, r.Field("tags"))
	case "untag":
		return bulk.Untag(ctx, h.db, r.Field("tags"))
	case "language":
		return bulk.SetLanguage(ctx, h.db, locale.Lang(r.Field("language")))
	}
	return 0, problem.Invalid("change", "audience.choose_change")
}

// bulkQuestion is the page that asks before a change stops people's mail, or could start an automation.
type bulkQuestion struct {
	Kind      history.ActionKind
	People    int64
	From, To  contact.List
	Enrolment ui.Enrolment
	Form      url.Values // what was posted, to post again
}

func (h handlers) changeLists(r *page.Request, bulk contact.Bulk, kind history.ActionKind) error {
	list, err := contact.GetList(r.Context(), h.db, r.Int("list_id"))
	if err != nil {
		return problem.Invalid("list_id", "contact.unknown_list", "ID", r.Field("list_id"))
	}
	var enrolment ui.Enrolment
	if kind == history.Add || kind == history.Move {
		if enrolment, err = ui.AskToEnrol(r, h.db, list.ID, 1); err != nil {
			return err
		}
	}
	if (kind != history.Add || enrolment.Names != "") && !r.Checked("confirmed") {
		question := bulkQuestion{Kind: kind, To: list, Form: r.PostForm}
		if question.People, err = bulk.CountListChanges(r.Context(), h.db, kind, list.ID); err != nil {
			return err
		}
		question.Enrolment = ui.Enrolment{Names: enrolment.Names, People: question.People}
		if kind == history.Move {
			if question.From, err = contact.GetList(r.Context(), h.db, bulk.Filter.ListID); err != nil {
				return err
			}
		}
		return r.Render("audience/bulk-question", question)
	}
	changed, actionID, err := bulk.ChangeLists(toTheEnd(r), h.db, kind, list.ID)
	if changed > 0 {
		err = errors.Join(err, h.audit(r, listChanges[kind], "audience.audit_contacts", "× "+text(changed)+", "+list.Name))
	}
	if err != nil {
		return err
	}
	r.Flash(r.N("audience.changed_many", changed))
	http.Redirect(r.W, r.Request, r.Here("action", text(actionID)), http.StatusSeeOther)
	return nil
}
