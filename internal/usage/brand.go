package usage

import (
	"context"

	"postlane/internal/audience/contact"
	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/transactional"
	"postlane/internal/writing/content"
)

// ofBrand returns what belongs to a brand. A campaign does for good, since the
// links in its mail lead to the brand's pages.
func ofBrand(ctx context.Context, q db.Querier, id int64) (users []User, err error) {
	lists, err := contact.Lists(ctx, q)
	if err != nil {
		return nil, err
	}
	for _, list := range contact.OfBrand(lists, id) {
		users = append(users, User{List, list.ID, list.Name, pathOf("/admin/lists", list.ID) + "/edit"})
	}
	templates, err := transactional.ListTemplates(ctx, q)
	if err != nil {
		return nil, err
	}
	for _, template := range templates {
		if template.BrandID == id {
			users = append(users, User{Template, template.ID, template.Name, pathOf("/admin/templates", template.ID)})
		}
	}
	campaigns, err := campaign.List(ctx, q, campaign.Filter{})
	for _, c := range campaigns {
		if c.Audience.BrandID == id {
			users = append(users, User{Campaign, c.ID, c.Title(locale.English), pathOf("/admin/campaigns", c.ID)})
		}
	}
	return users, err
}

// removeBrand refuses while mail of the brand waits, which would otherwise leave as the first brand's.
func removeBrand(ctx context.Context, q db.Querier, id int64) error {
	waits, err := delivery.HasOpenOfBrand(ctx, q, id)
	if err != nil {
		return err
	}
	if waits {
		return problem.Conflict("brand.mail_waits")
	}
	return content.DeleteBrand(ctx, q, id)
}
