package api

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

type bulkRequest struct {
	Contacts bulkSelection    `json:"contacts" example:"{\"list_id\": 1}" doc:"Those who meet all of it."`
	Change   contact.BulkKind `json:"change" enum:"add,move,remove,unsubscribe,tag,untag,language,delete" example:"tag" doc:"The first four can be undone."`
	ListID   int64            `json:"list_id,omitempty" doc:"For those four. A move is to this list, from that of the contacts."`
	Enrol    bool             `json:"enrol,omitempty" doc:"For add and move: starts the list's automations."`
	Tags     []string         `json:"tags,omitempty" example:"[\"vip\"]" doc:"For tag and untag."`
	Language *locale.Lang     `json:"language,omitempty" doc:"For language. Empty takes it away."`
	DryRun   bool             `json:"dry_run,omitempty" doc:"Only counts."`
}

type bulkSelection struct {
	IDs       []int64        `json:"ids,omitempty" maxItems:"10000"`
	ListID    int64          `json:"list_id,omitempty" minimum:"1"`
	SegmentID int64          `json:"segment_id,omitempty" minimum:"1"`
	Status    contact.Status `json:"status,omitempty" enum:"subscribed,unconfirmed,unsubscribed,bounced,unlisted"`
	Tag       string         `json:"tag,omitempty"`
	Search    string         `json:"q,omitempty"`
	Everyone  bool           `json:"everyone,omitempty" doc:"Needed to act on all contacts."`

	hasBlank bool
}

// UnmarshalJSON notes a value that is null or blank, which decoding would take for a missing one.
func (given *bulkSelection) UnmarshalJSON(data []byte) error {
	var members map[string]any
	if err := json.Unmarshal(data, &members); err != nil {
		return err
	}
	type plain bulkSelection
	err := json.Unmarshal(data, (*plain)(given), decoding)
	for _, value := range members {
		text, isText := value.(string)
		given.hasBlank = given.hasBlank || value == nil || isText && plaintext.OneLine(text) == ""
	}
	return err
}

// filter refuses what would select more people because a script's variable was empty.
func (given bulkSelection) filter() (contact.Filter, error) {
	f := contact.Filter{IDs: given.IDs, ListID: given.ListID, Within: segment.Members(given.SegmentID), Status: given.Status, Tag: given.Tag, Text: given.Search}
	narrows := f.IDs != nil || f.ListID != 0 || f.Within != nil || f.Status != "" || f.Tag != "" || f.Text != ""
	if given.hasBlank || !narrows && !given.Everyone {
		return f, problem.Invalid("contacts", "api.needs_selection")
	}
	return f, nil
}

type bulkResult struct {
	ID      int64 `json:"id,omitempty" doc:"Of a change of lists, to undo it by."`
	Changed int64 `json:"changed"`
}

type bulkAction struct {
	ID        int64               `json:"id"`
	Change    history.ActionKind  `json:"change" enum:"import,add,move,remove,unsubscribe"`
	List      string              `json:"list" doc:"Its name at the time."`
	People    int64               `json:"people" doc:"So far: it grows while the action runs."`
	State     history.ActionState `json:"state" enum:"standing,undoing,undone"`
	CanUndo   bool                `json:"can_undo"`
	CreatedAt time.Time           `json:"created_at"`
}

func (s *server) addBulkActions(contacts section) {
	const scope = staff.ScopeAudience
	handle(contacts, call{
		Route: "POST /bulk-actions", Summary: "Run a bulk action", Scope: scope,
		Details: "Answers when it is done, and goes on if the client leaves or Postlane restarts. It undoes no opt-out.",
	}, s.runBulkAction)
	handle(contacts, call{
		Route: "GET /bulk-actions", Summary: "List bulk actions", Scope: scope,
		Details: "The last week's changes of lists and imports, newest first, with those still running.",
	}, s.listBulkActions)
	handle(contacts, call{
		Route: "POST /bulk-actions/{id}/undo", Summary: "Undo a bulk action", Scope: scope,
		Details: "For a week, gives people back the status that they had. What they have chosen since stays. It stops one that is running.",
	}, s.undoBulkAction)
}

func (s *server) runBulkAction(ctx context.Context, in *withBody[bulkRequest]) (*reply[bulkResult], error) {
	given, caller := in.Body, callerOf(ctx)
	filter, err := given.Contacts.filter()
	if err != nil {
		return nil, err
	}
	if filter.ListID != 0 {
		if err := contact.CheckLists(ctx, s.Pool, "contacts.list_id", []int64{filter.ListID}); err != nil {
			return nil, err
		}
	}
	if given.Change == contact.BulkLanguage && given.Language == nil {
		return nil, problem.Invalid("language", "api.needs_language")
	}
	bulk := contact.Bulk{Filter: filter, Enrols: given.Enrol, Consent: caller.consent()}
	change := contact.BulkChange{Kind: given.Change, ListID: given.ListID, Tags: given.Tags}
	patch(&change.Language, given.Language)
	var result bulkResult
	if given.DryRun {
		result.Changed, err = bulk.Count(ctx, s.Pool, change)
	} else {
		result.Changed, result.ID, err = bulk.Do(ctx, s.Pool, caller.key.Actor(), change)
	}
	return &reply[bulkResult]{result}, err
}

// listBulkActions takes the cursor as an offset.
func (s *server) listBulkActions(ctx context.Context, in *Paging) (*reply[pageOf[bulkAction]], error) {
	actions, err := history.RecentActions(ctx, s.Pool, int(in.Cursor), in.Limit+1)
	actions, next := cut(actions, in.Limit, func(history.Action) int64 { return in.Cursor + int64(in.Limit) })
	return newPage(actions, next, func(a history.Action) bulkAction {
		return bulkAction{ID: a.ID, Change: a.Kind, List: a.ListName, People: a.People, State: a.State, CanUndo: a.CanUndo, CreatedAt: a.CreatedAt}
	}), err
}

type undone struct {
	Changed int64 `json:"changed" doc:"People whose status on the list is now another."`
	Lifted  int64 `json:"lifted" doc:"Suppressions that only this import had asked for."`
}

func (s *server) undoBulkAction(ctx context.Context, in *byID) (*reply[undone], error) {
	action, err := history.GetAction(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	changed, lifted, err := contact.Undo(ctx, s.Pool, action, callerOf(ctx).key.Actor())
	return &reply[undone]{undone{changed, lifted}}, err
}
