package page_test

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
	"postlane/internal/testenv/site"
	"postlane/internal/writing/content"
)

func form(r *page.Request) error { return r.Render("account/forgot", nil) }

func echo(r *page.Request) error { return r.JSON(r.Field("email")) }

func TestProblemGetsItsStatusAndStandsBesideItsField(t *testing.T) {
	s := site.New(t)
	for i, c := range []struct {
		err    error
		status int
		where  string
	}{
		{problem.Invalid("email", "page.bad_form"), 422, `id="email-error"`},
		{problem.TooLarge("not_on_the_page", "page.bad_form"), 413, "notice bad"},
		{fmt.Errorf("wrapped: %w", problem.Conflict("page.bad_form")), 409, "notice bad"},
		{problem.Forbidden("page.bad_form"), 403, "notice bad"},
		{problem.NotFound("page.bad_form"), 404, "notice bad"},
		{problem.TooMany("page.bad_form"), 429, "notice bad"},
	} {
		path, refuse := fmt.Sprint("/", i), func(*page.Request) error { return c.err }
		s.Public.Post(path, page.Form(refuse, form))
		s.Public.Get(path, refuse)
		visitor := s.Visitor()
		shown := visitor.Post(path, "email", `"><b>`).Want(c.status, c.where, `value="&#34;&gt;&lt;b&gt;"`)
		if count := strings.Count(shown.Body, "arrived damaged"); count != 1 {
			t.Errorf("%v is shown %d times", c.err, count)
		}
		visitor.Get(path+"?lang=fr").Want(c.status, "arrivé abîmé")
		visitor.Header.Set("Accept", "application/json")
		visitor.Post(path).Want(c.status, `{"message":"Le formulaire`)
	}
}

func TestFaultIsLoggedWithoutThePathAndNotShown(t *testing.T) {
	var log strings.Builder
	s, err := page.New(testenv.Config(t), testenv.DB(t), slog.New(slog.NewTextHandler(&log, nil)))
	testenv.Must(t, err)
	s.Get("/error/{token}", func(*page.Request) error { return errors.New("inner detail") })
	s.Get("/panic/{token}", func(*page.Request) error { panic("inner detail") })
	for _, path := range []string{"/error/", "/panic/"} {
		log.Reset()
		answer := httptest.NewRecorder()
		s.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path+"s3cret", nil))
		if answer.Code != 500 || strings.Contains(answer.Body.String(), "inner detail") {
			t.Errorf("%s: %d %s", path, answer.Code, answer.Body)
		}
		if !strings.Contains(log.String(), "inner detail") || !strings.Contains(log.String(), path+"{token}") || strings.Contains(log.String(), "s3cret") {
			t.Errorf("%s: log = %s", path, &log)
		}
	}
}

func TestFormsFromOtherSitesAreRefusedUnlessExempt(t *testing.T) {
	s := site.New(t)
	s.Public.Post("/guarded", echo)
	s.Public.Post("/open", echo, page.CrossOrigin)
	for header, value := range map[string]string{"Sec-Fetch-Site": "same-site", "Origin": "https://example.org"} {
		visitor := s.Visitor()
		visitor.Header.Set(header, value)
		visitor.Post("/guarded").Want(403, "another site")
		visitor.Post("/open").Want(200)
	}
}

func TestInputPastALimitOrNotTextIsRefused(t *testing.T) {
	s := site.New(t)
	s.Public.Post("/small", echo, page.MaxBody(2048))
	s.Public.Get("/{any}", echo)
	visitor, large := s.Visitor(), strings.Repeat("x", 4096)
	visitor.Post("/small", "email", " é ").Want(200, `"é"`)
	visitor.Upload("/small", "file", "a.csv", []byte{0, 0xff}, "email", "é").Want(200, `"é"`)
	visitor.Post("/small", "email", large).Want(413, "The limit is 2 KB.")
	visitor.Upload("/small", "file", "a.csv", []byte(large)).Want(413)
	unknownLength := io.MultiReader(strings.NewReader("email=" + large))
	visitor.Do(http.MethodPost, "/small", "application/x-www-form-urlencoded", unknownLength).Want(413)
	visitor.Do(http.MethodPost, "/small", "multipart/form-data; boundary=x", strings.NewReader("cut")).Want(422, "damaged")
	visitor.Post("/small", "email", "a\x00b").Want(422, "not UTF-8")
	visitor.Upload("/small", "file", "a.csv", nil, "email", "\xe9").Want(422, "not UTF-8")
	visitor.Get("/page?q=%ff").Want(422)
	visitor.Get("/%00").Want(422)
}

func TestForwardedAddressIsBelievedOnlyFromAConfiguredProxy(t *testing.T) {
	for _, c := range []struct{ proxies, forwarded, want string }{
		{"", "192.0.2.1", "127.0.0.1"},
		{"10.0.0.0/8", "192.0.2.1", "127.0.0.1"},
		{"127.0.0.0/8", "", "127.0.0.1"},
		{"127.0.0.0/8,10.0.0.0/8", "198.51.100.9, 192.0.2.1, 10.0.0.2", "192.0.2.1"},
		{"127.0.0.0/8", "2001:db8::1:2", "2001:db8::"},
	} {
		s, err := page.New(testenv.Config(t, "POSTLANE_TRUSTED_PROXIES="+c.proxies), nil, testenv.Log(t))
		testenv.Must(t, err)
		s.Get("/", func(r *page.Request) error { return r.JSON(r.ClientNetwork()) })
		request, answer := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		request.RemoteAddr = "127.0.0.1:4000"
		request.Header.Set("X-Forwarded-For", c.forwarded)
		if s.ServeHTTP(answer, request); answer.Body.String() != `"`+c.want+`"` {
			t.Errorf("%+v: client = %s", c, answer.Body)
		}
	}
}

func TestCookiesAreAsStrictAsTheBaseURLAllows(t *testing.T) {
	for base, want := range map[string]string{
		"http://localhost:8080":     "postlane_session=s; Path=/; Max-Age=2592000; HttpOnly; SameSite=Lax",
		"https://example.com":       "__Host-postlane_session=s; Path=/; Max-Age=2592000; HttpOnly; Secure; SameSite=Lax",
		"https://example.com/mail/": "__Secure-postlane_session=s; Path=/mail; Max-Age=2592000; HttpOnly; Secure; SameSite=Lax",
	} {
		s, err := page.New(testenv.Config(t, "POSTLANE_BASE_URL="+base), nil, testenv.Log(t))
		testenv.Must(t, err)
		s.Post("/in", func(r *page.Request) error {
			r.SetSessionSecret("s")
			return r.Redirect("/admin")
		})
		// As from a proxy that has rewritten the Host header.
		request, answer := httptest.NewRequest(http.MethodPost, "http://backend"+s.Path("/in"), nil), httptest.NewRecorder()
		request.Header.Set("Origin", strings.TrimSuffix(base, "/mail/"))
		s.ServeHTTP(answer, request)
		if got := answer.Header().Get("Set-Cookie"); got != want || answer.Header().Get("Location") != s.Path("/admin") {
			t.Errorf("%s: %v", base, answer.Header())
		}
	}
}

func TestPagesAreGuardedAndAssetsCachedUnderTheBasePath(t *testing.T) {
	s := site.New(t)
	s.Public.Get("/", form)
	s.Public.Get("/form", form)
	brand, err := content.GetBrand(t.Context(), s.DB, content.FirstBrand)
	testenv.Must(t, err)
	brand.Name, brand.Color = "Bo's <Tea>", "#00aa55"
	_, err = content.SaveBrand(t.Context(), s.DB, staff.Operator(), brand)
	testenv.Must(t, err)

	visitor := s.Visitor()
	visitor.Get("/form/?a=b").Want(200)
	visitor.Get("//example.org/").Want(404)
	visitor.Get("box/").Want(404)
	if wrong := visitor.Post("/form").Want(405, "Go back"); wrong.Header.Get("Allow") != "GET" {
		t.Errorf("headers = %v", wrong.Header)
	}
	home := visitor.Get("").Want(200, "Bo&#39;s &lt;Tea&gt;", "/00aa55.css")
	policy := home.Header.Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "default-src 'self'") || strings.Contains(policy, "unsafe") || home.Header.Get("Cache-Control") != "no-store" {
		t.Errorf("headers = %v", home.Header)
	}
	for _, path := range regexp.MustCompile(`/static/[^"#]+`).FindAllString(home.Body, -1) {
		if asset := visitor.Get(path).Want(200); !strings.Contains(asset.Header.Get("Cache-Control"), "immutable") {
			t.Errorf("%s: %v", path, asset.Header)
		}
	}
	if stale := visitor.Get("/static/0ld/app.css").Want(200); stale.Header.Get("Cache-Control") != "no-store" {
		t.Errorf("an asset of another version is cached: %v", stale.Header)
	}
}

func TestFlashShowsOnceAndNotToALiveRefresh(t *testing.T) {
	s := site.New(t)
	s.Public.Get("/form", form)
	s.Public.Post("/act", func(r *page.Request) error {
		r.Flash("Saved; «é» <b>" + strings.Repeat("𝄞", 5000))
		return nil
	})
	visitor := s.Visitor()
	if cookie := visitor.Post("/act").Header.Get("Set-Cookie"); len(cookie) > 4096 {
		t.Errorf("a cookie of %d bytes", len(cookie))
	}
	visitor.Header.Set("X-Requested-With", "fetch")
	visitor.Get("/form").Without("Saved")
	visitor.Header.Del("X-Requested-With")
	visitor.Get("/form").Want(200, "Saved; «é» &lt;b&gt;")
	visitor.Get("/form").Without("Saved")
}

func TestLanguageFollowsChoiceThenReaderThenBrowser(t *testing.T) {
	s := site.New(t)
	s.Public.Get("/form", form)
	s.Public.Get("/english-reader", func(r *page.Request) error {
		r.Prefer("en")
		return form(r)
	})
	visitor := s.Visitor()
	visitor.Get("/form").Want(200, `<html lang="en">`)
	visitor.Header.Set("Accept-Language", "fi, fr-CH;q=0.8, en;q=0.5")
	visitor.Get("/form").Want(200, `<html lang="fr">`)
	visitor.Get("/english-reader").Want(200, `<html lang="en">`)
	visitor.Get("/form?lang=fr")
	visitor.Get("/english-reader").Want(200, `<html lang="fr">`)
}

func TestFailedDownloadNeverPassesForAWholeFile(t *testing.T) {
	s := site.New(t)
	s.Public.Get("/file", func(r *page.Request) error {
		return r.Download("é \"a\"\r\n.csv", "text/csv", func(w io.Writer) error {
			_, err := w.Write(make([]byte, r.Int("size")))
			if r.Checked("fail") {
				return problem.NotFound("page.not_found")
			}
			return err
		})
	})
	whole := s.Visitor().Get("/file?size=100000").Want(200)
	if name := whole.Header.Get("Content-Disposition"); len(whole.Body) != 100000 || name != "attachment; filename*=utf-8''%C3%A9%20%22a%22%0D%0A.csv" {
		t.Errorf("%d bytes as %s", len(whole.Body), name)
	}
	if early := s.Visitor().Get("/file?size=10&fail=on").Want(404); early.Header.Get("Content-Disposition") != "" {
		t.Error("an error page is offered as the file")
	}
	late, err := http.Get(s.URL + "/file?size=100000&fail=on")
	testenv.Must(t, err)
	defer late.Body.Close()
	if _, err := io.ReadAll(late.Body); err == nil {
		t.Error("half a file arrived without an error")
	}
}

func TestPagingKeepsTheQuery(t *testing.T) {
	s := site.New(t)
	s.Public.Get("/rows", func(r *page.Request) error {
		return r.Sandboxed(fmt.Append(nil, r.Offset(50), r.Pages(true), r.Here("sort", "name")))
	})
	s.Visitor().Get("/rows?q=a%26b&page=3").Want(200, "100 {/mail/rows?q=a%26b /mail/rows?page=2&q=a%26b /mail/rows?page=4&q=a%26b}/mail/rows?q=a%26b&sort=name")
	s.Visitor().Get("/rows?page=-1").Want(200, "0 {  /mail/rows?page=2}")
	s.Visitor().Get("/rows?page=9223372036854775807").Want(200, "838860750 ")
}
