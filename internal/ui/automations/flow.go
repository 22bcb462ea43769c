package automations

import (
	"cmp"
	"fmt"
	"strings"

	"postlane/internal/automation"
	"postlane/internal/page"
)

type flowView struct {
	automation.Automation
	Starts  string
	Rules   []string
	Zone    string
	Counts  automation.Counts
	Endings []ending
	Faults  []string // Those of the settings. Each step has its own.
	Path    pathView
	HasMail bool
	Command string // Reports the event that starts it, if one does.
}

type ending struct {
	State  automation.State
	People int64
}

// pathView is the steps of the automation, or of one side of a branch.
type pathView struct {
	Top   gapView
	Steps []stepView
}

type gapView struct {
	automation.Gap
	AutomationID int64
}

type stepView struct {
	automation.Node
	automation.StepCounts
	AutomationID     int64
	Title, Icon      string
	Faults           []string
	Started, Tracked bool
	Below            gapView
	YesPath, NoPath  pathView
}

var icons = map[automation.StepType]string{
	automation.SendMail: "mail", automation.Wait: "clock", automation.WaitUntil: "calendar", automation.Branch: "branch",
	automation.AddTag: "tag", automation.RemoveTag: "tag", automation.AddToList: "list", automation.RemoveFromList: "list",
	automation.SetField: "edit", automation.ClearField: "edit",
}

func (h handlers) flow(r *page.Request) error {
	a, err := h.get(r)
	if err != nil {
		return err
	}
	words, err := h.words(r)
	if err != nil {
		return err
	}
	counts, err := a.Counts(r.Context(), h.db)
	if err != nil {
		return err
	}
	faults, err := h.faults(r, a)
	if err != nil {
		return err
	}
	view := flowView{Automation: a, Starts: words.trigger(a.Plan), Rules: words.rules(a.Plan), Zone: words.Zone, Counts: counts, Faults: faults[""]}
	if a.Trigger.Name != "" {
		view.Command = h.eventCommand(a.Trigger)
	}
	for _, state := range automation.Endings() {
		if people := counts.Ended[state]; people > 0 || state == automation.Finished {
			view.Endings = append(view.Endings, ending{state, people})
		}
	}
	nodes := map[string]automation.Node{}
	for _, n := range a.Steps.Nodes() {
		nodes[n.Key], view.HasMail = n, view.HasMail || n.Type == automation.SendMail
	}
	var draw func(top automation.Gap, steps automation.Steps) pathView
	draw = func(top automation.Gap, steps automation.Steps) pathView {
		path := pathView{Top: gapView{top, a.ID}}
		for _, s := range steps {
			path.Steps = append(path.Steps, stepView{
				Node: nodes[s.Key], StepCounts: counts.Steps[s.ID], AutomationID: a.ID, Title: words.step(a.Steps, s), Icon: icons[s.Type],
				Faults: faults[s.Key], Started: a.Status != automation.Draft, Tracked: a.Track, Below: gapView{automation.Gap{Key: s.Key}, a.ID},
				YesPath: draw(automation.Gap{Key: s.Key, Path: "yes"}, s.Yes), NoPath: draw(automation.Gap{Key: s.Key, Path: "no"}, s.No),
			})
		}
		return path
	}
	view.Path = draw(automation.Gap{}, a.Steps)
	return r.Render("automations/flow", view)
}

// faults returns what keeps an automation from going live, by the key of the step that has it.
func (h handlers) faults(r *page.Request, a automation.Automation) (map[string][]string, error) {
	byStep := map[string][]string{}
	if a.Status == automation.Live {
		return byStep, nil
	}
	review, err := h.editor(r).Review(r.Context(), h.db, a)
	for _, fault := range review.Faults {
		byStep[fault.Arg("StepKey")] = append(byStep[fault.Arg("StepKey")], fault.Text(r.Lang))
	}
	return byStep, err
}

// eventCommand is the call that an application makes, with the trigger's sample as its data.
func (h handlers) eventCommand(trigger automation.Trigger) string {
	body := fmt.Sprintf(`{"email": "ana@example.org", "name": %q, "data": %s}`, trigger.Name, cmp.Or(trigger.Sample, "{}"))
	return fmt.Sprintf(`curl %s -H "Authorization: Bearer $KEY" -d '%s'`, h.config.BaseURL.JoinPath("api/v1/events"), strings.ReplaceAll(body, "'", `'\''`))
}
