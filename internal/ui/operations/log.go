package operations

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/bounce"
	"postlane/internal/campaign"
	"postlane/internal/page"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
)

type logView struct {
	Mails           []mailView
	Campaign        string // The name of the one to which the log is narrowed.
	States          []page.Choice
	Kinds           []page.Choice
	Keys, Templates []page.Choice
	Filtered        bool
	// Refined reports that one of the less usual filters is set, so they show.
	Refined bool
	Pager   page.Pager
}

type mailView struct {
	delivery.Row
	Campaign string
	Tries    []delivery.Attempt
	Bounces  []bounce.Record
	CameBack bounce.Kind // The gravest of them.
	CanRetry bool
	Key      string
}

// scheduled stands among the states that the page offers. The ledger calls such mail waiting.
const scheduled = "scheduled"

func (h handlers) log(r *page.Request) error {
	filter, err := refinements(r)
	if err != nil {
		return err
	}
	refined := filter != delivery.Filter{}
	filter.StreamID, filter.Before = r.Int("campaign"), r.Int("after")
	filter.State, filter.Kind, filter.Reason = delivery.State(r.Field("state")), delivery.Kind(r.Field("kind")), delivery.Reason(r.Field("reason"))
	if filter.State == scheduled {
		filter.State, filter.Scheduled = "", true
	}
	if filter, err = h.searchingFor(r.Context(), filter, r.Field("q")); err != nil {
		return err
	}
	found, err := delivery.Search(r.Context(), h.db, filter)
	if err != nil {
		return err
	}
	names, err := h.campaignNames(r.Context(), append(found.Rows, delivery.Row{StreamID: filter.StreamID})...)
	if err != nil {
		return err
	}
	view := logView{
		Campaign: names[filter.StreamID], Filtered: filter != delivery.Filter{}, Refined: refined,
		Pager: r.PagerAfter(strconv.FormatInt(found.Next, 10), found.Next != 0),
	}
	ids := make([]int64, len(found.Rows))
	for i, row := range found.Rows {
		ids[i] = row.ID
	}
	cameBack, err := bounce.Gravest(r.Context(), h.db, ids)
	if err != nil {
		return err
	}
	for _, row := range found.Rows {
		view.Mails = append(view.Mails, mailView{Row: row, Campaign: names[row.StreamID], CameBack: cameBack[row.ID]})
	}
	if err := h.addChoices(r, &view); err != nil {
		return err
	}
	return r.Render("operations/log", view)
}

// refinements reads the filters under "More filters". Days are the viewer's, and the last is included.
func refinements(r *page.Request) (delivery.Filter, error) {
	filter := delivery.Filter{Tag: r.Field("tag"), Template: r.Field("template"), KeyID: r.Int("key"), Metadata: r.Field("metadata")}
	if filter.Metadata != "" && !strings.Contains(filter.Metadata, "=") {
		return filter, problem.Invalid("metadata", "operations.bad_metadata")
	}
	for name, bound := range map[string]*time.Time{"since": &filter.Since, "until": &filter.Until} {
		var err error
		if day := r.Field(name); day == "" {
			continue
		} else if *bound, err = time.ParseInLocation(time.DateOnly, day, r.Zone); err != nil {
			return filter, problem.Invalid(name, "operations.bad_day")
		}
	}
	if !filter.Until.IsZero() {
		filter.Until = filter.Until.AddDate(0, 0, 1)
	}
	return filter, nil
}

func (h handlers) addChoices(r *page.Request, view *logView) error {
	view.States = []page.Choice{{Value: scheduled, Label: r.T("operations.scheduled")}}
	for _, state := range delivery.States() {
		view.States = append(view.States, page.Choice{Value: string(state), Label: r.T("delivery.state." + string(state))})
	}
	for _, kind := range delivery.Kinds() {
		view.Kinds = append(view.Kinds, page.Choice{Value: string(kind), Label: r.T("delivery.kind." + string(kind))})
	}
	keys, err := staff.ListKeys(r.Context(), h.db)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if key.Allows(staff.ScopeSend) {
			view.Keys = append(view.Keys, page.Choice{Value: strconv.FormatInt(key.ID, 10), Label: keyName(r, key)})
		}
	}
	names, err := delivery.Templates(r.Context(), h.db)
	for _, name := range names {
		view.Templates = append(view.Templates, page.Choice{Value: name, Label: name})
	}
	return err
}

func keyName(r *page.Request, key staff.Key) string {
	if key.RevokedAt != nil {
		return r.T("operations.revoked_key", "Name", key.Name)
	}
	return key.Name
}

// searchingFor uses the indexes when the text is a whole address.
func (h handlers) searchingFor(ctx context.Context, filter delivery.Filter, text string) (delivery.Filter, error) {
	address, err := email.Parse(text)
	if err != nil {
		filter.Text = text
		return filter, nil //nolint:nilerr // Any other text is searched as it is.
	}
	person, err := contact.ByAddress(ctx, h.db, address)
	if filter.Address, filter.ContactID = address, person.ID; problem.Is(err, problem.KindNotFound) {
		return filter, nil
	}
	return filter, err
}

func (h handlers) mail(r *page.Request) (err error) {
	var view mailView
	if view.Row, err = delivery.Get(r.Context(), h.db, r.ID("id")); err != nil {
		return err
	}
	if view.Tries, err = delivery.Attempts(r.Context(), h.db, view.ID); err != nil {
		return err
	}
	if view.Bounces, err = bounce.OfMail(r.Context(), h.db, view.ID); err != nil {
		return err
	}
	if view.CanRetry, err = delivery.CanRetry(r.Context(), h.db, view.Row); err != nil {
		return err
	}
	names, err := h.campaignNames(r.Context(), view.Row)
	if err != nil {
		return err
	}
	view.Campaign = names[view.StreamID]
	keys, err := staff.ListKeys(r.Context(), h.db)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(keys, func(key staff.Key) bool { return key.ID == view.KeyID }); i >= 0 {
		view.Key = keyName(r, keys[i])
	}
	return r.Render("operations/mail", view)
}

func (h handlers) campaignNames(ctx context.Context, rows ...delivery.Row) (map[int64]string, error) {
	ids := make([]int64, len(rows))
	for i, row := range rows {
		ids[i] = row.StreamID
	}
	return campaign.Names(ctx, h.db, ids)
}
