package api

import (
	"strings"
	"testing"
	"time"

	"postlane/internal/audience/importer"
	"postlane/internal/testenv"
	"postlane/internal/testenv/site"
)

func (c client) runImport() {
	c.Helper()
	_, err := importer.RunNext(c.Context(), c.site.DB, time.Now())
	testenv.Must(c, err)
}

func TestImportTakesTheFileAsBodyOrAsForm(t *testing.T) {
	c := newClient(t)
	const file = "email;first_name\nana@example.com;Zoé & 100%\nnonsense;Bo\n"
	c.want("POST /lists", `{"name": "News"}`, 201, "")
	c.want("POST /lists/2/imports", file, 404, "")
	c.want("POST /lists/1/imports", file, 202, `{"id": 1, "status": "running"}`)
	c.runImport()
	c.want("GET /imports/1", "", 200, `{"status": "done", "added": 1, "updated": 0, "rejected": 1, "error": ""}`)
	c.want("GET /imports/1/rejected.csv", "", 200, "").Want(200, "nonsense")
	c.want("GET /lists/1/contacts.csv", "", 200, "").Want(200, "ana@example.com,Zoé & 100%,,subscribed")

	c.http.Upload(prefix+"/lists/1/imports", "file", "march.csv", []byte(file), "note", "first").Want(202)
	c.runImport()
	c.want("GET /imports/2", "", 200, `{"status": "done", "added": 0, "updated": 1, "rejected": 1}`)

	c.want("POST /lists/1/imports", "name\nAna\n", 202, "")
	c.runImport()
	c.want("GET /imports/3", "", 200, `{"status": "failed"}`).Without(`"error":""`)
}

func TestImportWithoutACharsetRefusesTextThatIsNotUnicode(t *testing.T) {
	c := newClient(t)
	submit := func(contentType string) {
		c.http.Do("POST", prefix+"/lists/1/imports", contentType, strings.NewReader("email;first_name\nbo@example.com;Bo\nj@example.com;J\xe2nis")).Want(202)
		c.runImport()
	}
	c.want("POST /lists", `{"name": "News"}`, 201, "")

	submit("text/csv") // Jānis or Jânis
	c.want("GET /imports/1", "", 200, `{"status": "failed", "added": 0}`).Want(200, "line 3 is in doubt", "charset=windows-1252")

	submit("text/csv; charset=windows-1257")
	c.want("GET /imports/2", "", 200, `{"status": "done", "added": 2, "warnings": []}`)
	c.want("GET /contacts/2", "", 200, `{"first_name": "Jānis"}`)

	const form = "--x\r\nContent-Disposition: form-data; name=file; filename=a.csv\r\nContent-Type: text/csv; charset=macintosh\r\n\r\n" +
		"email;first_name\nj@example.com;J\x9arg\r\n--x--\r\n"
	c.http.Do("POST", prefix+"/lists/1/imports", "multipart/form-data; boundary=x; charset=latin1", strings.NewReader(form)).Want(202)
	c.runImport()
	c.want("GET /contacts/2", "", 200, `{"first_name": "Jörg"}`)
}

func TestImportTakesACharsetAndASpellingAndCanBeUndone(t *testing.T) {
	c := newClient(t)
	const file = "email;last_name;joined\nana@example.com;Dvo\xf8\xe1k;03/04/2026\n"
	submit := func(query, charset string) site.Response {
		return c.http.Do("POST", prefix+"/lists/1/imports"+query, "text/csv; charset="+charset, strings.NewReader(file))
	}
	c.want("POST /lists", `{"name": "News"}`, 201, "")
	submit("", "klingon").Want(422, "not a known encoding")
	submit("?spelling=day_first", "windows-1250").Want(202)
	c.runImport()
	c.want("GET /imports/1", "", 200, `{"status": "done", "warnings": []}`)
	c.want("GET /contacts/1", "", 200, `{"last_name": "Dvořák", "status": "subscribed"}`)

	c.want("POST /imports/1/undo", "", 200, `{"changed": 1, "lifted": 0}`)
	c.want("POST /imports/1/undo", "", 409, "")

	c.want("GET /contacts/1/history?limit=1", "", 200, `{"items": [{"kind": "list", "status": "unlisted", "source": "import_undo"}]}`)
	submit("", "cp1250").Want(202)
	c.runImport()
	c.want("GET /imports/2", "", 200, "").Want(200, "can be read in two ways", "?spelling=day_first")
}
