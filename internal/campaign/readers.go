package campaign

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

// Reaction is something that followed a mail, and that a report counts.
type Reaction string

// The reactions.
const (
	Opened       Reaction = "opened"
	Clicked      Reaction = "clicked"
	Unsubscribed Reaction = "unsubscribed"
	Bounced      Reaction = "bounced"
	Complained   Reaction = "complained"
)

// Reactions lists every Reaction.
func Reactions() []Reaction { return []Reaction{Opened, Clicked, Unsubscribed, Bounced, Complained} }

// ReaderFilter chooses the people behind one figure of a report.
type ReaderFilter struct {
	Reaction Reaction
	Link     string // Of Clicked: only this link, as the report names it.
	Version  string // Only those who were tested with the version of this letter.
	After    int64  // Only contacts above this id, for paging.
	Limit    int
}

// Reader is a contact who reacted to a campaign.
type Reader struct {
	ContactID                  int64
	Email, FirstName, LastName string
	FirstAt                    time.Time
	Times                      int64
}

const reportedReaders = `
	SELECT c.id, b.received_at, 1 FROM bounces b JOIN contacts c ON c.email_key = b.address_key
	WHERE campaign_id = @campaign AND campaign_id <> 0 AND `

// reactionSQL gives a contact, a time and a count for each record of a reaction.
var reactionSQL = map[Reaction]string{
	Opened:  `SELECT contact_id, first_at, times FROM activity WHERE campaign_id = @campaign AND url = ''`,
	Clicked: `SELECT contact_id, first_at, times FROM activity WHERE campaign_id = @campaign AND url <> '' AND @link IN ('', url)`,
	Unsubscribed: `SELECT contact_id, at, 1 FROM contact_events
		WHERE campaign_id = @campaign AND campaign_id <> 0 AND status = 'unsubscribed'`,
	Bounced:    reportedReaders + `kind <> 'complaint'`,
	Complained: reportedReaders + `kind = 'complaint'`,
}

// Readers returns a page of the people behind a figure, in order of id. A
// contact who has been deleted stays in the figure, but is not among them.
func (c Campaign) Readers(ctx context.Context, q db.Querier, f ReaderFilter) ([]Reader, error) {
	records, known := reactionSQL[f.Reaction]
	if !known || !plaintext.IsStorable(f.Link) {
		return nil, problem.NotFound("report.no_such_figure")
	}
	args := pgx.NamedArgs{"campaign": c.ID, "link": f.Link, "after": f.After, "limit": f.Limit}
	inVersion := ""
	if f.Version != "" {
		version, err := c.VersionNamed(f.Version)
		if err != nil {
			return nil, err
		}
		args["version"] = version
		inVersion = `AND EXISTS (SELECT FROM ab_readers t WHERE (t.campaign_id, t.contact_id, t.version) = (@campaign, r.contact_id, @version))`
	}
	rows, _ := q.Query(ctx, `
		SELECT c.id, c.email, c.first_name, c.last_name, page.at, page.times
		FROM (
			SELECT contact_id, min(at) AS at, sum(times) AS times FROM (`+records+`) r (contact_id, at, times)
			WHERE contact_id > @after `+inVersion+` GROUP BY contact_id ORDER BY contact_id LIMIT @limit
		) page JOIN contacts c ON c.id = page.contact_id ORDER BY c.id`, args)
	readers, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Reader])
	if err != nil {
		return nil, fmt.Errorf("list the readers of campaign %d: %w", c.ID, err)
	}
	return readers, nil
}
