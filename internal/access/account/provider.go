package account

import (
	"context"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"postlane/internal/platform/config"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/token"
)

// CallbackPath is where the provider sends a member back to.
const CallbackPath = "/sign-in/oidc/callback"

// provider speaks OpenID Connect: the code flow, with PKCE (RFC 7636).
//
// An attempt to sign in has one secret, which stays in the browser's cookie. It
// is the PKCE verifier, and the state and the nonce are hashes of it.
type provider struct {
	settings    config.OIDC
	callbackURL string
	client      *http.Client
	// discovered is set at first use, so that web starts while the provider is down.
	discovered atomic.Pointer[oidc.Provider]
}

// identity is a person whose address the provider has verified.
type identity struct {
	issuer, subject string
	address         email.Address
	name            string
}

func newProvider(cfg config.Config) *provider {
	if cfg.OIDC.Issuer == "" {
		return nil
	}
	return &provider{settings: cfg.OIDC, callbackURL: cfg.BaseURL.String() + CallbackPath, client: &http.Client{Timeout: 10 * time.Second}}
}

func (p *provider) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	found := p.discovered.Load()
	if found == nil {
		var err error
		if found, err = oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.settings.Issuer); err != nil {
			return nil, nil, fmt.Errorf("POSTLANE_OIDC_ISSUER: %w", err)
		}
		p.discovered.Store(found)
	}
	return found, &oauth2.Config{
		ClientID: p.settings.ClientID, ClientSecret: p.settings.ClientSecret, Endpoint: found.Endpoint(),
		RedirectURL: p.callbackURL, Scopes: []string{oidc.ScopeOpenID, "email", "profile"},
	}, nil
}

func stateOf(secret string) string { return hex.EncodeToString(token.Hash("state " + secret)) }
func nonceOf(secret string) string { return hex.EncodeToString(token.Hash("nonce " + secret)) }

// begin returns the provider's page for a new attempt, and the attempt's secret.
func (p *provider) begin(ctx context.Context) (page, secret string, err error) {
	_, client, err := p.discover(ctx)
	if err != nil {
		return "", "", err
	}
	secret = oauth2.GenerateVerifier()
	return client.AuthCodeURL(stateOf(secret), oidc.Nonce(nonceOf(secret)), oauth2.S256ChallengeOption(secret)), secret, nil
}

// finish trades the provider's answer to an attempt for the person who signed in.
func (p *provider) finish(ctx context.Context, secret string, answer url.Values) (identity, error) {
	if secret == "" || subtle.ConstantTimeCompare([]byte(answer.Get("state")), []byte(stateOf(secret))) != 1 {
		return identity{}, problem.Forbidden("sso.start_again")
	}
	if refusal := answer.Get("error"); refusal != "" {
		return identity{}, problem.Forbidden("sso.refused", "Reason", fmt.Sprintf("%.60s %.200s", refusal, answer.Get("error_description")))
	}
	ctx = oidc.ClientContext(ctx, p.client)
	server, client, err := p.discover(ctx)
	if err != nil {
		return identity{}, err
	}
	tokens, err := client.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(secret))
	if err != nil {
		return identity{}, fmt.Errorf("exchange the provider's code: %w", err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	id, err := server.Verifier(&oidc.Config{ClientID: client.ClientID}).Verify(ctx, raw)
	if err != nil {
		return identity{}, fmt.Errorf("verify the provider's ID token: %w", err)
	}
	if id.Nonce != nonceOf(secret) {
		return identity{}, problem.Forbidden("sso.start_again")
	}
	said, err := readClaims(ctx, server, id, tokens)
	if err != nil {
		return identity{}, fmt.Errorf("read the provider's claims: %w", err)
	}
	address, err := email.Parse(said.Email)
	if err != nil || !said.isVerified() {
		return identity{}, problem.Forbidden("sso.unverified")
	}
	return identity{issuer: id.Issuer, subject: id.Subject, address: address, name: said.Name}, nil
}

type claims struct {
	Subject  string `json:"sub"`
	Name     string `json:"name"`
	Email    string `json:"email"`
	Verified *flag  `json:"email_verified"`
	// Microsoft Entra has no email_verified. This says that the tenant owns the address's domain.
	DomainVerified flag `json:"xms_edov"`
}

func (c claims) isVerified() bool {
	if c.Verified != nil {
		return bool(*c.Verified)
	}
	return bool(c.DomainVerified)
}

// flag is a boolean claim, which some providers put in quotes.
type flag bool

func (f *flag) UnmarshalJSON(text []byte) error {
	*f = string(text) == "true" || string(text) == `"true"`
	return nil
}

// readClaims asks the UserInfo endpoint if the ID token has no address, which
// OpenID Connect Core, section 5.4, allows.
func readClaims(ctx context.Context, server *oidc.Provider, id *oidc.IDToken, tokens *oauth2.Token) (claims, error) {
	var inToken, asked claims
	if err := id.Claims(&inToken); err != nil || inToken.Email != "" {
		return inToken, err
	}
	info, err := server.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err == nil {
		err = info.Claims(&asked)
	}
	if err == nil && asked.Subject != id.Subject {
		err = fmt.Errorf("UserInfo is about %q, and the ID token about %q", asked.Subject, id.Subject)
	}
	return asked, err
}
