package webhooks

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"postlane/internal/page"
	"postlane/internal/platform/problem"
	"postlane/internal/webhook"
)

type logView struct {
	webhook.Summary
	Secret   string // Only just after it was made.
	Calls    []webhook.Call
	Filtered bool
	Pager    page.Pager
}

// IsBusy reports whether a call that the page tells of is still to be made.
func (v logView) IsBusy() bool {
	return v.Enabled && (v.Failing || slices.ContainsFunc(v.Calls, func(call webhook.Call) bool { return call.State == webhook.Waiting }))
}

func (h handlers) show(r *page.Request) error { return h.showWithSecret(r, r.ID("id"), "") }

func (h handlers) showWithSecret(r *page.Request, id int64, secret string) error {
	endpoint, err := webhook.Get(r.Context(), h.db, id)
	if err != nil {
		return err
	}
	filter := webhook.LogFilter{Email: r.Field("q"), Undelivered: r.Checked("undelivered"), Before: r.Int("after")}
	calls, err := webhook.Log(r.Context(), h.db, id, filter, pageSize+1)
	if err != nil {
		return err
	}
	view := logView{Summary: endpoint, Secret: secret, Filtered: filter != webhook.LogFilter{}}
	view.Calls, view.Pager = page.Keyset(r, calls, pageSize, func(call webhook.Call) int64 { return call.ID })
	if r.Method == http.MethodPost { // A pager would link to this request's path, which takes only POST.
		view.Pager = page.Pager{}
	}
	for i, call := range view.Calls {
		var readable bytes.Buffer
		if err := json.Indent(&readable, []byte(call.Payload), "", "  "); err != nil {
			return err
		}
		view.Calls[i].Payload = readable.String()
	}
	return r.Render("webhooks/log", view)
}

func (h handlers) test(r *page.Request) error {
	answer, err := h.sender.Test(r.Context(), r.ID("id"), time.Now())
	if err != nil {
		return err
	}
	if !answer.Accepted() {
		return problem.Conflict("webhook.test_failed", "Outcome", answer.Outcome)
	}
	return r.Done(pathOf(r.ID("id")), "webhook.test_passed", "Outcome", answer.Outcome)
}

func (h handlers) retry(r *page.Request) error {
	if err := webhook.Retry(r.Context(), h.db, r.ID("id"), r.ID("call"), time.Now()); err != nil {
		return err
	}
	return r.Done(pathOf(r.ID("id")), "webhook.retrying")
}

func (h handlers) retryRefused(r *page.Request) error {
	count, err := webhook.RetryRefused(r.Context(), h.db, r.ID("id"), time.Now())
	if err != nil {
		return err
	}
	r.Flash(r.N("webhook.retrying_all", count))
	return r.Redirect(pathOf(r.ID("id")))
}
