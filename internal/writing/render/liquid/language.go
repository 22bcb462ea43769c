package liquid

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bojanz/currency"
	"github.com/goodsign/monday"
	"github.com/osteele/tuesday"
	tags "golang.org/x/text/language"

	"postlane/internal/audience/field"
	"postlane/internal/platform/locale"
)

// language writes dates and money as the readers of one mail expect them.
type language struct {
	calendar          monday.Locale
	zone              *time.Location
	money, bareAmount *currency.Formatter
}

func newLanguage(lang locale.Lang, zone *time.Location) *language {
	tag := tags.Make(string(lang))
	base, _ := tag.Base()
	region, _ := tag.Region()
	usual, _ := tags.Make(base.String()).Region()
	l := &language{calendar: monday.LocaleEnUS, zone: zone}
	for _, r := range []tags.Region{usual, region} {
		if name := monday.Locale(base.String() + "_" + r.String()); slices.Contains(monday.ListLocales(), name) {
			l.calendar = name
		}
	}
	l.money, l.bareAmount = currency.NewFormatter(currency.NewLocale(string(lang))), currency.NewFormatter(currency.NewLocale(string(lang)))
	l.bareAmount.CurrencyDisplay = currency.DisplayNone
	return l
}

// money takes the code of a currency. Without one, it shows two decimals and no symbol.
func money(r *Run, input any, args arguments) (any, error) {
	code, formatter := strings.ToUpper(args.text(0)), r.language.money
	if code == "" {
		code, formatter = "EUR", r.language.bareAmount
	}
	if !currency.IsValid(code) {
		return nil, r.fail("render.unknown_currency", "Name", args.text(0))
	}
	n, ok := toDecimal(input)
	if !ok {
		return input, nil
	}
	amount, err := currency.NewAmount(n.Text('f'), code)
	return formatter.Format(amount.Round()), err
}

// programLayouts are how programs write a time. What people write is left to package field.
var programLayouts = []string{
	time.RFC3339, time.DateTime, time.DateTime + " MST", "20060102T150405Z0700",
	time.ANSIC, time.UnixDate, time.RubyDate, time.RFC822, time.RFC822Z, time.RFC850, time.RFC1123, time.RFC1123Z,
}

// toTime gives a time in the zone. Only a text that names its own keeps that.
func toTime(v any, zone *time.Location) (t time.Time, ok bool) {
	if typed, ok := v.(field.Value); ok {
		t, ok = typed.Meaning.Time(zone)
		return t.In(zone), ok
	}
	text := Show(v).Text
	if _, err := strconv.ParseInt(text, 10, 64); err == nil || isNumber(v) {
		return time.Unix(int64(toInt(v)), 0).In(zone), true
	}
	if text == "now" || text == "today" {
		return time.Now().In(zone), true
	}
	for _, layout := range programLayouts {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, true
		}
	}
	return field.Format{Type: field.Date}.Read(text).Time(zone)
}

var (
	nameDirective = regexp.MustCompile(`%%|%[-_^#0]*[aAbBh]`)
	dayDirective  = regexp.MustCompile(`%[-_0]*[de]`)
	yearInLayout  = regexp.MustCompile(`^2006\S* ?|(,| de)? 2006.*$`)
	nameLayouts   = map[byte]string{'a': "Mon", 'A': "Monday", 'b': "Jan", 'h': "Jan", 'B': "January"}
)

// date takes a format as strftime does, or "long" for the language's own. A value
// that is no date stays as it is.
func date(r *Run, input any, args arguments) (any, error) {
	format := args.text(0)
	if len(args) == 0 {
		format = "%a, %b %d, %y"
	}
	t, ok := toTime(input, r.language.zone)
	calendar := r.language.calendar
	switch {
	case !ok || format == "":
		return input, nil
	case format == "long" && t.Year() == 0: // A birthday.
		return monday.Format(t, yearInLayout.ReplaceAllString(monday.LongFormatsByLocale[calendar], ""), calendar), nil
	case format == "long":
		return monday.Format(t, monday.LongFormatsByLocale[calendar], calendar), nil
	case calendar != monday.LocaleEnUS:
		format = translateNames(format, t, calendar)
	}
	return tuesday.Strftime(format, t)
}

// translateNames replaces the directives for days and months with their names.
func translateNames(format string, t time.Time, calendar monday.Locale) string {
	hasDay := dayDirective.MatchString(format)
	return nameDirective.ReplaceAllStringFunc(format, func(directive string) string {
		layout, isName := nameLayouts[directive[len(directive)-1]]
		if !isName {
			return directive
		}
		name := monday.Format(t, layout, calendar)
		if hasDay && strings.HasPrefix(layout, "Jan") { // After a day, Polish and others decline the month.
			name = strings.TrimLeft(monday.Format(t, "2 "+layout, calendar), "0123456789 ")
		}
		if strings.Contains(directive, "^") {
			return strings.ToUpper(name)
		}
		return name
	})
}
