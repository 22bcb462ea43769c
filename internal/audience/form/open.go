package form

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
)

// Open is a form as readers meet it now. Without Lists it takes no sign-ups.
type Open struct {
	Form
	Lists  []contact.List
	Inputs Inputs
}

// Open reads the form's lists and fields.
func (f Form) Open(ctx context.Context, q db.Querier) (o Open, err error) {
	o.Form = f
	if o.Lists, err = f.openLists(ctx, q); err != nil {
		return o, err
	}
	o.Inputs, err = f.Questions.Inputs(ctx, q)
	return o, err
}

// General is the form of a brand's own sign-up page, which nobody has to build.
func General(lists []contact.List) Open {
	return Open{
		Form: Form{Settings: Settings{ChooseLists: true}}, Lists: lists,
		Inputs: Inputs{{Question: Question{Field: FirstName}}, {Question: Question{Field: LastName}}},
	}
}

// BrandID names the brand of its lists, and is zero without any.
func (o Open) BrandID() int64 {
	if len(o.Lists) == 0 {
		return 0
	}
	return o.Lists[0].BrandID
}

// OffersChoice reports whether a reader picks among the lists.
func (o Open) OffersChoice() bool { return o.ChooseLists && len(o.Lists) > 1 }

// ConsentValue is what the consent box sends. It names the wording beside it.
func (f Form) ConsentValue() string { return strconv.Itoa(slices.Index(f.consents, f.Consent) + 1) }

// Answers is what a reader has said in a form, with its tags.
type Answers struct {
	contact.Profile
	ListIDs []int64
	Consent string // The wording that they agreed to.
}

// Read checks what a page has sent, apart from the address.
func (o Open) Read(sent url.Values) (a Answers, err error) {
	if len(o.Lists) == 0 {
		return a, problem.Invalid("", "reader.list_closed")
	}
	if a.Profile, err = o.Inputs.Read(sent); err != nil {
		return a, err
	}
	a.Tags = o.Tags
	// Pasted HTML names the lists that it showed, so nobody joins one that was added since.
	for _, list := range o.Lists {
		if !o.OffersChoice() && !sent.Has("list_ids") || slices.Contains(sent["list_ids"], strconv.FormatInt(list.ID, 10)) {
			a.ListIDs = append(a.ListIDs, list.ID)
		}
	}
	if len(a.ListIDs) == 0 {
		return a, problem.Invalid("list_ids", "reader.choose_a_list")
	}
	if position, _ := strconv.Atoi(sent.Get("consent")); position >= 1 && position <= len(o.consents) {
		a.Consent = o.consents[position-1]
	} else if o.Consent != "" {
		return a, problem.Invalid("consent", "reader.tick_box")
	}
	return a, nil
}

// Page is what the page of a form shows.
type Page struct {
	Open
	Brand     string
	Action    string      // The path that it posts to.
	Chosen    []int64     // The lists that start ticked.
	Given     locale.Lang // The language that the embedding site asks for.
	IsPreview bool
}
