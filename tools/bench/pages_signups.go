package main

const newForm = "/forms/${forms.id}"

func signupForms() []script {
	const (
		settings = "name=Blog&list_ids=1&question=first_name&question=city&question=orders&consent=I+agree.&tags=blog"
		answers  = "email=reader$n@example.org&fields.city=Oslo&fields.orders=3&consent=1"
	)
	get := func(path string) request { return request{route: "GET " + path} }
	submit := form(newForm, answers)
	submit.before = "UPDATE confirmations SET created_at = created_at - interval '2 days' WHERE created_at > now() - interval '1 day'" // Past the flood limits.
	return []script{
		{
			call("POST", "/forms", `{"name": "Form $n", "list_ids": [1], "questions": [{"field": "city"}]}`), call("GET", "/forms", ""),
			call("GET", newForm, ""), call("PATCH", newForm, `{"title": "News"}`), call("DELETE", newForm, ""),
		},
		{call("PUT", "/brands/1/reader-fields", `{"questions": [{"field": "city"}]}`), call("GET", "/brands/1/reader-fields", "")},
		{
			get("/admin/forms/new"), adminForm("/forms/preview", settings), adminForm("/forms/new", settings),
			get("/admin/forms"), get("/admin" + newForm), get("/admin" + newForm + "/edit"), adminForm(newForm+"/edit", "revision=1&"+settings),
			get(newForm), get(newForm + "/frame"), submit, adminForm(newForm+"/delete", ""),
		},
		{get("/admin/forms/preferences/1"), adminForm("/forms/preferences/1", "")},
		{{route: "POST /admin/settings/languages/de", body: "reader.save=Sichern", before: "DELETE FROM translations"}},
	}
}
