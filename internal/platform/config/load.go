package config

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/netip"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/caarlos0/env/v11"
)

// Load reads environ, a list of NAME=value. An empty value counts as unset.
// NAME_FILE stands for NAME, with the value that readFile gives. The error has
// one line for each variable at fault, and never repeats a secret.
func Load(environ []string, readFile func(string) ([]byte, error)) (Config, error) {
	values, err := variables(environ, readFile)
	if err != nil {
		return Config{}, err
	}
	relays, relayErr := takeRelays(values)
	cfg, err := env.ParseAsWithOptions[Config](env.Options{Environment: values, FuncMap: parsers()})
	if err := errors.Join(byVariable(err), relayErr); err != nil {
		return Config{}, err
	}
	cfg.Relays, cfg.Rate, cfg.Unknown = relays, relays[0].Rate, unknown(values)
	if !relays[0].Catcher {
		cfg.MailpitURL = ""
	}
	return cfg, cfg.check()
}

// variables picks ours from environ, and replaces each NAME_FILE by NAME.
func variables(environ []string, readFile func(string) ([]byte, error)) (map[string]string, error) {
	given, values := env.ToMap(environ), map[string]string{}
	for name, value := range given {
		if value == "" || !strings.HasPrefix(name, "POSTLANE_") && !strings.HasPrefix(name, "SENTRY_DSN") {
			continue
		}
		name, fromFile := strings.CutSuffix(name, "_FILE")
		if fromFile {
			if given[name] != "" {
				return nil, fmt.Errorf("%s and %[1]s_FILE are both set: keep one", name)
			}
			content, err := readFile(value)
			if err != nil {
				return nil, fmt.Errorf("%s_FILE: %w", name, err)
			}
			value = string(content)
		}
		values[name] = strings.TrimRight(value, "\r\n") // A shell keeps the CR of a file saved on Windows.
	}
	return values, nil
}

func unknown(values map[string]string) []string {
	fields, _ := env.GetFieldParams(&Config{})
	return slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(name string) bool {
		isForMake := name == "POSTLANE_TOOLS" || strings.HasPrefix(name, "POSTLANE_TEST_")
		return isForMake || slices.ContainsFunc(fields, func(field env.FieldParams) bool { return field.Key == name })
	})
}

func parsers() map[reflect.Type]env.ParserFunc {
	return map[reflect.Type]env.ParserFunc{
		reflect.TypeFor[time.Duration](): func(text string) (any, error) {
			return time.ParseDuration(strings.TrimSpace(text))
		},
		reflect.TypeFor[url.URL](): func(text string) (any, error) { return parseBaseURL(text) },
	}
}

// typeRules replace the errors of Go's parsers, which speak of Go.
var typeRules = map[reflect.Type]string{
	reflect.TypeFor[int]():             "write a whole number",
	reflect.TypeFor[bool]():            "write true or false",
	reflect.TypeFor[[]time.Duration](): "write a list of waits in s, m or h, such as 30s,5m,24h",
	reflect.TypeFor[slog.Level]():      "write debug, info, warn or error",
	reflect.TypeFor[netip.AddrPort]():  "write an IP address and a port, such as 192.0.2.53:53",
}

// byVariable rewords the library's errors, which name Go fields.
func byVariable(err error) error {
	all, ok := errors.AsType[env.AggregateError](err)
	if !ok {
		return err
	}
	var faults []error
	for _, fault := range all.Errors {
		if unset, ok := errors.AsType[env.VarIsNotSetError](fault); ok {
			fault = fmt.Errorf("%s is required", unset.Key)
		} else if bad, ok := errors.AsType[env.ParseError](fault); ok {
			field, _ := reflect.TypeFor[Config]().FieldByName(bad.Name)
			name, _, _ := strings.Cut(field.Tag.Get("env"), ",")
			fault = fmt.Errorf("%s: %s", name, cmp.Or(typeRules[field.Type], bad.Err.Error()))
		}
		faults = append(faults, fault)
	}
	return errors.Join(faults...)
}
