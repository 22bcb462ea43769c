package deliverability

import "strings"

// provider is what a relay service needs in its customers' DNS.
type provider struct {
	// include is the domain that an SPF record names. It is empty for a service that
	// sends under an envelope domain of its own, whose record then applies.
	include string
	// selectors are those of the service's own DKIM keys, where they are fixed.
	selectors []string
}

func providerAt(host string) (provider, bool) {
	switch {
	case isUnder(host, "gmail.com", "googlemail.com"):
		return provider{"_spf.google.com", []string{"google"}}, true
	case isUnder(host, "office365.com", "outlook.com"):
		return provider{"spf.protection.outlook.com", []string{"selector1", "selector2"}}, true
	case isUnder(host, "mailgun.org"):
		return provider{include: "mailgun.org"}, true
	case isUnder(host, "brevo.com", "sendinblue.com"):
		return provider{selectors: []string{"brevo1", "brevo2", "mail"}}, true
	case isUnder(host, "sendgrid.net"):
		return provider{selectors: []string{"s1", "s2"}}, true
	case isUnder(host, "postmarkapp.com"), isUnder(host, "amazonaws.com") && strings.HasPrefix(host, "email-smtp"):
		return provider{}, true
	}
	return provider{}, false
}
