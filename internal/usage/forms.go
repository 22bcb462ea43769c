package usage

import (
	"context"
	"slices"
	"strings"

	"postlane/internal/audience/form"
	"postlane/internal/platform/db"
	"postlane/internal/writing/content"
)

func formsUsing(ctx context.Context, q db.Querier, t Thing) (users []User, err error) {
	forms, err := form.All(ctx, q)
	for _, f := range forms {
		if t.Kind == List && slices.Contains(f.ListIDs, t.ID) || t.Kind == Field && f.Questions.Asks(t.Name) ||
			t.Kind == Tag && slices.ContainsFunc(f.Tags, func(tag string) bool { return strings.EqualFold(tag, t.Name) }) {
			users = append(users, User{Form, f.ID, f.Name, pathOf("/admin/forms", f.ID)})
		}
	}
	return users, err
}

func preferencePagesUsing(ctx context.Context, q db.Querier, t Thing) (users []User, err error) {
	if t.Kind != Field {
		return nil, nil
	}
	brands, err := content.Brands(ctx, q)
	if err != nil {
		return nil, err
	}
	for _, brand := range brands {
		questions, err := form.ReaderFields(ctx, q, brand.ID)
		if err != nil {
			return nil, err
		}
		if questions.Asks(t.Name) {
			users = append(users, User{PreferencePage, brand.ID, brand.Name, pathOf("/admin/forms/preferences", brand.ID)})
		}
	}
	return users, nil
}
