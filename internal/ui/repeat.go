package ui

import "postlane/internal/page"

// GoOn leads to the page that shows what an action did. It says so if a second
// click or another tab had left nothing to change.
func GoOn(r *page.Request, path string, changed bool, err error) error {
	if err != nil {
		return err
	}
	if !changed {
		r.Flash(r.T("campaign.done_already"))
	}
	return r.Redirect(path)
}

// Confirm is GoOn with a message for an action that did change something.
func Confirm(r *page.Request, path, message string, changed bool, err error) error {
	if changed && err == nil {
		r.Flash(message)
	}
	return GoOn(r, path, changed, err)
}
