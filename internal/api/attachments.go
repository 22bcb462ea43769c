package api

import (
	"context"
	"net/http"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
)

type campaignFile struct {
	ID        int64  `json:"id"`
	Name      string `json:"name"`
	MediaType string `json:"content_type"`
	Size      int64  `json:"size" doc:"In bytes."`
}

type attachInput struct {
	OwnBody
	ID   int64  `path:"id"`
	Name string `query:"name" required:"true" example:"programme.pdf" doc:"The file's name."`
}

type detachInput struct {
	ID           int64 `path:"id"`
	AttachmentID int64 `path:"attachment_id"`
}

func (s *server) addAttachments(campaigns section) {
	const scope = staff.ScopeCampaigns
	handle(campaigns, call{Route: "GET /campaigns/{id}/attachments", Summary: "List a campaign's attachments", Scope: scope}, s.listAttachments)
	handle(campaigns, call{
		Route: "POST /campaigns/{id}/attachments", Summary: "Attach a file", Scope: scope, Status: http.StatusCreated,
		Takes: takesFile("application/octet-stream", "Every mail of the campaign carries it."),
	}, s.attach)
	handle(campaigns, call{Route: "DELETE /campaigns/{id}/attachments/{attachment_id}", Summary: "Remove an attachment", Scope: scope}, s.detach)
}

func (s *server) listAttachments(ctx context.Context, in *byID) (*reply[pageOf[campaignFile]], error) {
	if _, err := campaign.Get(ctx, s.Pool, in.ID); err != nil {
		return nil, err
	}
	files, err := campaign.ListAttachments(ctx, s.Pool, in.ID)
	return newPage(files, 0, func(a campaign.Attachment) campaignFile { return campaignFile{a.ID, a.Name, a.MediaType, a.Size} }), err
}

func (s *server) attach(ctx context.Context, in *attachInput) (*reply[pageOf[campaignFile]], error) {
	data, err := in.bytes(campaign.MaxAttachmentBytes)
	if err != nil {
		return nil, err
	}
	if err := campaign.Attach(ctx, s.Pool, in.ID, in.Name, data); err != nil {
		return nil, err
	}
	return s.listAttachments(ctx, &byID{in.ID})
}

func (s *server) detach(ctx context.Context, in *detachInput) (*nothing, error) {
	return nil, campaign.Detach(ctx, s.Pool, in.ID, in.AttachmentID)
}
