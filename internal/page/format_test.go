package page

import (
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/platform/locale"
)

func TestFormatsFollowLanguageAndTimeZone(t *testing.T) {
	en, fr := &Request{language: languageChoice{forTeam: true}, Lang: locale.English, Zone: time.UTC}, &Request{}
	fr.ActAs(staff.Member{Profile: staff.Profile{Lang: locale.French, TimeZone: "Europe/Paris"}})
	now := time.Date(2027, 7, 31, 22, 30, 0, 0, time.UTC)
	for _, c := range []struct{ got, want string }{
		{en.DateTime(now), "31 Jul 2027, 22:30"},
		{fr.DateTime(now), "1 août 2027 à 00:30"},
		{en.DateTime(time.Time{}), ""},
		{en.Relative(time.Time{}, now), ""},
		{en.Relative(now.Add(-200*time.Minute), now), "3 hours ago"},
		{fr.Relative(now.Add(200*time.Minute), now), "dans 3 heures 20 minutes"},
		{en.Relative(now.Add(-8*day), now), "23 Jul 2027"},
		{en.Duration(0), "0 seconds"},
		{en.Duration(7 * time.Millisecond), "7 ms"},
		{en.Duration(59*time.Second + 600*time.Millisecond), "1 minute"},
		{en.Duration(time.Hour - time.Second), "1 hour"},
		{en.Duration(day - time.Second), "1 day"},
		{en.Duration(49 * time.Hour), "2 days 1 hour"},
		{en.Percent(1, 0), "–"},
		{en.Percent(1, 100000), "0.001%"},
		{en.Percent(1, 10000), "0.01%"},
		{en.Percent(1, 300), "0.33%"},
		{en.Percent(0, 300), "0%"},
		{en.Percent(99999, 100000), "99.9%"},
		{en.Percent(7, 7), "100%"},
		{fr.Percent(1, 8), "12,5 %"},
		{en.Exact(-1200.125), "-1200.125"},
		{fr.Exact(25000.0000001), "25000,0000001"},
		{fr.Exact(0.1), "0,1"},
		{en.Bytes(1023), "1,023 B"},
		{fr.Bytes(3 << 19), "1,5 Mo"},
	} {
		if strings.ReplaceAll(c.got, "\u00a0", " ") != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
