package segment

import (
	"slices"
	"strconv"

	"postlane/internal/platform/problem"
)

// MaxConditions limits a rule, its groups included.
const MaxConditions = 50

// Match says how many of a group's parts must hold.
type Match string

// The ways to combine conditions.
const (
	All  Match = "all"
	Any  Match = "any"
	None Match = "none"
)

// Combinations lists every Match.
func Combinations() []Match { return []Match{All, Any, None} }

// Rule selects contacts by conditions and by groups of further conditions.
type Rule struct {
	Match      Match       `json:"match"`
	Conditions []Condition `json:"conditions,omitempty"`
	Groups     []Group     `json:"groups,omitempty"`
}

// Group is a pair of brackets in a Rule.
type Group struct {
	Match      Match       `json:"match"`
	Conditions []Condition `json:"conditions"`
}

// Clean returns the rule as it is stored, or the first thing wrong with it.
func (r Rule) Clean() (Rule, error) {
	switch conditions := len(r.AllConditions()); {
	case conditions == 0:
		return r, problem.Invalid("rule", "contact.rule_empty")
	case conditions > MaxConditions:
		return r, problem.Invalid("rule", "contact.rule_too_large", "Max", strconv.Itoa(MaxConditions))
	}
	top, err := Group{r.Match, r.Conditions}.clean()
	if err != nil {
		return r, err
	}
	clean := Rule{Match: top.Match, Conditions: top.Conditions}
	for _, group := range r.Groups {
		if group, err = group.clean(); err != nil {
			return r, err
		}
		if len(group.Conditions) > 0 {
			clean.Groups = append(clean.Groups, group)
		}
	}
	return clean, nil
}

func (g Group) clean() (clean Group, err error) {
	if clean.Match = g.Match; !slices.Contains(Combinations(), g.Match) {
		return g, problem.Invalid("rule", "contact.rule_match")
	}
	for _, c := range g.Conditions {
		if c, err = c.Clean(); err != nil {
			return g, err
		}
		clean.Conditions = append(clean.Conditions, c)
	}
	return clean, nil
}

// AllConditions returns the rule's own conditions and those of its groups.
func (r Rule) AllConditions() []Condition {
	all := slices.Clone(r.Conditions)
	for _, group := range r.Groups {
		all = append(all, group.Conditions...)
	}
	return all
}

// namedLists returns every list that a condition names.
func (r Rule) namedLists() (ids []int64) {
	for _, c := range r.AllConditions() {
		if c.Subject == OnList {
			ids = append(ids, c.integer())
		}
	}
	return ids
}

// within returns lists such that whoever matches the rule is subscribed to one
// of them. It is nil when the rule can match the subscribers of any list.
func (r Rule) within() []int64 {
	var parts [][]int64
	for _, c := range r.Conditions {
		var lists []int64
		if c.Subject == OnList && (c.Operator == Is) == (r.Match != None) {
			lists = []int64{c.integer()}
		}
		parts = append(parts, lists)
	}
	for _, group := range r.Groups {
		if r.Match != None {
			parts = append(parts, Rule{Match: group.Match, Conditions: group.Conditions}.within())
		}
	}
	if r.Match == Any && slices.ContainsFunc(parts, func(lists []int64) bool { return lists == nil }) {
		return nil
	}
	if lists := slices.Concat(parts...); len(lists) > 0 {
		return lists
	}
	return nil
}
