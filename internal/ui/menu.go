package ui

import (
	"net/http"
	"slices"
	"strings"

	"postlane/internal/page"
)

const (
	homePath     = "/admin"
	settingsPath = "/admin/settings"
	statusPath   = "/admin/status"
)

// mainMenu takes its link to the templates, which leads to the first tab that a member may open.
func mainMenu(templates page.MenuLink) []page.MenuSection {
	return []page.MenuSection{
		{Links: []page.MenuLink{
			{Path: homePath, Icon: "home", Label: "nav.dashboard"},
			{Path: "/admin/campaigns", Icon: "send", Label: "nav.campaigns"},
			{Path: "/admin/automations", Icon: "branch", Label: "nav.automations"},
			{Path: templates.Path, Icon: "file", Label: "nav.templates", Current: templates.Current},
		}},
		{Title: "nav.audience", Links: []page.MenuLink{
			{Path: "/admin/contacts", Icon: "users", Label: "nav.contacts"},
			{Path: "/admin/lists", Icon: "list", Label: "nav.lists"},
			{Path: "/admin/segments", Icon: "filter", Label: "nav.segments"},
			{Path: "/admin/forms", Icon: "user-plus", Label: "form.forms"},
			{Path: "/admin/imports", Icon: "upload", Label: "nav.imports"},
			{Path: "/admin/suppressions", Icon: "ban", Label: "nav.suppressions"},
		}},
		{Title: "nav.delivery", Links: []page.MenuLink{
			{Path: "/admin/deliveries", Icon: "mail", Label: "nav.deliveries"},
			{Path: "/admin/failures", Icon: "alert", Label: "nav.failures"},
			{Path: statusPath, Icon: "activity", Label: "nav.status"},
		}},
	}
}

// templateTabs are the kinds of mail that are written once and used again.
func templateTabs() []page.MenuLink {
	return []page.MenuLink{
		{Path: "/admin/designs", Label: "editor.designs"},
		{Path: "/admin/settings/layouts", Label: "nav.layouts"},
		{Path: "/admin/templates", Label: "nav.transactional"},
		{Path: "/admin/settings/system-mails", Label: "nav.system_mails"},
	}
}

func settingsMenu() []page.MenuSection {
	return []page.MenuSection{
		{Title: "nav.design", Links: []page.MenuLink{
			{Path: "/admin/settings/brand", Icon: "palette", Label: "nav.brand"},
			{Path: "/admin/settings/images", Icon: "image", Label: "nav.images"},
			{Path: "/admin/settings/languages", Icon: "globe", Label: "texts.languages"},
		}},
		{Title: "nav.connections", Links: []page.MenuLink{
			{Path: "/admin/settings/sending", Icon: "server", Label: "nav.sending"},
			{Path: "/admin/settings/bounces", Icon: "bounce", Label: "nav.bounces"},
			{Path: "/admin/settings/webhooks", Icon: "webhook", Label: "nav.webhooks"},
			{Path: "/admin/settings/api-keys", Icon: "key", Label: "nav.api_keys"},
		}},
		{Title: "nav.access", Links: []page.MenuLink{
			{Path: "/admin/settings/team", Icon: "users", Label: "nav.team"},
			{Path: "/admin/settings/audit", Icon: "shield", Label: "nav.audit"},
		}},
	}
}

// navigation returns a page's menu and tabs.
func (a *Admin) navigation(r *page.Request) (shell page.Shell) {
	tabs := a.allowed(r, templateTabs())
	var templates page.MenuLink
	if len(tabs) > 0 {
		templates = page.MenuLink{Path: tabs[0].Path, Current: slices.ContainsFunc(tabs, func(tab page.MenuLink) bool { return tab.Current })}
	}
	if len(tabs) > 1 && slices.ContainsFunc(tabs, func(tab page.MenuLink) bool { return tab.Path == r.URL.Path }) {
		shell.Tabs = tabs
	}
	if shell.InSettings = isUnder(r.URL.Path, settingsPath) && !templates.Current; shell.InSettings {
		shell.Menu = a.offer(r, settingsMenu())
	} else {
		shell.Menu = a.offer(r, mainMenu(templates))
	}
	return shell
}

// allowed keeps the links that the member may open, and marks the current one.
func (a *Admin) allowed(r *page.Request, links []page.MenuLink) []page.MenuLink {
	links = slices.DeleteFunc(links, func(link page.MenuLink) bool {
		return !r.Member.Role.Includes(a.LeastRole(http.MethodGet, link.Path))
	})
	for i, link := range links {
		links[i].Current = link.Current || r.URL.Path == link.Path || link.Path != homePath && isUnder(r.URL.Path, link.Path)
	}
	return links
}

func (a *Admin) offer(r *page.Request, menu []page.MenuSection) []page.MenuSection {
	for i, section := range menu {
		menu[i].Links = a.allowed(r, section.Links)
	}
	return slices.DeleteFunc(menu, func(section page.MenuSection) bool { return len(section.Links) == 0 })
}

func (a *Admin) openSettings(r *page.Request) error {
	if menu := a.offer(r, settingsMenu()); len(menu) > 0 {
		return r.Redirect(menu[0].Links[0].Path)
	}
	return r.Redirect("/admin/account")
}

func isUnder(path, parent string) bool { return strings.HasPrefix(path, parent+"/") }
