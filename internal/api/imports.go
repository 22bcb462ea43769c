package api

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"postlane/internal/access/staff"
	"postlane/internal/audience/field"
	"postlane/internal/audience/importer"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/spreadsheet"
)

// uploadTimeout lets the largest file come over a slow line.
const uploadTimeout = 15 * time.Minute

type importState struct {
	ID        int64          `json:"id"`
	ListID    int64          `json:"list_id" doc:"0 until an import into a new list has started."`
	Status    importer.State `json:"status" enum:"running,done,failed,preview" doc:"Only an upload in the admin is ever in preview."`
	Total     int64          `json:"total" doc:"The rows found in the file."`
	Added     int64          `json:"added" doc:"New to the list."`
	Updated   int64          `json:"updated"`
	Rejected  int64          `json:"rejected"`
	Repeated  int64          `json:"repeated" doc:"Rows whose address came earlier in the file."`
	MarkedOut int64          `json:"marked_out" doc:"Of those added or updated, who get no campaigns because the file says so."`
	KeptOut   int64          `json:"kept_out" doc:"Of those added or updated, who had opted out, bounced or not confirmed here, and stay so."`
	Error     string         `json:"error" doc:"Why it failed, or added nobody. Otherwise empty."`
	Warnings  []string       `json:"warnings" nullable:"false" doc:"Columns whose values have two readings, each with what became of it and the way out."`
	CreatedAt time.Time      `json:"created_at"`
}

func showImport(i importer.Import, lang locale.Lang) *reply[importState] {
	shown := importState{
		ID: i.ID, ListID: i.ListID, Status: i.Status, Total: i.Total, CreatedAt: i.CreatedAt,
		Added: i.Added, Updated: i.Updated, Rejected: i.Rejected, Repeated: i.Repeated, MarkedOut: i.MarkedOut, KeptOut: i.KeptOut,
		Warnings: convert(i.Warnings, func(warning *problem.Problem) string { return warning.Text(lang) }),
	}
	if i.Problem != nil {
		shown.Error = i.Problem.Text(lang)
	}
	return &reply[importState]{shown}
}

type importInput struct {
	OwnBody
	ID        int64            `path:"id"`
	Name      string           `query:"name" maxLength:"200" doc:"The file's name, for the consent history."`
	Spellings []field.Spelling `query:"spelling" enum:"day_first,month_first,decimal_point,decimal_comma" maxItems:"2" doc:"How to read a column, such as one of dates like 03/04/2026, that its own values do not settle."`
}

func (s *server) addImports() {
	imports := s.section("Imports", "A file of contacts goes into a list in the background. An import never undoes an opt-out.")
	const scope = staff.ScopeAudience
	handle(imports, call{
		Route: "POST /lists/{id}/imports", Summary: "Import a file", Scope: scope, Status: http.StatusAccepted,
		Takes: takesFile("application/octet-stream", "CSV, XLSX or ZIP, under any Content-Type. Name the charset there, such as windows-1252, for text that is not Unicode. "+
			"Columns are matched by their header."),
	}, s.submitImport)
	handle(imports, call{Route: "GET /imports/{id}", Summary: "Get an import", Scope: scope}, s.getImport)
	handle(imports, call{
		Route: "POST /imports/{id}/undo", Summary: "Undo an import", Scope: scope,
		Details: "For a week, gives people back the status that they had. Their details stay, and so does what they have chosen themselves.",
	}, s.undoImport)
	handle(imports, call{
		Route: "GET /imports/{id}/rejected.csv", Summary: "Export an import's rejected rows", Scope: scope, Gives: "text/csv",
	}, s.exportRejections)
}

func (s *server) submitImport(ctx context.Context, in *importInput) (*reply[importState], error) {
	file, err := in.file(importer.MaxFileBytes, uploadTimeout)
	if err != nil {
		return nil, err
	}
	_, parameters, _ := mime.ParseMediaType(file.contentType) // Any type will do, and so will none.
	charset, err := spreadsheet.ParseCharset(parameters["charset"])
	if err != nil {
		return nil, err
	}
	name := cmp.Or(in.Name, file.name, importer.ByAPI+callerOf(ctx).key.Name)
	submitted, err := importer.Submit(ctx, s.Pool, callerOf(ctx).key.Actor(), in.ID, name, file.content, importer.Choices{Charset: charset, Spellings: in.Spellings})
	return showImport(submitted, callerOf(ctx).lang()), err
}

func (s *server) getImport(ctx context.Context, in *byID) (*reply[importState], error) {
	found, err := importer.Get(ctx, s.Pool, in.ID)
	return showImport(found, callerOf(ctx).lang()), err
}

func (s *server) undoImport(ctx context.Context, in *byID) (*reply[undone], error) {
	found, err := importer.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	if found.ActionID == 0 {
		return nil, problem.Conflict("import.nothing_to_undo")
	}
	return s.undoBulkAction(ctx, &byID{found.ActionID})
}

func (s *server) exportRejections(ctx context.Context, in *byID) (*huma.StreamResponse, error) {
	found, err := importer.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	return s.csvFile(ctx, fmt.Sprintf("import-%d-rejected.csv", found.ID), func(w io.Writer) error {
		return found.WriteRejections(ctx, s.Pool, callerOf(ctx).key.Actor(), w, callerOf(ctx).lang())
	}), nil
}
