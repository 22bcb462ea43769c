package page

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"time"

	"postlane/internal/access/account"
	"postlane/internal/writing/plaintext"
)

const (
	sessionCookie = "postlane_session"
	attemptCookie = "postlane_sign_in"
	flashCookie   = "postlane_flash"
)

// SessionSecret is the secret of the browser's session, or empty.
func (r *Request) SessionSecret() string { return r.cookie(sessionCookie) }

// SetSessionSecret gives the browser a session. An empty secret takes it away.
func (r *Request) SetSessionSecret(secret string) {
	r.setCookie(sessionCookie, secret, account.SessionLifetime)
}

// SetSignInAttempt leaves values in the browser while it visits the sign-in provider.
func (r *Request) SetSignInAttempt(values url.Values) {
	r.setCookie(attemptCookie, values.Encode(), 15*time.Minute)
}

// TakeSignInAttempt returns those values, once.
func (r *Request) TakeSignInAttempt() url.Values {
	values, _ := url.ParseQuery(r.cookie(attemptCookie))
	r.setCookie(attemptCookie, "", 0)
	return values
}

// SignedIn returns who is signed in, if anyone.
func (r *Request) SignedIn() (account.Person, error) {
	return account.SignedIn(r.Context(), r.site.db, r.SessionSecret(), time.Now())
}

// ContactID is the contact who is signed in, or 0.
func (r *Request) ContactID() (int64, error) {
	person, err := r.SignedIn()
	return person.ContactID, err
}

// Flash leaves a message of success for the next page.
func (r *Request) Flash(text string) {
	const fitsInCookie = 700
	text = plaintext.Excerpt(text, fitsInCookie)
	r.setCookie(flashCookie, base64.RawURLEncoding.EncodeToString([]byte(text)), time.Minute)
}

func (r *Request) takeFlash() string {
	text, _ := base64.RawURLEncoding.DecodeString(r.cookie(flashCookie))
	if len(text) == 0 || r.IsScripted() { // A live refresh must not use it up.
		return ""
	}
	r.setCookie(flashCookie, "", 0)
	return string(text)
}

// cookieName adds the strictest prefix that the base URL allows. It keeps plain
// http, and with __Host- sibling domains too, from planting the cookie.
func (s *Site) cookieName(name string) string {
	switch {
	case !s.isHTTPS():
		return name
	case s.base.Path == "":
		return "__Host-" + name
	}
	return "__Secure-" + name
}

func (r *Request) cookie(name string) string {
	cookie, err := r.Cookie(r.site.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (r *Request) setCookie(name, value string, lifetime time.Duration) {
	cookie := &http.Cookie{
		Name: r.site.cookieName(name), Value: value, Path: cmp.Or(r.site.Path(""), "/"), MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: r.site.isHTTPS(), SameSite: http.SameSiteLaxMode,
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(r.W, cookie)
}
