package page

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-chi/chi/v5/middleware"

	"postlane/internal/access/staff"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
)

// Request is one request for a page, and the means to answer it.
type Request struct {
	*http.Request
	W      http.ResponseWriter
	Lang   locale.Lang
	Zone   *time.Location
	Member staff.Member // Zero on public pages.
	// Shell gives the admin's frame. Without it the page is a public one.
	Shell func() Shell

	site     *Site
	brand    *content.Brand                    // Nil for the first brand, until it is needed.
	branding func() (*content.Branding, error) // Nil until it is needed.
	picked   locale.Lang                       // By this browser's user, on one of our pages.
	language languageChoice
	isBare   bool             // The page is for another site's frame.
	refusal  *problem.Problem // Of the form that is being shown again.
}

func (s *Site) newRequest(w http.ResponseWriter, request *http.Request, forTeam bool) *Request {
	r := &Request{Request: request, W: w, Zone: time.UTC, site: s, language: languageChoice{forTeam: forTeam}}
	r.readPickedLanguage()
	return r
}

// ActAs makes this the request of a member, in their language and time zone.
func (r *Request) ActAs(member staff.Member) {
	r.Member, r.language.forTeam = member, true
	if member.Lang != "" {
		r.Speak(member.Lang)
	} else {
		r.chooseLanguage()
	}
	if zone, err := time.LoadLocation(member.TimeZone); err == nil {
		r.Zone = zone
	}
}

// Client is the IP address that the request comes from.
func (r *Request) Client() string { return middleware.GetClientIP(r.Context()) }

// ClientNetwork is the Network that the request comes from.
func (r *Request) ClientNetwork() string { return Network(middleware.GetClientIPAddr(r.Context())) }

// Here is this page's address with some parameters changed, given as pairs of a
// name and a value. An empty value removes one. Paging starts afresh.
func (r *Request) Here(changes ...string) string {
	query := r.URL.Query()
	query.Del(pageParameter)
	query.Del(afterParameter)
	for i := 0; i+1 < len(changes); i += 2 {
		if query.Del(changes[i]); changes[i+1] != "" {
			query.Set(changes[i], changes[i+1])
		}
	}
	return r.Path(withQuery(r.URL.EscapedPath(), query))
}

// Previous is the path and query of the page of ours that the user came from, or empty.
func (r *Request) Previous() string {
	from, err := url.Parse(r.Referer())
	if err != nil || from.Scheme != r.site.base.Scheme || from.Host != r.site.base.Host {
		return ""
	}
	if path, isOurs := strings.CutPrefix(from.RequestURI(), r.site.Path("/")); isOurs {
		return "/" + path
	}
	return ""
}

func withQuery(path string, query url.Values) string {
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// IsScripted reports whether a page's script asks, rather than the user.
func (r *Request) IsScripted() bool {
	return r.Header.Get("X-Requested-With") == "fetch" || r.wantsJSON()
}
