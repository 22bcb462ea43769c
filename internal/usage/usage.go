// Package usage knows what uses each list, segment, field, tag, layout,
// image and brand, and deletes one only when nothing does.
//
// It keeps no record that could go stale: it asks each kind of user in turn. A
// new kind of user needs one more function in finders.
package usage

import (
	"context"
	"slices"

	"postlane/internal/platform/db"
)

// Kind is what a Thing or a User is.
type Kind string

// The kinds.
const (
	List           Kind = "list"
	Segment        Kind = "segment"
	Field          Kind = "field"
	Tag            Kind = "tag"
	Layout         Kind = "layout"
	Image          Kind = "image"
	Campaign       Kind = "campaign"
	SentCampaign   Kind = "sent_campaign"
	Automation     Kind = "automation"
	Template       Kind = "template"
	SystemMail     Kind = "system_mail"
	SavedDesign    Kind = "saved_design"
	Brand          Kind = "brand"
	Import         Kind = "import"
	Form           Kind = "form"
	PreferencePage Kind = "preference_page"
	Post           Kind = "post"
)

// Thing is something that can be in use.
type Thing struct {
	Kind Kind
	ID   int64  // of a list, segment, layout, image or brand
	Name string // of a field or a tag
	// EvenIfSent lets an image go from mail that has been sent, for one that must be taken down.
	EvenIfSent bool

	file string // of an image
}

// User is something that would change or break without a Thing.
type User struct {
	Kind Kind
	ID   int64 // 0 for a system mail
	Name string
	Path string // of the admin's page where the use can be ended
}

var finders = []func(context.Context, db.Querier, Thing) ([]User, error){
	campaignsUsing, automationsUsing, segmentsUsing, importsUsing, templatesUsing, systemMailsUsing, layoutsUsing, brandsUsing, savedDesignsUsing, postsUsing,
	formsUsing, preferencePagesUsing, sentCampaignsUsing,
}

// Users returns all that uses the thing.
func Users(ctx context.Context, q db.Querier, thing Thing) (users []User, err error) {
	if thing, err = thing.load(ctx, q); err != nil {
		return nil, err
	}
	return thing.users(ctx, q)
}

func (t Thing) users(ctx context.Context, q db.Querier) (users []User, err error) {
	if t.Kind == Brand {
		return ofBrand(ctx, q, t.ID)
	}
	for _, find := range finders {
		found, err := find(ctx, q, t)
		if err != nil {
			return nil, err
		}
		users = append(users, slices.Compact(found)...)
	}
	return users, nil
}
