package preferences

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/privacy"
	"postlane/internal/page"
	"postlane/internal/platform/link"
	"postlane/internal/platform/problem"
)

// visit is a reader, and the way by which they came.
type visit struct {
	privacy.Reader
	Base       string // the path of their preferences
	SignedIn   bool
	proof      string // the secret of their mailed link or their session
	campaignID int64
}

type (
	entrance func(*page.Request) (visit, error)
	action   func(*page.Request, visit) error
)

var errNotSignedIn = errors.New("no contact is signed in")

func (h handlers) enter(find entrance, act action) page.Handler {
	return func(r *page.Request) error {
		v, err := find(r)
		if v.BrandID != 0 {
			err = cmp.Or(r.ShowAs(v.BrandID), err)
		}
		if errors.Is(err, errNotSignedIn) || problem.Is(err, problem.KindNotFound) {
			return h.turnAway(r, v, err)
		} else if err != nil {
			return err
		}
		r.Prefer(v.Language)
		return act(r, v)
	}
}

// turnAway answers a visitor whose link or session opens nothing. They can ask for a new link.
func (h handlers) turnAway(r *page.Request, v visit, reason error) error {
	isAtHome := r.URL.Path == "/preferences" && r.Method != http.MethodPost
	if v.proof != "" && !isAtHome {
		if isErased, err := contact.IsErasedBy(r.Context(), h.db, v.proof); err != nil {
			return err
		} else if isErased {
			return r.Render("reader/erased", nil)
		}
	}
	switch {
	case r.Method == http.MethodPost:
		return r.Redirect(v.Base + "?unsent=1")
	case isAtHome:
		return h.askForAddress(r)
	case errors.Is(reason, errNotSignedIn):
		return r.Redirect(v.Base)
	}
	return r.Refuse(reason, h.askForAddress)
}

func proven(act action) action {
	return func(r *page.Request, v visit) error {
		if !v.Proven {
			return problem.Forbidden("reader.needs_proof")
		}
		return act(r, v)
	}
}

func (h handlers) bySession(r *page.Request) (v visit, err error) {
	v = visit{Base: "/preferences", SignedIn: true, proof: r.SessionSecret()}
	id, err := r.ContactID()
	if err != nil || id == 0 {
		return v, cmp.Or(err, errNotSignedIn)
	}
	v.Reader, err = privacy.SignedIn(r.Context(), h.db, id, r.BrandID())
	return v, err
}

func (h handlers) byMailedLink(r *page.Request) (v visit, err error) {
	v = visit{Base: confirmation.Access.Path() + url.PathEscape(r.PathValue("secret")), proof: r.PathValue("secret")}
	v.Reader, err = privacy.OpenLink(r.Context(), h.db, v.proof, time.Now())
	return v, err
}

func (h handlers) byNewsletter(r *page.Request) (visit, error) {
	recipient, err := h.recipient(r)
	v := visit{Base: newsletterBase(r), campaignID: recipient.CampaignID}
	if err != nil {
		return v, err
	}
	if recipient.ContactID == 0 {
		return v, problem.NotFound("reader.test_link")
	}
	switch v.Reader, err = privacy.Addressee(r.Context(), h.db, recipient); {
	case err != nil || v.Email != "":
		return v, err
	case v.IsErased:
		return v, problem.NotFound("reader.gone")
	}
	return v, problem.NotFound("reader.link_outlived")
}

func (h handlers) recipient(r *page.Request) (link.Recipient, error) {
	recipient, ok := h.links.ReadUnsubscribe(r.PathValue("token"))
	if !ok {
		return recipient, problem.NotFound("reader.broken_link")
	}
	return recipient, nil
}

func newsletterBase(r *page.Request) string {
	return "/preferences/" + url.PathEscape(r.PathValue("token"))
}

// Address is masked for a visitor who may have been forwarded the link.
func (v visit) Address() string {
	if v.Proven {
		return v.Email
	}
	mailbox, _ := utf8.DecodeRuneInString(v.Email)
	return string(mailbox) + "•••" + v.Email[max(strings.LastIndexByte(v.Email, '@'), 0):]
}
