package operations

import (
	"context"
	"strconv"

	"postlane/internal/audience/contact"
	"postlane/internal/bounce"
	"postlane/internal/campaign"
	"postlane/internal/page"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
)

type logView struct {
	Mails    []mailView
	Campaign string // The name of the one to which the log is narrowed.
	States   []page.Choice
	Kinds    []page.Choice
	Filtered bool
	Pager    page.Pager
}

type mailView struct {
	delivery.Row
	Campaign string
	Tries    []delivery.Attempt
	Bounces  []bounce.Record
	CameBack bounce.Kind // The gravest of them.
	CanRetry bool
}

func (h handlers) log(r *page.Request) error {
	filter := delivery.Filter{
		StreamID: r.Int("campaign"), Before: r.Int("after"),
		State: delivery.State(r.Field("state")), Kind: delivery.Kind(r.Field("kind")), Reason: delivery.Reason(r.Field("reason")),
	}
	filter, err := h.searchingFor(r.Context(), filter, r.Field("q"))
	if err != nil {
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
		Campaign: names[filter.StreamID], Filtered: filter != delivery.Filter{},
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
	for _, state := range delivery.States() {
		view.States = append(view.States, page.Choice{Value: string(state), Label: r.T("delivery.state." + string(state))})
	}
	for _, kind := range delivery.Kinds() {
		view.Kinds = append(view.Kinds, page.Choice{Value: string(kind), Label: r.T("delivery.kind." + string(kind))})
	}
	return r.Render("operations/log", view)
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
	return r.Render("operations/mail", view)
}

func (h handlers) campaignNames(ctx context.Context, rows ...delivery.Row) (map[int64]string, error) {
	ids := make([]int64, len(rows))
	for i, row := range rows {
		ids[i] = row.StreamID
	}
	return campaign.Names(ctx, h.db, ids)
}
