package segment

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// SetFieldFormat gives a field a type, and reads its stored values again. It
// makes the field if there is none. It refuses a type that a segment's
// conditions do not suit, and values that leave their spelling in doubt.
func SetFieldFormat(ctx context.Context, q db.Querier, by staff.Actor, name string, format field.Format) error {
	ctx = context.WithoutCancel(ctx) // The change outlasts its client, and must be audited.
	if err := contact.CheckFieldName(name); err != nil {
		return problem.InField("name", err)
	}
	preview, err := previewFormat(ctx, q, name, format)
	if err != nil {
		return err
	}
	if err := preview.Apply(ctx, q, name, func(tx pgx.Tx) error { return checkRulesAllow(ctx, tx, name, preview.Type) }); err != nil {
		return err
	}
	return staff.Audit(ctx, q, by, staff.Changed, "audience.audit_field", name)
}

// previewFormat refuses a format in which the field's values have two readings.
func previewFormat(ctx context.Context, q db.Querier, name string, format field.Format) (contact.TypePreview, error) {
	preview, err := contact.PreviewFieldFormat(ctx, q, name, format)
	if err == nil && preview.Choices != nil {
		err = problem.Invalid("spelling", "contact.choose_"+string(format.Type)+"_spelling", "Name", name, "Value", contact.Excerpt(preview.Doubt))
	}
	return preview, err
}

func checkRulesAllow(ctx context.Context, q db.Querier, name string, t field.Type) error {
	segments, err := InForce(ctx, q)
	if err != nil {
		return err
	}
	for _, segment := range segments {
		for _, c := range segment.Rule.AllConditions() {
			if c.Subject == OnField && c.Field == name && !OnField.Allows(c.Operator, t) {
				return problem.InField("type", problem.Conflict("contact.type_in_use", "Name", segment.Name))
			}
		}
	}
	return nil
}

// checkType refuses a condition that its field's type does not allow. Where the
// field is text because its values have two readings, the error says so.
func (c Condition) checkType(ctx context.Context, q db.Querier) error {
	f, err := contact.GetField(ctx, q, c.Field)
	if err != nil || OnField.Allows(c.Operator, f.Type) {
		return err
	}
	if f.Type == field.Text {
		if _, err := previewFormat(ctx, q, f.Name, field.Format{Type: c.Operator.needs()}); err != nil {
			return err
		}
	}
	return problem.Invalid("rule", "contact.rule_type_"+string(f.Type), "Name", f.Name, "Operator", string(c.Operator))
}

// MisfitsIn returns the fields that the rules compare, and that have values
// which do not fit their type and so match no comparison.
func MisfitsIn(ctx context.Context, q db.Querier, rules ...Rule) ([]contact.FieldCount, error) {
	fields, err := contact.Fields(ctx, q)
	if err != nil {
		return nil, err
	}
	compared := map[string]bool{}
	for _, rule := range rules {
		for _, c := range rule.AllConditions() {
			compared[c.Field] = compared[c.Field] || c.Operator == Is || c.Operator.needs() != field.Text
		}
	}
	counts, err := contact.CountValues(ctx, q, slices.DeleteFunc(fields, func(f contact.Field) bool { return f.Type == field.Text || !compared[f.Name] })...)
	return slices.DeleteFunc(counts, func(f contact.FieldCount) bool { return f.Misfits == 0 }), err
}

// Misfits is MisfitsIn for the audience's segments, those left out included.
func (a Audience) Misfits(ctx context.Context, q db.Querier) ([]contact.FieldCount, error) {
	rules, err := rulesAt(ctx, q, slices.Concat(a.SegmentIDs, a.ExcludeSegmentIDs), a.AsOf)
	if err != nil || len(rules) == 0 {
		return nil, err
	}
	return MisfitsIn(ctx, q, rules...)
}
