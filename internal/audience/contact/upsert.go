package contact

import (
	"context"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

// Upsert is what an application knows of one of its users. It finds the contact
// by ExternalID, or else by Email, or else makes one.
type Upsert struct {
	ExternalID string
	Email      email.Address  // Zero leaves it as it is.
	Change     func(*Profile) // Its Fields are not nil.
	AddTags    []string
	RemoveTags []string
	ListIDs    []int64 // Subscribes them, unless they have left.
	// Resubscribe also subscribes someone who has left. It is for their own request.
	Resubscribe bool
}

// Upserted is what became of an Upsert.
type Upserted struct {
	ID      int64
	Created bool
	Problem error // If it is not nil, the Upsert has changed nothing.
}

// UpsertAll applies up to BatchSize upserts in order, in one transaction.
func UpsertAll(ctx context.Context, q db.Querier, cause history.Cause, upserts []Upsert) (results []Upserted, err error) {
	results = make([]Upserted, len(upserts))
	return results, suppression.Exclusively(ctx, q, func(tx pgx.Tx) error {
		b, err := readUpsertBatch(ctx, tx, cause, upserts)
		if err != nil {
			return err
		}
		applied := make([]*edit, len(upserts))
		for i, u := range upserts {
			applied[i], results[i].Created, err = b.apply(ctx, u)
			if _, isProblem := problem.As(err); isProblem {
				results[i].Problem = err
			} else if err != nil {
				return err
			}
		}
		if err := followMoves(ctx, tx, b.moved); err != nil {
			return err
		}
		if _, err := store(ctx, tx, cause, b.edits); err != nil {
			return err
		}
		for i, e := range applied {
			if results[i].Problem == nil {
				results[i].ID = e.ID
			}
		}
		return nil
	})
}

// apply makes every check before its first change.
func (b *upsertBatch) apply(ctx context.Context, u Upsert) (_ *edit, created bool, err error) {
	if u.ExternalID, err = cleanExternalID(u.ExternalID); err != nil {
		return nil, false, err
	}
	e, err := b.find(u)
	if err != nil {
		return nil, false, err
	}
	created = e.key == ""
	profile, err := u.applyTo(e.Profile)
	if err != nil {
		return nil, false, err
	}
	if err := b.checkFields(profile); err != nil {
		return nil, false, err
	}
	if err := b.checkLists(ctx, u.ListIDs); err != nil {
		return nil, false, err
	}
	if err := b.giveAddress(ctx, e, u.Email); err != nil {
		return nil, false, err
	}
	b.setProfile(e, profile)
	for _, listID := range u.ListIDs {
		if e.brandLists = b.brandLists[listID]; u.Resubscribe {
			e.say(listID, Subscribed)
		} else if e.before.Status != Unsubscribed {
			e.enrol(listID, Subscribed)
		}
	}
	return e, created, nil
}

// applyTo returns a clean profile, and leaves the given one as it is.
func (u Upsert) applyTo(known Profile) (Profile, error) {
	remove, err := cleanTags(u.RemoveTags)
	if err != nil {
		return Profile{}, problem.InField("remove_tags", err)
	}
	return known.edited(func(p *Profile) {
		if u.Change(p); u.ExternalID != "" {
			p.Fields[ExternalIDField] = u.ExternalID
		}
		p.Tags = slices.DeleteFunc(withTags(p.Tags, u.AddTags...), func(tag string) bool { return hasTag(remove, tag) })
	})
}

// find returns the contact that an upsert is about, or an empty edit for a new one.
func (b *upsertBatch) find(u Upsert) (*edit, error) {
	holders, atAddress := b.byExternalID[u.ExternalID], b.byKey[u.Email.Key()]
	switch {
	case atAddress != nil && atAddress.key != u.Email.Key():
		return nil, errAddressInFlux()
	case atAddress != nil && (u.ExternalID == "" || slices.Contains(holders, atAddress) || len(holders) == 0 && atAddress.ExternalID() == ""):
		return atAddress, nil
	case atAddress != nil && atAddress.ID == 0:
		return nil, problem.InField("email", problem.Conflict("contact.exists"))
	case atAddress != nil:
		return nil, problem.InField("email", problem.Conflict("contact.address_of_other", "ID", strconv.FormatInt(atAddress.ID, 10)))
	case len(holders) > 1:
		return nil, problem.InField(ExternalIDField, problem.Conflict("contact.external_id_shared"))
	case len(holders) == 1:
		return holders[0], nil
	case u.Email.IsZero():
		return nil, problem.Invalid("email", "contact.needs_address")
	}
	return &edit{}, nil
}

// errAddressInFlux refuses what would depend on the order in which rows are written.
func errAddressInFlux() error {
	return problem.InField("email", problem.Conflict("contact.address_in_flux"))
}

// giveAddress gives a new contact their address, or changes a known one's.
func (b *upsertBatch) giveAddress(ctx context.Context, e *edit, address email.Address) error {
	key := address.Key()
	if address.IsZero() || key == e.key {
		return nil
	}
	owner, isFormer := b.formerOwners[key]
	var err error
	switch {
	case slices.Contains(b.suppressions[key], suppression.Erased):
		return errErased()
	case e.key != e.before.key:
		return errAddressInFlux()
	case e.ID != 0:
		if isFormer && owner.ID == e.ID {
			// The reader or staff may have corrected it, unknown to the application.
			if moves, err := history.Of(ctx, b.tx, e.ID, history.Filter{Kind: history.Readdressed, Limit: 1}); err != nil || len(moves) > 0 && moves[0].Source != history.ByAPI {
				return err
			}
		}
		e.Email, e.key, b.moved = address.String(), key, append(b.moved, e)
	case isFormer:
		err = e.beginAt(ctx, b.tx, b.cause, address)
	default: // What beginAt would find out, without its queries.
		e.Email, e.key, e.Suppression = address.String(), key, suppression.Gravest(b.suppressions[key])
	}
	if b.byKey[key] = e; e.ID == 0 {
		b.edits = append(b.edits, e)
	}
	return err
}

func (b *upsertBatch) setProfile(e *edit, profile Profile) {
	if was, now := e.ExternalID(), profile.ExternalID(); was != now {
		b.byExternalID[was] = slices.DeleteFunc(b.byExternalID[was], func(holder *edit) bool { return holder == e })
		if now != "" {
			b.byExternalID[now] = append(b.byExternalID[now], e)
		}
	}
	for name := range profile.Fields {
		b.fields[name] = true
	}
	e.Profile = profile
}
