package preferences

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"postlane/internal/confirmation"
	"postlane/internal/link"
	"postlane/internal/page"
	"postlane/internal/privacy"
	"postlane/internal/problem"
)

// visit is a reader, and the way by which they came.
type visit struct {
	privacy.Reader
	Base       string // the path of their preferences
	SignedIn   bool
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
		if errors.Is(err, errNotSignedIn) {
			if r.URL.Path != "/preferences" || r.Method == http.MethodPost {
				return r.Redirect("/preferences")
			}
			return h.askForAddress(r)
		} else if err != nil {
			return r.Refuse(err, h.askForAddress) // Whoever has a dead link can ask for another.
		}
		r.Prefer(v.Language)
		return act(r, v)
	}
}

func proven(act action) action {
	return func(r *page.Request, v visit) error {
		if !v.Proven {
			return problem.Forbidden("reader.needs_proof")
		}
		return act(r, v)
	}
}

func (h handlers) bySession(r *page.Request) (visit, error) {
	id, err := r.ContactID()
	if err != nil {
		return visit{}, err
	} else if id == 0 {
		return visit{}, errNotSignedIn
	}
	reader, err := privacy.SignedIn(r.Context(), h.db, id, r.BrandID())
	return visit{Reader: reader, Base: "/preferences", SignedIn: true}, err
}

func (h handlers) byMailedLink(r *page.Request) (visit, error) {
	secret := r.PathValue("secret")
	reader, err := privacy.OpenLink(r.Context(), h.db, secret, time.Now())
	return visit{Reader: reader, Base: confirmation.Access.Path() + secret}, err
}

func (h handlers) byNewsletter(r *page.Request) (visit, error) {
	recipient, err := h.recipient(r)
	if err != nil {
		return visit{}, err
	}
	if recipient.ContactID == 0 {
		return visit{}, problem.NotFound("reader.test_link")
	}
	reader, err := privacy.Addressee(r.Context(), h.db, recipient)
	if err == nil && reader.ID == 0 {
		err = problem.NotFound("reader.gone")
	}
	return visit{Reader: reader, Base: newsletterBase(r), campaignID: recipient.CampaignID}, err
}

func (h handlers) recipient(r *page.Request) (link.Recipient, error) {
	recipient, ok := h.links.ReadUnsubscribe(r.PathValue("token"))
	if !ok {
		return recipient, problem.NotFound("reader.broken_link")
	}
	return recipient, nil
}

func newsletterBase(r *page.Request) string { return "/preferences/" + r.PathValue("token") }

// Address is masked for a visitor who may have been forwarded the link.
func (v visit) Address() string {
	if v.Proven {
		return v.Email
	}
	mailbox, _ := utf8.DecodeRuneInString(v.Email)
	return string(mailbox) + "•••" + v.Email[max(strings.LastIndexByte(v.Email, '@'), 0):]
}
