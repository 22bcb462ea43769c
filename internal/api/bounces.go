package api

import (
	"context"
	"io"

	"postlane/internal/access/staff"
	"postlane/internal/bounce"
)

type bounceOutcome struct {
	Kind      bounce.Kind `json:"kind" enum:"hard,soft,delayed,complaint,none"`
	Recipient string      `json:"recipient"`
	Matched   bool        `json:"matched" doc:"Whether it answers a mail of ours. Only then does it count."`
}

type bounceInput struct{ OwnBody }

func (s *server) addBounces() {
	handle(s.section("Bounces", "For a mail server that can hand returned mail to a program."), call{
		Route: "POST /bounces", Summary: "Report a returned mail", Scope: staff.ScopeBounces,
		Takes: takesFile("message/rfc822", "The whole returned mail."),
	}, s.receiveBounce)
}

func (s *server) receiveBounce(ctx context.Context, in *bounceInput) (*reply[bounceOutcome], error) {
	file, err := in.file(bounce.MaxSize, readTimeout)
	if err != nil {
		return nil, err
	}
	raw, err := io.ReadAll(io.LimitReader(file.content, bounce.ReadSize))
	if err != nil {
		return nil, err
	}
	outcome, err := s.Inbox.Receive(ctx, raw)
	return &reply[bounceOutcome]{bounceOutcome(outcome)}, err
}
