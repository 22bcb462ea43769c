package signin

import (
	"strings"
	"time"

	"postlane/internal/access/account"
	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

// A known address costs a commit more than an unknown one. The answer waits
// this long for both; the mail does not wait for it.
const evenAnswerTime = 10 * time.Millisecond

// A person asks for a reset once or twice. A client that asks more often is busy.
const personalResetsPerHour = 3

const askedPath = "/forgot-password/sent"

type askedView struct {
	MailpitURL string
	Lifetime   time.Duration
	Delayed    bool
	LateEvery  time.Duration
}

func (h handlers) forgotForm(r *page.Request) error { return r.Render("account/forgot", nil) }

func (h handlers) requestReset(r *page.Request) error {
	now := time.Now()
	address, err := email.Parse(r.Field("email"))
	if err != nil {
		return err
	}
	busy := !h.recentResets.Allow(r.ClientNetwork(), now)
	delayed, err := h.resets.Request(r.Context(), account.ResetRequest{Address: address, Lang: r.Wanted(), BrandID: r.BrandID(), BusyClient: busy}, now)
	if err != nil {
		return err
	}
	time.Sleep(time.Until(now.Add(evenAnswerTime)))
	if delayed {
		return r.Redirect(askedPath + "?delayed=1")
	}
	return r.Redirect(askedPath)
}

func (h handlers) showAsked(r *page.Request) error {
	return r.Render("account/asked", askedView{MailpitURL: h.mailpitURL, Lifetime: account.ResetLifetime, Delayed: r.Checked("delayed"), LateEvery: account.LateEvery})
}

type linkView struct {
	Email        string
	IsInvitation bool
	SetsPassword bool
	Provider     bool // The person can use single sign-on.
}

func (h handlers) linkForm(r *page.Request) error {
	link, err := h.accounts.ReadLink(r.Context(), r.PathValue("secret"), time.Now())
	isInvitation := strings.HasPrefix(r.URL.Path, account.InvitationPath)
	if problem.Is(err, problem.KindNotFound) && isInvitation {
		return r.Refuse(problem.NotFound("account.dead_invitation"), h.showSignIn)
	}
	if problem.Is(err, problem.KindNotFound) {
		return r.Refuse(err, h.forgotForm)
	}
	if err != nil {
		return err
	}
	return r.Render("account/new-password", linkView{
		Email: link.Email, IsInvitation: isInvitation, SetsPassword: link.SetsPassword,
		Provider: h.accounts.Ways().Provider && (isInvitation || !link.SetsPassword),
	})
}

func (h handlers) useLink(r *page.Request) error {
	profile := staff.Profile{Name: r.Field("name")}
	session, err := h.accounts.UseLink(r.Context(), r.PathValue("secret"), r.FormValue("password"), profile, time.Now())
	if err != nil {
		return err
	}
	r.Flash(r.T("account.password_set"))
	return h.enter(r, session)
}
