package segment_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/segment"
	"postlane/internal/audience/suppression"
	"postlane/internal/campaign"
	"postlane/internal/platform/locale"
	"postlane/internal/testenv"
	"postlane/internal/writing/document"
)

// The model says in plain Go what a rule means. Its logic has three values, in
// an order that makes "all" the least of the parts and "any" the greatest.
type truth int

const (
	no truth = iota
	unknown
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

type person struct {
	contact.Contact
	visits []visit
	mails  []visit
}

type visit struct {
	campaign, daysAgo int
	clicked           bool
}

var (
	words  = []string{"Zoë", "ZOE", "zo", "100%", "z_", `a\b`, "O'Neil", "Иван", "иван", "Cœur", "coeur", "two words"}
	folded = strings.NewReplacer("ë", "e", "œ", "oe")

	// Campaign 3 is not tracked, and only campaign 1 has the link.
	link  = "https://example.com/1"
	types = map[string]field.Type{"note": field.Text, "total": field.Number, "renewal": field.Date, "trial": field.Boolean}
	// What each written value of a typed field means: a number, days from today, or 1 for yes.
	meanings = map[string]map[string]float64{
		"total": {"9": 9, "9,5": 9.5, "$10.00": 10, "-3": -3, "1 200": 1200, "9.5": 9.5, "-4": -4},
		"trial": {"oui": 1, "FALSE": 0, "true": 1, "false": 0},
		"renewal": {day(-9, "2 Jan 2006"): -9, day(-5, "02.01.2006"): -5, day(-2, time.DateOnly): -2, day(0, time.RFC3339): 0,
			day(2, time.DateTime): 2, day(-3, time.DateOnly): -3, day(7, time.DateOnly): 7},
	}
)

func day(fromToday int, layout string) string {
	return time.Now().UTC().AddDate(0, 0, fromToday).Format(layout)
}

func fold(text string) string { return folded.Replace(strings.ToLower(text)) }

func (p person) meets(match segment.Match, conditions []segment.Condition, groups []segment.Group) truth {
	var parts []truth
	for _, c := range conditions {
		parts = append(parts, p.holds(c))
	}
	for _, group := range groups {
		parts = append(parts, p.meets(group.Match, group.Conditions, nil))
	}
	return map[segment.Match]truth{segment.All: slices.Min(parts), segment.Any: slices.Max(parts), segment.None: yes - slices.Max(parts)}[match]
}

func (p person) holds(c segment.Condition) truth {
	if plain := strings.NewReplacer("_not", "", "not_", "").Replace(string(c.Operator)); plain != string(c.Operator) {
		c.Operator = segment.Operator(plain)
		return yes - p.holds(c)
	}
	n, _ := strconv.Atoi(c.Value)
	switch c.Subject {
	case segment.OnList:
		return truthOf(p.StatusOn(int64(n)) == contact.Subscribed)
	case segment.OnTag:
		return truthOf(slices.ContainsFunc(p.Tags, func(tag string) bool { return fold(tag) == fold(c.Value) }))
	case segment.OnSent, segment.OnOpened, segment.OnClicked, segment.OnLink:
		return p.did(c, n)
	case segment.OnAdded:
		return truthOf(comparesTime(p.CreatedAt, c))
	case segment.OnConsented:
		return truthOf(p.ConsentedAt.IsZero() == (c.Operator == segment.Empty) && (p.ConsentedAt.IsZero() || comparesTime(p.ConsentedAt, c)))
	default:
		texts := map[segment.Subject]string{segment.OnEmail: p.Email, segment.OnFirstName: p.FirstName, segment.OnLastName: p.LastName,
			segment.OnLanguage: string(p.Language), segment.OnField: p.Fields[c.Field]}
		return truthOf(compares(texts[c.Subject], c))
	}
}

// did is unknown for someone who had no chance to do it.
func (p person) did(c segment.Condition, n int) truth {
	isMeant := func(v visit) bool {
		if c.Subject == segment.OnLink {
			return v.campaign == 1
		}
		return c.Operator == segment.Is && v.campaign == n || c.Operator == segment.Within && v.daysAgo < n
	}
	switch {
	case c.Subject == segment.OnSent:
		return truthOf(slices.ContainsFunc(p.mails, isMeant))
	case p.TrackingRefused:
		return unknown
	case slices.ContainsFunc(p.visits, func(v visit) bool { return isMeant(v) && (v.clicked || c.Subject == segment.OnOpened) }):
		return yes
	case slices.ContainsFunc(p.mails, func(v visit) bool { return isMeant(v) && v.campaign != 3 }):
		return no
	}
	return unknown
}

func comparesTime(at time.Time, c segment.Condition) bool {
	n, _ := strconv.Atoi(c.Value)
	isRecent, day := time.Since(at) < time.Duration(n)*24*time.Hour, at.UTC().Format(time.DateOnly)
	return map[segment.Operator]bool{segment.Within: isRecent, segment.OlderThan: !isRecent,
		segment.Is: day == c.Value, segment.After: day > c.Value, segment.Before: day < c.Value}[c.Operator]
}

func compares(text string, c segment.Condition) bool {
	value, fits := meanings[c.Field][text]
	limit, isTyped := meanings[c.Field][c.Value]
	days, _ := strconv.ParseFloat(c.Value, 64)
	return map[segment.Operator]bool{
		segment.Is: fold(text) == fold(c.Value) || fits && isTyped && value == limit, segment.Empty: text == "", segment.Misfit: text != "" && !fits,
		segment.Contains:   strings.Contains(fold(text), fold(c.Value)),
		segment.StartsWith: strings.HasPrefix(fold(text), fold(c.Value)),
		segment.EndsWith:   strings.HasSuffix(fold(text), fold(c.Value)),
		segment.Greater:    fits && value > limit, segment.AtLeast: fits && value >= limit, segment.OtherThan: fits && value != limit,
		segment.Less: fits && value < limit, segment.AtMost: fits && value <= limit,
		segment.After: fits && value > limit, segment.Before: fits && value < limit,
		segment.Within: fits && -days <= value && value <= 0, segment.OlderThan: fits && value < -days,
		segment.WithinNext: fits && 0 <= value && value <= days,
	}[c.Operator] // Nothing here is a year old, so nothing has an anniversary.
}

func randomConditions(random *rand.Rand) (conditions []segment.Condition) {
	for range 1 + random.IntN(3) {
		c := segment.Condition{Subject: pick(random, append(segment.Subjects(), segment.OnList, segment.OnField, segment.OnField, segment.OnField)...)}
		if c.Subject == segment.OnField {
			c.Field = pick(random, "note", "total", "renewal", "trial")
		}
		c.Operator = pick(random, c.Subject.Operators(types[c.Field])...)
		c.Value = pick(random, map[segment.ValueKind][]string{
			segment.NoValue: {""}, segment.TextValue: append([]string{"%", "_", `\`, "1"}, words...), segment.TagValue: {"vip", "ZOE", "none"},
			segment.LanguageValue: {"fr", "de"}, segment.NumberValue: {"9", "9.5", "-4"}, segment.DaysValue: {"2", "5"},
			segment.DateValue: {day(-2, time.DateOnly), day(-3, time.DateOnly), day(7, time.DateOnly)}, segment.PeriodValue: {"tomorrow"},
			segment.BooleanValue: {"true", "false"}, segment.ListValue: {"1", "2", "3"}, segment.CampaignValue: {"1", "2", "3"},
			segment.TrackedValue: {"1", "2", "3"}, segment.LinkValue: {link},
		}[c.Takes(types[c.Field])]...)
		conditions = append(conditions, c)
	}
	return conditions
}

func randomRule(random *rand.Rand) segment.Rule {
	matches := segment.Combinations()
	rule := segment.Rule{Match: pick(random, matches...), Conditions: randomConditions(random)}
	for range pick(random, 0, 0, 0, 1, 2) {
		rule.Groups = append(rule.Groups, segment.Group{Match: pick(random, matches...), Conditions: randomConditions(random)})
	}
	return rule
}

func (f fixture) randomPerson(random *rand.Rand, name string) (p person) {
	word := func() string { return pick(random, append([]string{"", ""}, words...)...) }
	fields := map[string]string{"note": word()}
	for _, name := range []string{"total", "renewal", "trial"} {
		fields[name] = pick(random, append(slices.Sorted(maps.Keys(meanings[name])), "", "n/a")...)
	}
	id := f.Add(name, contact.Profile{FirstName: word(), LastName: word(), Language: pick[locale.Lang](random, "", "fr", "de"),
		Fields: fields, Tags: []string{pick(random, "", "VIP", "vip, Zoë")}, TrackingRefused: random.IntN(6) == 0},
		pick(random, nil, ids(1), ids(2), ids(1, 2), ids(2, 3), ids(1, 2, 3))...)
	switch random.IntN(8) {
	case 0, 1:
		f.Leave(name, 1+random.Int64N(3))
	case 2:
		f.Suppress(name, pick(random, suppression.Bounced, suppression.Manual))
	}
	// Half a day keeps each time clear of the edge of "the last so many days".
	ago := func(days int) time.Time { return time.Now().Add(-time.Duration(24*days+12) * time.Hour) }
	must(f.DB.Exec(f.Context(), `UPDATE contacts SET created_at = $2, consented_at = CASE WHEN consented_at IS NOT NULL THEN $3::timestamptz END WHERE id = $1`,
		id, ago(random.IntN(7)), ago(random.IntN(7))))
	for _, campaign := range pick(random, nil, []int{1}, []int{2, 3}, []int{1, 2}, []int{3}) {
		v := visit{campaign, random.IntN(7), random.IntN(2) == 0}
		p.mails = append(p.mails, v)
		f.mail(int64(campaign), ago(v.daysAgo), id)
		if campaign == 3 || random.IntN(3) == 0 {
			continue
		}
		p.visits = append(p.visits, v)
		must(f.DB.Exec(f.Context(), `
			INSERT INTO activity (campaign_id, contact_id, url, first_at, last_at, times)
			SELECT $1, $2, url, $3, $3, 1 FROM unnest(ARRAY['', 'https://example.com/' || $1::bigint]) url WHERE url = '' OR $4`,
			v.campaign, id, ago(v.daysAgo), v.clicked))
	}
	p.Contact = f.Get(name)
	return p
}

func (f fixture) campaign(track bool) int64 {
	text := document.Of(document.Variant{Language: "en", Format: "text"})
	return must(campaign.Create(f.Context(), f.DB, campaign.Draft{Name: "News", Document: text, Track: track})).ID
}

// mail records a campaign's mail to each contact as sent at that time.
func (f fixture) mail(campaignID int64, at time.Time, contactIDs ...int64) {
	must(f.DB.Exec(f.Context(), `
		INSERT INTO deliveries (stream_id, contact_id, priority, kind, address) SELECT $1, unnest($2::bigint[]), 0, 'newsletter', ''`,
		campaignID, contactIDs))
	must(f.DB.Exec(f.Context(), `UPDATE deliveries SET state = 'sent', finished_at = $1 WHERE state = 'waiting'`, at))
}

func TestSegmentsAgreeWithTheModel(t *testing.T) {
	t.Run("in small tables", func(t *testing.T) { compareWithTheModel(t, 0) })
	t.Run("in tables that are scanned in halves", func(t *testing.T) { compareWithTheModel(t, 8000) })
}

// compareWithTheModel leaves the room of so many deleted contacts among its people.
func compareWithTheModel(t *testing.T, deleted int) {
	f := newFixture(t)
	random := rand.New(rand.NewPCG(5, 8))
	wantAll(t, "lists", ids(f.List("A"), f.List("B"), f.List("C")), 1, 2, 3)
	wantAll(t, "campaigns", ids(f.campaign(true), f.campaign(true), f.campaign(false)), 1, 2, 3)
	must(f.DB.Exec(f.Context(), `INSERT INTO activity_totals (campaign_id, url, readers, times) VALUES (1, $1, 1, 1)`, link))
	for _, name := range slices.Sorted(maps.Keys(types)) {
		testenv.Must(t, segment.SetFieldFormat(f.Context(), f.DB, staff.Operator(), name, field.Format{Type: types[name]}))
	}
	// Their ids then lie on both sides of the edge of a block of sent mail.
	must(f.DB.Exec(f.Context(), `SELECT setval('contacts_id_seq', 4070)`))
	people := make([]person, 50)
	for i := range people {
		if people[i] = f.randomPerson(random, fmt.Sprint("p", i)); i == 20 {
			must(f.DB.Exec(f.Context(), `
				INSERT INTO contacts (id, email, email_key) OVERRIDING SYSTEM VALUE
				SELECT n, md5(n::text), md5(n::text) FROM generate_series(5001, 5000 + $1) n`, deleted))
		}
	}
	must(f.DB.Exec(f.Context(), `DELETE FROM contacts WHERE id > 5000`))
	var telling int
	for range 150 {
		rule, barred := randomRule(random), randomRule(random)
		audience := segment.Audience{
			ListIDs: pick(random, nil, nil, ids(3)), SegmentIDs: ids(must(segment.Create(f.Context(), f.DB, "In", rule)).ID),
		}
		if random.IntN(3) == 0 {
			audience.ExcludeSegmentIDs = ids(must(segment.Create(f.Context(), f.DB, "Out", barred)).ID)
		}
		var matches int64
		var recipients []string
		var everyone, reachable []int64
		for _, p := range people {
			isMatch := p.meets(rule.Match, rule.Conditions, rule.Groups) == yes
			if isMatch {
				matches++
			}
			reached := isMatch && p.Status == contact.Subscribed || audience.ListIDs != nil && p.StatusOn(3) == contact.Subscribed
			if everyone = append(everyone, p.ID); reached {
				reachable = append(reachable, p.ID)
			}
			if reached && (audience.ExcludeSegmentIDs == nil || p.meets(barred.Match, barred.Conditions, barred.Groups) != yes) {
				recipients = append(recipients, strings.TrimSuffix(p.Email, "@example.org"))
			}
		}
		what := fmt.Sprintf("%+v in %+v", rule, audience)
		want(t, "matches of "+what, must(segment.CountRule(f.Context(), f.DB, rule)).Contacts, matches)
		want(t, "tally of "+what, must(segment.Count(f.Context(), f.DB, audience, segment.Details{})).Recipients, int64(len(recipients)))
		want(t, "recipients of "+what, f.Recipients(audience), strings.Join(recipients, " "))
		audience.AsOf = time.Now()
		want(t, "recipients, once started, of "+what, f.Recipients(audience), strings.Join(recipients, " "))
		readers := must(segment.Readers(f.Context(), f.DB, audience, everyone))
		wantAll(t, "readers of "+what, slices.DeleteFunc(everyone, func(id int64) bool { return !readers[id].Allowed }), reachable...)
		if 0 < matches && matches < int64(len(people)) {
			telling++
		}
	}
	if telling < 75 {
		t.Errorf("only %d rules told people apart", telling)
	}
}

func TestATextThatManyHaveIsCountedBesideOtherConditions(t *testing.T) {
	f := newFixture(t)
	// Two in three have the domain, and one in five is French.
	must(f.DB.Exec(f.Context(), `
		INSERT INTO contacts (email, email_key, language, subscribed)
		SELECT address, address, CASE n % 5 WHEN 0 THEN 'fr' ELSE '' END, ARRAY[$1::bigint]
		FROM generate_series(1, 18000) n, concat(n, CASE n % 3 WHEN 0 THEN '@example.net' ELSE '@example.org' END) address`, f.List("News")))
	conditions := []segment.Condition{
		{Subject: segment.OnEmail, Operator: segment.EndsWith, Value: ".org"}, {Subject: segment.OnLanguage, Operator: segment.Is, Value: "fr"},
	}
	for match, count := range map[segment.Match]int64{segment.All: 2400, segment.Any: 13_200, segment.None: 4800} {
		saved := must(segment.Create(f.Context(), f.DB, string(match), segment.Rule{Match: match, Conditions: conditions}))
		want(t, "matches of "+saved.Name, must(segment.CountRule(f.Context(), f.DB, saved.Rule)).Contacts, count)
		tally := must(segment.Count(f.Context(), f.DB, segment.Audience{ListIDs: ids(1), ExcludeSegmentIDs: ids(saved.ID)}, segment.Details{}))
		want(t, "left out by "+saved.Name, tally.Excluded, count)
	}
}
