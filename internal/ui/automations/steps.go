package automations

import (
	"maps"
	"net/url"
	"slices"
	"time"

	"postlane/internal/automation"
	"postlane/internal/page"
	"postlane/internal/platform/problem"
	"postlane/internal/ui/editor"
)

// A step that is being added has its key from the start, so that sending its
// form twice adds it once. Until it is stored, its requests also carry its type
// and its gap.

func gapOf(r *page.Request) automation.Gap {
	return automation.Gap{Key: r.Field("below"), Path: r.Field("path")}
}

func addition(r *page.Request) url.Values {
	fields := url.Values{"type": {r.Field("type")}, "below": {r.Field("below")}, "path": {r.Field("path")}}
	maps.DeleteFunc(fields, func(_ string, values []string) bool { return values[0] == "" })
	return fields
}

// open returns the step that the path names, first adding it to the plan if it is new.
func open(r *page.Request, p *automation.Plan) (automation.Node, error) {
	key, stepType := r.PathValue("key"), automation.StepType(r.Field("type"))
	if n, err := p.Steps.Find(key); err == nil || !slices.Contains(automation.StepTypes(), stepType) {
		return n, err
	}
	blank := automation.Step{Key: key, Type: stepType, Seconds: 24 * 60 * 60, Weekdays: []time.Weekday{time.Monday}, Hour: 9, If: automation.Opened}
	if err := p.Steps.Insert(gapOf(r), blank); err != nil {
		return automation.Node{}, err
	}
	return p.Steps.Find(key)
}

type stepChoice struct {
	Type automation.StepType
	Icon string
}

// chooseStep asks for the type of a new step, and for a mail's design.
func (h handlers) chooseStep(r *page.Request) error {
	a, err := h.get(r)
	if err != nil {
		return err
	}
	switch stepType := automation.StepType(r.Field("type")); {
	case stepType == automation.SendMail:
		return h.gallery().Show(r, editor.Target{
			Title: r.T("automation.type_mail"), Back: page.Choice{Value: pathOf(a.ID, ""), Label: a.Name},
			Method: "get", Path: pathOf(a.ID, "/mails/"+automation.NewKey()), Fields: addition(r),
		})
	case slices.Contains(automation.StepTypes(), stepType):
		return r.Redirect(pathOf(a.ID, "/steps/"+automation.NewKey()+"?"+addition(r).Encode()))
	}
	view := struct {
		automation.Automation
		Types []stepChoice
	}{Automation: a}
	for _, stepType := range automation.StepTypes() {
		view.Types = append(view.Types, stepChoice{stepType, icons[stepType]})
	}
	return r.Render("automations/add", view)
}

// units are those in which a wait is typed, in seconds and the largest first.
var units = []struct {
	seconds int
	name    string
}{{24 * 60 * 60, "days"}, {60 * 60, "hours"}, {60, "minutes"}, {1, "seconds"}}

type stepForm struct {
	Automation automation.Automation
	automation.Node
	Words        words
	Addition     url.Values
	Amount       int
	Unit         string
	Units, Mails []page.Choice
}

// Shown is the digest of what the form shows.
func (f stepForm) Shown() string { return stepDigest(*f.Step) }

func stepDigest(s automation.Step) string {
	s.Yes, s.No = nil, nil
	return page.Digest(s)
}

func (h handlers) step(r *page.Request) error {
	a, err := h.get(r)
	if err != nil {
		return err
	}
	form := stepForm{Automation: a, Addition: addition(r)}
	if form.Node, err = open(r, &a.Plan); err != nil {
		return err
	}
	if form.Type == automation.SendMail {
		return r.Redirect(pathOf(a.ID, "/mails/"+url.PathEscape(form.Key)))
	}
	if form.Words, err = h.words(r); err != nil {
		return err
	}
	for _, unit := range units {
		form.Units = append(form.Units, page.Choice{Value: unit.name, Label: r.T("automation.unit_" + unit.name)})
		if form.Unit == "" && form.Seconds%unit.seconds == 0 {
			form.Amount, form.Unit = form.Seconds/unit.seconds, unit.name
		}
	}
	for _, earlier := range slices.Backward(form.Before) {
		if earlier.Type == automation.SendMail {
			form.Mails = append(form.Mails, page.Choice{Value: earlier.Key, Label: form.Words.subject(*earlier)})
		}
	}
	return r.Render("automations/step", form)
}

func readStep(r *page.Request, s *automation.Step) {
	s.Seconds, s.Weekdays, s.Hour = 0, nil, int(r.Int("hour"))
	for _, unit := range units {
		if unit.name == r.Field("unit") {
			s.Seconds = int(min(max(r.Int("seconds"), 0), 1<<31)) * unit.seconds
		}
	}
	for day := range time.Weekday(7) {
		if slices.Contains(r.PostForm["weekdays"], day.String()) {
			s.Weekdays = append(s.Weekdays, day)
		}
	}
	s.If, s.SegmentID, s.MailKey = automation.Question(r.Field("if")), r.Int("segment_id"), r.Field("mail")
	s.Tag, s.ListID, s.Field, s.Value = r.Field("tag"), r.Int("list_id"), r.Field("field"), r.Field("value")
}

func (h handlers) saveStep(r *page.Request) error {
	err := h.edit(r, "#step-"+url.PathEscape(r.PathValue("key")), func(p *automation.Plan) (bool, error) {
		n, err := open(r, p)
		if err != nil {
			return false, err
		}
		stale := n.ID != 0 && r.Field("shown") != stepDigest(*n.Step)
		readStep(r, n.Step)
		return stale, nil
	})
	return aboutThisStep(r, err)
}

// aboutThisStep keeps a fault of another step from showing beside this one's field of the same name.
func aboutThisStep(r *page.Request, err error) error {
	if fault, ok := problem.As(err); ok && fault.Arg("Step") != "" && fault.Arg("StepKey") != r.PathValue("key") {
		return problem.InField("", err)
	}
	return err
}

// moveStep swaps a step with the one below it. The form names both, so a second click changes nothing.
func (h handlers) moveStep(r *page.Request) error {
	return h.edit(r, "#step-"+url.PathEscape(r.Field("moved")), func(p *automation.Plan) (stale bool, _ error) {
		n, err := p.Steps.Find(r.PathValue("key"))
		moved := err == nil && n.MoveDown(r.Field("past"))
		return !moved, nil
	})
}

func (h handlers) deleteStep(r *page.Request) error {
	return h.edit(r, "", func(p *automation.Plan) (stale bool, _ error) {
		n, err := p.Steps.Find(r.PathValue("key"))
		if err == nil {
			n.Delete()
		}
		return err != nil, nil
	})
}
