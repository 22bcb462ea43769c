package campaign

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/document"
)

// letters name the versions. The campaign's own mail is version 0, or A.
const letters = "ABCD"

// The limits of a test.
const (
	MaxVersions = len(letters)
	MaxWait     = 14 * 24 * time.Hour
)

// Aspect is what the versions of a test differ in.
type Aspect string

// The aspects.
const (
	Subject Aspect = "subject"
	Sender  Aspect = "sender"
	Content Aspect = "content" // The whole mail, its subject too.
)

// Aspects lists every Aspect.
func Aspects() []Aspect { return []Aspect{Subject, Sender, Content} }

// ABTest sends several versions to a random share of the readers, and then the
// winner to the rest. All of it is one stream, in which a mail's SourceID is
// its version. It is stored as this JSON.
type ABTest struct {
	Varies Aspect   `json:"varies"`
	Share  int      `json:"share"`  // In percent, for all versions together.
	Metric Reaction `json:"metric"` // Clicked or Opened.
	// Wait runs from when the last test mail has left. Zero leaves the choice to a person.
	Wait time.Duration `json:"wait"`
	// Others are the versions from B on. Listings leave them out.
	Others []Alternative `json:"others"`
}

// Minutes converts a Wait from a form or the API. It clamps the number, so that a huge
// one is refused as too long, and does not overflow.
func Minutes(n int64) time.Duration {
	return time.Duration(min(max(n, -1), math.MaxInt32/60)) * time.Minute
}

// NewABTest returns the default settings.
func NewABTest() ABTest {
	return ABTest{Varies: Subject, Share: 30, Metric: Clicked, Wait: 4 * time.Hour}
}

// Alternative holds only what a version has in place of the campaign's own, so
// that a later edit of anything else reaches every version.
type Alternative struct {
	From     string             `json:"from,omitempty"`
	Variants []document.Variant `json:"variants,omitempty"` // In a test of subjects, only those and their languages.
}

// Letter names a version.
func Letter(version int) string { return letters[version : version+1] }

// Versions counts the versions, the campaign's own included.
func (d Draft) Versions() int {
	if d.AB == nil {
		return 1
	}
	return 1 + len(d.AB.Others)
}

// VersionNamed is the inverse of Letter. No letter means A.
func (d Draft) VersionNamed(letter string) (int, error) {
	version := strings.Index(letters, strings.ToUpper(letter))
	if len(letter) > 1 || version < 0 || version >= d.Versions() {
		return 0, problem.Invalid("version", "abtest.no_such_version")
	}
	return version, nil
}

// Version returns the campaign as the readers of one version get it.
func (c Campaign) Version(version int) Campaign {
	if version <= 0 || version >= c.Versions() {
		return c
	}
	c.UTMCampaign, c.version = c.campaignTag(), version
	switch other := c.AB.Others[version-1]; c.AB.Varies {
	case Subject:
		c.Variants = slices.Clone(c.Variants)
		for i, v := range c.Variants {
			c.Variants[i].Subject = other.subjectIn(v)
		}
	case Sender:
		c.From = other.From
	case Content:
		c.Variants = other.Variants
	}
	return c
}

// Letter names the Version that c is, and is empty without a test.
func (c Campaign) Letter() string {
	if c.AB == nil {
		return ""
	}
	return Letter(c.version)
}

// AllVersions returns each Version, in order.
func (c Campaign) AllVersions() []Campaign {
	all := make([]Campaign, c.Versions())
	for i := range all {
		all[i] = c.Version(i)
	}
	return all
}

// IsAlternative reports whether c is a Version other than A.
func (c Campaign) IsAlternative() bool { return c.version > 0 }

// WithContentOf returns the draft with the text of an edited Version in that version's place.
func (d Draft) WithContentOf(edited Campaign) (Draft, error) {
	if d.AB == nil || d.AB.Varies != Content || edited.version >= d.Versions() {
		return d, problem.Invalid("version", "abtest.no_such_version")
	}
	test := *d.AB
	test.Others = slices.Clone(test.Others)
	test.Others[edited.version-1].Variants, d.AB = edited.Variants, &test
	return d, nil
}

// Final is the Version that most readers get: the winner, and A until there is one.
func (c Campaign) Final() Campaign { return c.Version(c.ABState.Winner) }

// subjectIn falls back on the campaign's own subject, in a language for which the version has none.
func (a Alternative) subjectIn(own document.Variant) string {
	for _, v := range a.Variants {
		if v.Language == own.Language && v.Subject != "" {
			return v.Subject
		}
	}
	return own.Subject
}

// tidy returns the test as it is stored. Without another version there is none.
func (t *ABTest) tidy() (*ABTest, error) {
	switch {
	case t == nil || len(t.Others) == 0:
		return nil, nil
	case !slices.Contains(Aspects(), t.Varies):
		return nil, problem.Invalid("varies", "abtest.unknown_aspect")
	case len(t.Others) >= MaxVersions:
		return nil, problem.Invalid("versions", "abtest.too_many", "Max", strconv.Itoa(MaxVersions))
	case t.Share < 1 || t.Share > 100:
		return nil, problem.Invalid("share", "abtest.bad_share")
	case t.Metric != Clicked && t.Metric != Opened:
		return nil, problem.Invalid("metric", "abtest.unknown_metric")
	case t.Wait < 0 || t.Wait > MaxWait:
		return nil, problem.Invalid("wait", "abtest.bad_wait")
	}
	tidy := *t
	tidy.Others = make([]Alternative, len(t.Others))
	for i, other := range t.Others {
		var err error
		if tidy.Others[i], err = other.tidy(t.Varies); err != nil {
			return nil, inVersion(i+1, err)
		}
	}
	return &tidy, nil
}

func (a Alternative) tidy(varies Aspect) (Alternative, error) {
	if varies == Sender {
		from := strings.TrimSpace(a.From)
		return Alternative{From: from}, document.CheckLine("from", from, document.MaxLine)
	}
	d, err := document.Of(a.Variants...).Tidy()
	if varies == Subject {
		for i, v := range d.Variants {
			d.Variants[i] = document.Variant{Language: v.Language, Subject: v.Subject}
		}
		if err == nil && !slices.ContainsFunc(d.Variants, func(v document.Variant) bool { return v.Subject != "" }) {
			err = problem.Invalid("subject", "document.no_subject")
		}
	}
	return Alternative{Variants: d.Variants}, err
}

// sameRules reports whether two tests differ in the texts of their versions at most.
func (t *ABTest) sameRules(u *ABTest) bool {
	if t == nil || u == nil {
		return t == u
	}
	return t.Varies == u.Varies && t.Share == u.Share && t.Metric == u.Metric && t.Wait == u.Wait && len(t.Others) == len(u.Others)
}

// VersionField names a field of one version, in forms and in problems: "subject"
// for A, "B:subject" for the next.
func VersionField(version int, field string) string {
	if version == 0 {
		return field
	}
	return Letter(version) + ":" + field
}

// CutVersionField is the inverse of VersionField. The letter is empty for A.
func CutVersionField(text string) (letter, field string) {
	if letter, field, found := strings.Cut(text, ":"); found {
		return letter, field
	}
	return "", text
}

// InVersion is the Place of a problem that names its version.
const InVersion = "abtest.in_version"

// inVersion moves a problem to the same field of a version, and names that.
func inVersion(version int, err error) error {
	p, ok := problem.As(err)
	if !ok || version == 0 {
		return err
	}
	return problem.At(problem.InField(VersionField(version, p.Field), p), cmp.Or(p.Place, InVersion), "Version", Letter(version))
}
