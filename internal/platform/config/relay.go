package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

const (
	maxRelays   = 9
	defaultRate = "200/min"
)

// Relay is an account with a mail provider: one quota, and the server that
// takes its mail.
type Relay struct {
	Server
	// Name stands for the relay in the log, in metrics and in its quota's record.
	Name string
	Rate Rate
	// Bulk takes the newsletters. It is Server, unless the provider keeps them apart.
	Bulk Server
}

// BulkName is Name for the server that takes the newsletters.
func (r Relay) BulkName() string {
	if r.Bulk == r.Server {
		return r.Name
	}
	return r.Bulk.Addr() + " (bulk)"
}

// takeRelays reads the relays' variables, and removes them from values.
func takeRelays(values map[string]string) (relays []Relay, err error) {
	read := func(name, fallback string, unmarshal func([]byte) error) (isSet bool) {
		text := values[name]
		delete(values, name)
		if value := cmp.Or(text, fallback); value != "" {
			if fault := unmarshal([]byte(value)); fault != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, fault))
			}
		}
		return text != ""
	}
	for number := 1; number <= maxRelays; number++ {
		suffix := ""
		if number > 1 {
			suffix = fmt.Sprint("_", number)
		}
		var relay Relay
		hasURL := read("POSTLANE_SMTP_URL"+suffix, "", relay.UnmarshalText)
		hasRate := read("POSTLANE_RATE"+suffix, defaultRate, relay.Rate.UnmarshalText)
		relay.Name, relay.Bulk = relay.Addr(), relay.Server
		if number == 1 {
			read("POSTLANE_BULK_SMTP_URL", "", relay.Bulk.UnmarshalText)
		}
		// Two accounts with one provider have the same address.
		if slices.ContainsFunc(relays, func(other Relay) bool { return other.Name == relay.Name }) {
			relay.Name += fmt.Sprintf(" (%d)", number)
		}
		switch {
		case hasURL:
			relays = append(relays, relay)
		case number == 1:
			err = errors.Join(err, errors.New("POSTLANE_SMTP_URL is required"))
		case hasRate:
			err = errors.Join(err, fmt.Errorf("POSTLANE_RATE%s: set it together with POSTLANE_SMTP_URL%[1]s", suffix))
		}
	}
	return relays, err
}

// OnlyCatchers reports whether no newsletter can reach a real person.
func (c Config) OnlyCatchers() bool {
	return !slices.ContainsFunc(c.Relays, func(r Relay) bool { return !r.Bulk.Catcher })
}

// EnvelopeSender is the sender of mail that has none of its own, as relays see
// it: the address that SPF judges, and that bounces go to.
func (c Config) EnvelopeSender() Sender { return cmp.Or(c.BounceAddress, c.From) }
