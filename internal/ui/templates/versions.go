package templates

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"postlane/internal/page"
	"postlane/internal/platform/problem"
	"postlane/internal/transactional"
	"postlane/internal/ui/editor"
	"postlane/internal/writing/render"
)

// versionRow is a version with its changes in words.
type versionRow struct {
	transactional.Version
	Summary string
}

func describe(r *page.Request, v transactional.Version) versionRow {
	var parts []string
	for _, change := range v.Changes {
		parts = append(parts, changeName(r, change))
	}
	row := versionRow{v, strings.Join(parts, ", ")}
	switch {
	case v.RestoredFrom != 0:
		row.Summary = r.T("transactional.restored_from", "Number", strconv.Itoa(v.RestoredFrom), "Changes", row.Summary)
	case len(parts) == 0:
		row.Summary = r.T("transactional.first_version")
	}
	return row
}

func changeName(r *page.Request, change transactional.Change) string {
	return r.T("transactional.part_"+string(change.Part), "Language", r.LanguageName(change.Language))
}

type versionsView struct {
	transactional.Template
	Versions    []versionRow
	MaxVersions int
}

func (h handlers) versions(r *page.Request) error {
	t, err := transactional.GetTemplate(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	versions, err := transactional.TemplateVersions(r.Context(), h.db, t.ID)
	if err != nil {
		return err
	}
	view := versionsView{Template: t, MaxVersions: transactional.MaxVersions}
	for _, v := range versions {
		view.Versions = append(view.Versions, describe(r, v))
	}
	return r.Render("templates/versions", view)
}

type versionView struct {
	versionRow
	Current     transactional.Template
	Editor      editor.View
	Differences []difference
}

// openVersion returns the version that the path names, and its preview.
func (h handlers) openVersion(r *page.Request) (t transactional.Template, v transactional.Version, mail editor.Mail, err error) {
	if t, v, err = transactional.TemplateAt(r.Context(), h.db, r.ID("id"), r.ID("number")); err != nil {
		return t, v, mail, err
	}
	mail = editor.Mail{PreviewPath: fmt.Sprintf("%s/versions/%d/preview", pathOf(t), v.Number), Variant: editor.Shown(r, t.Document)}
	err = h.show(r, t, &mail)
	return t, v, mail, err
}

func (h handlers) version(r *page.Request) error {
	t, v, mail, err := h.openVersion(r)
	if err != nil {
		return err
	}
	view := versionView{versionRow: describe(r, v), Editor: editor.View{Document: t.Document, Mail: mail}.For(r)}
	if view.Current, err = transactional.GetTemplate(r.Context(), h.db, t.ID); err != nil {
		return err
	}
	if view.Differences, err = h.compare(r, t, v.Changes); err != nil {
		return err
	}
	return r.Render("templates/version", view)
}

func (h handlers) previewVersion(r *page.Request) error {
	_, _, mail, err := h.openVersion(r)
	if err != nil {
		return err
	}
	return mail.Answer(r)
}

func (h handlers) restore(r *page.Request) error {
	t, changed, err := transactional.RestoreTemplate(r.Context(), h.db, r.Member.Actor(), h.links.URL(""), r.ID("id"), r.ID("number"))
	if err != nil {
		return err
	}
	if !changed {
		return r.Done(pathOf(t)+"/versions", "transactional.restored_nothing", "Number", r.PathValue("number"))
	}
	return r.Done(pathOf(t)+"/versions", "transactional.restored", "Number", r.PathValue("number"))
}

// difference is one change, line by line.
type difference struct {
	Title string
	Hunks []*udiff.Hunk
}

// compare sets each changed part beside that of the version before, if that is still kept.
func (h handlers) compare(r *page.Request, t transactional.Template, changes []transactional.Change) (found []difference, err error) {
	const contextLines = 2
	before, _, err := transactional.TemplateAt(r.Context(), h.db, t.ID, int64(t.Revision-1))
	if problem.Is(err, problem.KindNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, change := range changes {
		var texts [2]string
		for i, side := range []transactional.Template{before, t} {
			if texts[i], err = h.partText(r, side, change, t.Sample); err != nil {
				return nil, err
			}
			if texts[i] != "" {
				texts[i] = strings.TrimSuffix(texts[i], "\n") + "\n"
			}
		}
		diff, err := udiff.ToUnifiedDiff("", "", texts[0], udiff.Lines(texts[0], texts[1]), contextLines)
		if err != nil {
			return nil, fmt.Errorf("compare two versions of template %d: %w", t.ID, err)
		}
		found = append(found, difference{changeName(r, change), diff.Hunks})
	}
	return found, nil
}

// partText is a part of a template as people can compare it. Blocks are stored
// as JSON, so they give their text with the sample data.
func (h handlers) partText(r *page.Request, t transactional.Template, change transactional.Change, sample string) (string, error) {
	v := t.Variant(change.Language)
	switch change.Part {
	case transactional.PartName:
		return t.Name, nil
	case transactional.PartBrand:
		branding, err := h.library.Current(r.Context(), h.db)
		if err != nil {
			return "", err
		}
		return branding.Of(t.BrandID).Brand.Name, nil
	case transactional.PartRequireFields:
		return r.T("transactional.require_" + strconv.FormatBool(t.RequireFields)), nil
	case transactional.PartSample:
		return t.Sample, nil
	case transactional.PartOrder:
		var names []string
		for _, v := range t.Variants {
			names = append(names, r.LanguageName(v.Language))
		}
		return strings.Join(names, ", "), nil
	case transactional.PartSubject:
		return v.Subject, nil
	case transactional.PartPreheader:
		return v.Preheader, nil
	case transactional.PartBody, transactional.PartAdded, transactional.PartRemoved:
	}
	if v.Language != change.Language {
		return "", nil
	}
	if v.Format != render.Blocks {
		return v.Body, nil
	}
	t.Sample = sample
	mail := editor.Mail{Variant: t.VariantIndex(v.Language)}
	err := h.show(r, t, &mail)
	return mail.Text, err
}
