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

func mainMenu() []page.MenuSection {
	return []page.MenuSection{
		{Links: []page.MenuLink{
			{Path: homePath, Icon: "home", Label: "nav.dashboard"},
			{Path: "/admin/campaigns", Icon: "send", Label: "nav.campaigns"},
			{Path: "/admin/automations", Icon: "branch", Label: "nav.automations"},
			{Path: "/admin/templates", Icon: "file", Label: "nav.templates"},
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

func settingsMenu() []page.MenuSection {
	return []page.MenuSection{
		{Title: "nav.design", Links: []page.MenuLink{
			{Path: "/admin/settings/brand", Icon: "palette", Label: "nav.brand"},
			{Path: "/admin/settings/layouts", Icon: "layout", Label: "nav.layouts"},
			{Path: "/admin/settings/images", Icon: "image", Label: "nav.images"},
			{Path: "/admin/settings/system-mails", Icon: "mail", Label: "nav.system_mails"},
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

// offer keeps the links that the member may open, and marks the current one.
func (a *Admin) offer(r *page.Request, menu []page.MenuSection) []page.MenuSection {
	for i, section := range menu {
		links := slices.DeleteFunc(section.Links, func(link page.MenuLink) bool {
			return !r.Member.Role.Includes(a.LeastRole(http.MethodGet, link.Path))
		})
		for j, link := range links {
			links[j].Current = r.URL.Path == link.Path || link.Path != homePath && isUnder(r.URL.Path, link.Path)
		}
		menu[i].Links = links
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
