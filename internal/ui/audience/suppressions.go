package audience

import (
	"io"
	"strconv"
	"strings"

	"postlane/internal/audience/suppression"
	"postlane/internal/page"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

// maxPasted keeps the audience's lock short. A longer file goes through an import.
const maxPasted = 10_000

type suppressionsView struct {
	Filter  suppression.Filter
	Entries []suppression.Entry
	Reasons []page.Choice
	Pager   page.Pager
}

func suppressionFilter(r *page.Request) suppression.Filter {
	return suppression.Filter{Text: r.Field("q"), Reason: suppression.Reason(r.Field("reason"))}
}

func reasonChoices(r *page.Request, reasons ...suppression.Reason) (choices []page.Choice) {
	for _, reason := range reasons {
		hint := "audience.blocks_campaigns"
		if reason.Blocks(suppression.Transactional) {
			hint = "audience.blocks_nearly_all"
		}
		choices = append(choices, page.Choice{Value: string(reason), Label: r.T("suppression.reason_" + string(reason)), Hint: r.T(hint)})
	}
	return choices
}

func (h handlers) suppressions(r *page.Request) error {
	view := suppressionsView{Filter: suppressionFilter(r), Reasons: reasonChoices(r, suppression.Reasons()...)}
	entries, err := suppression.Search(r.Context(), h.db, view.Filter, r.Int("after"), pageSize+1)
	if err != nil {
		return err
	}
	view.Entries, view.Pager = page.Keyset(r, entries, pageSize, func(e suppression.Entry) int64 { return e.ID })
	return r.Render("audience/suppressions", view)
}

func (h handlers) newSuppression(r *page.Request) error {
	return r.Render("audience/new-suppression",
		reasonChoices(r, suppression.Manual, suppression.Unsubscribed, suppression.Complained, suppression.Bounced))
}

func (h handlers) suppress(r *page.Request) error {
	addresses, err := pastedAddresses(r)
	if err != nil {
		return err
	}
	reason := suppression.Reason(r.Field("reason"))
	if reason == suppression.Erased { // That takes more than an entry here.
		return problem.Invalid("reason", "suppression.unknown_reason")
	}
	added, err := suppression.AddBy(r.Context(), h.db, byMember(r), reason, r.Field("detail"), addresses...)
	if err != nil {
		return err
	}
	r.Flash(r.N("audience.suppressed_many", added))
	return r.Redirect(suppressionsPath)
}

func pastedAddresses(r *page.Request) (addresses []email.Address, err error) {
	for i, line := range strings.Split(r.PostFormValue("addresses"), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		_, address, err := email.ParseNamed(strings.TrimRight(line, ",; \t\r"))
		if p, ok := problem.As(err); ok {
			return nil, problem.Invalid("addresses", "audience.on_line", "Line", strconv.Itoa(i+1), "Problem", p.Text(r.Lang))
		}
		if addresses = append(addresses, address); len(addresses) > maxPasted {
			return nil, problem.Invalid("addresses", "audience.too_many_addresses", "Max", strconv.Itoa(maxPasted))
		}
	}
	if len(addresses) == 0 {
		return nil, problem.Invalid("addresses", "email.empty")
	}
	return addresses, nil
}

func (h handlers) unsuppress(r *page.Request) error {
	address, err := email.Parse(r.Field("email"))
	if err != nil {
		return err
	}
	if err := suppression.Remove(r.Context(), h.db, r.Member.Actor(), byMember(r), address, suppression.Reason(r.Field("reason"))); err != nil {
		return err
	}
	back := suppressionsPath
	if id := r.Int("contact"); id != 0 {
		back = pathOf(contactsPath, id)
	}
	return r.Done(back, "history.lifted")
}

func (h handlers) exportSuppressions(r *page.Request) error {
	return download(r, "suppressions", func(w io.Writer) error {
		return suppression.Export(r.Context(), h.db, r.Member.Actor(), w, suppressionFilter(r))
	})
}
