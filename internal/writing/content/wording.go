package content

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

// Wording is a system mail's text. It starts with the built-in languages, in
// their order, and an admin may add others.
type Wording struct {
	document.Document
	Revision int // Zero until someone has saved it.
}

// Original returns the text that a mail comes with, in one of its Langs.
func (m SystemMail) Original(lang locale.Lang) document.Variant {
	subject, body, _ := strings.Cut(builtInFile("mails/"+string(m)+"."+string(lang)+".md"), "\n\n")
	return document.Variant{Language: lang, Format: render.Markdown, Subject: subject, Body: body}
}

// IsOriginal reports whether v is a text that the mail comes with.
func (m SystemMail) IsOriginal(v document.Variant) bool {
	return slices.Contains(m.Langs(), v.Language) && v == m.Original(v.Language)
}

// withEdits returns the original texts, replaced or followed by the edited ones.
func (m SystemMail) withEdits(edited []document.Variant) (d document.Document) {
	for _, lang := range m.Langs() {
		d.Variants = append(d.Variants, m.Original(lang))
	}
	for _, v := range edited {
		if i := slices.Index(m.Langs(), v.Language); i >= 0 {
			d.Variants[i] = v
		} else {
			d.Variants = append(d.Variants, v)
		}
	}
	return d
}

// Wording returns the text of one of SystemMails.
func (l *Branding) Wording(mail SystemMail) (Wording, error) {
	wording, exists := l.wordings[mail]
	if !exists {
		return wording, problem.NotFound("content.no_system_mail")
	}
	wording.Variants = slices.Clone(wording.Variants)
	return wording, nil
}

func loadWordings(ctx context.Context, q db.Querier) (map[SystemMail]Wording, error) {
	rows, _ := q.Query(ctx, `
		SELECT name, variants, coalesce(revision, 0) FROM unnest($1::text[]) name LEFT JOIN system_mails USING (name)`, SystemMails())
	stored, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct {
		Mail     SystemMail
		Edited   []document.Variant
		Revision int
	}])
	if err != nil {
		return nil, fmt.Errorf("load the system mails: %w", err)
	}
	wordings := map[SystemMail]Wording{}
	for _, row := range stored {
		wordings[row.Mail] = Wording{row.Mail.withEdits(row.Edited), row.Revision}
	}
	return wordings, nil
}

// Check returns the first reason for which a tidy document cannot be this mail.
func (m SystemMail) Check(d document.Document) error {
	if err := d.CheckLive(m.FieldNames()); err != nil {
		return err
	}
	for i, v := range d.Variants {
		if err := m.checkLink(v); err != nil {
			return document.InVariant(i, err)
		}
	}
	return nil
}

// checkLink keeps an edit from locking people out: neither those with a name nor those without.
func (m SystemMail) checkLink(v document.Variant) error {
	template, err := render.Compile(v.Source(render.Design{}))
	if err != nil {
		return err
	}
	for _, fields := range []render.Fields{{m.linkField(): sampleLink}, m.Sample(v.Language)} {
		preview, err := template.Preview(render.Reader{Fields: fields})
		if err != nil {
			return err
		}
		if !strings.Contains(preview.HTML, `href="`+sampleLink+`"`) {
			return problem.Invalid("body", "content.link_missing", "Field", "{{ "+m.linkField()+" }}")
		}
	}
	return nil
}

// SaveWording replaces the text of a system mail, unless someone has saved it
// since w's revision, and returns the new revision. Original texts are not
// stored, so that upgrades improve them.
func SaveWording(ctx context.Context, q db.Querier, by staff.Actor, mail SystemMail, w Wording) (revision int, err error) {
	d, err := w.Tidy()
	if err != nil {
		return 0, err
	}
	if err := mail.Check(d); err != nil {
		return 0, err
	}
	err = change(ctx, q, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `
			INSERT INTO system_mails AS old (name, variants) VALUES ($1, $2)
			ON CONFLICT (name) DO UPDATE SET variants = $2, revision = old.revision + 1 WHERE old.revision = $3
			RETURNING revision`, mail, slices.DeleteFunc(d.Variants, mail.IsOriginal), w.Revision).Scan(&revision)
		if err != nil {
			return err
		}
		return staff.Audit(ctx, tx, by, staff.Changed, "design.audit_system_mail", locale.T(locale.English, "design.mail_"+string(mail)))
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, document.ChangedMeanwhile()
	}
	if err != nil {
		return 0, fmt.Errorf("save system mail %s: %w", mail, err)
	}
	return revision, nil
}
