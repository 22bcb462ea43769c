// Package automations has the admin's pages that build, run and report on automations.
package automations

import (
	"errors"
	"strconv"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/automation"
	"postlane/internal/campaign"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/page"
	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/ui"
	"postlane/internal/ui/editor"
	"postlane/internal/writing/content"
)

const root = "/admin/automations"

type handlers struct {
	db          db.Querier
	config      config.Config
	newsletters *newsletter.Composer
	library     *content.Library
}

// Mount adds the pages to the admin.
func Mount(admin *ui.Admin, q db.Querier, cfg config.Config, newsletters *newsletter.Composer, library *content.Library) {
	h, large := handlers{q, cfg, newsletters, library}, page.MaxBody(editor.MaxFormBytes)
	const one, step, mail = root + "/{id}", root + "/{id}/steps/{key}", root + "/{id}/mails/{key}"

	admin.Get(staff.Viewer, root, h.index)
	admin.Get(staff.Editor, root+"/new", h.newSettings)
	admin.Post(staff.Editor, root+"/new", page.Form(h.create, h.newSettings), page.Heavy)
	admin.Get(staff.Viewer, one, h.flow, page.Heavy)
	admin.Get(staff.Editor, one+"/settings", h.settings, page.Heavy)
	admin.Post(staff.Editor, one+"/settings", page.Form(h.saveSettings, h.settings), page.Heavy)

	admin.Get(staff.Editor, one+"/start", h.askToStart, page.Heavy)
	admin.Post(staff.Editor, one+"/start", page.Form(h.start, h.askToStart), page.Heavy)
	admin.Post(staff.Editor, one+"/pause", page.Form(h.pause, h.flow), page.Heavy)
	admin.Post(staff.Editor, one+"/resume", page.Form(h.resume, h.flow), page.Heavy)
	admin.Post(staff.Editor, one+"/test", page.Form(h.testAll, h.flow), page.Heavy, page.PerMinute(10))
	admin.Post(staff.Editor, one+"/delete", h.delete)
	admin.Get(staff.Viewer, one+"/people", h.people, page.Heavy)
	admin.Post(staff.Editor, one+"/people/{contact}/remove", h.takeOut)

	admin.Get(staff.Editor, one+"/add", h.chooseStep, page.Heavy)
	admin.Get(staff.Editor, step, h.step, page.Heavy)
	admin.Post(staff.Editor, step, page.Form(h.saveStep, h.step), page.Heavy)
	admin.Post(staff.Editor, step+"/move", page.Form(h.moveStep, h.flow), page.Heavy)
	admin.Post(staff.Editor, step+"/delete", page.Form(h.deleteStep, h.flow), page.Heavy)

	admin.Get(staff.Editor, mail, h.mail, page.Heavy)
	admin.Post(staff.Editor, mail, editor.Form(h.saveMail, h.mail), large)
	admin.Get(staff.Viewer, mail+"/preview", h.preview, page.Heavy)
	admin.Post(staff.Editor, mail+"/preview", h.preview, large)
	admin.Post(staff.Editor, mail+"/test", h.testMail, large, page.PerMinute(30))
}

// get returns the automation that the path names.
func (h handlers) get(r *page.Request) (automation.Automation, error) {
	return automation.Get(r.Context(), h.db, r.ID("id"))
}

func (h handlers) editor(r *page.Request) automation.Editor {
	return automation.Editor{Launcher: campaign.Launcher{Config: h.config}, By: r.Member.Actor()}
}

// edit changes the plan of the automation that the path names, and returns to a
// place in its flow. Change reports whether the form was stale: what it showed has
// changed since. That is refused, unless it changes nothing, as when it is sent twice.
func (h handlers) edit(r *page.Request, anchor string, change func(*automation.Plan) (stale bool, err error)) error {
	var stale bool
	err := pgx.BeginFunc(r.Context(), h.db, func(tx pgx.Tx) error {
		var before string
		saved, err := h.editor(r).Edit(r.Context(), tx, r.ID("id"), func(p *automation.Plan) (err error) {
			before = page.Digest(*p)
			stale, err = change(p)
			return err
		})
		switch {
		case err != nil:
			return err
		case page.Digest(saved.Plan) == before:
			return errUnchanged
		case stale:
			return problem.Stale()
		}
		return nil
	})
	switch top := pathOf(r.ID("id"), ""); {
	case err == nil:
		return r.Done(top+anchor, "automation.saved")
	case !errors.Is(err, errUnchanged):
		return err
	case stale:
		return r.Done(top, "automation.out_of_date")
	default:
		return r.Done(top, "automation.unchanged")
	}
}

// errUnchanged takes back an edit that would leave only an entry in the audit log.
var errUnchanged = errors.New("the plan is unchanged")

// pathOf is the address of an automation's flow, followed by suffix.
func pathOf(id int64, suffix string) string { return root + "/" + text(id) + suffix }

func text(id int64) string { return strconv.FormatInt(id, 10) }

type listed struct {
	automation.Automation
	Starts string
	Counts automation.Counts
}

func (h handlers) index(r *page.Request) error {
	all, err := automation.List(r.Context(), h.db)
	if err != nil {
		return err
	}
	words, err := h.words(r)
	if err != nil {
		return err
	}
	view := struct {
		Automations []listed
		Recipes     []automation.Recipe
	}{Recipes: automation.Recipes(r.Lang)}
	counts, err := automation.CountPeople(r.Context(), h.db, all...)
	if err != nil {
		return err
	}
	for _, a := range all {
		view.Automations = append(view.Automations, listed{a, words.trigger(a.Plan), counts[a.ID]})
	}
	return r.Render("automations/index", view)
}
