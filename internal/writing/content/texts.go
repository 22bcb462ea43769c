package content

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

// MaxText is the length of a corrected text, in characters.
const MaxText = 1000

// Translation is what an installation says in one language in place of the
// built-in texts for readers.
type Translation struct {
	Language locale.Lang
	Texts    map[string]string // By catalog id.
	Revision int64             // Zero until someone has saved it.
}

// GetTranslation returns one without texts for a language that has none.
func GetTranslation(ctx context.Context, q db.Querier, lang locale.Lang) (Translation, error) {
	t := Translation{Language: lang, Texts: map[string]string{}}
	err := q.QueryRow(ctx, `SELECT texts, revision FROM translations WHERE language = $1`, lang).Scan(&t.Texts, &t.Revision)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return t, fmt.Errorf("read the texts in %s: %w", lang, err)
	}
	return t, nil
}

// loadCorrections leaves out a language without texts, which readers are not offered.
func loadCorrections(ctx context.Context, q db.Querier) (corrections locale.Corrections, err error) {
	err = q.QueryRow(ctx, `SELECT jsonb_object_agg(language, texts) FROM translations WHERE texts <> '{}'`).Scan(&corrections)
	if err != nil {
		return nil, fmt.Errorf("load the corrected texts: %w", err)
	}
	return corrections, nil
}

// clean drops empty texts, and those that only repeat a built-in one, so that
// upgrades still improve them.
func (t Translation) clean() (map[string]string, error) {
	texts, isBuiltIn := map[string]string{}, slices.Contains(locale.ReaderLangs(), t.Language)
	for _, id := range slices.Sorted(maps.Keys(t.Texts)) {
		// Not OneLine, which would take the no-break spaces out of French.
		text, original := strings.TrimSpace(strings.ReplaceAll(storable(t.Texts[id]), "\n", " ")), locale.Original(t.Language, id)
		if !locale.IsForReaders(id) {
			return nil, problem.Invalid("", "texts.unknown", "ID", plaintext.Excerpt(id, MaxName))
		}
		if text == "" || isBuiltIn && text == original {
			continue
		}
		if err := checkLength(id, text, MaxText); err != nil {
			return nil, err
		}
		for _, placeholder := range locale.Placeholders(text) {
			if !strings.Contains(original, placeholder) {
				return nil, problem.Invalid(id, "texts.unknown_placeholder", "Name", placeholder)
			}
		}
		texts[id] = text
	}
	return texts, nil
}

// SaveTranslation replaces a language's texts, unless someone has saved them
// since t's revision.
func SaveTranslation(ctx context.Context, q db.Querier, by staff.Actor, t Translation) error {
	texts, err := t.clean()
	if err != nil {
		return err
	}
	return change(ctx, q, func(tx pgx.Tx) error {
		saved, err := tx.Exec(ctx, `
			INSERT INTO translations AS old (language, texts) VALUES ($1, $2)
			ON CONFLICT (language) DO UPDATE SET texts = $2, revision = old.revision + 1 WHERE old.revision = $3`,
			t.Language, texts, t.Revision)
		if err != nil {
			return fmt.Errorf("save the texts in %s: %w", t.Language, err)
		}
		if saved.RowsAffected() == 0 {
			return problem.Stale()
		}
		return staff.Audit(ctx, tx, by, staff.Changed, "texts.audit_texts", display.English.Tags().Name(language.Make(string(t.Language))))
	})
}
