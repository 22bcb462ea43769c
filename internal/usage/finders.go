package usage

import (
	"context"
	"strings"

	"postlane/internal/audience/importer"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/campaign/newsletter/post"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/transactional"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

func campaignsUsing(ctx context.Context, q db.Querier, t Thing) (users []User, err error) {
	ids, err := campaign.Unended(ctx, q)
	if err != nil || t.Kind == Tag {
		return nil, err
	}
	for _, id := range ids {
		c, err := campaign.Get(ctx, q, id)
		switch {
		case problem.Is(err, problem.KindNotFound):
		case err != nil:
			return nil, err
		case t.isInCampaign(c):
			users = append(users, User{Campaign, c.ID, c.Name, pathOf("/admin/campaigns", c.ID)})
		}
	}
	return users, nil
}

func (t Thing) isInCampaign(c campaign.Campaign) bool {
	switch {
	case t.Kind == Layout: // One that has started keeps its own copy.
		return c.LayoutID == t.ID && !c.Started()
	case !t.isInText():
		return t.isInAudience(c.Audience)
	}
	var snapshot content.Snapshot // A draft has none: its layout and logo are users in their own right.
	if c.Snapshot != nil {
		snapshot = *c.Snapshot
	}
	for version := range c.Versions() {
		if t.isInDocument(c.Version(version).Document, snapshot.Layout) {
			return true
		}
	}
	return t.Kind == Image && strings.HasSuffix(snapshot.Brand.LogoPath, t.file)
}

// sentCampaignsUsing looks for images only, which readers load whenever they open the mail.
func sentCampaignsUsing(ctx context.Context, q db.Querier, t Thing) (users []User, err error) {
	if t.Kind != Image || t.EvenIfSent {
		return nil, nil
	}
	sent, err := campaign.SentContaining(ctx, q, t.file)
	for _, c := range sent {
		users = append(users, User{SentCampaign, c.ID, c.Name, pathOf("/admin/campaigns", c.ID)})
	}
	return users, err
}

func segmentsUsing(ctx context.Context, q db.Querier, t Thing) (users []User, err error) {
	segments, err := segment.InForce(ctx, q)
	if err != nil {
		return nil, err
	}
	for _, s := range segments {
		uses, err := t.isInRule(ctx, q, s.Rule)
		if err != nil {
			return nil, err
		}
		if uses {
			users = append(users, User{Segment, s.ID, s.Name, pathOf("/admin/segments", s.ID)})
		}
	}
	return users, nil
}

func importsUsing(ctx context.Context, q db.Querier, t Thing) (users []User, err error) {
	if t.Kind != List {
		return nil, nil
	}
	running, err := importer.RunningInto(ctx, q, t.ID)
	for _, i := range running {
		users = append(users, User{Import, i.ID, i.Name, pathOf("/admin/imports", i.ID)})
	}
	return users, err
}

func templatesUsing(ctx context.Context, q db.Querier, t Thing) (users []User, err error) {
	if !t.isInText() {
		return nil, nil
	}
	templates, err := transactional.TemplatesContaining(ctx, q, t.text())
	if err != nil {
		return nil, err
	}
	for _, id := range templates {
		template, err := transactional.GetTemplate(ctx, q, id)
		if problem.Is(err, problem.KindNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		// A name in the sample is the application's data, and not the contact's field.
		sample, _ := transactional.ParseData([]byte(template.Sample)) // Saving has checked it.
		if _, isData := sample[t.Name]; (t.Kind != Field || !isData) && t.isInDocument(template.Document, "") {
			users = append(users, User{Template, template.ID, template.Name, pathOf("/admin/templates", template.ID)})
		}
	}
	return users, nil
}

// systemMailsUsing looks for images only, since those mails have no custom fields.
func systemMailsUsing(ctx context.Context, q db.Querier, t Thing) (users []User, err error) {
	if t.Kind != Image {
		return nil, nil
	}
	wordings, err := content.Wordings(ctx, q)
	for _, mail := range content.SystemMails() {
		if wording := wordings[mail]; t.isInDocument(wording.Document, "") {
			users = append(users, User{SystemMail, 0, wording.Variants[0].Subject, "/admin/settings/system-mails/" + string(mail)})
		}
	}
	return users, err
}

func layoutsUsing(ctx context.Context, q db.Querier, t Thing) (users []User, err error) {
	if !t.isInText() {
		return nil, nil
	}
	layouts, err := content.Layouts(ctx, q)
	blank := document.Of(document.Variant{Format: render.Markdown, Subject: "-", Body: "-"})
	for _, layout := range layouts {
		if !layout.BuiltIn && t.isInDocument(blank, layout.HTML) {
			users = append(users, User{Layout, layout.ID, layout.Name, pathOf("/admin/settings/layouts", layout.ID)})
		}
	}
	return users, err
}

func brandsUsing(ctx context.Context, q db.Querier, t Thing) (users []User, err error) {
	brands, err := content.Brands(ctx, q)
	for _, brand := range brands {
		if t.Kind == Image && brand.LogoID == t.ID || t.Kind == Layout && brand.LayoutID == t.ID {
			users = append(users, User{Brand, brand.ID, brand.Name, pathOf("/admin/settings/brand", brand.ID)})
		}
	}
	return users, err
}

func savedDesignsUsing(ctx context.Context, q db.Querier, t Thing) (users []User, err error) {
	if t.Kind != Image {
		return nil, nil
	}
	designs, err := content.SavedDesignsContaining(ctx, q, t.file)
	for _, design := range designs {
		users = append(users, User{SavedDesign, design.ID, design.Name, pathOf("/admin/designs", design.ID)})
	}
	return users, err
}

func postsUsing(ctx context.Context, q db.Querier, t Thing) (users []User, err error) {
	if t.Kind != Image {
		return nil, nil
	}
	posts, err := post.Containing(ctx, q, t.file)
	for _, p := range posts {
		users = append(users, User{Post, p.CampaignID, p.Summaries[0].Title, pathOf("/admin/campaigns", p.CampaignID) + "/post"})
	}
	return users, err
}
