package upgrade

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// answers reads all that the API shows of what is stored: each listing, and each
// path of each of its items.
func (i *installation) answers() map[string]json.RawMessage {
	answers := map[string]json.RawMessage{}
	for listing, paths := range map[string]string{
		"/lists": "/lists/#", "/segments": "/segments/# /segments/#/count", "/suppressions": "", "/layouts": "", "/templates": "",
		"/contacts": "/contacts/# /contacts/#/consent", "/deliveries": "/deliveries/#",
		"/campaigns": "/campaigns/# /campaigns/#/report /campaigns/#/attachments",
	} {
		listing += "?limit=1000"
		answers[listing] = i.call("GET "+listing, "")
		var page struct{ Items []struct{ ID int64 } }
		i.must(json.Unmarshal(answers[listing], &page))
		for _, item := range page.Items {
			for path := range strings.FieldsSeq(strings.ReplaceAll(paths, "#", fmt.Sprint(item.ID))) {
				answers[path] = i.call("GET "+path, "")
			}
		}
	}
	for _, path := range []string{"/imports/1", "/imports/2", "/templates/receipt", "/deliveries?status=retrying", "/contacts?list_id=1", "/contacts?q=kuche"} {
		answers[path] = i.call("GET "+path, "")
	}
	return answers
}

// reworded is what today's answers say in other words.
var reworded = strings.NewReplacer("The campaign was cancelled", "Cancelled before it was sent", `"100,5"`, `"100.5"`)

func (i *installation) checkAnswers(before map[string]json.RawMessage) {
	for path, earlier := range before {
		if lost := lostFrom([]byte(reworded.Replace(string(earlier))), i.call("GET "+path, "")); lost != "" {
			i.t.Errorf("%s: %s", path, lost)
		}
	}
}

// lostFrom names the first value of an earlier JSON answer that a later one has
// lost or changed. The later one may have more keys.
func lostFrom(earlier, later json.RawMessage) string {
	var was, is map[string]json.RawMessage
	var wasItems, items []json.RawMessage
	switch {
	case json.Unmarshal(earlier, &was) == nil && json.Unmarshal(later, &is) == nil:
		for key, value := range was {
			if lost := lostFrom(value, is[key]); lost != "" {
				return "." + key + lost
			}
		}
	case json.Unmarshal(earlier, &wasItems) == nil && json.Unmarshal(later, &items) == nil && len(items) == len(wasItems):
		for n, value := range wasItems {
			if lost := lostFrom(value, items[n]); lost != "" {
				return fmt.Sprintf("[%d]%s", n, lost)
			}
		}
	case !bytes.Equal(earlier, later):
		return fmt.Sprintf(" was %.400s, and is %.400s", earlier, later)
	}
	return ""
}

// reference is what a client relies on in an OpenAPI document.
type reference struct {
	Paths map[string]map[string]struct {
		Parameters  []struct{ Name string }
		RequestBody body
		Responses   map[string]body
	}
	Components struct{ Schemas map[string]*schema }
}

type body struct {
	Content map[string]struct{ Schema *schema }
}

type schema struct {
	Ref        string `json:"$ref"`
	Properties map[string]*schema
	Items      *schema
	Enum       []json.RawMessage
}

// names lists every call, with its parameters and each field and value that it takes or gives.
func (r reference) names() (names []string) {
	var walk func(name string, s *schema, depth int)
	walk = func(name string, s *schema, depth int) {
		if s == nil || depth > 12 { // A schema may hold itself.
			return
		}
		names = append(names, name)
		walk(name, r.Components.Schemas[strings.TrimPrefix(s.Ref, "#/components/schemas/")], depth+1)
		walk(name, s.Items, depth+1)
		for property, inner := range s.Properties {
			walk(name+"."+property, inner, depth+1)
		}
		for _, value := range s.Enum {
			names = append(names, name+"="+string(value))
		}
	}
	for path, methods := range r.Paths {
		for method, call := range methods {
			name := method + " " + path
			for _, parameter := range call.Parameters {
				names = append(names, name+" ?"+parameter.Name)
			}
			walk(name+" takes ", call.RequestBody.Content["application/json"].Schema, 0)
			for status, response := range call.Responses {
				names = append(names, name+" gives "+status)
				walk(name+" gives "+status, response.Content["application/json"].Schema, 0)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// checkReference looks for what the released /api/docs listed and today's lacks.
func (i *installation) checkReference(released json.RawMessage) {
	var was, is reference
	i.must(json.Unmarshal(released, &was))
	i.must(json.Unmarshal(i.call("GET /openapi.json", ""), &is))
	earlier, later := was.names(), is.names()
	if !slices.Contains(earlier, "post /messages takes .attachments.content_id") {
		i.t.Fatalf("the released reference has only %q", earlier)
	}
	for _, name := range earlier {
		if _, found := slices.BinarySearch(later, name); !found {
			i.t.Errorf("the API has lost: %s", name)
		}
	}
}
