package main

// brandPages are the pages, forms and calls of brands, layouts and posts.
func brandPages() []script {
	const (
		newBrand  = "/brands/${brands.id}"
		newLayout = "/layouts/${layouts.id}"
		brandForm = "/admin/settings/brand/${brands.id}"
		postPage  = "/admin" + newCampaign + "/post"
		typed     = "name=Brand+$n&from=brand%40example.org&color=%23204080&background=%23f4f4f4"
	)
	return []script{
		{
			call("POST", "/brands", `{"name": "Brand $n", "from": "brand@example.org"}`), call("GET", "/brands", ""), call("GET", newBrand, ""),
			call("PATCH", newBrand, `{"track": true}`), call("DELETE", newBrand, ""),
		},
		{
			{route: "GET /admin/settings/brand/new"}, {route: "POST /admin/settings/brand/new", body: typed},
			{route: "GET " + brandForm}, {route: "GET " + brandForm + "/sample"}, {route: "POST " + brandForm + "/delete"},
		},
		{
			call("POST", "/layouts", `{"name": "Plain $n", "html": "<html><body>{{ content }}</body></html>"}`), call("GET", newLayout, ""),
			call("PATCH", newLayout, `{"name": "Plainer $n"}`), call("DELETE", newLayout, ""),
		},
		{
			call("POST", "/campaigns?&", `{"subject": "Post $n", "body": "Hello"}`), call("POST", newCampaign+"/publish", ""),
			call("GET", newCampaign+"/post", ""), {route: "GET /sitemap.xml"}, {route: "GET " + postPage},
			{route: "POST " + postPage, body: "title.en=Title+$n"}, {route: "POST " + postPage + "/withdraw"},
		},
	}
}
