// Package form keeps the sign-up forms that staff build, and the fields that
// readers edit on their preference page. It checks what readers answer;
// package signup acts on it.
package form

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

// Limits, in characters.
const (
	MaxLine = 200
	MaxText = 2000
)

// Settings is what staff choose about a form. An empty text leaves the built-in one.
type Settings struct {
	Name     string      `json:"name"`     // Readers never see it.
	Language locale.Lang `json:"language"` // Empty follows the reader's.

	ListIDs     []int64   `json:"list_ids"`
	ChooseLists bool      `json:"choose_lists"` // Otherwise a reader joins them all.
	Questions   Questions `json:"questions"`    // Besides the address.
	Consent     string    `json:"consent"`      // The words of a box that must be ticked. Empty for none.
	PolicyURL   string    `json:"policy_url"`
	Tags        []string  `json:"tags"` // Given to all who sign up, unseen.

	Title  string `json:"title"`
	Intro  string `json:"intro"`
	Button string `json:"button"`
	Thanks string `json:"thanks"`
	// These take the place of our page after the form, and after the confirmation.
	ThanksURL    string `json:"thanks_url"`
	ConfirmedURL string `json:"confirmed_url"`
}

// Form is a sign-up form.
type Form struct {
	ID       int64
	Revision int64 // Grows with each save, so that a stale page overwrites nothing.
	Settings

	consents []string // Every Consent that it has had.
}

// Path is the address of its hosted page, within its brand.
func (f Form) Path() string { return "/forms/" + strconv.FormatInt(f.ID, 10) }

// clean returns the settings as they would be stored, or the reason to refuse them.
func (s Settings) clean(ctx context.Context, q db.Querier) (_ Settings, err error) {
	if s.Name = plaintext.OneLine(s.Name); s.Name == "" {
		return s, problem.Invalid("name", "contact.name_missing")
	}
	s.ListIDs = slices.Compact(slices.Sorted(slices.Values(s.ListIDs)))
	if err := checkLists(ctx, q, s.ListIDs); err != nil {
		return s, err
	}
	if s.Questions, err = s.Questions.clean(ctx, q); err != nil {
		return s, err
	}
	profile, err := contact.Profile{Language: s.Language, Tags: s.Tags}.Clean()
	s.Language, s.Tags = profile.Language, profile.Tags
	return s, cmp.Or(err,
		cleanText("name", &s.Name, MaxLine), cleanText("title", &s.Title, MaxLine), cleanText("intro", &s.Intro, MaxText),
		cleanText("consent", &s.Consent, MaxText), cleanURL("policy_url", &s.PolicyURL), cleanText("button", &s.Button, MaxLine),
		cleanText("thanks", &s.Thanks, MaxText), cleanURL("thanks_url", &s.ThanksURL), cleanURL("confirmed_url", &s.ConfirmedURL))
}

func checkLists(ctx context.Context, q db.Querier, ids []int64) error {
	if len(ids) == 0 {
		return problem.Invalid("list_ids", "form.no_list")
	}
	lists, err := Settings{ListIDs: ids}.openLists(ctx, q)
	if err == nil && len(lists) < len(ids) {
		return problem.Invalid("list_ids", "form.lists_not_open")
	}
	return err
}

func (s Settings) openLists(ctx context.Context, q db.Querier) ([]contact.List, error) {
	public, err := contact.PublicLists(ctx, q)
	return s.Among(public), err
}

// Among returns the lists that the form offers. One that has been made private
// or moved to another brand drops out, so that no reader learns of it.
func (s Settings) Among(lists []contact.List) []contact.List {
	lists = slices.DeleteFunc(slices.Clone(lists), func(list contact.List) bool { return !list.Public || !slices.Contains(s.ListIDs, list.ID) })
	if len(lists) == 0 {
		return nil
	}
	oldest := slices.MinFunc(lists, func(a, b contact.List) int { return cmp.Compare(a.ID, b.ID) })
	return contact.OfBrand(lists, oldest.BrandID)
}

func cleanText(field string, text *string, limit int) error {
	*text = strings.TrimSpace(strings.ReplaceAll(plaintext.Storable(*text), "\r\n", "\n"))
	if utf8.RuneCountInString(*text) > limit {
		return problem.Invalid(field, "content.too_long", "Limit", strconv.Itoa(limit))
	}
	return nil
}

func cleanURL(field string, text *string) error {
	if err := cleanText(field, text, MaxText); err != nil || *text == "" {
		return err
	}
	if parsed, err := url.Parse(*text); err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return problem.Invalid(field, "form.bad_url")
	}
	return nil
}
