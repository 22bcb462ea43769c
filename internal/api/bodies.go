package api

import (
	"context"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"postlane/internal/platform/memory"
	"postlane/internal/platform/problem"
)

// receive takes a request's whole body, and then waits for the memory to work on it.
func receive(w http.ResponseWriter, r *http.Request, limit int64, wait time.Duration) (memory.Body, error) {
	if r.ContentLength > limit {
		return memory.Body{}, &http.MaxBytesError{Limit: limit}
	}
	connection := http.NewResponseController(w) // A test's recorder has no deadlines, and needs none.
	_ = connection.SetReadDeadline(time.Now().Add(wait))
	body, err := memory.Receive(r.Context(), http.MaxBytesReader(w, r.Body, limit), callerOf(r.Context()).memory)
	if err != nil {
		return memory.Body{}, err
	}
	_ = connection.SetReadDeadline(time.Time{})
	r.Body = io.NopCloser(body)
	return body, nil
}

// receiveJSON is receive for a call whose body, if it has one, huma reads.
func receiveJSON(hc huma.Context) (err error) {
	r, w := humachi.Unwrap(hc)
	if r.ContentLength == 0 {
		return memory.Need(r.Context(), callerOf(r.Context()).memory)
	}
	_, err = receive(w, r, hc.Operation().MaxBodyBytes, readTimeout)
	return err
}

// OwnBody is embedded in the input of a handler that reads the body itself.
type OwnBody struct {
	r *http.Request
	w http.ResponseWriter
}

// Resolve is called by huma.
func (b *OwnBody) Resolve(hc huma.Context) []error {
	b.r, b.w = humachi.Unwrap(hc)
	return nil
}

// upload is a file in a request.
type upload struct {
	name, contentType string
	content           io.Reader
}

// file returns the body, or the file in it if it was sent as a form (curl -F).
func (b *OwnBody) file(limit int64, wait time.Duration) (upload, error) {
	body, err := receive(b.w, b.r, limit, wait)
	if contentType := b.r.Header.Get("Content-Type"); err != nil || !strings.HasPrefix(contentType, "multipart/form-data") {
		return upload{contentType: contentType, content: body}, err
	}
	form, err := b.r.MultipartReader()
	for err == nil {
		var part *multipart.Part
		if part, err = form.NextPart(); err == nil && part.FileName() != "" {
			return upload{name: part.FileName(), contentType: part.Header.Get("Content-Type"), content: part}, nil
		}
	}
	return upload{}, problem.Invalid("", "api.form_without_file")
}

func (b *OwnBody) bytes(limit int64) ([]byte, error) {
	file, err := b.file(limit, readTimeout)
	if err != nil {
		return nil, err
	}
	if whole, ok := file.content.(memory.Body); ok {
		return whole.Bytes()
	}
	return io.ReadAll(file.content)
}

// takesFile documents a body that is a file.
func takesFile(mediaType, description string) *huma.RequestBody {
	return &huma.RequestBody{Required: true, Description: description, Content: map[string]*huma.MediaType{
		mediaType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}},
	}}
}

// csvFile streams an export.
func (s *server) csvFile(ctx context.Context, name string, write func(io.Writer) error) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(hc huma.Context) {
		memory.Release(ctx)
		hc.SetHeader("Content-Type", "text/csv; charset=utf-8")
		hc.SetHeader("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
		if err := write(hc.BodyWriter()); err != nil {
			_ = s.explain(ctx, err)
			// Only a broken connection tells the client that the file is not whole.
			panic(http.ErrAbortHandler)
		}
	}}
}

// takes documents a JSON body that the handler reads itself.
func takes[T any](s *server) *huma.RequestBody {
	schema := s.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
	return &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{jsonType: {Schema: schema}}}
}
