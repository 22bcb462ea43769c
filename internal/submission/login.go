package submission

import (
	"context"
	"errors"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"postlane/internal/access/staff"
)

// The replies of RFC 4954, section 6.
var (
	errSignInFirst = &smtp.SMTPError{Code: 530, EnhancedCode: smtp.EnhancedCode{5, 7, 0}, Message: "Sign in first, with an API key as the password"}
	errNeedsTLS    = &smtp.SMTPError{Code: 538, EnhancedCode: smtp.EnhancedCode{5, 7, 11}, Message: "Use TLS before signing in"}
	errUnknownKey  = &smtp.SMTPError{Code: 535, EnhancedCode: smtp.EnhancedCode{5, 7, 8}, Message: "The password is not an API key, or the key was revoked"}
	errMayNotSend  = &smtp.SMTPError{Code: 535, EnhancedCode: smtp.EnhancedCode{5, 7, 8}, Message: "This API key lacks the scope send"}
)

// AuthMechanisms offers none where a password would cross the network in clear.
func (s *session) AuthMechanisms() []string {
	if !s.private {
		return nil
	}
	return []string{sasl.Plain, sasl.Login}
}

// Auth takes any user name.
func (s *session) Auth(mechanism string) (sasl.Server, error) {
	switch {
	case !s.private:
		return nil, errNeedsTLS
	case mechanism == sasl.Plain:
		return sasl.NewPlainServer(func(_, _, password string) error { return s.signIn(password) }), nil
	case mechanism == sasl.Login:
		return &loginExchange{signIn: s.signIn}, nil
	}
	return nil, smtp.ErrAuthUnknownMechanism
}

func (s *session) signIn(secret string) error {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	key, err := s.keys.Check(ctx, secret)
	switch {
	case errors.Is(err, staff.ErrUnknownKey):
		return errUnknownKey
	case err != nil:
		return s.reply(err)
	case !key.Allows(staff.ScopeSend):
		return errMayNotSend
	}
	s.secret, s.key = secret, key
	return nil
}

// loginExchange is the server's side of AUTH LOGIN, which go-sasl lacks and
// PHP and .NET clients prefer.
type loginExchange struct {
	signIn   func(password string) error
	hasAName bool
}

func (l *loginExchange) Next(response []byte) (challenge []byte, done bool, err error) {
	switch {
	case l.hasAName:
		return nil, true, l.signIn(string(response))
	case response == nil:
		return []byte("Username:"), false, nil
	}
	l.hasAName = true
	return []byte("Password:"), false, nil
}
