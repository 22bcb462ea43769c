// Package imports serves the pages that take a file from its upload to its summary.
package imports

import (
	"io"
	"slices"
	"strconv"

	"postlane/internal/access/staff"
	"postlane/internal/audience/history"
	"postlane/internal/audience/importer"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/ui"
)

const (
	importsPath = "/admin/imports"
)

type handlers struct{ db db.Querier }

// Mount adds the pages to the admin.
func Mount(admin *ui.Admin, q db.Querier) {
	h := handlers{db: q}
	const roomForOtherFields = 1 << 20
	admin.Get(staff.Editor, importsPath, h.index)
	admin.Get(staff.Editor, importsPath+"/new", h.uploadForm)
	admin.Post(staff.Editor, importsPath+"/new", page.Form(h.upload, h.uploadForm), page.MaxBody(importer.MaxFileBytes+roomForOtherFields))
	admin.Get(staff.Editor, importsPath+"/{id}", h.show)
	admin.Post(staff.Editor, importsPath+"/{id}", page.Form(h.revise, h.show))
	admin.Post(staff.Editor, importsPath+"/{id}/cancel", h.cancel)
	admin.Post(staff.Editor, importsPath+"/{id}/rejected.csv", h.downloadRejected)
}

func pathOf(id int64) string { return importsPath + "/" + strconv.FormatInt(id, 10) }

type indexView struct {
	Imports []importer.Import
	Pager   page.Pager
}

func (h handlers) index(r *page.Request) error {
	const pageSize = 50
	found, err := importer.List(r.Context(), h.db, r.Offset(pageSize), pageSize+1)
	if err != nil {
		return err
	}
	if len(found) == 0 && r.Offset(pageSize) == 0 {
		return h.uploadForm(r)
	}
	return r.Render("import/index", indexView{Imports: found[:min(len(found), pageSize)], Pager: r.Pages(len(found) > pageSize)})
}

type summaryView struct {
	importer.Import
	Reason     string
	LeftOut    []string // the columns that were not imported
	Rejections []rejection
	Warnings   []string
	Action     history.Action // by which it can be undone
}

type rejection struct {
	File, Reason string
	Line         int
}

func (h handlers) show(r *page.Request) error {
	found, err := importer.Get(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	if found.Status == importer.Previewing {
		return h.preview(r, found)
	}
	view := summaryView{Import: found, LeftOut: leftOut(found.Plan)}
	if found.Problem != nil {
		view.Reason = found.Problem.Text(r.Lang)
	}
	const shown = 20
	rejections, err := importer.Rejections(r.Context(), h.db, found.ID, 0, shown)
	if err != nil {
		return err
	}
	view.Rejections = describe(r, found.Plan, rejections)
	for _, warning := range found.Warnings {
		view.Warnings = append(view.Warnings, warning.Text(r.Lang))
	}
	if found.ActionID != 0 {
		if view.Action, err = history.GetAction(r.Context(), h.db, found.ActionID); err != nil {
			return err
		}
	}
	return r.Render("import/summary", view)
}

func describe(r *page.Request, plan importer.Plan, rejections []importer.Rejection) (described []rejection) {
	for _, rejected := range rejections {
		described = append(described, rejection{File: plan[rejected.Part].Name, Line: rejected.Line, Reason: rejected.Reason.Text(r.Lang)})
	}
	return described
}

func leftOut(plan importer.Plan) (names []string) {
	for _, part := range plan {
		if part.Skip {
			names = append(names, part.Name)
			continue
		}
		for _, column := range part.Columns {
			if column.Use == importer.Ignore && column.Header != "" && !slices.Contains(names, column.Header) {
				names = append(names, column.Header)
			}
		}
	}
	return names
}

func (h handlers) cancel(r *page.Request) error {
	found, err := importer.Get(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	if err := importer.Cancel(r.Context(), h.db, found.ID); err != nil {
		return err
	}
	if found.Status == importer.Previewing {
		return r.Done(importsPath, "import.preview_discarded")
	}
	if found.Status != importer.Running {
		r.Flash(r.T("import.ended_already"))
	}
	return r.Redirect(pathOf(found.ID))
}

func (h handlers) downloadRejected(r *page.Request) error {
	found, err := importer.Get(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	return r.DownloadCSV("rejected-rows.csv", func(w io.Writer) error {
		return found.WriteRejections(r.Context(), h.db, r.Member.Actor(), w, r.Lang)
	})
}
