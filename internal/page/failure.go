package page

import (
	"errors"
	"net/http"
	"strings"

	"postlane/internal/platform/db"
	"postlane/internal/platform/memory"
	"postlane/internal/platform/problem"
)

type failureView struct {
	Title   string `json:"-"`
	Back    string `json:"-"`
	Message string `json:"message"`
	Field   string `json:"field,omitempty"`
}

// fail answers with an error that no form has shown.
func (r *Request) fail(err error) {
	if errors.Is(err, memory.ErrBusy) {
		r.showFailure(http.StatusServiceUnavailable, failureView{Title: r.T("memory.busy_title"), Message: r.T("memory.busy")})
		return
	}
	refusal, ok := r.asProblem(err)
	if !ok {
		r.Report(err)
		status := http.StatusInternalServerError
		if db.IsUnavailable(err) {
			status = http.StatusServiceUnavailable
		}
		r.showFailure(status, failureView{Title: r.T("page.fault_title"), Message: r.T("page.fault")})
		return
	}
	status, title := outcome(refusal.Kind)
	r.showFailure(status, failureView{Title: r.T(title), Message: r.explain(refusal), Field: refusal.Field})
}

func (r *Request) showFailure(status int, view failureView) {
	view.Back, r.refusal = r.back(), nil
	var err error
	if r.wantsJSON() {
		err = r.writeJSON(status, view)
	} else {
		err = r.render(status, "shared/failure", view)
	}
	if err != nil {
		r.Report(err)
		http.Error(r.W, view.Message, status)
	}
}

// Report logs a fault of ours. It names the route, since a path may hold a secret.
func (r *Request) Report(err error) {
	if r.Context().Err() == nil {
		r.site.log.ErrorContext(r.Context(), "page failed", "method", r.Method, "route", r.Pattern, "error", err)
	}
}

func (r *Request) asProblem(err error) (*problem.Problem, bool) {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = problem.TooLarge("", "page.too_large", "Limit", r.Bytes(tooLarge.Limit))
	} else if errors.Is(err, memory.ErrCut) {
		err = problem.Invalid("", "page.bad_form")
	}
	return problem.As(err)
}

func outcome(kind problem.Kind) (status int, title string) {
	switch kind {
	case problem.KindNotFound:
		return http.StatusNotFound, "page.not_found_title"
	case problem.KindForbidden:
		return http.StatusForbidden, "page.forbidden_title"
	case problem.KindConflict:
		return http.StatusConflict, "page.refused_title"
	case problem.KindTooLarge:
		return http.StatusRequestEntityTooLarge, "page.refused_title"
	case problem.KindTooMany:
		return http.StatusTooManyRequests, "page.too_many_title"
	default:
		return http.StatusUnprocessableEntity, "page.refused_title"
	}
}

func (r *Request) wantsJSON() bool {
	return strings.HasPrefix(r.Header.Get("Accept"), "application/json")
}

// back is the page that the user came from, or else the home page.
func (r *Request) back() string {
	if from := r.Previous(); from != "" {
		return r.site.base.Scheme + "://" + r.site.base.Host + r.Path(from)
	}
	if r.Shell != nil {
		return r.Path("/admin")
	}
	if r.Brand().Name == "" {
		return "" // The home page would be some brand's.
	}
	return r.Path("/")
}
