package usage

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/importer"
	"postlane/internal/audience/segment"
	"postlane/internal/audience/task"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
)

// InUseError refuses a deletion. It is also a problem that names the first users.
type InUseError struct {
	Name  string
	Users []User
}

func (e *InUseError) Error() string { return e.Unwrap().Error() }

func (e *InUseError) Unwrap() error {
	const named = 5
	var names []string
	for _, user := range e.Users[:min(len(e.Users), named)] {
		names = append(names, user.Name)
	}
	if len(e.Users) > named {
		names = append(names, "…")
	}
	return problem.Conflict("usage.in_use", "Name", e.Name, "Users", strings.Join(names, ", "))
}

var auditNouns = map[Kind]string{
	List: "audience.audit_list", Segment: "audience.audit_segment", Field: "audience.audit_field", Tag: "audience.audit_tag",
	Layout: "design.audit_layout", Image: "design.audit_image", Brand: "design.audit_brand",
}

// Delete removes a thing, audits that, and returns the thing's name. If anything
// uses it, the error is an InUseError. Cause goes into the history of the
// contacts that change.
func Delete(ctx context.Context, q db.Querier, thing Thing, by staff.Actor, cause history.Cause) (name string, err error) {
	if thing, err = thing.load(ctx, q); err != nil {
		return "", err
	}
	users, err := thing.users(ctx, q)
	if err != nil {
		return "", err
	}
	if len(users) > 0 {
		return "", &InUseError{Name: thing.Name, Users: users}
	}
	d := &deletion{Thing: thing, By: by, Cause: cause}
	if thing.Kind == List || thing.Kind == Field || thing.Kind == Tag { // These change many contacts.
		return thing.Name, task.Run(ctx, q, d, nil)
	}
	return thing.Name, pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error { return d.Do(ctx, tx, nil) })
}

type deletion struct {
	Thing Thing
	By    staff.Actor
	Cause history.Cause
}

func (*deletion) Kind() string { return "deletion" }

func (d *deletion) Do(ctx context.Context, q db.Querier, _ task.Save) error {
	if err := d.Thing.remove(ctx, q, d.Cause); err != nil {
		return err
	}
	return staff.Audit(ctx, q, d.By, staff.Deleted, auditNouns[d.Thing.Kind], d.Thing.Name)
}

func (t Thing) remove(ctx context.Context, q db.Querier, cause history.Cause) error {
	switch t.Kind {
	case List:
		if err := importer.OutliveList(ctx, q, t.ID, t.Name); err != nil {
			return err
		}
		return contact.DeleteList(ctx, q, t.ID, cause)
	case Segment:
		return segment.Delete(ctx, q, t.ID)
	case Field:
		return contact.DeleteField(ctx, q, t.Name, cause)
	case Tag:
		return contact.DeleteTag(ctx, q, t.Name, cause)
	case Brand:
		return removeBrand(ctx, q, t.ID)
	case Layout:
		return content.DeleteLayout(ctx, q, t.ID)
	default:
		return content.DeleteImage(ctx, q, t.ID)
	}
}
