package usage

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/segment"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

// load gives the thing its name, and refuses one that does not exist.
func (t Thing) load(ctx context.Context, q db.Querier) (Thing, error) {
	switch t.Kind {
	case List:
		list, err := contact.GetList(ctx, q, t.ID)
		t.Name = list.Name
		return t, err
	case Segment:
		saved, err := segment.Get(ctx, q, t.ID)
		t.Name = saved.Name
		return t, err
	case Field:
		_, err := contact.GetField(ctx, q, t.Name)
		return t, err
	case Tag:
		return t, nil
	case Layout:
		layout, err := content.GetLayout(ctx, q, t.ID)
		t.Name = layout.Name
		return t, err
	case Image:
		image, err := content.GetImage(ctx, q, t.ID)
		t.Name, t.file = image.Name, path.Base(image.Path)
		return t, err
	case Brand:
		brand, err := content.GetBrand(ctx, q, t.ID)
		if t.Name = brand.Name; brand.IsFirst() {
			return t, problem.Conflict("brand.first_stays")
		}
		return t, err
	default:
		return t, fmt.Errorf("nothing can use a %s", t.Kind)
	}
}

// isInText reports whether it is a kind of thing that a mail's text can use.
func (t Thing) isInText() bool { return t.Kind == Field || t.Kind == Image }

// text is what a mail that uses the thing must contain, if there is such a text.
func (t Thing) text() string {
	if t.Kind == Field {
		return t.Name
	}
	return t.file
}

func (t Thing) isInAudience(a segment.Audience) bool {
	return t.Kind == List && slices.Contains(slices.Concat(a.ListIDs, a.ExcludeListIDs), t.ID) ||
		t.Kind == Segment && slices.Contains(slices.Concat(a.SegmentIDs, a.ExcludeSegmentIDs), t.ID)
}

func (t Thing) isInRule(ctx context.Context, q db.Querier, rule segment.Rule) (bool, error) {
	if t.Kind == Tag {
		return rule.TestsTag(ctx, q, t.Name)
	}
	return slices.ContainsFunc(rule.AllConditions(), func(c segment.Condition) bool {
		return t.Kind == Field && c.Subject == segment.OnField && c.Field == t.Name || t.Kind == List && c.ListID() == t.ID
	}), nil
}

// isInDocument looks at each language, in a layout if one is given.
func (t Thing) isInDocument(d document.Document, layout string) bool {
	return slices.ContainsFunc(d.Variants, func(v document.Variant) bool {
		text := v.Subject + v.Preheader + v.Title + v.Body + layout
		if t.Kind != Field {
			return t.Kind == Image && strings.Contains(text, t.file)
		}
		if !strings.Contains(text, t.Name) {
			return false
		}
		// Unfinished Liquid cannot tell, so the field's name anywhere in it counts.
		template, err := render.Compile(v.Source(render.Design{Layout: layout}))
		return err != nil || template.Uses(t.Name)
	})
}

func pathOf(parent string, id int64) string { return parent + "/" + strconv.FormatInt(id, 10) }
