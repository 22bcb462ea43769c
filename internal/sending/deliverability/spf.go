package deliverability

import (
	"cmp"
	"context"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"postlane/internal/platform/config"
)

const (
	spfVersion = "v=spf1 "
	// maxSPFLookups is where receivers give up on a record (RFC 7208, section 4.6.4).
	maxSPFLookups = 10
)

// spf checks the record's form, and that it names a known relay service. It cannot
// tell more, since a relay does not say from which addresses it delivers.
func (c *Checker) spf(ctx context.Context, domain, relayHost string) Finding {
	if address := c.cfg.BounceAddress.Address; !address.IsZero() {
		domain = address.Domain()
	}
	service, known := providerAt(relayHost)
	if known && service.include == "" {
		return finding(Info, "readiness.spf_by_relay")
	}
	records, err := c.lookUp(ctx, domain, spfVersion)
	needed := spfTerm(service, relayHost)
	switch {
	case err != nil:
		return unanswered(err)
	case len(records) == 0:
		return finding(Bad, "readiness.spf_missing", "Domain", domain).publish(domain, spfVersion+needed+" ~all")
	case len(records) > 1:
		return finding(Bad, "readiness.spf_several", "Domain", domain).seeing(strings.Join(records, "\n"))
	}

	record := records[0]
	var policy spfPolicy
	if err := c.expand(ctx, record, &policy); err != nil {
		return unanswered(err)
	}
	terms := strings.Fields(record)[1:]
	refusesAll := len(terms) == 0 || len(terms) == 1 && strings.EqualFold(terms[0][1:], "all")
	switch {
	case policy.malformed != "":
		return finding(Bad, "readiness.spf_malformed", "Domain", domain, "Term", policy.malformed).seeing(record)
	case policy.open:
		return finding(Bad, "readiness.spf_open", "Domain", domain).seeing(record)
	case policy.lookups > maxSPFLookups:
		return finding(Bad, "readiness.spf_too_deep", "Domain", domain).seeing(record)
	case policy.dangling != "":
		return finding(Bad, "readiness.spf_dangling", "Domain", policy.dangling).seeing(record)
	case refusesAll, known && !slices.Contains(policy.includes, service.include):
		extended := spfVersion + strings.Join(append([]string{needed}, terms...), " ")
		return finding(Bad, "readiness.spf_lacks_relay", "Domain", domain).seeing(record).publish(domain, extended)
	case known:
		return finding(Good, "readiness.spf_good", "Domain", domain).seeing(record)
	}
	return finding(Good, "readiness.spf_valid", "Domain", domain).seeing(record)
}

// spfTerm is the best guess at what lets a relay send.
func spfTerm(service provider, host string) string {
	ip, err := netip.ParseAddr(host)
	switch {
	case service.include != "":
		return "include:" + service.include
	case config.IsLoopback(host), ip.IsPrivate(), err != nil && !strings.Contains(host, "."):
		return "a mx"
	case err != nil:
		return "a:" + host
	case ip.Is4():
		return "ip4:" + host
	}
	return "ip6:" + host
}

// spfPolicy is what a record comes to, with the records that it refers to.
type spfPolicy struct {
	lookups   int
	includes  []string
	dangling  string // a domain that is referred to, and has no record
	malformed string // the first term that breaks the syntax
	open      bool   // anyone may send
}

// expand stops at the limit of lookups, which also ends a loop of includes.
func (c *Checker) expand(ctx context.Context, record string, policy *spfPolicy) error {
	for _, term := range strings.Fields(strings.ToLower(record))[1:] {
		if policy.malformed == "" && !isSPFTerm(term) {
			policy.malformed = term
		}
		policy.open = policy.open || term == "all" || term == "+all"
		name, target, _ := strings.Cut(strings.Replace(strings.TrimLeft(term, "+-~?"), "=", ":", 1), ":")
		name, _, _ = strings.Cut(name, "/")
		if !slices.Contains([]string{"include", "redirect", "a", "mx", "ptr", "exists"}, name) {
			continue
		}
		if policy.lookups++; policy.lookups > maxSPFLookups {
			return nil
		}
		// A target with "%" is a macro, which can only be expanded for a given mail.
		if name != "include" && name != "redirect" || strings.Contains(target, "%") {
			continue
		}
		target = strings.TrimSuffix(target, ".")
		policy.includes = append(policy.includes, target)
		records, err := c.lookUp(ctx, target, spfVersion)
		if err != nil {
			return err
		}
		if len(records) == 0 {
			policy.dangling = target
		} else if err := c.expand(ctx, records[0], policy); err != nil {
			return err
		}
	}
	return nil
}

// The terms of RFC 7208, section 12, in lower case. A domain ends in a top-level label or a macro.
const spfDomain = `\S*(\.[a-z0-9-]*[a-z][a-z0-9-]*\.?|%\{[^}]+\})`

var (
	spfMechanism = regexp.MustCompile(`^[-+~?]?(all|(include|exists):` + spfDomain + `|ptr(:` + spfDomain + `)?|(a|mx)(:` + spfDomain +
		`)?(/([12]?\d|3[0-2]))?(//(\d\d?|1[01]\d|12[0-8]))?)$`)
	spfNetwork  = regexp.MustCompile(`^[-+~?]?ip([46]):([^/]+)(/.*)?$`)
	spfModifier = regexp.MustCompile(`^[a-z][a-z0-9._-]*=`)
)

// isSPFTerm is false for a term that makes receivers reject the whole record.
func isSPFTerm(term string) bool {
	network := spfNetwork.FindStringSubmatch(term)
	if network == nil {
		return spfMechanism.MatchString(term) || spfModifier.MatchString(term)
	}
	prefix, err := netip.ParsePrefix(network[2] + cmp.Or(network[3], "/0"))
	return err == nil && prefix.Addr().Is4() == (network[1] == "4")
}
