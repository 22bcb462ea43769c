package page

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"postlane/internal/platform/memory"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

// Form returns the handler of a form. When submit returns a problem, show
// renders the form again, with the message and with what was typed.
func Form(submit, show Handler) Handler {
	return func(r *Request) error { return r.Refuse(submit(r), show) }
}

// Refuse lets show render its page with the message and status of err, if err
// is a problem. It returns any other err as it is.
func (r *Request) Refuse(err error, show Handler) error {
	refusal, ok := r.asProblem(err)
	if !ok || r.wantsJSON() {
		return err
	}
	r.refusal = refusal
	return show(r)
}

// Field is a value of the form or the query, without the blanks around it.
func (r *Request) Field(name string) string {
	if r.Form == nil { // FormValue would consume a Streamed body.
		return strings.TrimSpace(r.URL.Query().Get(name))
	}
	return strings.TrimSpace(r.Form.Get(name))
}

// Checked reports whether a checkbox was ticked.
func (r *Request) Checked(name string) bool { return r.Field(name) != "" }

// Int is a Field as a number, or 0.
func (r *Request) Int(name string) int64 { return parseInt(r.Field(name)) }

// ID is a parameter of the path as a number, or 0, which no row has.
func (r *Request) ID(name string) int64 { return parseInt(r.PathValue(name)) }

// IDs returns the numbers among a field's values.
func (r *Request) IDs(name string) []int64 {
	values := r.Form[name]
	if r.Form == nil {
		values = r.URL.Query()[name]
	}
	ids := make([]int64, 0, len(values))
	for _, value := range values {
		if id := parseInt(value); id != 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

func parseInt(text string) int64 {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0
	}
	return number
}

const (
	// maxFormText bounds what a form may take in memory. Only files, which go to
	// disk, can make it larger.
	maxFormText = 24 << 20
	// Package multipart adds this to the memory that it is given, for fields alone.
	multipartAllowance = 10 << 20
)

// receive takes the whole body, and then waits for the memory to work on it.
func (r *Request) receive(maxBody, work int64) error {
	if r.ContentLength == 0 {
		return memory.Need(r.Context(), work)
	}
	// A client that trickles its body must not hold a connection for ever.
	const slowestBytesPerSecond = 16 << 10
	connection := http.NewResponseController(r.W)
	_ = connection.SetReadDeadline(time.Now().Add(time.Duration(maxBody/slowestBytesPerSecond+10) * time.Second))
	body, err := memory.Receive(r.Context(), http.MaxBytesReader(r.W, r.Body, maxBody), work)
	if err != nil {
		return err
	}
	_ = connection.SetReadDeadline(time.Time{})
	r.Body = io.NopCloser(body)
	return nil
}

func (r *Request) parseForm(maxBody int64) error {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		r.Body = http.MaxBytesReader(r.W, r.Body, maxFormText)
	}
	err := r.ParseForm()
	if err == nil {
		err = r.ParseMultipartForm(maxFormText - multipartAllowance)
	}
	if err == nil || errors.Is(err, http.ErrNotMultipart) {
		return nil
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge
	}
	if errors.Is(err, multipart.ErrMessageTooLarge) {
		return &http.MaxBytesError{Limit: min(maxBody, maxFormText)}
	}
	return problem.Invalid("", "page.bad_form")
}

// holdsOnlyText is false for bytes that no browser sends and PostgreSQL refuses.
func (r *Request) holdsOnlyText() bool {
	for _, fields := range []url.Values{{"": {r.URL.Path}}, r.URL.Query(), r.PostForm} {
		for name, values := range fields {
			for _, value := range values {
				if !plaintext.IsStorable(name) || !plaintext.IsStorable(value) {
					return false
				}
			}
		}
	}
	return true
}
