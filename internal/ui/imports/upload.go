package imports

import (
	"cmp"
	"io"
	"path"
	"strconv"
	"strings"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/importer"
	"postlane/internal/page"
	"postlane/internal/platform/problem"
)

type uploadView struct {
	Lists    []page.Choice
	ListID   int64
	MaxBytes int64
	HasPast  bool // Without earlier imports, the list of them is this page.
}

func (h handlers) uploadForm(r *page.Request) error {
	lists, err := contact.Lists(r.Context(), h.db)
	if err != nil {
		return err
	}
	past, err := importer.List(r.Context(), h.db, 0, 1)
	if err != nil {
		return err
	}
	view := uploadView{ListID: r.Int("list"), MaxBytes: importer.MaxFileBytes, HasPast: len(past) > 0}
	for _, list := range lists {
		view.Lists = append(view.Lists, page.Choice{Value: strconv.FormatInt(list.ID, 10), Label: list.Label()})
	}
	return r.Render("import/upload", view)
}

func (h handlers) upload(r *page.Request) error {
	file, header, err := r.FormFile("file")
	if err == nil {
		defer file.Close()
	}
	pasted := r.Field("pasted")
	switch {
	case err == nil && pasted != "":
		return problem.Invalid("pasted", "import.file_and_pasted")
	case r.PostForm.Has("list_id") && !r.Checked("list_id"):
		return problem.Invalid("list_id", "import.no_list_chosen")
	case err == nil:
		return h.receive(r, header.Filename, file)
	case pasted != "" && r.Int("list_id") == 0 && !r.Checked("list_name"):
		return problem.Invalid("list_name", "import.no_list_name")
	case pasted != "":
		return problem.InField("pasted", h.receive(r, r.T("import.pasted_name"), strings.NewReader(pasted)))
	}
	return problem.Invalid("file", "import.nothing_given")
}

func (h handlers) receive(r *page.Request, name string, file io.Reader) error {
	into := importer.Target{ListID: r.Int("list_id")}
	if into.ListID == 0 {
		list, err := contact.ListSettings{Name: cmp.Or(r.Field("list_name"), strings.TrimSuffix(name, path.Ext(name)))}.Clean()
		if err != nil {
			return problem.InField("list_name", err)
		}
		into.ListName = list.Name
	}
	previewed, err := importer.Preview(r.Context(), h.db, into, name, file)
	if err != nil {
		return err
	}
	return r.Redirect(pathOf(previewed.ID))
}
