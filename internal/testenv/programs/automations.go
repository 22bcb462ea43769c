package programs

import (
	"context"
	"fmt"
	"net/http"
)

// Automation is a new automation.
type Automation struct {
	Name    string  `json:"name"`
	ListID  int64   `json:"list_id"`
	Trigger Trigger `json:"trigger"`
	Steps   []Step  `json:"steps"`
	Track   bool    `json:"track,omitempty"`
}

// Trigger has the type subscribed, or the type event and a name.
type Trigger struct {
	Type string `json:"type"`
	Name string `json:"name,omitempty"`
}

// Step is a mail or a wait.
type Step struct {
	Type    string `json:"type"`
	Subject string `json:"subject,omitempty"`
	Format  string `json:"format,omitempty"`
	Body    string `json:"body,omitempty"`
	Seconds int    `json:"seconds,omitempty"`
}

// StartAutomation creates an automation, starts it, and returns its id.
func (a API) StartAutomation(ctx context.Context, automation Automation) (int64, error) {
	var created struct{ ID int64 }
	if err := a.Do(ctx, http.MethodPost, "/automations", automation, &created); err != nil {
		return 0, err
	}
	return created.ID, a.ControlAutomation(ctx, created.ID, "start")
}

// ControlAutomation applies start, pause or resume to an automation.
func (a API) ControlAutomation(ctx context.Context, id int64, action string) error {
	return a.Do(ctx, http.MethodPost, fmt.Sprintf("/automations/%d/%s", id, action), nil, nil)
}

// Enrol starts an automation for so many existing subscribers.
func (a API) Enrol(ctx context.Context, id int64, people int) error {
	return a.Do(ctx, http.MethodPost, fmt.Sprintf("/automations/%d/backlog", id), map[string]int{"people": people}, nil)
}

// ReportEvent tells of something that a contact has done.
func (a API) ReportEvent(ctx context.Context, address, name string) error {
	return a.Do(ctx, http.MethodPost, "/events", map[string]string{"email": address, "name": name}, nil)
}

// People is how many are in an automation, and how many runs have ended in each way.
type People struct {
	UnderWay int `json:"under_way"`
	Ended    map[string]int
}

// People returns an automation's counts.
func (a API) People(ctx context.Context, id int64) (People, error) {
	var automation struct{ People People }
	err := a.Do(ctx, http.MethodGet, fmt.Sprintf("/automations/%d", id), nil, &automation)
	return automation.People, err
}
