package field

import (
	"slices"
	"strings"
	"unicode"

	"postlane/internal/writing/plaintext"
)

// monthNames has a line for each month. Besides English, French, German,
// Spanish, Italian, Portuguese and Dutch, it holds Polish in both its cases,
// and the Nordic names that differ.
const monthNames = `january janvier januar jänner enero gennaio janeiro januari styczeń stycznia
february février februar febrero febbraio fevereiro februari luty lutego
march mars märz maerz mrz marzo março maart mrt marzec marca marts
april avril abril aprile kwiecień kwietnia
may mai mayo maggio maio mei maj maja
june juin juni junio giugno junho czerwiec czerwca
july juillet juli julio luglio julho lipiec lipca
august août agosto augustus augusti sierpień sierpnia
september septembre septiembre settembre setembro wrzesień września
october octobre oktober octubre ottobre outubro październik października
november novembre noviembre novembro listopad listopada
december décembre dezember diciembre dicembre dezembro desember grudzień grudnia`

const weekdayNames = `monday tuesday wednesday thursday friday saturday sunday
lundi mardi mercredi jeudi vendredi samedi dimanche montag dienstag mittwoch donnerstag freitag samstag sonntag
lunes martes miércoles jueves viernes sábado domingo lunedì martedì mercoledì giovedì venerdì sabato domenica
segunda terça quarta quinta sexta feira maandag dinsdag woensdag donderdag vrijdag zaterdag zondag
poniedziałek wtorek środa czwartek piątek sobota niedziela`

// months gives the number of a month by its name or an abbreviation.
var months = func() map[string]int {
	numbers := map[string]int{}
	for i, line := range strings.Split(monthNames, "\n") {
		for _, short := range abbreviations(line, 3) {
			numbers[short] = i + 1
		}
	}
	delete(numbers, "jui") // juin or juillet
	return numbers
}()

// dateFillers are the words in a date that tell nothing more.
var dateFillers = set(append(abbreviations(weekdayNames, 2),
	strings.Fields("st nd rd th er º of the at le à a de del las às am den um il alle om o r roku 年 月 日 년 월 일")...))

// abbreviations returns every start of each word, with and without accents.
func abbreviations(words string, shortest int) (starts []string) {
	for word := range strings.FieldsSeq(words + " " + plaintext.WithoutAccents(words)) {
		letters := []rune(word)
		for length := shortest; length <= len(letters); length++ {
			starts = append(starts, string(letters[:length]))
		}
	}
	return starts
}

// zones are hours east of Greenwich.
var zones = map[string]int{
	"Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
	"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}

var currencyNames = strings.Fields("eur euro euros usd dollar dollars zł zl kr kč ft lei fr sfr")

// answers holds the words for yes and no, with a spreadsheet's TRUE and FALSE
// in each language.
var answers = func() map[string]Meaning {
	meanings := map[string]Meaning{}
	for word := range strings.FieldsSeq("true yes y t 1 on x ✓ ✔ oui o vrai ja j wahr sí si s verdadero sì vero sim verdadeiro waar tak prawda") {
		meanings[word] = Yes
	}
	for word := range strings.FieldsSeq("false no n f 0 off non faux nein falsch falso não nao nee nej onwaar nie fałsz") {
		meanings[word] = No
	}
	return meanings
}()

// placeholders stand for "no value", and so say nothing about a column's type.
var placeholders = set(strings.Fields("- -- – — ? n/a #n/a na n.a. n/d n/c nc k.a. nan null nil none unknown tbd inconnu unbekannt"))

// codeWords, in a heading, say that its digits are no amount.
var codeWords = set(strings.Fields(`id ids uuid zip zipcode postcode postal plz postleitzahl cp cap cep kod code codigo codice
phone telephone tel telefon telefono telefone telefoon mobile mobil movil cell celular cellulare portable handy gsm fax sms whatsapp
ref reference sku ean isbn iban siret siren vat nif cif nip pin barcode`))

// birthWords, in a field's name, say that its dates are past.
var birthWords = set(strings.Fields(`birth birthday birthdate dateofbirth born bday dob naissance anniversaire ne nee ddn
geburtstag geburtsdatum geboren geb nacimiento cumpleanos nascita compleanno nascimento aniversario geboortedatum verjaardag urodzenia urodziny`))

// namesAny reports whether a heading has one of the words.
func namesAny(heading string, words map[string]bool) bool {
	has := strings.FieldsFunc(plaintext.WithoutAccents(strings.ToLower(heading)), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(has, func(word string) bool { return words[word] })
}

func set(words []string) map[string]bool {
	has := make(map[string]bool, len(words))
	for _, word := range words {
		has[word] = true
	}
	return has
}
