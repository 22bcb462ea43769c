package importer_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/importer"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/spreadsheet"
	"postlane/internal/testenv"
	"postlane/internal/testenv/files"
)

type fixture struct {
	testing.TB
	db   *pgxpool.Pool
	list int64
}

func newFixture(tb testing.TB) fixture {
	return fixture{TB: tb, db: testenv.DB(tb)}.onNewList("News")
}

func (f fixture) onNewList(name string) fixture {
	list, err := contact.CreateList(f.Context(), f.db, contact.ListSettings{Name: name})
	testenv.Must(f, err)
	f.list = list.ID
	return f
}

func (f fixture) submit(content string) int64 {
	f.Helper()
	return f.submitWith("list.csv", content, importer.Choices{Charset: spreadsheet.Western})
}

func (f fixture) submitWith(name, content string, choices importer.Choices) int64 {
	f.Helper()
	submitted, err := importer.Submit(f.Context(), f.db, staff.Operator(), f.list, name, strings.NewReader(content), choices)
	testenv.Must(f, err)
	return submitted.ID
}

// finish runs the job as a process would that comes after any lease has run out.
func (f fixture) finish(id int64) importer.Import {
	f.Helper()
	_, err := importer.RunNext(f.Context(), f.db, time.Now().Add(time.Hour))
	testenv.Must(f, err)
	return f.get(id)
}

func (f fixture) get(id int64) importer.Import {
	f.Helper()
	found, err := importer.Get(f.Context(), f.db, id)
	testenv.Must(f, err)
	return found
}

func (f fixture) run(content string, want importer.Counts) importer.Import {
	f.Helper()
	done := f.finish(f.submit(content))
	if done.Status != importer.Done || done.Counts != want {
		f.Fatalf("the import is %s with %+v (%v), want %+v", done.Status, done.Counts, done.Problem, want)
	}
	return done
}

func (f fixture) export(filter contact.Filter) string {
	f.Helper()
	var file strings.Builder
	testenv.Must(f, contact.Export(f.Context(), f.db, staff.Operator(), &file, filter))
	return file.String()
}

func (f fixture) wantList(want string) {
	f.Helper()
	if got := f.export(contact.Filter{ListID: f.list}); got != want {
		f.Errorf("the list is\n%s\nwant\n%s", got, want)
	}
}

func (f fixture) wantRows(table string, want int) {
	f.Helper()
	var got int
	testenv.Must(f, f.db.QueryRow(f.Context(), `SELECT count(*) FROM `+table).Scan(&got))
	if got != want {
		f.Errorf("%s has %d rows, want %d", table, got, want)
	}
}

func (f fixture) address(text string) email.Address {
	f.Helper()
	address, err := email.Parse(text)
	testenv.Must(f, err)
	return address
}

func (f fixture) contact(text string) contact.Contact {
	f.Helper()
	found, err := contact.ByAddress(f.Context(), f.db, f.address(text))
	testenv.Must(f, err)
	return found
}

func (f fixture) rejected(done importer.Import) string {
	f.Helper()
	var file strings.Builder
	testenv.Must(f, done.WriteRejections(f.Context(), f.db, staff.Operator(), &file, locale.English))
	return file.String()
}

func people(count int) string {
	var file strings.Builder
	file.WriteString("email,first_name,last_name,town\n")
	for i := range count {
		fmt.Fprintf(&file, "reader%x@example.org,Zoë,Number %d,Town %d\n", uint32(i)*2654435761, i, i%500)
	}
	return file.String()
}

func TestOnePersonTwiceIsOneContact(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.run("email,first_name,town\nana@example.com,Ana,\nANA@Example.COM,,Oslo\nd'arc@example.com,,\nana+news@example.com,,\n",
		importer.Counts{Rows: 4, Added: 3, Repeated: 1})
	f.wantList("email,first_name,last_name,status,town\nana@example.com,Ana,,subscribed,Oslo\nd'arc@example.com,,,subscribed,\nana+news@example.com,,,subscribed,\n")
	f.wantRows("import_chunks", 0)
}

func TestImportingAgainUndoesNoOptOutAndLosesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.run("email,first_name,town\nbo@example.org,Bo,Oslo\ncy@example.org,Cy,Rome", importer.Counts{Rows: 2, Added: 2})
	_, err := contact.Unsubscribe(f.Context(), f.db, f.contact("bo@example.org").ID, []int64{f.list}, history.Cause{Source: history.ByLink})
	testenv.Must(t, err)
	f.run("email,first_name,town,status\nbo@example.org,Bob,,subscribed\ncy@example.org,,,\ndi@example.org,Di,,bounced",
		importer.Counts{Rows: 3, Added: 1, Updated: 2, KeptOut: 1, MarkedOut: 1})
	f.wantList("email,first_name,last_name,status,town\nbo@example.org,Bob,,unsubscribed,Oslo\ncy@example.org,Cy,,subscribed,Rome\ndi@example.org,Di,,bounced,\n")
}

func TestAFullNameDoesNotSplitAKnownOneAnew(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.run("email,first_name,last_name\na@example.org,Mary Ann,Lee\nb@example.org,Mary Ann,Lee\nc@example.org,Cy,Orr", importer.Counts{Rows: 3, Added: 3})
	f.run("Mary Ann Lee <a@example.org>\nMary Ann <b@example.org>\nCy Ray <c@example.org>", importer.Counts{Rows: 3, Updated: 3})
	f.wantList("email,first_name,last_name,status\na@example.org,Mary Ann,Lee,subscribed\nb@example.org,Mary Ann,Lee,subscribed\nc@example.org,Cy,Ray,subscribed\n")
}

func TestAnOptOutAtAFormerMailerHoldsOnEveryList(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.run("bo@example.org", importer.Counts{Rows: 1, Added: 1})
	moved, err := contact.CreateList(f.Context(), f.db, contact.ListSettings{Name: "Moved"})
	testenv.Must(t, err)
	fixture{t, f.db, moved.ID}.run("EMAIL;EMAIL_BLACKLISTED\nbo@example.org;true", importer.Counts{Rows: 1, Added: 1, MarkedOut: 1})
	f.wantList("email,first_name,last_name,status\nbo@example.org,,,unsubscribed\n")
}

func TestAFileThatCannotBeReadChangesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var manyFields strings.Builder
	manyFields.WriteString("uuid,email,attributes\n")
	for i := range contact.MaxKnownFields + 1 {
		fmt.Fprintf(&manyFields, "u,p%d@example.org,{\"f%d\":1}\n", i, i)
	}
	for content, cause := range map[string]string{
		people(3*contact.BatchSize) + `last@example.org,"Al`:                          "Line 6002 opens a quotation mark",
		files.ZIP(t, "a.csv", people(5), "b.csv", people(300)+`last@example.org,"Al`): "b.csv: Line 302",
		people(300) + "\nUnsubscribed\nbo@example.org":                                "Line 303 seems to start",
		people(300) + "email,UNSUB_TIME\nbo@example.org,2026-01-02":                   "Line 302 seems to start",
		manyFields.String(): "500",
		"email,town\n":      "no rows below",
		"":                  "is empty",
	} {
		if got := f.finish(f.submit(content)); got.Status != importer.Failed || !strings.Contains(got.Problem.Error(), cause) {
			t.Errorf("the import is %s (%v), want %q", got.Status, got.Problem, cause)
		}
	}
	for _, table := range []string{"contacts", "contact_fields", "import_chunks"} {
		f.wantRows(table, 0)
	}
}

func TestRejectedRowsCanBeMendedAndImported(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	done := f.run(files.ZIP(t, "members.csv", "email,first_name\n\nana(at)example.org,=Ana", "unsubscribed.csv", "first_name,email\nBo,bo(at)example.org"),
		importer.Counts{Rows: 2, Rejected: 2})
	if done.Problem == nil || !strings.Contains(done.Problem.Error(), "every row was rejected") {
		t.Errorf("an import that adds nobody says %v", done.Problem)
	}
	file := f.rejected(done)
	const want = "import_file,import_line,import_reason,import_status,email,first_name\n" +
		"members.csv,3,“ana(at)example.org” is not an email address: it has no @.,subscribed,ana(at)example.org,'=Ana\n" +
		"unsubscribed.csv,2,“bo(at)example.org” is not an email address: it has no @.,unsubscribed,bo(at)example.org,Bo\n"
	if file != want {
		t.Errorf("the download is\n%s", file)
	}
	f.run(strings.ReplaceAll(file, "(at)", "@"), importer.Counts{Rows: 2, Added: 2, MarkedOut: 1})
	f.wantList("email,first_name,last_name,status\nana@example.org,'=Ana,,subscribed\nbo@example.org,Bo,,unsubscribed\n")

	testenv.Must(t, importer.Prune(f.Context(), f.db, time.Now()))
	f.wantRows("import_rejections", 2)
	testenv.Must(t, importer.Prune(f.Context(), f.db, time.Now().Add(importer.RejectionsLifetime+time.Hour)))
	f.wantRows("import_rejections", 0)
}

func TestAnOldFileDoesNotBringBackAnErasedPerson(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.run("bo@example.org", importer.Counts{Rows: 1, Added: 1})
	testenv.Must(t, contact.Erase(f.Context(), f.db, f.contact("bo@example.org").ID))
	done := f.run("email,first_name\nBO@example.org,Bo", importer.Counts{Rows: 1, Rejected: 1})
	if file := f.rejected(done); !strings.Contains(file, "erased") || strings.Contains(file, "example.org") {
		t.Errorf("the download is\n%s", file)
	}
	f.wantRows("contacts", 0)
}

// interrupted is a database that calls before ahead of each transaction, which is each batch.
type interrupted struct {
	*pgxpool.Pool
	before func() error
}

func (d interrupted) Begin(ctx context.Context) (pgx.Tx, error) {
	if err := d.before(); err != nil {
		return nil, err
	}
	return d.Pool.Begin(ctx)
}

// runUntilStored runs the job, and calls then once some rows are stored.
func (f fixture) runUntilStored(id int64, then func() error) error {
	once := sync.OnceValue(then)
	_, err := importer.RunNext(f.Context(), interrupted{f.db, func() error {
		if f.get(id).Rows == 0 {
			return nil
		}
		return once()
	}}, time.Now())
	return err
}

func TestAnInterruptedImportResumesWithRightCounts(t *testing.T) {
	t.Parallel()
	const size = 2*contact.BatchSize + 10
	content := people(size) + "nobody\nreader0@example.org\n"
	want := importer.Counts{Rows: size + 2, Added: size, Repeated: 1, Rejected: 1}

	f := newFixture(t)
	id, crash := f.submit(content), errors.New("crash")
	if err := f.runUntilStored(id, func() error { return crash }); !errors.Is(err, crash) {
		t.Fatal(err)
	}
	if got := f.get(id); got.Status != importer.Running || got.Rows != contact.BatchSize || got.Total != want.Rows {
		t.Fatalf("after the crash it is %s at %d of %d", got.Status, got.Rows, got.Total)
	}
	if found, err := importer.RunNext(f.Context(), f.db, time.Now().Add(-time.Hour)); found || err != nil {
		t.Errorf("it was taken during its lease: %v", err)
	}
	if got := f.finish(id); got.Status != importer.Done || got.Counts != want {
		t.Errorf("resumed, it is %s with %+v", got.Status, got.Counts)
	}

	// A process that only seemed dead goes on after another has taken over.
	id = f.submit(content)
	want.Added, want.Updated = 0, size
	testenv.Must(t, f.runUntilStored(id, func() error { f.finish(id); return nil }))
	if got := f.get(id); got.Status != importer.Done || got.Counts != want {
		t.Errorf("run twice, it is %s with %+v", got.Status, got.Counts)
	}
	f.wantRows("contacts", size)
	f.wantRows("import_rejections", 2)
}

func TestACancelledImportStopsAtWhatItCounted(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.submit(people(2 * contact.BatchSize))
	testenv.Must(t, f.runUntilStored(id, func() error { return importer.Cancel(f.Context(), f.db, id) }))
	if got := f.get(id); got.Status != importer.Failed || got.Added != contact.BatchSize {
		t.Errorf("it is %s with %+v", got.Status, got.Counts)
	}
	f.wantRows("contacts", contact.BatchSize)
	f.wantRows("import_chunks", 0)
}

func TestAnImportThatKeepsCrashingIsGivenUp(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.submit(people(1))
	for range 6 {
		_, _ = importer.RunNext(f.Context(), interrupted{f.db, func() error { panic("a bug") }}, time.Now().Add(time.Hour))
		_, err := f.db.Exec(f.Context(), `UPDATE imports SET leased_until = '-infinity'`)
		testenv.Must(t, err)
	}
	if got := f.get(id); got.Status != importer.Failed {
		t.Errorf("it is %s", got.Status)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestAnEndlessUploadIsRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	if _, err := importer.Submit(f.Context(), f.db, staff.Operator(), f.list, "", endless{}, importer.Choices{}); !problem.Is(err, problem.KindTooLarge) {
		t.Errorf("got %v", err)
	}
	f.wantRows("imports", 0)
}

func BenchmarkImport(b *testing.B) {
	const size = 100_000
	var file strings.Builder
	file.WriteString("email,first_name,last_name,town,spent,joined,trial\n")
	for i := range size {
		fmt.Fprintf(&file, "reader%x@example.org,Zoë,Number %d,Town %d,\"%d,50 €\",%02d/03/2026,non\n", uint32(i)*2654435761, i, i%500, i, 1+i%28)
	}
	content := file.String()
	for b.Loop() {
		b.StopTimer()
		f := newFixture(b)
		b.StartTimer()
		f.run(content, importer.Counts{Rows: size, Added: size})
	}
	b.ReportMetric(size*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
}
