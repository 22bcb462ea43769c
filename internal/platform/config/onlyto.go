package config

import (
	"fmt"
	"slices"
	"strings"

	"postlane/internal/platform/email"
)

// OnlyTo lists the addresses and domains that a staging system may mail. Empty is everybody.
type OnlyTo []string

// UnmarshalText reads a list such as "ana@example.com, example.org".
func (o *OnlyTo) UnmarshalText(text []byte) error {
	for part := range strings.SplitSeq(string(text), ",") {
		part = strings.TrimPrefix(strings.TrimSpace(part), "@")
		if address, err := email.Parse(part); err == nil {
			*o = append(*o, address.Key())
		} else if address, err := email.Parse("anyone@" + part); err == nil {
			*o = append(*o, address.Domain())
		} else {
			return fmt.Errorf("%q is neither an address nor a domain: write a list such as ana@example.com,example.org", part)
		}
	}
	return nil
}

// Allows reports whether mail may go to an address. A domain does not cover its subdomains.
func (o OnlyTo) Allows(to string) bool {
	if len(o) == 0 {
		return true
	}
	address, err := email.Parse(to)
	return err == nil && (slices.Contains(o, address.Key()) || slices.Contains(o, address.Domain()))
}
