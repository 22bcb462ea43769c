package document

import (
	"slices"
	"strconv"
	"strings"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/plaintext"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/liquid"
)

// clipSize is the size of HTML, in bytes, above which Gmail hides the rest of a
// mail behind a link, the way to unsubscribe included.
const clipSize = 102_000

const (
	shownOfURL  = 80
	maxFindings = 200 // Of each kind. No page shows more.
)

// Review is what a look at a whole mail has found, its layout included. The
// field of each problem says where to mend it.
type Review struct {
	Faults []*problem.Problem // Each stops the sending.
	Advice []*problem.Problem // Probably mistakes.
	// BareFields are the merge fields that leave a gap when they are empty.
	BareFields []string
	HasLayout  bool // Some language goes out in the layout; blocks and whole HTML documents do not.
}

// Review looks over a tidy document as it will be sent in a design. Known is as for Faults.
func (d Document) Review(design render.Design, known []string) (Review, error) {
	var r Review
	for i, v := range d.Variants {
		outline, faults := v.inspect(design, known)
		for _, fault := range slices.Concat(faults, outline.Unfinished) {
			if _, ok := problem.As(fault); !ok {
				return Review{}, fault
			}
			r.Faults = note(r.Faults, InVariant(i, fault))
		}
		if d.Untranslated(i) {
			r.Advice = note(r.Advice, problem.Invalid(Field("body", i), "document.untranslated"))
		}
		r.addAddresses(i, outline)
		r.addMailchimpTags(i, false, v.Subject+"\n"+v.Preheader+"\n"+v.Body)
		if outline.HasLayout {
			r.HasLayout = true
			r.addMailchimpTags(i, true, design.Layout)
		}
		if outline.TooIntricateToInline {
			r.Advice = note(r.Advice, finding(i, false, "review.not_inlined"))
		}
		for _, field := range outline.Fields {
			if !field.Optional && !slices.Contains(r.BareFields, field.Name) {
				r.BareFields = append(r.BareFields, field.Name)
			}
		}
	}
	return r, nil
}

// AddFaults takes the results of checks, and adds each problem among them to the
// Faults. It returns the first error that is no problem.
func (r *Review) AddFaults(results ...error) error {
	for _, err := range results {
		if fault, ok := problem.As(err); ok {
			r.Faults = append(r.Faults, fault)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// AddSize takes the size of the i-th variant's HTML, as a reader gets it.
func (r *Review) AddSize(i, size int) {
	if size > clipSize {
		r.Advice = note(r.Advice, finding(i, false, "review.clipped", "Size", strconv.Itoa(size/1000)))
	}
}

func (r *Review) addAddresses(i int, outline render.Outline) {
	for _, link := range outline.Links {
		if link.Malformed {
			r.Faults = note(r.Faults, finding(i, link.InLayout, "review.dead_link", "URL", plaintext.Excerpt(link.URL, shownOfURL)))
		}
	}
	for _, image := range outline.Images {
		advise := func(id string) {
			r.Advice = note(r.Advice, finding(i, image.InLayout, id, "URL", plaintext.Excerpt(image.URL, shownOfURL)))
		}
		switch {
		case blocks.IsSamplePicture(image.URL):
			r.Advice = note(r.Advice, finding(i, image.InLayout, "review.sample_picture", "Alt", image.Alt))
		case strings.HasPrefix(strings.ToLower(image.URL), "data:"):
			advise("review.embedded_image")
		case image.Malformed:
			advise("review.malformed_image")
		}
		if !image.HasAlt {
			advise("review.no_alt")
		}
	}
}

func (r *Review) addMailchimpTags(i int, inLayout bool, text string) {
	for _, tag := range mailchimpTag.FindAllString(text, maxFindings) {
		if field := liquidOfMailchimpTag[tag]; field != "" {
			r.Advice = note(r.Advice, finding(i, inLayout, "review.mailchimp_field", "Tag", tag, "Field", field))
		} else {
			r.Advice = note(r.Advice, finding(i, inLayout, "review.mailchimp_tag", "Tag", tag))
		}
	}
}

// finding is about the body of the i-th variant, or about the layout, which all share.
func finding(i int, inLayout bool, id string, args ...string) error {
	if inLayout {
		return InLayout(problem.Invalid("", id, args...))
	}
	return problem.Invalid(Field("body", i), id, args...)
}

// InLayout makes a problem say that it lies in the layout, and not in the mail's own text.
func InLayout(err error) error {
	return problem.At(problem.InField("layout_id", err), "review.in_layout")
}

// note adds a problem unless it is there already.
func note(found []*problem.Problem, err error) []*problem.Problem {
	p, _ := problem.As(err)
	if len(found) >= maxFindings || slices.ContainsFunc(found, func(q *problem.Problem) bool {
		return p.Field == q.Field && p.ID == q.ID && slices.Equal(p.Args, q.Args)
	}) {
		return found
	}
	return append(found, p)
}

// inspect returns what the variant uses, and the faults in its own text.
func (v Variant) inspect(design render.Design, known []string) (_ render.Outline, faults []error) {
	if v.Subject == "" {
		faults = append(faults, problem.Invalid("subject", "document.no_subject"))
	}
	outline, err := render.Inspect(v.Source(design))
	if err == nil && known != nil {
		// A layout serves every kind of mail, so it may use a newsletter's fields in any.
		own := outline
		own.Fields = slices.DeleteFunc(slices.Clone(outline.Fields), func(f liquid.Field) bool {
			return f.Part == "layout" && slices.Contains(render.NewsletterFields(), f.Name)
		})
		err = own.CheckFields(known)
	}
	if strings.TrimSpace(v.Body) == "" || outline.Empty {
		faults = append(faults, problem.Invalid("body", "document.no_body"))
	}
	if err != nil {
		faults = append(faults, err)
	}
	return outline, faults
}
