package contact

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
)

// MaxDescription is the length of a list's description, in characters.
const MaxDescription = 2000

// ListSettings is what staff choose about a list. The zero value of each
// option is its default: private, with double opt-in.
type ListSettings struct {
	Name, Description string
	Public            bool  // offered on the sign-up and preference pages
	SingleOptIn       bool  // a sign-up needs no confirmation
	BrandID           int64 // zero makes a list of the first brand, and moves none
}

// List is something that people subscribe to.
type List struct {
	ID int64
	ListSettings
	CreatedAt time.Time
	Counts    Counts

	hasNamesake bool // Only Lists looks for one.
}

// Label is the name for staff to pick a list by. It adds the id if another list has that name too.
func (l List) Label() string {
	if l.hasNamesake {
		return l.Name + " #" + strconv.FormatInt(l.ID, 10)
	}
	return l.Name
}

// Counts holds a number of contacts for each status.
type Counts struct {
	Subscribed, Unconfirmed, Unsubscribed, Bounced, Unlisted int64
}

// Total is the number of contacts in any status.
func (c Counts) Total() int64 {
	return c.Subscribed + c.Unconfirmed + c.Unsubscribed + c.Bounced + c.Unlisted
}

// Of returns the count of one status, or the total for "".
func (c Counts) Of(status Status) int64 {
	return map[Status]int64{"": c.Total(), Subscribed: c.Subscribed, Unconfirmed: c.Unconfirmed,
		Unsubscribed: c.Unsubscribed, Bounced: c.Bounced, Unlisted: c.Unlisted}[status]
}

// Clean returns the settings as they would be stored, or the reason to refuse them.
func (s ListSettings) Clean() (_ ListSettings, err error) {
	if s.Name, err = CleanName(s.Name); err != nil {
		return s, err
	}
	s.Description, err = cleanText("description", s.Description, MaxDescription)
	return s, err
}

// CleanName returns the name of a list or a segment as it is stored.
func CleanName(typed string) (string, error) {
	name, err := CleanLine("name", typed, MaxName)
	if err == nil && name == "" {
		return "", problem.Invalid("name", "contact.name_missing")
	}
	return name, err
}

// CreateList adds an empty list.
func CreateList(ctx context.Context, q db.Querier, settings ListSettings) (list List, err error) {
	if list.ListSettings, err = settings.Clean(); err != nil {
		return List{}, err
	}
	list.BrandID = cmp.Or(list.BrandID, content.FirstBrand)
	err = q.QueryRow(ctx, `
		INSERT INTO lists (name, description, public, double_opt_in, brand_id) VALUES ($1, $2, $3, NOT $4, $5)
		RETURNING id, created_at`, list.Name, list.Description, list.Public, list.SingleOptIn, list.BrandID).Scan(&list.ID, &list.CreatedAt)
	if db.IsMissingParent(err) {
		return List{}, content.UnknownBrand()
	}
	if err != nil {
		return List{}, fmt.Errorf("create a list: %w", err)
	}
	return list, nil
}

// UpdateList replaces a list's settings.
func UpdateList(ctx context.Context, q db.Querier, id int64, settings ListSettings) (List, error) {
	settings, err := settings.Clean()
	if err != nil {
		return List{}, err
	}
	_, err = q.Exec(ctx, `
		UPDATE lists SET name = $2, description = $3, public = $4, double_opt_in = NOT $5, brand_id = coalesce(nullif($6::bigint, 0), brand_id)
		WHERE id = $1`, id, settings.Name, settings.Description, settings.Public, settings.SingleOptIn, settings.BrandID)
	if db.IsMissingParent(err) {
		return List{}, content.UnknownBrand()
	}
	if err != nil {
		return List{}, fmt.Errorf("update list %d: %w", id, err)
	}
	return GetList(ctx, q, id)
}

// GetList returns the list with this id.
func GetList(ctx context.Context, q db.Querier, id int64) (List, error) {
	lists, err := loadLists(ctx, q, `id = $1`, id)
	if err != nil {
		return List{}, err
	}
	if len(lists) == 0 {
		return List{}, problem.NotFound("contact.list_not_found")
	}
	return lists[0], nil
}

// Lists returns every list, by name.
func Lists(ctx context.Context, q db.Querier) ([]List, error) {
	lists, err := loadLists(ctx, q, `true`)
	named := map[string]int{}
	for _, l := range lists {
		named[strings.ToLower(l.Name)]++
	}
	for i, l := range lists {
		lists[i].hasNamesake = named[strings.ToLower(l.Name)] > 1
	}
	return lists, err
}

// PublicLists returns the lists that anyone may join, by name.
func PublicLists(ctx context.Context, q db.Querier) ([]List, error) {
	return loadLists(ctx, q, `public`)
}

func loadLists(ctx context.Context, q db.Querier, where string, args ...any) ([]List, error) {
	rows, _ := q.Query(ctx, `
		SELECT id, name, description, public, NOT double_opt_in, brand_id, created_at,
		       (SELECT coalesce(jsonb_object_agg(status, contacts), '{}') FROM list_counts WHERE list_id = lists.id)
		FROM lists WHERE `+where+` ORDER BY fold(name), id`, args...)
	lists, err := pgx.CollectRows(rows, pgx.RowToStructByPos[List])
	if err != nil {
		return nil, fmt.Errorf("read lists: %w", err)
	}
	return lists, nil
}

// CheckLists refuses, in the given field, an id that is no list's.
func CheckLists(ctx context.Context, q db.Querier, field string, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	var found []int64
	if err := q.QueryRow(ctx, `SELECT ARRAY(SELECT id FROM lists WHERE id = ANY ($1))`, ids).Scan(&found); err != nil {
		return fmt.Errorf("check lists: %w", err)
	}
	for _, id := range ids {
		if !slices.Contains(found, id) {
			return problem.Invalid(field, "contact.unknown_list", "ID", strconv.FormatInt(id, 10))
		}
	}
	return nil
}
