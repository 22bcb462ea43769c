package content

import (
	"context"

	"postlane/internal/platform/db"
	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/render"
)

// Snapshot is the brand and one layout at some moment. A campaign stores it as
// this JSON, so that later changes leave its mail as it was.
type Snapshot struct {
	Brand  Brand              `json:"brand"`
	Layout string             `json:"layout"`
	Texts  locale.Corrections `json:"texts,omitempty"`
	// BuiltInLayout stands for Layout in the snapshots that a migration made,
	// since SQL cannot read the program's own layouts.
	BuiltInLayout string `json:"built_in_layout,omitempty"`
}

// TakeSnapshot returns a brand and a layout as they are now. A layout id that
// names none means the brand's layout.
func TakeSnapshot(ctx context.Context, q db.Querier, brandID, layoutID int64) (*Snapshot, error) {
	branding, err := loadBranding(ctx, q, &common{})
	if err != nil {
		return nil, err
	}
	return branding.Of(brandID).snapshot(layoutID), nil
}

func (l *Branding) snapshot(layoutID int64) *Snapshot {
	layout, err := l.Layout(layoutID)
	if err != nil {
		layout, _ = l.Layout(l.Brand.LayoutID) // A foreign key ensures that it exists.
	}
	return &Snapshot{Brand: l.Brand, Layout: layout.HTML, Texts: l.Texts.InMail()}
}

// Design returns the brand in a layout. An id that names none, such as 0,
// means the default layout.
func (l *Branding) Design(layoutID int64) render.Design { return l.DesignOf(l.snapshot(layoutID)) }

// DesignOf returns the design in a snapshot, with this site's addresses and time zone.
func (l *Branding) DesignOf(s *Snapshot) render.Design {
	design := s.Design(l.links)
	design.Zone = l.zone
	return design
}

// Design returns the design, with the addresses of a site.
func (s *Snapshot) Design(links link.Builder) render.Design {
	design := render.Design{Layout: s.Layout, Brand: s.Brand.ForMail(links), Texts: s.Texts}
	if s.BuiltInLayout != "" {
		design.Layout = builtInLayout(s.BuiltInLayout + ".html")
	}
	return design
}
