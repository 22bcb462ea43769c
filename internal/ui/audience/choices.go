package audience

import (
	"postlane/internal/audience/contact"
	"postlane/internal/page"
)

func listChoices(lists []contact.List) []page.Choice {
	choices := make([]page.Choice, len(lists))
	for i, list := range lists {
		choices[i] = page.Choice{Value: text(list.ID), Label: list.Label()}
	}
	return choices
}

func nameChoices(names []string) []page.Choice {
	choices := make([]page.Choice, len(names))
	for i, name := range names {
		choices[i] = page.Choice{Value: name, Label: name}
	}
	return choices
}
