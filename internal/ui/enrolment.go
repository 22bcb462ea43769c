package ui

import (
	"strings"

	"postlane/internal/automation"
	"postlane/internal/page"
	"postlane/internal/platform/db"
)

// Enrolment is the question whether an import or a bulk change starts
// automations, as the template "enrol-question" takes it. Its field is "enrol".
type Enrolment struct {
	Names  string // Empty if none would start.
	People int64
	Chosen bool
}

// AskToEnrol returns the question for so many people who are put on a list.
func AskToEnrol(r *page.Request, q db.Querier, listID, people int64) (Enrolment, error) {
	awaiting, err := automation.Awaiting(r.Context(), q, listID)
	if err != nil || people == 0 {
		return Enrolment{}, err
	}
	names := make([]string, len(awaiting))
	for i, a := range awaiting {
		names[i] = a.Name
	}
	return Enrolment{Names: strings.Join(names, ", "), People: people}, nil
}
