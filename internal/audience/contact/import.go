package contact

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/field"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
)

// BatchSize is how many contacts to change in one transaction. Sign-ups and
// unsubscribes wait while it runs, for some 50 ms.
const BatchSize = 2000

// Row is one person of an import.
type Row struct {
	Email email.Address
	// Profile must come from Profile.Clean. Its empty values overwrite nothing.
	Profile
	// NameWasSplit says that the first and last name are a guess from one cell.
	NameWasSplit bool
	// Status is the one on the list. When empty it subscribes, but confirms
	// nobody who is unconfirmed. Bounced also suppresses the address, and
	// Unlisted leaves the person's lists as they are.
	Status Status
	// Suppress keeps the person from all lists: for an opt-out or a complaint at
	// a former mailer.
	Suppress suppression.Reason
	// Exported marks a row that Export wrote. Its status may only reflect a
	// suppression, which says nothing of what the person wants.
	Exported  bool
	ConsentAt time.Time // zero when unknown
}

// suppressions are the reasons for which the row keeps its person from all lists.
func (r Row) suppressions() (reasons []suppression.Reason) {
	if r.Status == Bounced {
		reasons = append(reasons, suppression.Bounced)
	}
	if r.Suppress != "" {
		reasons = append(reasons, r.Suppress)
	}
	return reasons
}

// Outcome says what an import did with a row.
type Outcome int

// The outcomes of a row.
const (
	Added   Outcome = iota // new to the list
	Updated                // on the list already
	// KeptOut is a row that asks for a subscription for someone who has opted
	// out, bounced or not confirmed. Their details are stored; they get no campaigns.
	KeptOut
	Erased // not stored
	Former // not stored: a contact had this address, and has another now
)

// Result is what became of a Row.
type Result struct {
	ContactID int64
	Outcome   Outcome
	// Before and After are the status on the list, whatever rows came between.
	Before, After Status
	// Silenced is true if the row stops mail that the person gets from other lists.
	Silenced bool
}

// Import puts up to BatchSize people on a list, and gives a result per row. It
// never undoes an opt-out, and never loses what is known about someone.
func Import(ctx context.Context, q db.Querier, listID int64, cause history.Cause, rows []Row) (results []Result, err error) {
	err = suppression.Exclusively(ctx, q, func(tx pgx.Tx) error {
		if _, err := GetList(ctx, tx, listID); err != nil {
			return err
		}
		b, err := readBatch(ctx, tx, listID, rows)
		if err != nil {
			return err
		}
		for reason, addresses := range b.suppress {
			if _, err := suppression.AddBy(ctx, tx, cause, reason, cause.Detail, addresses...); err != nil {
				return err
			}
		}
		if _, err := store(ctx, tx, cause, b.edits); err != nil {
			return err
		}
		results = b.results()
		return nil
	})
	return results, err
}

// DryRun gives the results that Import would, and changes nothing. A listID
// of 0 stands for a new list.
func DryRun(ctx context.Context, q db.Querier, listID int64, rows []Row) ([]Result, error) {
	b, err := readBatch(ctx, q, listID, rows)
	if err != nil {
		return nil, err
	}
	return b.results(), nil
}

// importBatch is what some rows change, in memory.
type importBatch struct {
	listID   int64
	edits    []*edit
	suppress map[suppression.Reason][]email.Address
	// By row. A row that is not stored has no edit.
	outcomes []Outcome
	rowEdits []*edit
}

func readBatch(ctx context.Context, q db.Querier, listID int64, rows []Row) (*importBatch, error) {
	addresses, keys := make([]email.Address, len(rows)), make([]string, len(rows))
	for i, row := range rows {
		addresses[i], keys[i] = row.Email, row.Email.Key()
	}
	reasons, err := suppression.Lookup(ctx, q, addresses...)
	if err != nil {
		return nil, err
	}
	known, err := byKeys(ctx, q, keys)
	if err != nil {
		return nil, err
	}
	owners, err := formerOwners(ctx, q, keys)
	if err != nil {
		return nil, err
	}
	brandLists, err := listsBeside(ctx, q, listID)
	if err != nil {
		return nil, err
	}
	b := &importBatch{listID: listID, edits: make([]*edit, 0, len(rows)), suppress: map[suppression.Reason][]email.Address{},
		outcomes: make([]Outcome, len(rows)), rowEdits: make([]*edit, len(rows))}
	byKey := make(map[string]*edit, len(rows))
	editOf := func(c Contact) *edit {
		if byKey[c.key] == nil {
			byKey[c.key] = editing(c)
			byKey[c.key].brandLists = brandLists
			b.edits = append(b.edits, byKey[c.key])
		}
		return byKey[c.key]
	}
	for _, c := range known {
		editOf(c)
	}
	for i, row := range rows {
		switch owner, isFormer := owners[keys[i]]; {
		case slices.Contains(reasons[i], suppression.Erased):
			b.outcomes[i] = Erased
		case !isFormer:
			b.absorb(i, editOf(Contact{Email: row.Email.String(), key: keys[i], Suppression: suppression.Gravest(reasons[i])}), row)
		case row.Status == Unsubscribed && !row.Exported: // An opt-out follows its owner.
			if row.Email, err = owner.Address(); err != nil {
				return nil, err
			}
			b.absorb(i, editOf(owner), Row{Email: row.Email, Status: row.Status, Suppress: row.Suppress})
		default:
			b.outcomes[i] = Former
		}
	}
	return b, nil
}

func (b *importBatch) absorb(index int, e *edit, row Row) {
	// "Mary Ann Lee" or "Lee" says nothing new about Mary Ann, Lee.
	if row.NameWasSplit && e.LastName != "" && strings.Contains(" "+e.Name()+" ", " "+row.Name()+" ") {
		row.FirstName, row.LastName = "", ""
	}
	if row.Exported {
		// An export has values as they were written, in files of any spelling.
		// Unchanged, they keep the meaning that they have.
		maps.DeleteFunc(row.Meanings, func(name string, _ field.Meaning) bool { return row.Fields[name] == e.Fields[name] })
	}
	e.Merge(row.Profile)
	b.rowEdits[index], b.outcomes[index] = e, Updated
	if row.Exported && e.ID != 0 && e.reflects(row) {
		return
	}
	for _, reason := range row.suppressions() {
		b.suppress[reason] = append(b.suppress[reason], row.Email)
		e.Suppression, e.suppressing = suppression.Gravest([]suppression.Reason{e.Suppression, reason}), true
	}
	wasOnList := e.saidOn(b.listID) != Unlisted
	if e.takeStatus(b.listID, row) {
		b.outcomes[index] = KeptOut
	} else if !wasOnList && row.Status != Unlisted {
		b.outcomes[index] = Added
	}
	if row.Exported {
		e.restated = nil // It only repeats what Postlane said.
	}
}

// reflects reports whether an exported row only shows a suppression: a block
// by staff, or one that the contact still has.
func (e *edit) reflects(row Row) bool {
	return row.Suppress == suppression.Manual ||
		row.Status == Unsubscribed && e.before.Status == Unsubscribed && e.before.Suppression != "" ||
		row.Status == Bounced && e.before.Status == Bounced
}

// takeStatus reports whether the row asks for a subscription that it does not get.
func (e *edit) takeStatus(listID int64, row Row) (keptOut bool) {
	switch {
	case row.Status == Unlisted:
	case row.Status == Unsubscribed || row.Suppress != "" && row.Status != Bounced && row.Status != Unconfirmed:
		e.say(listID, Unsubscribed)
	case row.Status == Bounced || row.Status == Unconfirmed:
		// A bounce says nothing about consent, in case it is lifted one day.
		e.enrol(listID, Unconfirmed)
	default:
		e.enrol(listID, cmp.Or(row.Status, e.statusUnasked(listID)))
		if e.StatusOn(listID) != Subscribed {
			return true
		}
		e.consentAt = row.ConsentAt
	}
	return false
}

func (b *importBatch) results() []Result {
	results := make([]Result, len(b.outcomes))
	for i, e := range b.rowEdits {
		results[i] = Result{Outcome: b.outcomes[i], Before: Unlisted, After: Unlisted}
		if e != nil {
			elsewhere := slices.ContainsFunc(e.before.subscribed, func(id int64) bool { return id != b.listID })
			results[i] = Result{ContactID: e.ID, Outcome: b.outcomes[i], Before: e.before.StatusOn(b.listID), After: e.StatusOn(b.listID),
				Silenced: elsewhere && e.before.Suppression == "" && e.Suppression != ""}
		}
	}
	return results
}
