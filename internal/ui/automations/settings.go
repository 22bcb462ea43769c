package automations

import (
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/segment"
	"postlane/internal/automation"
	"postlane/internal/page"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
)

// recipesSegment is the choice of the segment that a recipe offers to make.
const recipesSegment = "new"

type settingsView struct {
	automation.Automation
	Words    words
	Recipe   automation.Recipe
	Triggers []page.Choice
	Shown    string
}

// Side says whether a date's trigger comes before or after it.
func (v settingsView) Side() string {
	if v.Trigger.Days > 0 {
		return "after"
	}
	return "before"
}

// Distance is the days between a date and its trigger.
func (v settingsView) Distance() int { return max(v.Trigger.Days, -v.Trigger.Days) }

// recipe returns the one that the request names, or a blank one.
func recipe(r *page.Request) automation.Recipe {
	recipes := automation.Recipes(r.Lang)
	if i := slices.IndexFunc(recipes, func(recipe automation.Recipe) bool { return recipe.Name == r.Field("recipe") }); i >= 0 {
		return recipes[i]
	}
	return automation.Recipe{Plan: automation.Plan{Trigger: automation.Trigger{Type: automation.OnSubscribed}}}
}

func (h handlers) newSettings(r *page.Request) error {
	view := settingsView{Recipe: recipe(r)}
	view.Plan, view.Status = view.Recipe.Plan, automation.Draft
	brand := r.BrandOf(content.FirstBrand) // No list is chosen yet.
	view.Track, view.UTM = view.Track || brand.Track, brand.UTM
	return h.showSettings(r, view)
}

func (h handlers) settings(r *page.Request) error {
	a, err := h.get(r)
	if err != nil {
		return err
	}
	return h.showSettings(r, settingsView{Automation: a})
}

func (h handlers) showSettings(r *page.Request, view settingsView) (err error) {
	if view.Words, err = h.words(r); err != nil {
		return err
	}
	for _, t := range automation.TriggerTypes() {
		view.Triggers = append(view.Triggers, page.Choice{Value: string(t), Label: r.T("automation.trigger_" + string(t))})
	}
	view.Shown = settingsDigest(view.Plan)
	if view.Trigger.Type != automation.OnDate {
		view.Trigger.Hour, view.Trigger.Yearly = 9, true // What the form offers if a date is chosen.
	}
	return r.Render("automations/settings", view)
}

func readSettings(r *page.Request, p *automation.Plan) {
	p.Name, p.ListID = r.Field("name"), r.Int("list_id")
	p.Trigger = automation.Trigger{
		Type: automation.TriggerType(r.Field("trigger.type")), Tag: r.Field("trigger.tag"), SegmentID: r.Int("trigger.segment_id"),
		Field: r.Field("trigger.field"), Days: int(r.Int("trigger.days")), Yearly: r.Checked("trigger.yearly"), Hour: int(r.Int("trigger.hour")),
		URL: r.Field("trigger.url"), Name: r.Field("trigger.name"), Sample: r.Field("trigger.sample"),
	}
	if r.Field("side") == "before" {
		p.Trigger.Days = -p.Trigger.Days
	}
	p.Repeat, p.RepeatAfterDays = r.Checked("repeat"), int(r.Int("repeat_after_days"))
	p.StopOnEvent, p.ExitSegmentID = r.Field("stop_on_event"), r.Int("exit_segment_id")
	p.Mailing = automation.Mailing{From: r.Field("from"), ReplyTo: r.Field("reply_to"), Track: r.Checked("track"), UTM: r.Checked("utm")}
}

func (h handlers) create(r *page.Request) error {
	recipe := recipe(r)
	readSettings(r, &recipe.Plan)
	var created automation.Automation
	err := pgx.BeginFunc(r.Context(), h.db, func(tx pgx.Tx) (err error) {
		if recipe.Segment != nil && recipe.Plan.Trigger.Type == automation.OnSegment && r.Field("trigger.segment_id") == recipesSegment {
			saved, err := segment.Create(r.Context(), tx, recipe.Segment.Name, recipe.Segment.Rule)
			if err != nil {
				return problem.InField("trigger.segment_id", err)
			}
			recipe.Plan.Trigger.SegmentID = saved.ID
		}
		created, err = h.editor(r).Create(r.Context(), tx, recipe.Plan)
		return err
	})
	if err != nil {
		return err
	}
	return r.Redirect(pathOf(created.ID, ""))
}

func (h handlers) saveSettings(r *page.Request) error {
	return h.edit(r, "", func(p *automation.Plan) (bool, error) {
		stale := r.Field("shown") != settingsDigest(*p)
		readSettings(r, p)
		return stale, nil
	})
}

func settingsDigest(p automation.Plan) string {
	p.Steps = nil
	return page.Digest(p)
}
