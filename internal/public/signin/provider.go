package signin

import (
	"net/url"
	"time"

	"postlane/internal/page"
	"postlane/internal/platform/problem"
)

// goToProvider answers with a page that leads on by itself. A plain redirect would be blocked:
// browsers apply the Content-Security-Policy to a form's redirects, and it allows no other site.
func (h handlers) goToProvider(r *page.Request) error {
	target, secret, err := h.accounts.BeginAtProvider(r.Context())
	if err != nil {
		return explain(r, err)
	}
	r.SetSignInAttempt(url.Values{"secret": {secret}, "next": {r.Field("next")}, "time_zone": {r.Field("time_zone")}})
	r.W.Header().Set("Refresh", "0; url="+target)
	return r.Render("account/to-provider", target)
}

func (h handlers) returnFromProvider(r *page.Request) error {
	attempt := r.TakeSignInAttempt()
	r.Form, r.PostForm = attempt, attempt // The rest of the sign-in goes on as if its form had just been sent.
	session, err := h.accounts.FinishAtProvider(r.Context(), attempt.Get("secret"), r.URL.Query(), time.Now())
	if err != nil {
		return explain(r, err)
	}
	return h.enter(r, session)
}

// explain logs a fault for the operator, and keeps the member on the sign-in page.
func explain(r *page.Request, err error) error {
	if _, isProblem := problem.As(err); isProblem {
		return err
	}
	r.Report(err)
	return problem.Conflict("sso.failed")
}
