package segment_test

import (
	"slices"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/segment"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
)

// A condition is refused with a problem, or else PostgreSQL can count by it.
func FuzzCondition(f *testing.F) {
	pool := testenv.DB(f)
	types := field.Types()
	values := map[string]string{"text": "100%", "number": "12.5", "date": "2026-03-25", "boolean": "yes"}
	for _, t := range types {
		testenv.Must(f, contact.CreateField(f.Context(), pool, staff.Operator(), string(t), t))
	}
	must(contact.Create(f.Context(), pool, address("ana"), contact.Profile{Fields: values}, nil, byStaff))
	subjects := segment.Subjects()
	for i, value := range []string{`100%_\`, "-12.5", "0000-02-29", "9223372036854775807", "36500", "1e99"} {
		f.Add(uint8(slices.Index(subjects, segment.OnField)), uint8(i), uint8(0), value)
	}
	f.Fuzz(func(t *testing.T, subject, fieldType, operator uint8, value string) {
		typ := types[int(fieldType)%len(types)]
		c := segment.Condition{Subject: subjects[int(subject)%len(subjects)], Field: string(typ), Value: value}
		operators := c.Subject.Operators(typ)
		c.Operator = operators[int(operator)%len(operators)]
		cleaned, err := c.Clean()
		if _, refused := problem.As(err); refused {
			return
		}
		testenv.Must(t, err)
		if again, err := cleaned.Clean(); err != nil || again != cleaned {
			t.Fatalf("%+v is stored as %+v, and then as %+v: %v", c, cleaned, again, err)
		}

		var total int64
		for _, match := range []segment.Match{segment.All, segment.None} {
			counted, err := segment.CountRule(t.Context(), pool, segment.Rule{Match: match, Conditions: []segment.Condition{cleaned}})
			if err != nil {
				t.Fatalf("%+v: %v", cleaned, err)
			}
			total += counted.Contacts
		}
		// Ana was sent no tracked mail, so she has neither opened one nor failed to.
		isTracked := slices.Contains([]segment.Subject{segment.OnOpened, segment.OnClicked, segment.OnLink}, c.Subject)
		if total > 1 || (total == 0) != isTracked {
			t.Errorf("%+v and its negation hold for %d contacts together", cleaned, total)
		}
	})
}
