// Package oauth gets the access tokens with which XOAUTH2 logs in to SMTP and IMAP.
package oauth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/sync/semaphore"

	"postlane/internal/platform/config"
)

// Store keeps renewed refresh tokens for every process. Microsoft renews one at
// each use, and lets the old one expire after 90 days.
type Store interface {
	// Get returns nothing for an unknown name.
	Get(ctx context.Context, name string) (string, error)
	Put(ctx context.Context, name, secret string) error
}

// Source keeps a token until it is about to expire. It is safe for concurrent use.
type Source struct {
	turn     *semaphore.Weighted // a lock that a cancelled caller can stop waiting for
	settings config.OAuth
	store    Store
	name     string // in the store
	token    *oauth2.Token
}

// NewSource makes no request: the first Token does.
func NewSource(settings config.OAuth, store Store) *Source {
	// Renewals go by the token that they came from, so a newly configured one replaces them.
	name := fmt.Sprintf("refresh token %x", sha256.Sum256([]byte(settings.RefreshToken)))
	return &Source{turn: semaphore.NewWeighted(1), settings: settings, store: store, name: name}
}

// Token returns an access token that is still valid.
func (s *Source) Token(ctx context.Context) (string, error) {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return "", fmt.Errorf("get an OAuth token: %w", err)
	}
	defer s.turn.Release(1)
	if s.token.Valid() {
		return s.token.AccessToken, nil
	}
	token, err := s.fetch(ctx)
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// The library's own message can quote a whole response.
		return "", fmt.Errorf("the OAuth token was refused: %s %s %s",
			refusal.Response.Status, refusal.ErrorCode, refusal.ErrorDescription)
	}
	if err != nil {
		return "", fmt.Errorf("get an OAuth token: %w", err)
	}
	s.token = token
	return token.AccessToken, nil
}

// Discard forgets the token after a refused login, since it may have been revoked.
func (s *Source) Discard() {
	// Whoever holds the lock is getting a new one already.
	if s.turn.TryAcquire(1) {
		s.token = nil
		s.turn.Release(1)
	}
}

func (s *Source) fetch(ctx context.Context) (*oauth2.Token, error) {
	client := clientcredentials.Config{
		ClientID:     s.settings.ClientID,
		ClientSecret: s.settings.ClientSecret,
		TokenURL:     s.settings.TokenURL,
		Scopes:       s.settings.Scopes,
		AuthStyle:    oauth2.AuthStyleInParams,
	}
	if s.settings.RefreshToken == "" {
		return client.Token(ctx)
	}
	renewed, err := s.store.Get(ctx, s.name)
	if err != nil {
		return nil, err
	}
	// oauth2.Config would refresh without the scopes, by which Microsoft decides
	// which service a token is for.
	client.EndpointParams = map[string][]string{
		"grant_type":    {"refresh_token"},
		"refresh_token": {cmp.Or(renewed, s.settings.RefreshToken)},
	}
	token, err := client.Token(ctx)
	if err == nil && token.RefreshToken != "" {
		err = s.store.Put(ctx, s.name, token.RefreshToken)
	}
	return token, err
}
