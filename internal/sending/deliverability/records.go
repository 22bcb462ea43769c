package deliverability

import (
	"context"
	"errors"
	"net"
	"regexp"
	"slices"
	"strings"

	"github.com/emersion/go-msgauth/dmarc"
	"golang.org/x/net/publicsuffix"

	"postlane/internal/sending/dkim"
	"postlane/internal/writing/plaintext"
)

// lookUp returns the TXT records of a name that start with a prefix, in any case.
func (c *Checker) lookUp(ctx context.Context, name, prefix string) ([]string, error) {
	// The final dot keeps the system's search domains out of it.
	records, err := c.resolver.LookupTXT(ctx, name+".")
	if failure, ok := errors.AsType[*net.DNSError](err); ok && failure.IsNotFound {
		return nil, nil
	} else if ok {
		// Its full text names the system's resolver, even when another was asked.
		return nil, errors.New(name + ": " + failure.Err)
	}
	for i, record := range records {
		records[i] = plaintext.OneLine(record)
	}
	return slices.DeleteFunc(records, func(record string) bool {
		return !strings.HasPrefix(strings.ToLower(record)+" ", prefix)
	}), err
}

func unanswered(err error) Finding {
	return finding(Warn, "readiness.dns_failed").seeing(err.Error())
}

var strictPolicy = regexp.MustCompile(`\bp *= *(quarantine|reject)`)

func (c *Checker) dmarc(ctx context.Context, domain string) Finding {
	owner := domain
	records, err := c.lookUp(ctx, "_dmarc."+owner, "v=dmarc1")
	// A subdomain without a policy has its organisation's (RFC 7489, section 6.6.3).
	if organisation, _ := publicsuffix.EffectiveTLDPlusOne(domain); err == nil && len(records) == 0 && organisation != "" {
		owner = organisation
		records, err = c.lookUp(ctx, "_dmarc."+owner, "v=dmarc1")
	}
	const monitoring = "v=DMARC1; p=none"
	switch {
	case err != nil:
		return unanswered(err)
	case len(records) == 0:
		return finding(Bad, "readiness.dmarc_missing", "Domain", domain).publish("_dmarc."+owner, monitoring)
	case len(records) > 1:
		return finding(Bad, "readiness.dmarc_several", "Domain", owner).seeing(strings.Join(records, "\n"))
	}
	// Only the version is case-sensitive (RFC 7489, section 6.4).
	version, tags, _ := strings.Cut(records[0], ";")
	if _, err := dmarc.Parse(version + ";" + strings.ToLower(tags)); err != nil {
		mended := monitoring
		if policy := strictPolicy.FindStringSubmatch(strings.ToLower(records[0])); policy != nil {
			mended = "v=DMARC1; p=" + policy[1] // What is offered must not weaken it.
		}
		return finding(Bad, "readiness.dmarc_malformed", "Domain", owner).seeing(records[0]).publish("_dmarc."+owner, mended)
	}
	return finding(Good, "readiness.dmarc_good", "Domain", owner).seeing(records[0])
}

func (c *Checker) dkim(ctx context.Context, domain, relayHost string, keys []dkim.Key) Finding {
	if key, signs := dkim.SigningKey(keys, domain); signs {
		published, err := c.isPublished(ctx, key)
		switch {
		case err != nil:
			return unanswered(err)
		case !published:
			return finding(Bad, "readiness.dkim_unpublished").publish(key.Record().Name, key.Record().Value)
		}
		return finding(Good, "readiness.dkim_good", "Name", key.Record().Name)
	}
	service, known := providerAt(relayHost)
	for _, selector := range service.selectors {
		name := selector + "._domainkey." + domain
		records, err := c.lookUp(ctx, name, "")
		if err != nil {
			return unanswered(err)
		}
		// An RSA key in base64 starts with "MI". A revoked one has an empty "p=".
		if slices.ContainsFunc(records, func(record string) bool { return strings.Contains(record, "p=MI") }) {
			return finding(Warn, "readiness.dkim_by_relay", "Name", name)
		}
	}
	if known {
		return finding(Warn, "readiness.dkim_ask_relay", "Domain", domain)
	}
	return finding(Warn, "readiness.dkim_none", "Domain", domain)
}

func (c *Checker) isPublished(ctx context.Context, key dkim.Key) (bool, error) {
	records, err := c.lookUp(ctx, key.Record().Name, "")
	return slices.ContainsFunc(records, key.IsPublishedBy), err
}
