package api

import (
	"context"
	"errors"

	"github.com/danielgtaylor/huma/v2"

	"postlane/internal/usage"
)

// inUseError is the answer to a deletion that something stands in the way of.
type inUseError struct {
	*huma.ErrorModel
	UsedBy []user `json:"used_by"`
}

type user struct {
	Kind usage.Kind `json:"kind"`
	ID   int64      `json:"id,omitempty"`
	Name string     `json:"name"`
	URL  string     `json:"url"`
}

const refusedInUse = "While something uses it, the answer is 409, and used_by has each user's kind, id, name and url."

func (s *server) deleteUnused(ctx context.Context, thing usage.Thing) (*nothing, error) {
	_, err := usage.Delete(ctx, s.Pool, thing, callerOf(ctx).key.Actor(), callerOf(ctx).consent())
	return nil, err
}

// withUsers adds to a problem the users that err names, if it names any.
func (s *server) withUsers(model *huma.ErrorModel, err error) error {
	inUse, ok := errors.AsType[*usage.InUseError](err)
	if !ok {
		return model
	}
	return inUseError{model, convert(inUse.Users, func(u usage.User) user { return user{u.Kind, u.ID, u.Name, s.Config.BaseURL.String() + u.Path} })}
}
