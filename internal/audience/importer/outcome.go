package importer

import (
	"context"
	"slices"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// Category says whether someone in a file will get the list's campaigns, or why not.
type Category int8

// The categories, in the order of the preview.
const (
	Mailed Category = iota
	// Because the file says so:
	MarkedUnsubscribed
	MarkedUnconfirmed
	MarkedBounced
	NotAdded
	// Because of the status that they have already:
	KeptUnsubscribed
	KeptUnconfirmed
	KeptBounced
	categories
)

// String is the category's name in the catalog.
func (c Category) String() string {
	return [categories]string{"mailed", "marked_unsubscribed", "marked_unconfirmed", "marked_bounced", "not_added",
		"kept_unsubscribed", "kept_unconfirmed", "kept_bounced"}[c]
}

// Group is some of the people in a file.
type Group struct {
	People   int64    `json:"people"`
	Examples []string `json:"examples"` // the addresses of the first few
}

const examples = 5

func (g *Group) add(address string) {
	if g.People++; len(g.Examples) < examples {
		g.Examples = append(g.Examples, address)
	}
}

func (g *Group) remove(address string) {
	g.People--
	g.Examples = slices.DeleteFunc(g.Examples, func(example string) bool { return example == address })
}

// Change is the members of the list who go from one status to another.
type Change struct {
	From contact.Status `json:"from"`
	To   contact.Status `json:"to"`
	Group
}

// Outcome is what an import would do if it ran now. Each person counts once.
type Outcome struct {
	Categories [categories]Group `json:"categories"`
	Joining    int64             `json:"joining"` // of the mailed, who are new to the list
	Changes    []Change          `json:"changes"`
	Silenced   Group             `json:"silenced"` // who stop getting other lists
	Repeated   int64             `json:"repeated"`
	Rejected   int64             `json:"rejected"`
	// Rejections are the first few, without their cells.
	Rejections []Rejection `json:"rejections"`
}

// Mailed counts the people in the file who will get the list's campaigns.
func (o Outcome) Mailed() int64 { return o.Categories[Mailed].People }

// Reason is the people who share a Category other than Mailed.
type Reason struct {
	Category Category
	Group
}

// Reasons says why the others will not, and NotMailed how many they are.
func (o Outcome) Reasons() (reasons []Reason) {
	for category := Mailed + 1; category < categories; category++ {
		if o.Categories[category].People > 0 {
			reasons = append(reasons, Reason{category, o.Categories[category]})
		}
	}
	return reasons
}

// NotMailed is the sum of Reasons.
func (o Outcome) NotMailed() (people int64) {
	for _, reason := range o.Reasons() {
		people += reason.People
	}
	return people
}

// KeepsUnconfirmed reports whether the file names people who stay unconfirmed
// only because it says nothing of their consent.
func (o Outcome) KeepsUnconfirmed() bool { return o.Categories[KeptUnconfirmed].People > 0 }

// Changing is the sum of Changes.
func (o Outcome) Changing() (people int64) {
	for _, change := range o.Changes {
		people += change.People
	}
	return people
}

// dryRun works out an Outcome, a batch at a time.
type dryRun struct {
	Outcome
	listID int64
	people map[addressHash]personState
}

// personState is where the rows so far leave one person.
type personState struct {
	category Category
	silenced bool
}

// status is the one that people of this category have on the list afterwards.
func (c Category) status() contact.Status {
	return [categories]contact.Status{contact.Subscribed, contact.Unsubscribed, contact.Unconfirmed, contact.Bounced, contact.Unlisted,
		contact.Unsubscribed, contact.Unconfirmed, contact.Bounced}[c]
}

func categoryOf(row contact.Row, result contact.Result) Category {
	for category := range categories {
		isByFile := category <= NotAdded
		if category.status() == result.After && (!isByFile || category == Mailed || category == NotAdded || row.Status == result.After) {
			return category
		}
	}
	return NotAdded
}

func (r *dryRun) add(ctx context.Context, q db.Querier, c converted) error {
	results, err := contact.DryRun(ctx, q, r.listID, c.people)
	if err != nil {
		return err
	}
	for i, result := range results {
		if reason := whyNotStored(result); reason != nil {
			c.rejections = append(c.rejections, reject(c.part, c.sources[i], reason))
		} else {
			r.addPerson(c.people[i], result)
		}
	}
	r.Rejected += int64(len(c.rejections))
	for _, rejection := range c.rejections[:min(len(c.rejections), examples-len(r.Rejections))] {
		rejection.Cells = nil
		r.Rejections = append(r.Rejections, rejection)
	}
	return nil
}

func (r *dryRun) addPerson(row contact.Row, result contact.Result) {
	hash, address := hashOf(row.Email), row.Email.String()
	now := personState{category: categoryOf(row, result), silenced: result.Silenced}
	earlier, isRepeat := r.people[hash]
	if now.silenced && !earlier.silenced {
		r.Silenced.add(address)
	}
	if now.silenced = now.silenced || earlier.silenced; isRepeat {
		r.Repeated++
		if !overrules(row, result.After, earlier.category.status()) {
			now.category = earlier.category
		}
		r.count(earlier.category, result.Before, address, (*Group).remove, -1)
	}
	r.people[hash] = now
	r.count(now.category, result.Before, address, (*Group).add, 1)
}

// overrules reports whether a row changes the status that an earlier batch gave the same person. A dry
// run stores nothing, so the row's status was worked out as if that batch had not been.
func overrules(row contact.Row, status, earlier contact.Status) bool {
	switch earlier {
	case contact.Bounced:
		return false
	case contact.Unsubscribed:
		return status == contact.Bounced
	case contact.Unlisted:
		return true
	default:
		return status == contact.Bounced || status == contact.Unsubscribed || status == contact.Subscribed && row.Status == contact.Subscribed
	}
}

func (r *dryRun) count(category Category, before contact.Status, address string, move func(*Group, string), step int64) {
	move(&r.Categories[category], address)
	switch after := category.status(); {
	case before == after:
	case before == contact.Unlisted && category == Mailed:
		r.Joining += step
	case before != contact.Unlisted:
		i := slices.IndexFunc(r.Changes, func(c Change) bool { return c.From == before && c.To == after })
		if i < 0 {
			i, r.Changes = len(r.Changes), append(r.Changes, Change{From: before, To: after})
		}
		if move(&r.Changes[i].Group, address); r.Changes[i].People == 0 {
			r.Changes = slices.Delete(r.Changes, i, i+1)
		}
	}
}

// whyNotStored is nil for a row that contact.Import stores.
func whyNotStored(result contact.Result) error {
	switch result.Outcome {
	case contact.Erased:
		return problem.Conflict("import.erased")
	case contact.Former:
		return problem.Conflict("import.former_address")
	default:
		return nil
	}
}
