package document

import (
	"cmp"

	"postlane/internal/writing/render"
)

// CheckLive returns the first reason for which a tidy document cannot be sent
// as soon as it is saved, as a template or a system mail is. Known is as for Faults.
func (d Document) CheckLive(known []string) error {
	if err := cmp.Or(d.Faults(known)...); err != nil {
		return err
	}
	for i, v := range d.Variants {
		if err := v.checkLive(known); err != nil {
			return InVariant(i, err)
		}
	}
	return nil
}

func (v Variant) checkLive(known []string) error {
	if _, err := render.Compile(v.Source(render.Design{})); err != nil || v.Format != render.Blocks {
		return err
	}
	// A design starts with empty links, and no review comes between this save and the sending.
	review, err := Of(v).Review(render.Design{}, known)
	if len(review.Faults) > 0 {
		return review.Faults[0]
	}
	return err
}
