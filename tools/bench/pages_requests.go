package main

import (
	"slices"
	"strings"
)

const (
	apiPrefix = "/api/v1"
	smtpRoute = "SMTP connect, sign in and submit"

	// The paths of what was made last.
	newList     = "/lists/${lists.id}"
	newContact  = "/contacts/${contacts.id}"
	newSegment  = "/segments/${segments.id}"
	newCampaign = "/campaigns/${campaigns.id}"
	newImport   = "/imports/${imports.id}"
)

// request may hold $names, which visitor.fill replaces. Its numbers are ids from the folder seed.
type request struct {
	route, body string
	fileField   string // If set, the form is multipart, and this field holds the file.
	file        []byte
	before      string // SQL that makes what the request uses up. It is not timed.
}

// script is requests that are repeated together, since each needs the one before.
type script []request

// group is one row of the report.
type group struct {
	name    string
	goal    target
	scripts []script
}

func (g group) routes() (routes []string) {
	for _, r := range slices.Concat(g.scripts...) {
		routes = append(routes, r.route)
	}
	return routes
}

// gets makes a script of each of the paths, which white space separates.
func gets(prefix, paths string) (scripts []script) {
	for path := range strings.FieldsSeq(paths) {
		scripts = append(scripts, script{{route: "GET " + prefix + path}})
	}
	return scripts
}

func call(method, path, body string) request {
	return request{route: method + " " + apiPrefix + path, body: body}
}

// groups are in an order in which what one reads has been made. Sending comes
// last, since it leaves work in the background.
func groups() []group {
	quick, counting, batched := atMost(100), atMost(200), atMost(500)
	return []group{
		{"API calls that change something", quick, changes()},
		{"API calls that read", quick, gets(apiPrefix, `
			/openapi.json /lists /lists/1 /contacts /contacts?list_id=1 /contacts?list_id=10&status=bounced /contacts?email=$address
			/contacts/$reader /contacts/$reader/data /contacts/$reader/consent /contacts/$reader/history /segments /segments/1 /suppressions
			/campaigns /campaigns/28 /campaigns/28/report /campaigns/30/preview /campaigns/30/attachments /layouts /templates /templates/receipt
			/templates/receipt/versions /templates/receipt/versions/1
			/deliveries /deliveries?status=failed /deliveries?status=waiting /deliveries?tag=reminder /deliveries?template=receipt /deliveries?key_id=1
			/deliveries?metadata=order=7 /deliveries?until=2020-01-01T00:00:00Z /deliveries?since=2020-01-01T00:00:00Z /deliveries?email=$address /deliveries/1 /messages/${deliveries.id} /imports/${imports.id} /imports/${imports.id}/rejected.csv`)},
		{"admin pages", quick, append(gets("", "/admin"), gets("/admin/", `
			campaigns campaigns?q=issue campaigns/28 campaigns/29?count=1 campaigns/28?count=1 campaigns/30/edit campaigns/30/preview
			campaigns/30/review campaigns/31/review contacts/fields/renewal lists lists/new lists/1 lists/10 lists/1?status=bounced lists/1?sort=name lists/5?sort=email
			lists/10?sort=name lists/1/edit contacts contacts?after=$reader contacts?sort=name contacts?sort=-email contacts?status=unsubscribed
			contacts/new contacts/$reader contacts/changes segments segments/time-zone segments/new segments/2 suppressions suppressions/new
			imports imports/new imports/${imports.id} templates templates/new templates/new?design=order campaigns/new designs designs/new designs/new?design=sale designs/sale/preview designs/sections.json templates/1 templates/1/preview
			templates/1/versions templates/1/versions/1 templates/1/versions/1/preview failures status account account/two-step`)...)},
		{"settings pages", quick, gets("/admin/settings/", `
			brand layouts layouts/new layouts/4 layouts/4/sample images images.json system-mails system-mails/reset system-mails/reset/preview
			languages languages/de sending bounces webhooks webhooks/new webhooks/1 webhooks/1/edit api-keys api-keys/new team team/1 audit`)},
		{"the delivery log and its filters", quick, append(gets("/admin/deliveries", `
			/1 ?state=sent ?state=failed ?state=waiting ?state=retrying ?state=skipped&reason=suppressed ?state=failed&reason=refused ?kind=message ?kind=invitation
			?campaign=7 ?campaign=7&state=failed ?q=$address`), gets("", "/admin/deliveries")...)},
		{"public pages", quick, append(gets("", `
			/ /subscribe /sign-in /sign-in/code /setup /forgot-password /preferences $preferences $unsubscribe $view $pixel $click
			/archive /archive/28 /archive/feed.xml /api/docs /readyz`), linkedPages()...)},
		{"searches for a name or an address", quick, append(gets("/admin/", `
			contacts?q=nobody contacts?q=chloe+muller contacts?q=martin contacts?q=$address campaigns/readers.json?q=mar`),
			gets(apiPrefix, "/contacts?q=nobody")...)},
		{"undoing an import", quick, []script{{{route: "POST " + apiPrefix + "/imports/1/undo", before: `
			UPDATE status_actions SET state = 'standing' WHERE id = (SELECT action_id FROM imports WHERE id = 1)`}}}},
		{"other searches", quick, gets("/admin/", `
			contacts?q=example contacts?tag=vip lists/2?q=martin lists/1?q=example suppressions?q=nobody deliveries?q=nobody deliveries?q=nobody&state=failed`)},
		{"counts of the fields' values", counting, append(gets("/admin/", "contacts/fields"), gets(apiPrefix, "/fields")...)},
		{"a field's preview, which reads each value", quick, gets("/admin/contacts/fields/", "renewal?count=1 city?type=number&count=1")},
		{"segment counts", counting, append(gets("/admin/", `
			segments/1/count segments/2/count segments/3/count segments/4/count segments/5/count segments/6/count segments/7/count
			segments/8/count segments/9/count segments/10/count segments/11/count segments/12/count segments/13/count segments/14/count
			contacts?segment=2 contacts?segment=5
			segments/count?match=all&group=0&subject=field:company&operator=contains&kind=text&value=12`),
			gets(apiPrefix, "/segments/1/count")...)},
		{"segment counts of a text with other conditions", counting, mixedCounts()},
		{"the people behind a report's figures", quick, reportPages()},
		{"reports of an A/B test, and the count of a resend", counting, comparisons()},
		{"counts of the review step", counting, gets("/admin/campaigns/", "30/review?count=1 31/review?count=1")},
		{"public forms", quick, publicForms()},
		{"sign-up forms, by API and by page", quick, signupForms()},
		{"forms that take a password", quick, passwordForms()},
		{"forms of the audience", quick, audienceForms()},
		{"changes to a field or the time zone, which look at each contact", quick, fieldChanges()},
		{"A/B tests, resends and feeds", quick, testsAndFeeds()},
		{"forms of campaigns and templates", quick, writingForms()},
		{"automations, by API and by form", quick, []script{automationCalls(), automationForms()}},
		{"pages, forms and calls of brands, layouts and posts", quick, brandPages()},
		{"calls of webhooks and of a set-up script", quick, setUpCalls()},
		{"upserts and bulk actions", quick, upsertCalls()},
		{"batches of 1,000 upserts", batched, upsertBatches()},
		{"forms of the settings", quick, settingsForms()},
		{"forms that make a DKIM key", target{}, keyForms()},
		{"uploads of 1 MB", quick, uploads()},
		{"sending by API and SMTP", quick, sends()},
		{"sending by form", quick, sendingForms()},
	}
}

func changes() []script {
	const segment = `{"name": "French $n", "rule": {"match": "all", "conditions": [{"subject": "language", "operator": "is", "value": "fr"}]}}`
	const template = `{"variants": [{"subject": "Receipt", "body": "Thank you, {{ name }}."}]}`
	return []script{
		{call("POST", "/lists", `{"name": "List of $n"}`), call("PATCH", newList, `{"public": true}`), call("DELETE", newList, "")},
		{call("POST", "/lists/10/imports", "email\nimported$n@example.org\nno address\n")},
		{
			call("POST", "/contacts", `{"email": "new$n@example.org", "list_ids": [1], "fields": {"city": "Oslo"}}`),
			call("PATCH", newContact, `{"tags": ["vip"]}`), call("POST", newContact+"/unsubscribe", `{}`), call("DELETE", newContact, ""),
		},
		{call("POST", "/lists/1/contacts", `{"email": "member$n@example.org"}`), call("POST", newContact+"/erase", "")},
		{call("POST", "/signups", `{"email": "signup$n@example.org", "list_ids": [1], "ip": "2001:db8:$n::1"}`)},
		{call("POST", "/segments", segment), call("PUT", newSegment, segment), call("DELETE", newSegment, "")},
		{call("POST", "/suppressions", `{"email": "$address"}`), call("DELETE", "/suppressions/$address", "")},
		{call("PUT", "/templates/receipt", template)},
		{
			call("PUT", "/templates/spare", template), call("PUT", "/templates/spare", `{"variants": [{"subject": "Receipt", "body": "Thanks."}]}`),
			call("POST", "/templates/spare/versions/1/restore", ""), call("DELETE", "/templates/spare", ""),
		},
		{call("POST", "/templates/receipt/preview", `{"data": {"name": "Ana"}}`)},
		{call("POST", "/campaigns/28/duplicate", "")},
		{call("POST", "/images", smallPicture())},
		{
			call("POST", "/campaigns", `{"name": "Draft $n", "subject": "Draft", "body": "Hello"}`), call("PATCH", newCampaign, `{"subject": "News"}`),
			call("POST", newCampaign+"/attachments?name=notes.txt", "Notes"), call("DELETE", newCampaign+"/attachments/${campaign_attachments.id}", ""),
			call("DELETE", newCampaign, ""),
		},
		{call("POST", "/messages", `{"to": "buyer$n@example.org", "subject": "Receipt", "text": "Thank you."}`)},
		{
			call("POST", "/messages/batch", `{"messages": [{"to": "buyer$n@example.org", "cc": "books@example.com", "subject": "Soon", "text": "Tomorrow.",
				"tags": ["reminder"], "metadata": {"order": $n}, "send_at": "`+tomorrow()+`"}]}`),
			call("POST", "/messages/${deliveries.id}/cancel", ""),
		},
		{call("POST", "/bounces", "From: ana@example.org\r\nSubject: Away\r\n\r\nBack on Monday.\r\n")},
	}
}

// smallPicture is a GIF of one pixel. The uploads time a large image.
func smallPicture() string {
	return "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"
}

func sends() []script {
	return []script{
		{{route: smtpRoute, body: "From: news@example.com\r\nTo: buyer@example.org\r\nSubject: Receipt\r\n\r\nThank you.\r\n"}},
		{call("POST", "/messages?", `{"to": "buyer$n@example.org", "template": "receipt", "data": {"name": "Ana"}}`)},
		{call("POST", "/campaigns/30/test", `{"to": ["tester$n@example.org"]}`)},
		{retryable(call("POST", "/deliveries/$failed/retry", ""))},
		{
			call("POST", "/campaigns?&", `{"name": "Stuck $n", "subject": "News", "list_ids": [1], "body": "Hello"}`),
			stuck(call("GET", newCampaign+"?", "")),
			call("POST", "/deliveries/${deliveries.id}/cancel", ""), call("POST", newCampaign+"/give-up", ""),
		},
		{
			call("POST", "/campaigns?", `{"name": "Issue $n", "subject": "News", "list_ids": [1], "format": "markdown", "body": "Hello"}`),
			call("POST", newCampaign+"/schedule", `{"at": "2099-01-01T00:00:00Z"}`), call("POST", newCampaign+"/unschedule", ""),
			call("POST", newCampaign+"/send", ""), call("POST", newCampaign+"/pause", ""),
			call("POST", newCampaign+"/resume", ""), call("POST", newCampaign+"/cancel", ""),
		},
	}
}

// retryable makes $failed a mail that may be retried.
func retryable(r request) request {
	r.before = `UPDATE deliveries SET reason = 'attempts_used', finished_at = now() WHERE id = $failed`
	return r
}

// stuck pauses the newest campaign with 100 mails left.
func stuck(r request) request {
	r.before = `
		UPDATE campaigns SET status = 'paused', started_at = now(), fanned_out = true WHERE id = ${campaigns.id};
		INSERT INTO deliveries (stream_id, contact_id, kind, priority, address)
		SELECT ${campaigns.id}, id, 'newsletter', 0, email FROM contacts ORDER BY id DESC LIMIT 100`
	return r
}

func exports() group {
	return group{scripts: []script{
		{{route: "POST /admin/contacts/export"}}, {call("GET", "/lists/2/contacts.csv", "")},
		{{route: "POST /admin/campaigns/28/export"}}, {call("GET", "/campaigns/21/deliveries.csv", "")},
		{{route: "POST /admin/suppressions/export"}},
	}}
}

func retryAll() request { return call("POST", "/deliveries/retry", "{}") }

type sameCall struct{ work, ours, theirs string }

func sameCalls() []sameCall {
	return []sameCall{
		{"first page of contacts", "/admin/contacts", "/api/subscribers?per_page=50"},
		{"first page of a list", "/admin/lists/1", "/api/subscribers?per_page=50&list_id=1"},
		{"search of contacts", "/admin/contacts?q=nobody", "/api/subscribers?per_page=50&search=nobody"},
		{"contacts by a custom field", "/admin/contacts?segment=2", "/api/subscribers?per_page=50&query=attribs-%3E%3E%27city%27%3D%27Besan%C3%A7on%27"},
		{"contacts by a number", "/admin/contacts?segment=5", "/api/subscribers?per_page=50&query=(attribs-%3E%3E%27orders%27)::numeric%3E30"},
		{"lists with their sizes", "/admin/lists", "/api/lists"},
		{"dashboard", "/admin", "/api/dashboard/counts"},
		{"campaigns with their counts", "/admin/campaigns", "/api/campaigns?per_page=50&no_body=true"},
	}
}

// mixedCounts pairs a tag with a text that few, some or all contacts have.
func mixedCounts() (scripts []script) {
	for _, text := range []string{"nobody", "mail7", "example"} {
		for _, match := range []string{"all", "any"} {
			scripts = append(scripts, gets("/admin/segments/count?", "value="+text+"&match="+match+
				"&group=0&subject=email&operator=contains&kind=text&group=0&subject=tag&operator=is&kind=tag&value=vip")...)
		}
	}
	return scripts
}
