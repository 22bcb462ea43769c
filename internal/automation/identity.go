package automation

import (
	"context"
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"postlane/internal/platform/db"
)

// assignIDs gives each step the id that it had before an edit, or a new one. Runs
// remember steps by id, so a step that keeps its id is not repeated for anyone.
//
// A step is matched with the old step that has its key. A step without a key, as when a script
// sends the plan again, is matched by its content, or else by its type and position.
func assignIDs(ctx context.Context, q db.Querier, steps, before *Steps) error {
	nodes, old := steps.Nodes(), before.Nodes()
	matches := slices.Repeat([]int{-1}, len(nodes)) // Indexes into old.
	match := func(same func(i, j int) bool) {
		for i := range nodes {
			for j := range old {
				if matches[i] < 0 && nodes[i].Type == old[j].Type && !slices.Contains(matches, j) && same(i, j) {
					matches[i] = j
				}
			}
		}
	}
	// fits reports whether old step j lies between the old steps that i's nearest neighbours have matched.
	fits := func(i, j int) bool {
		below := slices.IndexFunc(matches[i:], func(m int) bool { return m >= 0 })
		return nodes[i].Key == "" && j > slices.Max(append(matches[:i:i], -1)) && (below < 0 || j < matches[i+below])
	}
	match(func(i, j int) bool { return nodes[i].Key == old[j].Key })
	// Two waits are often identical. So the other steps are matched first, and a wait is
	// then found by its position between them.
	match(func(i, j int) bool {
		return nodes[i].Key == "" && !old[j].isWait() && sameContent(*nodes[i].Step, *old[j].Step)
	})
	match(func(i, j int) bool { return fits(i, j) && sameContent(*nodes[i].Step, *old[j].Step) })
	match(fits)

	for i, n := range nodes {
		n.Revision = 1
		if j := matches[i]; j >= 0 {
			n.ID, n.Key, n.Revision = old[j].ID, old[j].Key, old[j].Revision
			if !reflect.DeepEqual(n.Mail, old[j].Mail) {
				n.Revision++
			}
		} else if err := q.QueryRow(ctx, `SELECT nextval('stream_ids')`).Scan(&n.ID); err != nil {
			return fmt.Errorf("number a step: %w", err)
		}
		if n.Key == "" {
			n.Key = NewKey()
		}
		for _, earlier := range slices.Backward(n.Before) {
			if n.Type == Branch && n.If != InSegment && n.MailKey == "" && earlier.Type == SendMail {
				n.MailKey = earlier.Key
			}
		}
	}
	return nil
}

// NewKey makes up a key for a step.
func NewKey() string { return strings.ToLower(rand.Text()[:10]) }

// sameContent compares steps without their ids. Two mails count as the same if either
// their subjects or their bodies are equal.
func sameContent(a, b Step) bool {
	if a.Type == SendMail {
		return a.Mail.Subject() == b.Mail.Subject() || a.Mail.Variants[0].Body == b.Mail.Variants[0].Body
	}
	a.ID, a.Key, a.Revision, a.MailKey, a.Yes, a.No = b.ID, b.Key, b.Revision, b.MailKey, b.Yes, b.No
	return reflect.DeepEqual(a, b)
}

// noteDeletedSteps records where the people at deleted steps go on: at the first step that
// came after theirs and is still there. It returns the deleted mails.
func (a *Automation) noteDeletedSteps(before *Steps) (mailIDs []int64) {
	for _, n := range before.Nodes() {
		if a.Steps.byID(n.ID) == nil {
			if a.forwards[n.ID] = n.next; n.Type == SendMail {
				mailIDs = append(mailIDs, n.ID)
			}
		}
	}
	if a.Status == Draft {
		clear(a.forwards) // Nobody is anywhere yet.
	}
	return mailIDs
}

// resolve returns the step at which the runs at a place go on, or end. That is the
// place itself, unless it is the entrance or a deleted step.
func (a Automation) resolve(place int64) int64 {
	if place == a.entrance {
		return a.Steps.first(end)
	}
	for {
		next, deleted := a.forwards[place]
		if !deleted {
			return place
		}
		place = next
	}
}
