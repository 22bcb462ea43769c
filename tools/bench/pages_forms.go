package main

import (
	"bytes"
	"image"
	"image/png"
	"math/rand/v2"
	"strings"

	"postlane/internal/testenv/programs"
)

// A letter of 10 KB, as the editor's form holds it.
var draftForm = "revision=${campaigns.revision}&name=Draft&format=markdown&list_ids=1&language=en&subject=News&body=" +
	strings.Repeat("The+harbour+road+[reopens](https://example.org/articles/1)+for+{{+first_name+}}.%0A%0A", 125)

func form(path, body string) request { return request{route: "POST " + path, body: body} }

func adminForm(path, body string) request { return form("/admin"+path, body) }

// withLink makes $link the secret of a mail to a contact, dated back so that it
// counts against no limit. The purpose is "reset", "subscribe" or "access".
func withLink(r request, purpose, contactID string) request {
	r.before = `
		WITH made AS (
			INSERT INTO confirmations (purpose, email, email_key, first_name, last_name, language, list_ids, signups, ip, network, created_at, expires_at)
			SELECT '` + purpose + `', email, email_key, '', '', 'en', '{2}', '[{"list_ids": [2]}]', '', '', now() - interval '2 days', now() + '1 hour' FROM contacts WHERE id = ` + contactID + ` RETURNING id
		) INSERT INTO confirmation_links SELECT sha256('$link'), id FROM made`
	if purpose == "reset" {
		r.before = `
			WITH made AS (
				INSERT INTO password_requests (contact_id, email_key, budgeted, language, created_at, expires_at)
				SELECT id, email_key, false, 'en', now(), now() + '1 hour' FROM contacts WHERE id = ` + contactID + ` RETURNING id
			) INSERT INTO password_links SELECT sha256('$link'), id FROM made`
	}
	return r
}

func linkedPages() []script {
	page := func(path, purpose string) script {
		return script{withLink(request{route: "GET " + path}, purpose, "$reader")}
	}
	return []script{
		page("/reset-password/$link", "reset"), page("/invitation/$link", "reset"), page("/confirm/$link", "subscribe"),
		page("/my-data/$link", "access"), page("/my-data/$link/erase", "access"),
	}
}

func publicForms() []script {
	return []script{
		{form("/subscribe", "email=form$n@example.org&list_ids=1")},
		{form("/forgot-password", "email=nobody$n@example.org")},
		{form("$unsubscribe", ""), form("$preferences", "list_ids=1")},
		{withLink(form("/my-data/$link/leave", ""), "access", "$mailed")},
		{form("/preferences/link", "email=nobody$n@example.org"), form("$preferences/link", "")},
		{withLink(form("/my-data/$link/data", ""), "access", "$reader")},
		{withLink(form("/confirm/$link", ""), "subscribe", "$mailed")},
		{withLink(form("/my-data/$link/erase", ""), "access", "$mailed")},
	}
}

func passwordForms() []script {
	return []script{
		{signIn()},
		{withLink(form("/reset-password/$link", "password=a+new+password"), "reset", "$reader"), form("/sign-out", "")},
		{adminForm("/account/password", "current_password="+programs.AdminPassword+"&password="+programs.AdminPassword)},
	}
}

func signIn() request {
	return form("/sign-in", "email="+programs.AdminEmail+"&password="+programs.AdminPassword)
}

func audienceForms() []script {
	const rule = "name=French+$n&match=all&group=0&subject=language&operator=is&kind=language&value=fr"
	return []script{
		{adminForm("/lists", "name=List+of+$n"), adminForm(newList+"/edit", "name=List+of+$n&public=1"), adminForm(newList+"/delete", "")},
		{
			adminForm("/contacts/new", "email=typed$n@example.org&list_ids=1"),
			adminForm(newContact, "email=typed$n@example.org&first_name=Ana&tags=vip"),
			adminForm(newContact+"/subscribe", "list_ids=2"), adminForm(newContact+"/unsubscribe", "list_ids=2"), adminForm(newContact+"/delete", ""),
		},
		{adminForm("/contacts/$mailed/erase", "")},
		{adminForm("/contacts/$reader/export", "")},
		{adminForm("/contacts", "ids=$reader&change=tag&tags=tag$n"), adminForm("/lists/1", "ids=$reader&change=language&language=fr")},
		{
			adminForm("/lists/1?", "ids=$reader&change=unsubscribe&list_id=1"), adminForm("/lists/1?q=", "ids=$reader&change=move&list_id=2&confirmed=1"),
			adminForm("/contacts/changes/${status_actions.id}/undo", ""),
		},
		{adminForm("/segments/new", rule), adminForm(newSegment, rule), adminForm(newSegment+"/delete", "")},
		{adminForm("/suppressions", "addresses=$address&reason=manual"), adminForm("/suppressions/remove", "email=$address")},
		{adminForm("/imports/new", "list_id=10&pasted=pasted$n@example.org"), adminForm(newImport, "0=subscribed&0.0=email&start=yes"), adminForm(newImport+"/rejected.csv", "")},
	}
}

func fieldChanges() []script {
	return []script{
		{adminForm("/contacts/new-field", "name=typed&type=date"), adminForm("/contacts/fields/typed", "type=number"), adminForm("/contacts/fields", "field=typed")},
		{call("PUT", "/fields/seats", `{"type": "number"}`), call("DELETE", "/fields/seats", "")},
		{adminForm("/segments/time-zone", "time_zone=UTC")},
	}
}

func writingForms() []script {
	const template = "revision=${message_templates.revision}&name=welcome-$n&format=markdown&language=en&subject=Welcome&body=Hello"
	const design, newDesign = "revision=1&name=Letter+$n&format=markdown&body=Hello", "/designs/${saved_designs.id}"
	const newTemplate = "/templates/${message_templates.id}"
	return []script{
		{
			adminForm("/campaigns", ""), adminForm(newCampaign+"/edit", draftForm), adminForm(newCampaign+"/preview", draftForm),
			adminForm(newCampaign+"/ahead", "revision=${campaigns.revision}&send_ahead=1"), adminForm(newCampaign+"/delete", ""),
		},
		{adminForm("/campaigns/28/archive", "shown=1")},
		{adminForm("/designs", "kind=design&name=Design+$n&format=markdown&body=Hello"), adminForm(newDesign+"/delete", "")},
		{
			adminForm("/designs/new", design), {route: "GET /admin" + newDesign}, adminForm(newDesign, design+"+again"), adminForm(newDesign+"/preview", design),
			adminForm("/designs/test", design+"&test_to=tester$n@example.org"), adminForm(newDesign+"/delete", ""),
		},
		{
			adminForm("/templates/new", template), adminForm(newTemplate, template+"+again"), adminForm(newTemplate+"/preview", template),
			adminForm(newTemplate+"/versions/1/restore", ""),
			adminForm(newTemplate+"/test", template+"&test_to=tester$n@example.org"), adminForm(newTemplate+"/delete", ""),
		},
	}
}

func settingsForms() []script {
	const (
		brand   = "name=News&address=Harbour+Road&color=%23204080&background=%23f4f4f4"
		layout  = "revision=${layouts.revision}&name=Layout+$n&layout=<html><body>{{+content+}}</body></html>"
		wording = "subject=Your+password&body=[Choose+one]({{+reset_url+}})"
		hook    = "url=$site/healthz&events=mail.failed"
	)
	setting := func(path, body string) request { return adminForm("/settings"+path, body) }
	return []script{
		{adminForm("/account", "name=Admin&language=en&time_zone=Europe/Paris")},
		{setting("/brand", brand), setting("/brand/preview", brand)},
		{
			setting("/layouts/new", layout), setting("/layouts/preview", layout), setting("/layouts/${layouts.id}", layout),
			setting("/layouts/1/default", ""), setting("/layouts/${layouts.id}/delete", ""),
		},
		{
			setting("/system-mails/reset", wording+"&then=overwrite"), setting("/system-mails/reset/preview", wording),
			setting("/system-mails/reset/test", wording+"&test_to=tester$n@example.org"),
		},
		{setting("/bounces/providers/ses/on", ""), setting("/bounces/providers/ses/off", "")},
		{setting("/api-keys", "name=Shop+$n&scopes=send&priority=2"), setting("/api-keys/${api_keys.id}/revoke", "")},
		{
			setting("/webhooks/new", hook), setting("/webhooks/${webhook_endpoints.id}/edit", "revision=1&"+hook),
			setting("/webhooks/${webhook_endpoints.id}/secret", ""), setting("/webhooks/${webhook_endpoints.id}/delete", ""),
		},
		{
			setting("/team", "email=editor$n@example.org&role=editor"), setting("/team/${staff.id}/invitation", ""), setting("/team/${staff.id}", "role=viewer"),
			setting("/team/${staff.id}/two-step/off", ""), setting("/team/${staff.id}/remove", ""),
		},
	}
}

func keyForms() []script {
	return []script{{
		adminForm("/settings/sending/keys", "domain=example.com&selector=key$n"), adminForm("/settings/sending/keys/${dkim_keys.id}/delete", ""),
	}}
}

func uploads() []script {
	upload := func(path, body, field string, file []byte) request {
		r := adminForm(path, body)
		r.fileField, r.file = field, file
		return r
	}
	picture := noisyPicture()
	return []script{
		{upload("/settings/images", "", "file", picture), adminForm("/settings/images/${images.id}/delete", "")},
		{adminForm("/campaigns?", ""), upload(newCampaign+"/edit?", draftForm, "attachments", picture)},
		{upload("/imports/new?", "list_id=10", "file", new(postlane).contacts(18_000)), adminForm(newImport+"/cancel", "")},
	}
}

// noisyPicture is a PNG of 1 MB, since noise does not compress.
func noisyPicture() []byte {
	picture := image.NewGray(image.Rect(0, 0, 1000, 1000))
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix) // It cannot fail,
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // and nor can writing to memory.
	return file.Bytes()
}

func sendingForms() []script {
	const revision = "revision=${campaigns.revision}"
	return []script{
		{retryable(adminForm("/deliveries/$failed/retry", ""))},
		{
			adminForm("/campaigns/30/duplicate", ""), adminForm(newCampaign+"/test", "test_to=tester$n@example.org"),
			adminForm(newCampaign+"/edit/test", draftForm+"&test_to=tester$n@example.org"),
			adminForm(newCampaign+"/schedule", revision+"&at=2099-01-01T09:00&zone=Europe/Paris"), adminForm(newCampaign+"/unschedule", ""),
			adminForm(newCampaign+"/send", revision), adminForm(newCampaign+"/pause", ""),
			adminForm(newCampaign+"/resume", ""), adminForm(newCampaign+"/cancel", ""),
		},
	}
}
