// Package audience serves the admin's pages for lists, contacts, segments and
// the suppression list.
package audience

import (
	"context"
	"io"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/page"
	"postlane/internal/ui"
)

const (
	listsPath        = "/admin/lists"
	contactsPath     = "/admin/contacts"
	fieldsPath       = "/admin/contacts/fields"
	segmentsPath     = "/admin/segments"
	suppressionsPath = "/admin/suppressions"

	pageSize = 50
)

type handlers struct{ db *pgxpool.Pool }

// Mount adds the routes.
func Mount(admin *ui.Admin, pool *pgxpool.Pool) {
	h := handlers{db: pool}

	admin.Get(staff.Viewer, listsPath, h.lists)
	admin.Get(staff.Editor, listsPath+"/new", h.newList)
	admin.Post(staff.Editor, listsPath, page.Form(h.createList, h.newList))
	admin.Get(staff.Viewer, listsPath+"/{id}", h.members)
	admin.Post(staff.Editor, listsPath+"/{id}", page.Form(h.changeMany, h.members))
	admin.Post(staff.Editor, listsPath+"/{id}/export", h.exportContacts)
	admin.Get(staff.Editor, listsPath+"/{id}/edit", h.editList)
	admin.Post(staff.Editor, listsPath+"/{id}/edit", page.Form(h.updateList, h.editList))
	admin.Post(staff.Editor, listsPath+"/{id}/delete", page.Form(h.deleteList, h.editList))

	admin.Get(staff.Viewer, contactsPath, h.contacts)
	admin.Post(staff.Editor, contactsPath, page.Form(h.changeMany, h.contacts))
	admin.Post(staff.Editor, contactsPath+"/export", h.exportContacts)
	admin.Get(staff.Editor, contactsPath+"/new", h.newContact)
	admin.Post(staff.Editor, contactsPath+"/new", page.Form(h.createContact, h.newContact))
	admin.Get(staff.Viewer, changesPath, h.changes)
	admin.Post(staff.Editor, changesPath+"/{id}/undo", page.Form(h.undo, h.changes))
	admin.Get(staff.Viewer, contactsPath+"/{id}", h.contact)
	admin.Post(staff.Editor, contactsPath+"/{id}", page.Form(h.updateContact, h.contact))
	admin.Post(staff.Editor, contactsPath+"/{id}/subscribe", page.Form(h.changeLists(contact.Subscribe), h.contact))
	admin.Post(staff.Editor, contactsPath+"/{id}/unsubscribe", h.changeLists(contact.Unsubscribe))
	admin.Post(staff.Editor, contactsPath+"/{id}/delete", h.deleteContact)
	admin.Post(staff.Editor, contactsPath+"/{id}/erase", h.eraseContact)
	admin.Post(staff.Editor, contactsPath+"/{id}/export", h.exportPerson)

	admin.Get(staff.Viewer, fieldsPath, h.fields)
	admin.Post(staff.Editor, fieldsPath, page.Form(h.deleteFieldOrTag, h.fields))
	admin.Post(staff.Editor, contactsPath+"/new-field", page.Form(h.createField, h.fields))
	admin.Get(staff.Viewer, fieldsPath+"/{name}", h.field)
	admin.Post(staff.Editor, fieldsPath+"/{name}", page.Form(h.changeFieldType, h.field))

	admin.Get(staff.Viewer, segmentsPath, h.segments)
	admin.Get(staff.Viewer, segmentsPath+"/count", h.countRule)
	admin.Get(staff.Admin, segmentsPath+"/time-zone", h.timeZone)
	admin.Post(staff.Admin, segmentsPath+"/time-zone", page.Form(h.changeTimeZone, h.timeZone))
	admin.Get(staff.Editor, segmentsPath+"/new", h.newSegment)
	admin.Post(staff.Editor, segmentsPath+"/new", page.Form(h.createSegment, h.newSegment))
	admin.Get(staff.Viewer, segmentsPath+"/{id}", h.segment)
	admin.Get(staff.Viewer, segmentsPath+"/{id}/count", h.countSegment)
	admin.Post(staff.Editor, segmentsPath+"/{id}", page.Form(h.updateSegment, h.segment))
	admin.Post(staff.Editor, segmentsPath+"/{id}/delete", page.Form(h.deleteSegment, h.segment))

	admin.Get(staff.Viewer, suppressionsPath, h.suppressions)
	admin.Get(staff.Editor, suppressionsPath+"/new", h.newSuppression)
	admin.Post(staff.Editor, suppressionsPath, page.Form(h.suppress, h.newSuppression))
	admin.Post(staff.Editor, suppressionsPath+"/remove", h.unsuppress)
	admin.Post(staff.Editor, suppressionsPath+"/export", h.exportSuppressions)
}

func text(id int64) string { return strconv.FormatInt(id, 10) }

func pathOf(parent string, id int64) string { return parent + "/" + text(id) }

func byMember(r *page.Request) history.Cause {
	return history.Cause{Source: history.ByStaff, Detail: r.Member.Email}
}

// toTheEnd is the context for work on many contacts, which goes on and is
// audited though a browser or a proxy has tired of waiting.
func toTheEnd(r *page.Request) context.Context { return context.WithoutCancel(r.Context()) }

// download answers with a CSV file that has today's date in its name.
func download(r *page.Request, name string, write func(io.Writer) error) error {
	name += "-" + time.Now().In(r.Zone).Format(time.DateOnly) + ".csv"
	return r.DownloadCSV(name, write)
}
