package page

import (
	"bytes"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"sync"

	"postlane/internal/platform/locale"
	"postlane/web"
)

// Shell is what the admin's layout shows around a page.
type Shell struct {
	Menu       []MenuSection
	Tabs       []MenuLink // The pages that share this one's link in the menu.
	InSettings bool       // Menu is that of the settings.
	Banner     string     // Why sending has stopped.
	MailpitURL string
}

// MenuSection is a group of links. Its title, a catalog id, may be empty.
type MenuSection struct {
	Title string
	Links []MenuLink
}

// MenuLink is one entry of the navigation. Its label is a catalog id.
type MenuLink struct {
	Path, Icon, Label string
	Current           bool
}

// frame is the dot of a layout.
type frame struct {
	View      any
	Content   template.HTML
	Brand     brand
	Shell     Shell
	Languages []Choice // Those that the visitor can switch to.
	Flash     string
	Refusal   string // Unless it stands beside its field.
	// RefusedFrom is the path of the page whose form was refused, if one was.
	RefusedFrom string
}

// Bare leaves out the brand's header and footer, for a page in another site's frame.
func (r *Request) Bare() { r.isBare = true }

// Preview makes a member's request a bare page, as readers get it in a language.
func (r *Request) Preview(lang locale.Lang) {
	r.Shell, r.isBare, r.language.forTeam = nil, true, false
	r.Speak(lang)
}

// Render answers with the page web/templates/NAME.html in its layout.
func (r *Request) Render(name string, view any) error { return r.render(r.status(), name, view) }

// Fragment answers with one block of a page, without the layout.
func (r *Request) Fragment(name, block string, view any) error {
	return r.site.templates.use(name, r, func(page *renderer) error {
		body, err := page.execute(block, view)
		if err == nil {
			r.write(r.status(), htmlType, body)
		}
		return err
	})
}

func (r *Request) status() int {
	if r.refusal == nil {
		return http.StatusOK
	}
	status, _ := outcome(r.refusal.Kind)
	return status
}

func (r *Request) render(status int, name string, view any) error {
	return r.site.templates.use(name, r, func(page *renderer) error {
		// The content goes first: only then is it known whether a field showed the refusal.
		content, err := page.execute("content", view)
		if err != nil {
			return err
		}
		layout, around := "layout-public", frame{View: view, Content: template.HTML(content), Brand: brand{r.Brand()}, Flash: r.takeFlash()}
		if r.refusal != nil && !page.refusalShown {
			around.Refusal = r.explain(r.refusal)
		}
		if r.refusal != nil && r.Method == http.MethodPost {
			around.RefusedFrom = r.Previous()
		}
		switch {
		case r.Shell != nil:
			layout, around.Shell = "layout-admin", r.Shell()
		case r.isBare:
			layout = "layout-bare"
		case r.Method == http.MethodGet && !r.language.isFixed:
			around.Languages = NamedLanguages(r.offeredLanguages())
		}
		body, err := page.execute(layout, around)
		if err == nil {
			r.write(status, htmlType, body)
		}
		return err
	})
}

// renderer is a parsed page whose functions read the request being served.
// html/template binds functions before execution, so each request borrows a
// renderer of its own.
type renderer struct {
	template     *template.Template
	r            *Request
	refusalShown bool
}

func (p *renderer) execute(block string, data any) ([]byte, error) {
	var out bytes.Buffer
	if err := p.template.ExecuteTemplate(&out, block, data); err != nil {
		// Not wrapped: a problem inside a template is a fault of ours.
		return nil, fmt.Errorf("render: %s", err.Error())
	}
	return out.Bytes(), nil
}

// templates keeps idle renderers by page name. A sync.Pool would drop them at
// each collection, and parsing costs more than rendering.
type templates struct {
	mu   sync.Mutex
	idle map[string][]*renderer
}

const maxIdleRenderers = 8

func (t *templates) use(name string, r *Request, work func(*renderer) error) error {
	page, err := t.take(name)
	if err != nil {
		return err
	}
	page.r, page.refusalShown = r, false
	err = work(page)
	page.r = nil
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.idle[name]) < maxIdleRenderers {
		t.idle[name] = append(t.idle[name], page)
	}
	return err
}

func (t *templates) take(name string) (*renderer, error) {
	t.mu.Lock()
	idle := t.idle[name]
	if len(idle) == 0 {
		t.mu.Unlock()
		return parse(name)
	}
	defer t.mu.Unlock()
	t.idle[name] = idle[:len(idle)-1]
	return idle[len(idle)-1], nil
}

// parse reads a page after the shared parts and those of its area, which are
// the files whose names start with "_".
func parse(name string) (*renderer, error) {
	files, _ := fs.Glob(web.Files, "templates/"+path.Dir(name)+"/_*.html")
	files = append(append([]string{"templates/shared/_*.html"}, files...), "templates/"+name+".html")
	page := &renderer{}
	var err error
	if page.template, err = template.New("").Funcs(page.functions()).ParseFS(web.Files, files...); err != nil {
		return nil, fmt.Errorf("parse page %s: %w", name, err)
	}
	return page, nil
}
