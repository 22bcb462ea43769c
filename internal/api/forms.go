package api

import (
	"context"
	"net/http"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/form"
	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/content"
)

// FormSettings is embedded in the bodies about a form. In a request, a missing field keeps its value.
type FormSettings struct {
	Language     *locale.Lang    `json:"language,omitempty" doc:"Empty follows each reader's."`
	ChooseLists  *bool           `json:"choose_lists,omitempty" doc:"Readers pick among the lists. Otherwise they join them all."`
	Questions    *form.Questions `json:"questions,omitempty" doc:"What it asks besides the address, in order."`
	Consent      *string         `json:"consent,omitempty" doc:"The words of a box that must be ticked. They are kept with each consent."`
	PolicyURL    *string         `json:"policy_url,omitempty"`
	Tags         *[]string       `json:"tags,omitempty" doc:"Given to all who sign up, unseen."`
	Title        *string         `json:"title,omitempty"`
	Intro        *string         `json:"intro,omitempty"`
	Button       *string         `json:"button,omitempty"`
	Thanks       *string         `json:"thanks,omitempty"`
	ThanksURL    *string         `json:"thanks_url,omitempty" doc:"Where readers go after the form."`
	ConfirmedURL *string         `json:"confirmed_url,omitempty" doc:"Where readers go after confirming."`
}

type newForm struct {
	Name    string  `json:"name" example:"Blog sidebar"`
	ListIDs []int64 `json:"list_ids" maxItems:"1000" example:"[1]" doc:"Public lists of one brand."`
	FormSettings
}

type formChange struct {
	Name    *string  `json:"name,omitempty"`
	ListIDs *[]int64 `json:"list_ids,omitempty" maxItems:"1000"`
	FormSettings
}

// SignupForm is a form with its counts. It is exported only so that embeddedForm can embed it.
type SignupForm struct {
	ID      int64   `json:"id"`
	Name    string  `json:"name"`
	ListIDs []int64 `json:"list_ids"`
	FormSettings
	Counts form.Counts `json:"counts"`
}

type embeddedForm struct {
	SignupForm
	form.Embedding
}

func showForm(f form.Form, counts form.Counts) SignupForm {
	return SignupForm{ID: f.ID, Name: f.Name, ListIDs: f.ListIDs, Counts: counts, FormSettings: FormSettings{
		Language: &f.Language, ChooseLists: &f.ChooseLists, Questions: &f.Questions, Consent: &f.Consent, PolicyURL: &f.PolicyURL,
		Tags: new(orEmpty(f.Tags)), Title: &f.Title, Intro: &f.Intro, Button: &f.Button, Thanks: &f.Thanks,
		ThanksURL: &f.ThanksURL, ConfirmedURL: &f.ConfirmedURL,
	}}
}

func (given formChange) apply(s *form.Settings) {
	patch(&s.Name, given.Name)
	patch(&s.ListIDs, given.ListIDs)
	patch(&s.Language, given.Language)
	patch(&s.ChooseLists, given.ChooseLists)
	patch(&s.Questions, given.Questions)
	patch(&s.Consent, given.Consent)
	patch(&s.PolicyURL, given.PolicyURL)
	patch(&s.Tags, given.Tags)
	patch(&s.Title, given.Title)
	patch(&s.Intro, given.Intro)
	patch(&s.Button, given.Button)
	patch(&s.Thanks, given.Thanks)
	patch(&s.ThanksURL, given.ThanksURL)
	patch(&s.ConfirmedURL, given.ConfirmedURL)
}

type readerFields struct {
	Questions form.Questions `json:"questions,omitzero" required:"false" doc:"Custom fields, none of them required."`
}

func (s *server) addForms() {
	forms := s.section("Forms", "Sign-up forms, each a hosted page, a frame and plain HTML.")
	const scope = staff.ScopeAudience
	handle(forms, call{Route: "GET /forms", Summary: "List forms", Scope: scope}, s.listForms)
	handle(forms, call{Route: "POST /forms", Summary: "Create a form", Scope: scope, Status: http.StatusCreated}, s.createForm)
	handle(forms, call{Route: "GET /forms/{id}", Summary: "Get a form", Scope: scope}, s.getForm)
	handle(forms, call{Route: "PATCH /forms/{id}", Summary: "Change a form", Scope: scope}, s.changeForm)
	handle(forms, call{Route: "DELETE /forms/{id}", Summary: "Delete a form", Scope: scope, Details: "Sign-ups that wait can still be confirmed."}, s.deleteForm)
	handle(forms, call{Route: "GET /brands/{id}/reader-fields", Summary: "Get the fields that readers edit", Scope: scope}, s.getReaderFields)
	handle(forms, call{
		Route: "PUT /brands/{id}/reader-fields", Summary: "Set the fields that readers edit", Scope: scope,
		Details: "The brand's preference page shows them, also to whoever is forwarded a newsletter.",
	}, s.setReaderFields)
}

func (s *server) listForms(ctx context.Context, in *Paging) (*reply[pageOf[SignupForm]], error) {
	counts, err := form.CountsSince(ctx, s.Pool, time.Time{})
	if err != nil {
		return nil, err
	}
	all, err := form.All(ctx, s.Pool)
	return pageOfAll(all, *in, func(f form.Form) int64 { return f.ID }, func(f form.Form) SignupForm { return showForm(f, counts[f.ID]) }), err
}

func (s *server) getForm(ctx context.Context, in *byID) (*reply[embeddedForm], error) {
	f, err := form.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	return s.embedded(ctx, f)
}

func (s *server) createForm(ctx context.Context, in *withBody[newForm]) (*reply[embeddedForm], error) {
	return s.saveForm(ctx, form.Form{}, formChange{&in.Body.Name, &in.Body.ListIDs, in.Body.FormSettings})
}

func (s *server) changeForm(ctx context.Context, in *byIDWithBody[formChange]) (*reply[embeddedForm], error) {
	f, err := form.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	return s.saveForm(ctx, f, in.Body)
}

func (s *server) saveForm(ctx context.Context, f form.Form, given formChange) (*reply[embeddedForm], error) {
	given.apply(&f.Settings)
	f, err := form.Save(ctx, s.Pool, callerOf(ctx).key.Actor(), f)
	if err != nil {
		return nil, err
	}
	return s.embedded(ctx, f)
}

func (s *server) embedded(ctx context.Context, f form.Form) (*reply[embeddedForm], error) {
	open, err := f.Open(ctx, s.Pool)
	if err != nil {
		return nil, err
	}
	branding, err := s.Library.Current(ctx, s.Pool)
	if err != nil {
		return nil, err
	}
	embedding, err := open.Embed(branding, link.New(s.Config.BaseURL, nil), branding.Texts.Match(callerOf(ctx).acceptLanguage))
	if err != nil {
		return nil, err
	}
	counts, err := form.CountsSince(ctx, s.Pool, time.Time{})
	return &reply[embeddedForm]{embeddedForm{showForm(f, counts[f.ID]), embedding}}, err
}

func (s *server) deleteForm(ctx context.Context, in *byID) (*nothing, error) {
	_, err := form.Delete(ctx, s.Pool, callerOf(ctx).key.Actor(), in.ID)
	return nil, err
}

func (s *server) getReaderFields(ctx context.Context, in *byID) (*reply[readerFields], error) {
	if _, err := content.GetBrand(ctx, s.Pool, in.ID); err != nil {
		return nil, err
	}
	questions, err := form.ReaderFields(ctx, s.Pool, in.ID)
	return &reply[readerFields]{readerFields{questions}}, err
}

func (s *server) setReaderFields(ctx context.Context, in *byIDWithBody[readerFields]) (*reply[readerFields], error) {
	questions, err := form.SaveReaderFields(ctx, s.Pool, callerOf(ctx).key.Actor(), in.ID, in.Body.Questions)
	return &reply[readerFields]{readerFields{questions}}, err
}
