package api

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/transactional"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

type templateVariant struct {
	Language  locale.Lang   `json:"language,omitempty" example:"en" doc:"By default en."`
	Format    render.Format `json:"format,omitempty" enum:"markdown,html,text,blocks" doc:"By default the template's."`
	Preheader string        `json:"preheader,omitempty"`
	Subject   string        `json:"subject" example:"Order {{ order.number }}"`
	Body      string        `json:"body" example:"Thank you, {{ first_name }}!" doc:"Empty in a listing."`
}

// TemplateContent is what is saved of a template, and embedded in what is shown.
type TemplateContent struct {
	Format        render.Format     `json:"format,omitempty" enum:"markdown,html,text,blocks" doc:"By default markdown."`
	Variants      []templateVariant `json:"variants" minItems:"1" nullable:"false" doc:"One per language. The first serves every other language."`
	BrandID       int64             `json:"brand_id,omitempty" doc:"Gives the look and the sender. By default the one that it has, or the first."`
	Sample        object            `json:"sample,omitzero" doc:"The data of previews and tests in the admin."`
	RequireFields *bool             `json:"require_fields,omitempty" doc:"Refuses a message that lacks a field which the mail would show. By default as it is, or false for a new template."`
}

type template struct {
	Name string `json:"name"`
	TemplateContent
	Version   int       `json:"version"`
	UpdatedAt time.Time `json:"updated_at"`
}

func showTemplate(t transactional.Template) template {
	shown := template{Name: t.Name, Version: t.Revision, UpdatedAt: t.UpdatedAt}
	shown.Format, shown.BrandID, shown.Sample, shown.RequireFields = t.Variants[0].Format, t.BrandID, objectOf(t.Sample), &t.RequireFields
	shown.Variants = convert(ownFormats(t.Document), func(v document.Variant) templateVariant {
		return templateVariant{Language: v.Language, Format: v.Format, Subject: v.Subject, Preheader: v.Preheader, Body: v.Body}
	})
	return shown
}

type byName struct {
	Name string `path:"name" example:"receipt"`
}

type templateInput struct {
	Name string `path:"name" example:"receipt"`
	Body TemplateContent
}

type templateTrial struct {
	Data     object      `json:"data,omitzero" doc:"By default the template's sample."`
	Language locale.Lang `json:"language,omitempty" maxLength:"35"`
}

type templatePreviewInput struct {
	Name string `path:"name" example:"receipt"`
	Body *templateTrial
}

func (s *server) addTemplates() {
	templates := s.section("Templates", "Messages in Liquid that an application sends by name, with its own data.")
	handle(templates, call{Route: "GET /templates", Summary: "List templates", Scope: staff.ScopeCampaigns}, s.listTemplates)
	handle(templates, call{Route: "GET /templates/{name}", Summary: "Get a template", Scope: staff.ScopeCampaigns}, s.getTemplate)
	handle(templates, call{
		Route: "PUT /templates/{name}", Summary: "Save a template", Scope: staff.ScopeCampaigns, MaxBytes: maxDraftBytes,
		Details: "Creates it, or replaces the one with this name. Each change is kept as a version.",
	}, s.putTemplate)
	handle(templates, call{
		Route: "POST /templates/{name}/preview", Summary: "Preview a template", Scope: staff.ScopeCampaigns, Heavy: true, Details: "Sends nothing. It refuses the data that a message would be refused for.",
	}, s.previewTemplate)
	handle(templates, call{Route: "DELETE /templates/{name}", Summary: "Delete a template", Scope: staff.ScopeCampaigns}, s.deleteTemplate)
	s.addTemplateVersions(templates)
}

func (s *server) listTemplates(ctx context.Context, in *Paging) (*reply[pageOf[template]], error) {
	all, err := transactional.ListTemplates(ctx, s.Pool)
	return pageOfAll(all, *in, func(t transactional.Template) int64 { return t.ID }, showTemplate), err
}

func (s *server) getTemplate(ctx context.Context, in *byName) (*reply[template], error) {
	t, err := transactional.TemplateNamed(ctx, s.Pool, in.Name)
	if err != nil {
		return nil, err
	}
	return &reply[template]{showTemplate(t)}, nil
}

func (s *server) putTemplate(ctx context.Context, in *templateInput) (*reply[template], error) {
	variants := convert(in.Body.Variants, func(v templateVariant) document.Variant {
		format := cmp.Or(v.Format, in.Body.Format, render.Markdown)
		return document.Variant{Language: v.Language, Format: format, Subject: v.Subject, Preheader: v.Preheader, Body: v.Body}
	})
	if err := s.Library.StoreImages(ctx, s.Pool, document.Of(variants...)); err != nil {
		return nil, inVariants(err)
	}
	t, err := transactional.PutTemplate(ctx, s.Pool, callerOf(ctx).key.Actor(), in.Name, func(t *transactional.Template) {
		t.BrandID, t.Document, t.Sample = in.Body.BrandID, document.Of(variants...), string(in.Body.Sample.RawMessage)
		patch(&t.RequireFields, in.Body.RequireFields)
	})
	if err != nil {
		return nil, inVariants(err)
	}
	return &reply[template]{showTemplate(t)}, nil
}

// inVariants names a problem's field as the request has it: "variants[1].body".
func inVariants(err error) error {
	fault, ok := problem.As(err)
	if !ok || fault.Field == "name" || fault.Field == "sample" || fault.Field == "brand_id" {
		return err
	}
	name, _, _ := strings.Cut(fault.Field, ".")
	return problem.InField(fmt.Sprintf("variants[%d].%s", document.IndexOf(fault.Field), name), err)
}

func (s *server) previewTemplate(ctx context.Context, in *templatePreviewInput) (*reply[preview], error) {
	t, err := transactional.TemplateNamed(ctx, s.Pool, in.Name)
	if err != nil {
		return nil, err
	}
	trial := cmp.Or(in.Body, &templateTrial{})
	if trial.Data.RawMessage != nil {
		t.Sample = string(trial.Data.RawMessage)
	} else {
		t.RequireFields = false // They are required of a message, and not of the sample.
	}
	language, err := contact.ParseLanguage(string(trial.Language))
	if err != nil {
		return nil, err
	}
	shown, err := s.Templates.Preview(ctx, t, language, s.Config.From.Address)
	return &reply[preview]{preview(shown)}, err
}

func (s *server) deleteTemplate(ctx context.Context, in *byName) (*nothing, error) {
	t, err := transactional.TemplateNamed(ctx, s.Pool, in.Name)
	if err != nil {
		return nil, err
	}
	return nil, transactional.DeleteTemplate(ctx, s.Pool, callerOf(ctx).key.Actor(), t.ID)
}
