package automation

import (
	"fmt"
	"slices"
	"strconv"

	"postlane/internal/platform/problem"
)

// Steps are done in order. They form a tree, so a run cannot loop.
type Steps []Step

// end is the place after the last step.
const end int64 = 0

// Node is a step with its place in the tree.
type Node struct {
	*Step
	Number int    // As people count them, from 1 and from top to bottom.
	Path   string // As the API has it: "steps[2].yes[0]".
	// Before are the steps that a run can have passed on its way here, in order.
	Before []*Step

	siblings *Steps
	index    int
	depth    int
	next     int64 // The step that follows it, or follows both paths of a branch.
}

// Nodes lists the steps from top to bottom, a branch's Yes before its No.
func (s *Steps) Nodes() (nodes []Node) {
	var visit func(steps *Steps, path string, depth int, before []*Step, after int64) []*Step
	visit = func(steps *Steps, path string, depth int, before []*Step, after int64) []*Step {
		for i := range *steps {
			step := &(*steps)[i]
			n := Node{step, len(nodes) + 1, fmt.Sprintf("%s[%d]", path, i), before, steps, i, depth, (*steps)[i+1:].first(after)}
			nodes, before = append(nodes, n), append(slices.Clip(before), step)
			yes, no := visit(&step.Yes, n.Path+".yes", depth+1, before, n.next), visit(&step.No, n.Path+".no", depth+1, before, n.next)
			before = append(slices.Clip(yes), no[len(before):]...)
		}
		return before
	}
	visit(s, "steps", 0, nil, end)
	return nodes
}

func (s Steps) first(otherwise int64) int64 {
	if len(s) == 0 {
		return otherwise
	}
	return s[0].ID
}

// Find returns the step with this key.
func (s *Steps) Find(key string) (Node, error) {
	for _, n := range s.Nodes() {
		if n.Key == key {
			return n, nil
		}
	}
	return Node{}, problem.NotFound("automation.step_gone")
}

func (s *Steps) byID(id int64) *Step {
	for _, n := range s.Nodes() {
		if n.ID == id {
			return n.Step
		}
	}
	return nil
}

// clone copies the tree, so that an edit leaves the original whole.
func (s Steps) clone() Steps {
	copied := slices.Clone(s)
	for i, step := range copied {
		copied[i].Yes, copied[i].No = step.Yes.clone(), step.No.clone()
	}
	return copied
}

// count stops early, so that a flow past the limit is refused quickly.
func (s Steps) count() (n int) {
	for _, step := range s {
		if n += 1 + step.Yes.count() + step.No.count(); n > MaxSteps {
			break
		}
	}
	return n
}

func (s *Steps) tidy() error {
	if s.count() > MaxSteps {
		return problem.TooLarge("steps", "automation.too_many_steps", "Max", strconv.Itoa(MaxSteps))
	}
	keys := map[string]bool{}
	for _, n := range s.Nodes() {
		err := n.tidy()
		switch {
		case n.depth >= MaxDepth && n.Type == Branch:
			err = problem.Invalid("type", "automation.too_deep", "Max", strconv.Itoa(MaxDepth))
		case n.Key != "" && keys[n.Key]:
			err = problem.Invalid("key", "automation.key_twice", "Key", n.Key)
		}
		if keys[n.Key] = true; err != nil {
			return n.locate(err)
		}
	}
	return nil
}

// locate makes a problem say which step it is about.
func (n Node) locate(err error) error {
	return problem.Inside(err, "automation.at_step", "Step", strconv.Itoa(n.Number), "StepKey", n.Key, "StepPath", n.Path)
}

// Gap is where a step can be added: after the step with a key, or else at the
// top of one of that branch's paths. The zero Gap is the top of the automation.
type Gap struct {
	Key  string
	Path string // "yes", "no" or empty.
}

// Insert adds a step.
func (s *Steps) Insert(gap Gap, step Step) error {
	steps, index := s, 0
	if gap.Key != "" {
		n, err := s.Find(gap.Key)
		switch {
		case err != nil:
			return err
		case n.Type == Branch && gap.Path == "yes":
			steps = &n.Yes
		case n.Type == Branch && gap.Path == "no":
			steps = &n.No
		default:
			steps, index = n.siblings, n.index+1
		}
	}
	*steps = slices.Insert(*steps, index, step)
	return nil
}

// Delete removes the step, and a branch with both its paths.
func (n Node) Delete() { *n.siblings = slices.Delete(*n.siblings, n.index, n.index+1) }

// Neighbour returns the key of the step above (-1) or below (1) on the same path, or "".
func (n Node) Neighbour(by int) string {
	if i := n.index + by; i >= 0 && i < len(*n.siblings) {
		return (*n.siblings)[i].Key
	}
	return ""
}

// MoveDown swaps the step with the one below it, if that still has the given key.
func (n Node) MoveDown(past string) (moved bool) {
	if past == "" || n.Neighbour(1) != past {
		return false
	}
	steps := *n.siblings
	steps[n.index], steps[n.index+1] = steps[n.index+1], steps[n.index]
	return true
}

// Mails lists the mails of the steps, from top to bottom.
func (s Steps) Mails() (mails []Mail) {
	for _, step := range s {
		if step.Type == SendMail {
			mails = append(mails, step.Mail)
		}
		mails = append(append(mails, step.Yes.Mails()...), step.No.Mails()...)
	}
	return mails
}
