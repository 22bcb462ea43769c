package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/jackc/pgx/v5/pgconn"

	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/memory"
	"postlane/internal/platform/problem"
)

// explain turns any error into an RFC 9457 problem in the caller's language.
// It logs a fault of ours, and shows nothing of it.
func (s *server) explain(ctx context.Context, err error) *huma.ErrorModel {
	lang := callerOf(ctx).lang()
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = problem.TooLarge("", "api.too_large", "Bytes", locale.Number(lang, tooLarge.Limit))
	}
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok && (refused.Code == "22021" || refused.Code == "22P05") {
		err = problem.Invalid("", "api.unstorable_text")
	}
	if unreadable, ok := errors.AsType[notJSONError](err); ok {
		return newProblem(http.StatusBadRequest, unreadable.Error())
	}
	if errors.Is(err, staff.ErrUnknownKey) {
		return newProblem(http.StatusUnauthorized, locale.T(lang, "api.unknown_key"))
	}
	if errors.Is(err, memory.ErrBusy) {
		return newProblem(http.StatusServiceUnavailable, locale.T(lang, "memory.busy"))
	}
	if errors.Is(err, memory.ErrCut) {
		return newProblem(http.StatusBadRequest, locale.T(lang, "api.body_cut"))
	}
	if p, ok := problem.As(err); ok {
		model := newProblem(page.StatusOf(p.Kind), p.Text(lang))
		if p.Field != "" {
			model.Errors = []*huma.ErrorDetail{{Location: "body." + p.Field, Message: model.Detail}}
		}
		return model
	}
	if ctx.Err() == nil {
		s.Log.ErrorContext(ctx, "API call failed", "call", callerOf(ctx).operation, "error", err)
	}
	if db.IsUnavailable(err) || errors.Is(err, context.DeadlineExceeded) {
		return newProblem(http.StatusServiceUnavailable, locale.T(lang, "api.unavailable"))
	}
	return newProblem(http.StatusInternalServerError, locale.T(lang, "api.fault"))
}

func newProblem(status int, detail string) *huma.ErrorModel {
	return &huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: detail}
}

// writeProblem answers a request that reaches no handler.
func writeProblem(w http.ResponseWriter, model *huma.ErrorModel) {
	if model.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(model.Status)
	_ = json.NewEncoder(w).Encode(model) // The client may have left.
}

// tidyValidation mends huma's own problems. They repeat the input, which may be
// large or secret, and their detail says only "validation failed".
func tidyValidation(_ huma.Context, _ string, body any) (any, error) {
	const mostErrors = 20
	model, ok := body.(*huma.ErrorModel)
	if !ok || len(model.Errors) == 0 {
		return body, nil
	}
	model.Errors = model.Errors[:min(len(model.Errors), mostErrors)]
	for _, detail := range model.Errors {
		detail.Value = nil
	}
	if first := model.Errors[0]; first.Location == "body" {
		model.Detail = first.Message
	} else if first.Message != model.Detail {
		model.Detail = fmt.Sprintf("%s: %s", strings.TrimPrefix(first.Location, "body."), first.Message)
	}
	return model, nil
}

// renamed gives a problem in a page's field the name that the API has for it.
func renamed(err error, field, name string) error {
	if fault, ok := problem.As(err); ok && fault.Field == field {
		return problem.InField(name, err)
	}
	return err
}
