package importer

import (
	"embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/unicode/norm"

	"postlane/internal/audience/contact"
)

//go:embed words/*.toml
var wordFiles embed.FS

// readWords panics on a fault in the file, which any test of the package finds.
func readWords[Content any](name string) (content Content) {
	read, err := toml.DecodeFS(wordFiles, "words/"+name, &content)
	if err != nil || len(read.Undecoded()) > 0 {
		panic(fmt.Sprint(name, ": ", err, read.Undecoded()))
	}
	return content
}

// language is a section of languages.toml, which explains it.
type language struct {
	Columns         map[Use][]string
	Statuses, Plain map[contact.Status][]string
	Notes, From, No []string
	Parts, Labels   map[string][]string
}

var languages = slices.Collect(maps.Values(readWords[map[string]language]("languages.toml")))

// fold makes "Adresse e-mail", "ADRESSE_EMAIL" and "adresse émail" one word.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKD.String(text))
}

// inAll gathers one kind of word from every language, folded.
func inAll(pick func(language) []string) (words []string) {
	for _, l := range languages {
		for _, word := range pick(l) {
			words = append(words, fold(word))
		}
	}
	slices.Sort(words)
	return words
}

// index maps each word, folded, to its meaning.
func index[Meaning comparable](lists ...map[Meaning][]string) map[string]Meaning {
	meanings := map[string]Meaning{}
	for _, list := range lists {
		for meaning, words := range list {
			for _, word := range words {
				if earlier, taken := meanings[fold(word)]; taken && earlier != meaning {
					panic(fmt.Sprintf("%q means both %v and %v", word, earlier, meaning))
				}
				meanings[fold(word)] = meaning
			}
		}
	}
	return meanings
}

func indexAll[Meaning comparable](pick func(language) map[Meaning][]string) map[string]Meaning {
	lists := make([]map[Meaning][]string, len(languages))
	for i, l := range languages {
		lists[i] = pick(l)
	}
	return index(lists...)
}

// anyPart matches folded text that holds one of the parts of this kind.
func anyPart(kind string) *regexp.Regexp {
	return regexp.MustCompile(strings.Join(inAll(func(l language) []string { return l.Parts[kind] }), "|"))
}

func labelWords(kind string) []string {
	return inAll(func(l language) []string { return l.Labels[kind] })
}

var (
	headerUses  = indexAll(func(l language) map[Use][]string { return l.Columns })
	statusWords = indexAll(func(l language) map[contact.Status][]string { return l.Statuses })
	plainStarts = indexAll(func(l language) map[contact.Status][]string { return l.Plain })
	noWords     = inAll(func(l language) []string { return l.No })
	notes       = inAll(func(l language) []string { return l.Notes })
	fromWords   = inAll(func(l language) []string { return l.From })

	// Forms and CRMs word their columns about consent freely, so these are also
	// known by parts of their names. Consent counts only where it is for mail:
	// "Photo consent" is a custom field.
	optOutName, consentName = anyPart("opt_out"), anyPart("consent")
	mailName, otherChannel  = anyPart("mail"), anyPart("other_channel")
	// Every subscriber has an "Unsubscribe link".
	machineryName = regexp.MustCompile(`(url|link|lien|token|key|hash|code|id|rate)\d*$|^lien`)

	camelHump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	letters   = regexp.MustCompile(`[\pL\pM]+`)
)

// wordsOf returns the folded words of a name, however they are set apart.
func wordsOf(name string) []string {
	words := letters.FindAllString(camelHump.ReplaceAllString(name, "$1 $2"), -1)
	for i, word := range words {
		words[i] = fold(word)
	}
	return words
}

// namesOptOuts lets a match span words only from the start of one, as in "opted
// out". "Jun subscribers" holds "unsub" by chance.
func namesOptOuts(words []string) bool {
	for i, word := range words {
		// No match is longer than four words.
		at := optOutName.FindStringIndex(strings.Join(words[i:min(i+4, len(words))], ""))
		if at != nil && (at[0] == 0 || at[1] <= len(word)) {
			return true
		}
	}
	return false
}

func isAboutOptOuts(header string) bool {
	return namesOptOuts(wordsOf(header)) && !machineryName.MatchString(fold(header)) && !otherChannel.MatchString(fold(header))
}

// plainStatus is the status that a folded value names if it can only be about
// mail, whatever its column is called. "Cancelled" may be about an order.
func plainStatus(word string) contact.Status {
	for start, status := range plainStarts {
		if strings.HasPrefix(word, start) {
			return status
		}
	}
	return ""
}

// readNote recognises a remark about leaving. "Unsubscribed in May" is about
// mail, and "Unsubscribed from the Christmas dinner" is not.
func readNote(cell string) (isNote, isAboutMail bool) {
	if !mayBeNote(cell) {
		return false, false
	}
	words := wordsOf(cell)
	for i := range min(len(words), 3) {
		if slices.Contains(notes, strings.Join(words[:i+1], "")) {
			rest := words[i+1:]
			return true, len(rest) == 0 || !slices.Contains(fromWords, rest[0]) || mailName.MatchString(strings.Join(rest, " "))
		}
	}
	return false, false
}

// mayBeNote spares nearly every cell the folding.
func mayBeNote(cell string) bool {
	const toLower = 'a' - 'A'
	return len(cell) > 2 && slices.ContainsFunc(notes, func(note string) bool {
		return cell[0]|toLower == note[0] && (cell[1]|toLower == note[1] || cell[1] > unicode.MaxASCII)
	})
}
