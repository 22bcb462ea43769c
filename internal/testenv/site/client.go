package site

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"time"

	"postlane/internal/access/account"
	"postlane/internal/access/staff"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
)

// Client is one browser's worth of cookies. It follows redirects within the site.
type Client struct {
	Member staff.Member // Zero unless it comes from As.
	Header http.Header  // Sent with every request.
	Cookie *http.Cookie // The session that it began with, for a real browser.

	site *Site
	http *http.Client
}

// Visitor returns a client that is not signed in.
func (s *Site) Visitor() *Client {
	jar, err := cookiejar.New(nil)
	testenv.Must(s.tb, err)
	stayOnSite := func(next *http.Request, via []*http.Request) error {
		if next.URL.Host != via[0].URL.Host || len(via) > 10 {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return &Client{Header: http.Header{}, site: s, http: &http.Client{Jar: jar, CheckRedirect: stayOnSite}}
}

// As returns a client that is signed in as ROLE@example.com.
func (s *Site) As(role staff.Role) *Client {
	s.tb.Helper()
	ctx := s.tb.Context()
	address, err := email.Parse(string(role) + "@example.com")
	testenv.Must(s.tb, err)
	member, err := staff.ByAddress(ctx, s.DB, address)
	if problem.Is(err, problem.KindNotFound) {
		member, err = staff.Add(ctx, s.DB, address, role)
		testenv.Must(s.tb, err)
		_, err = s.DB.Exec(ctx, `UPDATE staff SET password_hash = 'matches no password' WHERE id = $1`, member.ID)
	}
	testenv.Must(s.tb, err)
	client := s.signedIn(account.Person{StaffID: member.ID})
	client.Member = member
	return client
}

// AsContact returns a client that is signed in as a contact.
func (s *Site) AsContact(id int64) *Client {
	s.tb.Helper()
	_, err := s.DB.Exec(s.tb.Context(), `
		INSERT INTO contact_passwords SELECT id, email_key, 'matches no password' FROM contacts WHERE id = $1
		ON CONFLICT DO NOTHING`, id)
	testenv.Must(s.tb, err)
	return s.signedIn(account.Person{ContactID: id})
}

func (s *Site) signedIn(person account.Person) *Client {
	s.tb.Helper()
	session, err := account.StartSession(s.tb.Context(), s.DB, person, time.Now())
	testenv.Must(s.tb, err)
	address, err := url.Parse(s.URL)
	testenv.Must(s.tb, err)
	client := s.Visitor()
	client.Cookie = &http.Cookie{Name: "postlane_session", Value: session.Secret, Path: BasePath}
	client.http.Jar.SetCookies(address, []*http.Cookie{client.Cookie})
	return client
}

// Get opens a path, or an absolute address of the site.
func (c *Client) Get(path string) Response {
	c.site.tb.Helper()
	return c.Do(http.MethodGet, path, "", nil)
}

// Post submits a form, given as pairs of a name and a value.
func (c *Client) Post(path string, fields ...string) Response {
	c.site.tb.Helper()
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return c.Do(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

// Upload submits a form with a file after its other fields.
func (c *Client) Upload(path, field, filename string, content []byte, fields ...string) Response {
	tb := c.site.tb
	tb.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for i := 0; i < len(fields); i += 2 {
		testenv.Must(tb, form.WriteField(fields[i], fields[i+1]))
	}
	file, err := form.CreateFormFile(field, filename)
	testenv.Must(tb, err)
	_, err = file.Write(content)
	testenv.Must(tb, err)
	testenv.Must(tb, form.Close())
	return c.Do(http.MethodPost, path, form.FormDataContentType(), &body)
}

// Do sends any request.
func (c *Client) Do(method, path, contentType string, body io.Reader) Response {
	tb := c.site.tb
	tb.Helper()
	request, err := http.NewRequestWithContext(tb.Context(), method, c.site.URL+strings.TrimPrefix(path, c.site.URL), body)
	testenv.Must(tb, err)
	request.Header = c.Header.Clone()
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	answer, err := c.http.Do(request)
	testenv.Must(tb, err)
	defer answer.Body.Close()
	content, err := io.ReadAll(answer.Body)
	testenv.Must(tb, err)
	response := Response{
		Status: answer.StatusCode, Header: answer.Header, Body: string(content),
		Path: strings.TrimPrefix(answer.Request.URL.RequestURI(), BasePath), tb: tb,
	}
	response.checkPage()
	return response
}
