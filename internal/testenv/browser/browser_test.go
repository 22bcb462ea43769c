package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

// Other tests trust the browser to notice these faults, so it must.
func TestFaultsAreNoticedAndRefusedFormsAreNot(t *testing.T) {
	pages := http.NewServeMux()
	pages.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><form method="post"><input name="who" value="old"><button>Save</button></form>`)
	})
	pages.HandleFunc("POST /{$}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'")
		w.WriteHeader(http.StatusUnprocessableEntity)
		fmt.Fprintf(w, `<!doctype html><p style="color: red">%d bytes</p><img src="/gone.png">`, len(r.FormValue("who")))
	})
	site := httptest.NewServer(pages)
	defer site.Close()

	b := New(t)
	b.Open(site.URL)
	b.Fill("[name=who]", "Zoé")
	if status := b.Press("Save"); status != http.StatusUnprocessableEntity {
		t.Errorf("status = %d, want 422", status)
	}
	b.WaitText("p", "4 bytes")
	b.Screenshot("browser")

	var faults []string
	for deadline := time.Now().Add(patience); len(faults) < 2 && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		b.mu.Lock()
		faults, b.faults = append(faults, b.faults...), nil
		b.mu.Unlock()
	}
	all := strings.Join(faults, "\n")
	if len(faults) != 2 || !strings.Contains(all, "Content Security Policy") || !strings.Contains(all, "gone.png answered 404") {
		t.Errorf("want the inline style and the missing image, got:\n%s", all)
	}
}

func TestAClickReachesItsElementOnceWhenThePageMoves(t *testing.T) {
	b := New(t)
	for _, move := range []string{
		`addEventListener("mousedown", () => (other.hidden = false))`,
		`other.style = "position: fixed; inset: 0; width: 100%"; other.hidden = false; setTimeout(() => other.remove(), 300)`,
	} {
		b.Open("about:blank")
		Eval[bool](b, `
			document.body.innerHTML = '<div><button id="other" hidden>Press</button></div><button id="meant">Press</button>';
			window.clicked = [];
			addEventListener("click", ({ target }) => clicked.push(target.id));`+move+`; true`)
		b.Click("#meant")
		if got := Eval[string](b, `clicked.join()`); got != "meant" {
			t.Errorf("after %s, the clicks went to %q", move, got)
		}
	}
}

func TestStepsWaitUntilAPageHasLoadedAndItsScriptsHaveRun(t *testing.T) {
	pages := http.NewServeMux()
	pages.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `<!doctype html><a href="/next">Next</a>`) })
	pages.HandleFunc("GET /next", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><p>Arrived</p><input><script type="module" src="/late.js"></script>`)
	})
	pages.HandleFunc("GET /late.js", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(500 * time.Millisecond)
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprint(w, `document.querySelector("input").value = "filled"`)
	})
	site := httptest.NewServer(pages)
	defer site.Close()

	b := New(t)
	b.Open(site.URL)
	b.Click("a")
	b.WaitText("p", "Arrived")
	if got := b.Value("input"); got != "filled" {
		t.Errorf("the field holds %q", got)
	}
}
