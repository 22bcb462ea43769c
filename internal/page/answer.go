package page

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"

	"github.com/go-chi/chi/v5/middleware"

	"postlane/internal/platform/memory"
	"postlane/internal/platform/spreadsheet"
)

const htmlType = "text/html; charset=utf-8"

// Redirect sends the browser to a path of this site.
func (r *Request) Redirect(path string) error {
	http.Redirect(r.W, r.Request, r.Path(path), http.StatusSeeOther)
	return nil
}

// Done redirects, and shows a text of the catalog on the next page.
func (r *Request) Done(path, id string, args ...string) error {
	r.Flash(r.T(id, args...))
	return r.Redirect(path)
}

// JSON answers a page's script.
func (r *Request) JSON(value any) error { return r.writeJSON(http.StatusOK, value) }

func (r *Request) writeJSON(status int, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("encode the answer: %w", err)
	}
	r.write(status, "application/json", body)
	return nil
}

// Sandboxed answers with the HTML of a mail, which the browser shows in its own
// design but without running anything.
func (r *Request) Sandboxed(html []byte) error {
	r.W.Header().Set("Content-Security-Policy", mailPolicy)
	r.W.Header().Set("Referrer-Policy", "no-referrer")
	r.write(http.StatusOK, htmlType, html)
	return nil
}

// Download answers with a file that write produces as it goes. If write fails
// halfway the connection is cut, so that half a file never passes for a whole one.
func (r *Request) Download(name, contentType string, write func(io.Writer) error) error {
	header := r.W.Header()
	header.Set("Content-Type", contentType)
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	if r.Method == http.MethodHead {
		return nil
	}
	memory.Release(r.Context())
	sent := middleware.NewWrapResponseWriter(r.W, r.ProtoMajor)
	buffer := bufio.NewWriterSize(sent, 64<<10)
	err := write(buffer)
	if err == nil {
		err = buffer.Flush()
	}
	if err != nil && sent.Status() != 0 {
		r.Report(err)
		panic(http.ErrAbortHandler)
	}
	if err != nil {
		header.Del("Content-Disposition")
	}
	return err
}

// DownloadCSV is Download for a file that a spreadsheet will open.
func (r *Request) DownloadCSV(name string, write func(io.Writer) error) error {
	return r.Download(name, "text/csv; charset=utf-8", func(w io.Writer) error {
		if _, err := io.WriteString(w, spreadsheet.ByteOrderMark); err != nil {
			return err
		}
		return write(w)
	})
}

func (r *Request) write(status int, contentType string, body []byte) {
	r.W.Header().Set("Content-Type", contentType)
	r.W.WriteHeader(status)
	r.W.Write(body)
}
