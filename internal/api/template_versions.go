package api

import (
	"context"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/platform/locale"
	"postlane/internal/transactional"
)

type templateChange struct {
	Part     transactional.Part `json:"part" enum:"name,brand,require_fields,sample,subject,preheader,body,language_added,language_removed,language_order"`
	Language locale.Lang        `json:"language,omitempty"`
}

type templateVersion struct {
	Version      int              `json:"version"`
	SavedAt      time.Time        `json:"saved_at"`
	Member       string           `json:"member,omitempty" doc:"The address of the member who saved it."`
	Key          string           `json:"key,omitempty" doc:"The name of the API key that saved it."`
	Changes      []templateChange `json:"changes" nullable:"false" doc:"From the version before."`
	RestoredFrom int              `json:"restored_from,omitempty" doc:"The version that this one rolled back to."`
}

func showTemplateVersion(v transactional.Version) templateVersion {
	shown := templateVersion{Version: v.Number, SavedAt: v.SavedAt, RestoredFrom: v.RestoredFrom}
	shown.Changes = convert(v.Changes, func(c transactional.Change) templateChange { return templateChange(c) })
	if v.By.Kind == "key" {
		shown.Key = v.By.Name
	} else {
		shown.Member = v.By.Name
	}
	return shown
}

type byVersion struct {
	Name    string `path:"name" example:"receipt"`
	Version int64  `path:"version" example:"1"`
}

func (s *server) addTemplateVersions(templates section) {
	handle(templates, call{
		Route: "GET /templates/{name}/versions", Summary: "List a template's versions", Scope: staff.ScopeCampaigns,
		Details: "The latest 100, newest first, on one page.",
	}, s.listTemplateVersions)
	handle(templates, call{
		Route: "GET /templates/{name}/versions/{version}", Summary: "Get a template as it was", Scope: staff.ScopeCampaigns,
	}, s.getTemplateVersion)
	handle(templates, call{
		Route: "POST /templates/{name}/versions/{version}/restore", Summary: "Roll a template back", Scope: staff.ScopeCampaigns, Heavy: true,
		Details: "Saves that version again, as the newest. The name stays.",
	}, s.restoreTemplate)
}

func (s *server) listTemplateVersions(ctx context.Context, in *byName) (*reply[pageOf[templateVersion]], error) {
	t, err := transactional.TemplateNamed(ctx, s.Pool, in.Name)
	if err != nil {
		return nil, err
	}
	versions, err := transactional.TemplateVersions(ctx, s.Pool, t.ID)
	return newPage(versions, 0, showTemplateVersion), err
}

func (s *server) getTemplateVersion(ctx context.Context, in *byVersion) (*reply[template], error) {
	t, err := transactional.TemplateNamed(ctx, s.Pool, in.Name)
	if err != nil {
		return nil, err
	}
	if t, _, err = transactional.TemplateAt(ctx, s.Pool, t.ID, in.Version); err != nil {
		return nil, err
	}
	return &reply[template]{showTemplate(t)}, nil
}

func (s *server) restoreTemplate(ctx context.Context, in *byVersion) (*reply[template], error) {
	t, err := transactional.TemplateNamed(ctx, s.Pool, in.Name)
	if err != nil {
		return nil, err
	}
	if t, _, err = transactional.RestoreTemplate(ctx, s.Pool, callerOf(ctx).key.Actor(), s.Config.BaseURL.String(), t.ID, in.Version); err != nil {
		return nil, err
	}
	return &reply[template]{showTemplate(t)}, nil
}
