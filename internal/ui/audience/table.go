package audience

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/page"
)

// tableView is the table of contacts: of them all, or of one list.
type tableView struct {
	List   contact.List // Without an ID for all contacts.
	Filter contact.Filter
	Sort   contact.Sort
	contact.Page
	Pager    page.Pager
	JustDone history.Action

	Tabs                             []tab
	ExportURL                        string
	Lists, Tags, Segments, Languages []page.Choice
}

type tab struct {
	Status contact.Status
	Count  int64
}

type heading struct {
	Label string
	Sort  string // What a click sorts by.
	Order string // For aria-sort, on the column that the table is sorted by.
}

// filterOf reads the table's filter. A form that acts on the table posts to the
// page's own address, and so gets the same one.
func filterOf(r *page.Request) contact.Filter {
	filter := contact.Filter{Text: r.Field("q"), Status: contact.Status(r.Field("status")), Tag: r.Field("tag")}
	// An id that cannot be read must select nobody, not everybody.
	const noSuchID = -1
	if r.PathValue("id") != "" {
		filter.ListID = cmp.Or(r.ID("id"), noSuchID)
	}
	if r.Field("segment") != "" {
		filter.Within = segment.Members(cmp.Or(r.Int("segment"), noSuchID))
	}
	return filter
}

func (h handlers) contacts(r *page.Request) error {
	totals, err := contact.Totals(r.Context(), h.db)
	if err != nil {
		return err
	}
	return h.table(r, contact.List{Counts: totals})
}

func (h handlers) members(r *page.Request) error {
	list, err := contact.GetList(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	return h.table(r, list)
}

func (h handlers) table(r *page.Request, list contact.List) (err error) {
	view := tableView{List: list, Filter: filterOf(r), Sort: cmp.Or(contact.Sort(r.Field("sort")), contact.Newest),
		ExportURL: r.Path(r.URL.Path+"/export") + "?" + r.URL.Query().Encode(), Languages: r.CommonLanguages("")}
	if view.Page, err = contact.Search(r.Context(), h.db, view.Filter, view.Sort, r.Int("after"), pageSize); err != nil {
		return err
	}
	var last string
	if view.More {
		last = text(view.Contacts[pageSize-1].ID)
	}
	view.Pager = r.PagerAfter(last, view.More)
	for _, status := range slices.Concat([]contact.Status{""}, contact.Statuses(), []contact.Status{contact.Unlisted}) {
		if count := list.Counts.Of(status); count > 0 || status == view.Filter.Status {
			view.Tabs = append(view.Tabs, tab{status, count})
		}
	}
	if view.JustDone, err = h.justDone(r); err != nil {
		return err
	}
	if err := h.addChoices(r, &view); err != nil {
		return err
	}
	return r.Render("audience/contacts", view)
}

func (h handlers) addChoices(r *page.Request, view *tableView) error {
	lists, err := contact.Lists(r.Context(), h.db)
	if err != nil {
		return err
	}
	tags, err := contact.TagNames(r.Context(), h.db)
	if err != nil {
		return err
	}
	if view.Filter.Tag != "" && !slices.Contains(tags, view.Filter.Tag) {
		tags = append(tags, view.Filter.Tag)
	}
	segments, err := segment.List(r.Context(), h.db)
	if err != nil {
		return err
	}
	view.Lists, view.Tags = listChoices(lists), nameChoices(tags)
	for _, saved := range segments {
		view.Segments = append(view.Segments, page.Choice{Value: text(saved.ID), Label: saved.Name})
	}
	return nil
}

// StatusOf is the status that the table shows for a contact.
func (v tableView) StatusOf(c contact.Contact) contact.Status {
	if v.List.ID != 0 {
		return c.StatusOn(v.List.ID)
	}
	return c.Status
}

// Heading is the link atop a column. It sorts by first, or reverses that order.
func (v tableView) Heading(label string, first contact.Sort) heading {
	h := heading{Label: label, Sort: string(first)}
	name := strings.TrimPrefix(string(first), "-")
	switch string(v.Sort) {
	case name:
		h.Sort, h.Order = "-"+name, "ascending"
	case "-" + name:
		h.Sort, h.Order = name, "descending"
	}
	return h
}

func (h handlers) exportContacts(r *page.Request) error {
	filter := filterOf(r)
	name := "contacts"
	if filter.ListID != 0 {
		list, err := contact.GetList(r.Context(), h.db, filter.ListID)
		if err != nil {
			return err
		}
		name = cmp.Or(contact.FieldName(list.Name), name)
	}
	return download(r, name, func(w io.Writer) error { return contact.Export(r.Context(), h.db, r.Member.Actor(), w, filter) })
}
