// Package problem is the error type for whatever a user can mend. Pages and
// the API translate a Problem and show it; every other error is a fault of
// ours, which is logged and not shown.
package problem

import (
	"errors"
	"slices"
	"strings"

	"postlane/internal/platform/locale"
)

// Kind lets an entrance choose a status code.
type Kind int

// The kinds of problem.
const (
	KindInvalid Kind = iota + 1
	KindNotFound
	KindConflict
	KindForbidden
	KindTooLarge
	KindTooMany
)

// Problem names a text of the locale catalog and, for input, the field at fault.
type Problem struct { //nolint:errname // problem.Problem is what the API and pages call it.
	Kind  Kind     `json:"kind"`
	Field string   `json:"field,omitempty"`
	ID    string   `json:"id"`
	Args  []string `json:"args,omitempty"` // Pairs of a name and its value.
	// Place is a text that says where in the field, such as on which line. It takes the same Args.
	// Several, with spaces between them, go from the widest to the narrowest.
	Place string `json:"place,omitempty"`
}

// Invalid reports input that breaks a rule. Field may be empty.
func Invalid(field, id string, args ...string) error {
	return &Problem{Kind: KindInvalid, Field: field, ID: id, Args: args}
}

// TooLarge reports input past a stated limit. Field may be empty.
func TooLarge(field, id string, args ...string) error {
	return &Problem{Kind: KindTooLarge, Field: field, ID: id, Args: args}
}

// NotFound reports that the thing asked for does not exist.
func NotFound(id string, args ...string) error {
	return &Problem{Kind: KindNotFound, ID: id, Args: args}
}

// Conflict reports a request that the present state does not allow.
func Conflict(id string, args ...string) error {
	return &Problem{Kind: KindConflict, ID: id, Args: args}
}

// StaleID is the ID of Stale.
const StaleID = "page.changed_meanwhile"

// Stale reports a save that would undo what someone else has saved meanwhile.
func Stale() error { return Conflict(StaleID) }

// Forbidden reports a request that this user or key may not make.
func Forbidden(id string, args ...string) error {
	return &Problem{Kind: KindForbidden, ID: id, Args: args}
}

// TooMany reports a request past a rate limit.
func TooMany(id string, args ...string) error {
	return &Problem{Kind: KindTooMany, ID: id, Args: args}
}

// Text says what is wrong in the given language.
func (p *Problem) Text(lang locale.Lang) string {
	var parts []string
	for _, id := range append(strings.Fields(p.Place), p.ID) {
		parts = append(parts, locale.T(lang, id, p.Args...))
	}
	return strings.Join(parts, " ")
}

// Arg returns the value of an argument, or "".
func (p *Problem) Arg(name string) string {
	for pair := range slices.Chunk(p.Args, 2) {
		if pair[0] == name {
			return pair[len(pair)-1]
		}
	}
	return ""
}

func (p *Problem) Error() string { return p.Text(locale.English) }

// As returns the Problem in err's chain, if there is one.
func As(err error) (*Problem, bool) { return errors.AsType[*Problem](err) }

// Is reports whether err is a Problem of this kind.
func Is(err error, kind Kind) bool {
	p, ok := As(err)
	return ok && p.Kind == kind
}

// At gives a Problem its Place, with more arguments. Other errors pass unchanged.
func At(err error, place string, args ...string) error {
	p, ok := As(err)
	if !ok {
		return err
	}
	placed := *p
	placed.Place, placed.Args = place, slices.Concat(p.Args, args)
	return &placed
}

// Inside is At for a place around the one that the Problem may have already.
func Inside(err error, place string, args ...string) error {
	if p, ok := As(err); ok {
		place += " " + p.Place
	}
	return At(err, place, args...)
}

// InField puts a Problem beside another field. Other errors pass unchanged.
func InField(field string, err error) error {
	p, ok := As(err)
	if !ok {
		return err
	}
	moved := *p
	moved.Field = field
	return &moved
}
