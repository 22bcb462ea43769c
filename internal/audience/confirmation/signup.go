package confirmation

import (
	"cmp"
	"maps"
	"slices"

	"postlane/internal/audience/field"
)

// Signup is what one form has added to a request.
type Signup struct {
	FormID   int64                    `json:"form_id,omitempty"`
	ListIDs  []int64                  `json:"list_ids"`
	Fields   map[string]string        `json:"fields,omitempty"`
	Meanings map[string]field.Meaning `json:"meanings,omitempty"`
	Tags     []string                 `json:"tags,omitempty"`
	Consent  string                   `json:"consent,omitempty"` // The wording that was agreed to.
}

// ListIDs returns the lists of all its sign-ups.
func (r Request) ListIDs() (ids []int64) {
	for _, s := range r.Signups {
		ids = union(ids, s.ListIDs)
	}
	return ids
}

// takeIn adds a later request to r. Where they differ, the later one counts.
func (r *Request) takeIn(later Request) {
	r.FirstName, r.LastName = cmp.Or(later.FirstName, r.FirstName), cmp.Or(later.LastName, r.LastName)
	r.Language = cmp.Or(later.Language, r.Language)
	for _, s := range later.Signups {
		if i := slices.IndexFunc(r.Signups, func(earlier Signup) bool { return earlier.FormID == s.FormID && earlier.Consent == s.Consent }); i >= 0 {
			s = r.Signups[i].with(s)
			r.Signups = slices.Delete(r.Signups, i, i+1)
		}
		r.Signups = append(r.Signups, s)
	}
}

func (s Signup) with(later Signup) Signup {
	fields, meanings := map[string]string{}, map[string]field.Meaning{}
	for _, each := range []Signup{s, later} {
		maps.Copy(fields, each.Fields)
		for name := range each.Fields {
			meanings[name] = each.Meanings[name]
		}
	}
	s.ListIDs, s.Tags, s.Fields, s.Meanings = union(s.ListIDs, later.ListIDs), union(s.Tags, later.Tags), fields, meanings
	return s
}

func union[T cmp.Ordered](a, b []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
