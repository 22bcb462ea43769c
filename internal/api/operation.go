package api

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"postlane/internal/access/staff"
	"postlane/internal/platform/memory"
)

const (
	maxJSONBytes = 1 << 20
	readTimeout  = 2 * time.Minute
	keyScheme    = "key"
	jsonType     = "application/json"
)

// toOperationID turns "get a contact's history" into "get-contact-history".
var toOperationID = strings.NewReplacer(" a ", "-", " an ", "-", "'s", "", " ", "-")

// call describes one operation, for the router and for the OpenAPI document.
type call struct {
	Route   string // "GET /lists/{id}"
	Summary string
	Details string
	Scope   staff.Scope // ScopeRead may make any GET as well.
	Status  int         // 200 unless set, or 204 without a body.

	MaxBytes int64             // maxJSONBytes unless set.
	Takes    *huma.RequestBody // For a handler that reads the body itself.
	Gives    string            // The media type of a streamed answer.
	// ChecksItself leaves the body's rules to the handler, so that one item of a batch can fail alone.
	ChecksItself bool

	Heavy bool // It loads, compiles or renders a mail. A call with MaxBytes is Heavy anyway.
	Light bool // It takes no more memory than its body, and must not wait behind other calls.
}

func (c call) memory() int64 {
	switch {
	case c.Light:
		return memory.Light
	case c.Heavy, c.MaxBytes > maxJSONBytes:
		return memory.Heavy
	}
	return memory.Ordinary
}

// section is a group of calls under one heading of the reference.
type section struct {
	*server
	tag string
}

func (s *server) section(tag, description string) section {
	document := s.huma.OpenAPI()
	document.Tags = append(document.Tags, &huma.Tag{Name: tag, Description: description})
	return section{s, tag}
}

// handle is the only way to add a call, so none is without a check of the key.
func handle[In, Out any](s section, c call, handler func(context.Context, *In) (*Out, error)) {
	method, path, _ := strings.Cut(c.Route, " ")
	scopes := []staff.Scope{c.Scope}
	if method == http.MethodGet && c.Scope != staff.ScopeRead {
		scopes = append(scopes, staff.ScopeRead)
	}
	op := huma.Operation{
		Method: method, Path: path, Tags: []string{s.tag},
		OperationID:      toOperationID.Replace(strings.ToLower(c.Summary)),
		Summary:          c.Summary,
		Description:      c.Details,
		DefaultStatus:    c.Status,
		MaxBodyBytes:     max(c.MaxBytes, maxJSONBytes),
		BodyReadTimeout:  readTimeout,
		Middlewares:      huma.Middlewares{s.admit(c, scopes)},
		SkipValidateBody: c.ChecksItself,
		// A misspelt filter must not pass for no filter.
		RejectUnknownQueryParameters: true,
	}
	for _, scope := range scopes {
		op.Security = append(op.Security, map[string][]string{keyScheme: {string(scope)}})
	}
	if c.Gives != "" {
		op.Responses = map[string]*huma.Response{"200": {
			Description: "OK",
			Content:     map[string]*huma.MediaType{c.Gives: {Schema: &huma.Schema{Type: huma.TypeString}}},
		}}
	}
	huma.Register(s.huma, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handler(ctx, in)
		if err != nil {
			return nil, s.withUsers(s.explain(ctx, err), err)
		}
		return out, nil
	})
	if c.Takes != nil {
		// Only now: huma would read a body that it knew of when registering.
		s.operations[len(s.operations)-1].RequestBody = c.Takes
	}
}

// byID is the input of a call about one thing.
type byID struct {
	ID int64 `path:"id"`
}

// withBody is the input of a call that takes only JSON.
type withBody[T any] struct{ Body T }

// byIDWithBody is the input of a call that takes JSON about one thing.
type byIDWithBody[T any] struct {
	ID   int64 `path:"id"`
	Body T
}

// nothing is an input or an output without content.
type nothing struct{}

// reply is an output that has only a JSON body.
type reply[T any] struct{ Body T }
