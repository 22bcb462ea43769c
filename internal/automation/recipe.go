package automation

import (
	"time"

	"postlane/internal/audience/segment"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/document"
)

// Recipe is a ready plan, which lacks only its list.
type Recipe struct {
	Name string
	Plan Plan
	// Segment is one to make for the trigger, unless the editor chooses another.
	Segment *segment.Segment
}

const cartSample = `{"url": "https://example.com/cart", "items": [{"name": "Linen shirt"}, {"name": "Canvas bag"}]}`

// Recipes returns the recipes, with mails in a language that can be sent as they are.
func Recipes(lang locale.Lang) []Recipe {
	// The Liquid is passed in, since the catalog has its own use for double braces.
	// The empty "else" lets an event come without items.
	text := func(id string) string {
		return locale.T(lang, "recipe."+id, "Name", "{% if first_name %} {{ first_name }}{% endif %}", "Cart", "{{ event.url }}",
			"Items", "\n{% for item in event.items %}\n- {{ item.name }}\n{% else %}{% endfor %}")
	}
	mail := func(id string) Step {
		variant := document.Variant{Language: lang, Subject: text(id + "_subject"), Body: text(id + "_body")}
		return Step{Type: SendMail, Mail: Mail{Document: document.Of(variant)}}
	}
	wait := func(d time.Duration) Step { return Step{Type: Wait, Seconds: int(d.Seconds())} }
	const day = 24 * time.Hour
	silent := segment.Rule{Match: segment.All, Conditions: []segment.Condition{{Subject: segment.OnOpened, Operator: segment.NotWithin, Value: "90"}}}

	recipes := []Recipe{
		{Name: "welcome", Plan: Plan{
			Trigger: Trigger{Type: OnSubscribed},
			Steps:   Steps{mail("hello"), wait(3 * day), mail("question")},
		}},
		{Name: "birthday", Plan: Plan{
			Trigger: Trigger{Type: OnDate, Field: "birthday", Yearly: true, Hour: 9},
			Steps:   Steps{mail("wishes")},
		}},
		{Name: "winback", Segment: &segment.Segment{Name: text("silent_segment"), Rule: silent}, Plan: Plan{
			Trigger: Trigger{Type: OnSegment}, Mailing: Mailing{Track: true}, // Its branches ask about opens.
			Steps: Steps{mail("missed"), wait(7 * day), {Type: Branch, If: Opened, No: Steps{
				mail("last_call"), wait(7 * day), {Type: Branch, If: Opened, No: Steps{{Type: AddTag, Tag: text("silent_tag")}}},
			}}},
		}},
		{Name: "cart", Plan: Plan{
			Trigger:     Trigger{Type: OnEvent, Name: "cart", Sample: cartSample},
			StopOnEvent: "checkout", Repeat: true, RepeatAfterDays: 7,
			Steps: Steps{wait(time.Hour), mail("reminder"), wait(day), mail("second_reminder")},
		}},
	}
	for i, recipe := range recipes {
		recipes[i].Plan.Name = text(recipe.Name)
	}
	return recipes
}
