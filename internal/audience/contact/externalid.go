package contact

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/history"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// ExternalIDField is the custom field that holds a contact's id in the user's
// own application. It is imported, shown, exported and erased like any other,
// and has an index besides.
const ExternalIDField = "external_id"

// MaxExternalID is in characters, and less than the 255 that the index keeps.
const MaxExternalID = 200

// ExternalID is empty for a contact who has none.
func (p Profile) ExternalID() string { return p.Fields[ExternalIDField] }

// IDsByExternalID returns the contacts who have an external id, never as nil.
// Several can, when it came as a field, as in a file that repeats it.
func IDsByExternalID(ctx context.Context, q db.Querier, externalID string) ([]int64, error) {
	externalID, err := cleanExternalID(externalID)
	if err != nil {
		return nil, err
	}
	found, err := load(ctx, q, `WHERE c.external_id = $1`, externalID)
	return idsOf(found), err
}

func cleanExternalID(text string) (string, error) {
	return cleanText(ExternalIDField, text, MaxExternalID)
}

// checkExternalID keeps staff and applications from giving one id to two contacts.
func (e *edit) checkExternalID(ctx context.Context, tx pgx.Tx, source history.Source) error {
	if e.ExternalID() == "" || e.ExternalID() == e.before.ExternalID() || source != history.ByAPI && source != history.ByStaff {
		return nil
	}
	others, err := IDsByExternalID(ctx, tx, e.ExternalID())
	if err != nil || len(others) == 0 {
		return err
	}
	return problem.InField(ExternalIDField, problem.Conflict("contact.external_id_taken", "ID", strconv.FormatInt(others[0], 10)))
}
