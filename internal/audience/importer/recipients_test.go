package importer_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/importer"
	"postlane/internal/audience/segment"
	"postlane/internal/platform/config"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/files"
	"postlane/internal/testenv/site"
)

// mailing is a fixture that also sends campaigns.
type mailing struct {
	fixture
	config config.Config
}

func newMailing(t *testing.T) mailing {
	t.Helper()
	t.Parallel()
	s := site.New(t)
	return mailing{fixture{TB: t, db: s.DB}.onNewList("News"), s.Config}
}

// wantMailed sends a campaign to those on the list who meet a condition, given
// as "field operator value", or to all. It names them by their mailboxes.
func (m mailing) wantMailed(condition, want string) {
	m.Helper()
	draft := campaigntest.Draft("Issue", m.list)
	if condition != "" {
		saved, err := m.segment(condition)
		testenv.Must(m, err)
		draft.Audience = segment.Audience{SegmentIDs: []int64{saved.ID}}
	}
	id := campaigntest.New(m, m.db, m.config).Send(draft)
	var got string
	testenv.Must(m, m.db.QueryRow(m.Context(), `
		SELECT concat(string_agg(split_part(address, '@', 1), ' ' ORDER BY id)) FROM deliveries WHERE stream_id = $1`, id).Scan(&got))
	if got != want {
		m.Errorf("the campaign to %q went to %q, want %q", condition, got, want)
	}
}

func (m mailing) segment(condition string) (segment.Segment, error) {
	words := strings.Fields(condition)
	return segment.Create(m.Context(), m.db, condition, segment.Rule{Match: segment.All, Conditions: []segment.Condition{
		{Subject: segment.OnField, Field: words[0], Operator: segment.Operator(words[1]), Value: words[2]},
	}})
}

func (f fixture) wantDone(content string) importer.Import {
	f.Helper()
	done := f.finish(f.submit(content))
	if done.Status != importer.Done {
		f.Fatalf("the import is %s: %v", done.Status, done.Problem)
	}
	return done
}

func TestEachSpellingOfATableGivesTheSameRecipients(t *testing.T) {
	all := map[string]string{
		"French": files.Encode(t, charmap.Windows1252, "Courriel;spent;renewal;Postcode;member\r\n"+
			"rich@example.org;48\u00a0000,00 €;03/02/2025;02110;non\r\nfair@example.org;1 450,75 €;21/07/2026;33000;oui\r\n"+
			"poor@example.org;99,60 €;06/12/2026;07100;non\r\nnone@example.org;n/a;;;\r\nTotal;49 550,35 €;;;\r\n"),
		"American": "Email,Spent,Renewal,Postcode,Member\nrich@example.org,\"$48,000\",2/3/2025,02110,FALSE\n" +
			"fair@example.org,\"$1,450.75\",7/21/2026,33000,TRUE\npoor@example.org,$99.60,12/6/2026,07100,FALSE\nnone@example.org,n/a,,,\n",
		"German": "E-Mail-Adresse;spent;renewal;postcode;member\nrich@example.org;48.000;3.2.2025;02110;FALSCH\n" +
			"fair@example.org;1.450,75;1. Juli 2026;33000;WAHR\npoor@example.org;99,6;6.12.2026;07100;FALSCH\nnone@example.org;-;;;\n",
		"JSON": `uuid,email,attributes` + "\n" + `1,rich@example.org,"{""spent"":48000,""renewal"":""2025-02-03"",""postcode"":""02110"",""member"":false}"` + "\n" +
			`2,fair@example.org,"{""spent"":1450.750,""renewal"":""2026-07-01"",""member"":true}"` + "\n" +
			`3,poor@example.org,"{""spent"":99.600,""renewal"":""2026-12-06""}"` + "\n4,none@example.org,{}",
	}
	for _, name := range []string{"orders.csv", "orders-english.xlsx", "orders-french.xlsx", "orders-rounded.xlsx"} {
		content, err := os.ReadFile("testdata/" + name)
		testenv.Must(t, err)
		all[name] = string(content)
	}
	for name, content := range all {
		t.Run(name, func(t *testing.T) {
			m := newMailing(t)

			done := m.wantDone(content)

			m.wantMailed("", "rich fair poor none")
			m.wantMailed("spent greater 1000", "rich fair")
			m.wantMailed("spent less 100", "poor")
			m.wantMailed("renewal after 2026-06-15", "fair poor")
			m.wantMailed("renewal after 2026-12-05", "poor")
			m.wantMailed("member is true", "fair")
			if got := m.contact("rich@example.org").Fields["postcode"]; got != "02110" || len(done.Warnings) > 0 {
				t.Errorf("the postcode is %q, and the warnings are %v", got, done.Warnings)
			}
		})
	}
}

func TestOnlyThoseWhoStayAreMailedWhateverTheFile(t *testing.T) {
	const stays, left, gone, unsure = "stays@example.org", "left@example.org", "gone@example.org", "unsure@example.org"
	// rows puts each address before its cells, in the order above.
	rows := func(header string, cells ...string) string {
		for i, cell := range cells {
			header += "\n" + []string{stays, left, gone, unsure}[i] + cell
		}
		return header
	}
	const chimp = "Email Address,First Name,Last Name,MEMBER_RATING,"
	for name, content := range map[string]string{
		"clean":      rows("email,first_name,last_name,status", ",Léa,Roy,subscribed", ",,,unsubscribed", ",,,bounced", ",,,unconfirmed"),
		"UTF-8 mark": "\ufeff" + rows("E-mail,First name,Last name,Opted out", ",Léa,Roy,", ",,,x"),
		"French":     files.Encode(t, charmap.Windows1252, "Adhérents;;;\n;;;\n"+rows("Courriel;Prénom;Nom;Statut", ";Léa;Roy;Abonné", ";;;Désabonné")),
		"UTF-16":     files.Encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), rows("Email\tFirst\tLast\tNewsletter", "\tLéa\tRoy\tyes", "\t\t\tno")),
		"no header":  "Léa Roy <" + stays + ">\n",
		"bad rows":   "email,name\n" + stays + ",Léa Roy\nSTAYS@example.org,\nnobody,Al\n,Bo",

		"German":     rows("E-Mail-Adresse;Vorname;Name;Status", ";Léa;Roy;Angemeldet", ";;;Abgemeldet", ";;;Unzustellbar", ";;;Unbestätigt"),
		"Spanish":    rows("Correo;Nombre;Apellidos;Estado", ";Léa;Roy;Suscrita", ";;;Dado de baja", ";;;Rebotado", ";;;Pendiente"),
		"Italian":    rows("Indirizzo e-mail;Nome;Cognome;Stato", ";Léa;Roy;Iscritta", ";;;Disiscritto", ";;;Rimbalzato", ";;;In attesa"),
		"Portuguese": rows("Endereço de e-mail;Nome;Sobrenome;Situação", ";Léa;Roy;Ativa", ";;;Descadastrado", ";;;Devolvido", ";;;Pendente"),
		"Dutch":      rows("E-mailadres;Voornaam;Achternaam;Status", ";Léa;Roy;Ingeschreven", ";;;Uitgeschreven", ";;;Onbestelbaar", ";;;Onbevestigd"),
		"Polish":     rows("Adres e-mail;Imię;Nazwisko;Status", ";Léa;Roy;Aktywna", ";;;Zrezygnował", ";;;Odbity", ";;;Oczekujący"),

		"Mailchimp": files.ZIP(t, "subscribed_members_export_1.csv", chimp+"LAST_CHANGED\n"+stays+",Léa,Roy,2,",
			"unsubscribed_members_export_1.csv", chimp+"UNSUB_TIME\n"+left+",,,2,2026-01-02", "cleaned_members_export_1.csv", chimp+"CLEAN_TIME\n"+gone+",,,2,2026-01-02"),
		"Keila":    rows("Email,First name,Last name,Data,Status", ",Léa,Roy,{},active", ",,,,unsubscribed", ",,,,unreachable"),
		"Substack": rows("email,name,active_subscription,email_disabled", ",Léa Roy,false,false", ",,true,true"),
		"listmonk": rows("email,uuid,name,attributes,status", ",1,Léa Roy,{},enabled", ",2,,{},blocklisted"),
		"Brevo":    rows("EMAIL;FIRSTNAME;LASTNAME;EMAIL_BLACKLISTED", ";Léa;Roy;false", ";;;true"),
		"Buttondown": rows("email,metadata,subscriber_type",
			`,"{""first_name"": ""Léa"", ""last_name"": ""Roy""}",paused`, ",{},removed", ",{},undeliverable", ",{},unactivated"),
		"Kit": rows("email,first_name,last_name,created_at,status,tags,city,state,country",
			",Léa,Roy,,cold,,,,", ",,,,cancelled,,,,", ",,,,bounced,,,,", ",,,,inactive,,,,"),
		"MailerLite": rows("Subscriber,Sent,Opens,Clicks,Name,Last name,Status",
			",1,1,0,Léa,Roy,active", ",1,0,0,,,junk", ",1,0,0,,,bounced", ",0,0,0,,,unconfirmed"),
		"Ghost": rows("email,name,subscribed_to_emails,complimentary_plan", ",Léa Roy,true,", ",,false,"),
		"Klaviyo": rows("Email,First Name,Last Name,Email Marketing Consent,Email Suppressions", ",Léa,Roy,SUBSCRIBED,[]",
			`,,,SUBSCRIBED,"[{""reason"":""SPAM_COMPLAINT""}]"`, `,,,SUBSCRIBED,"[{""reason"":""HARD_BOUNCE""}]"`, ",,,NEVER_SUBSCRIBED,[]"),
		"Klaviyo's bare reasons": rows("Email,Klaviyo ID,First Name,Last Name,Email Suppression Reason", ",1,Léa,Roy,", ",2,,,USER_SUPPRESSED", ",3,,,INVALID_EMAIL"),
		"Buttondown's table": rows("Email,Name,Status,Undeliverability date,Subscription date",
			",Léa Roy,Regular,,2026-01-02", ",,Blocked,,", ",,Undeliverable,2026-01-02,", ",,Unactivated,,"),
		"a value named like a column": "Reach at,Name,Prefers\n" + stays + ",Léa Roy,Phone\n,Al,Email",
		"Shopify":                     rows("Email,First Name,Last Name,Accepts Email Marketing,Accepts SMS Marketing", ",Léa,Roy,yes,no", ",,,no,yes"),
	} {
		t.Run(name, func(t *testing.T) {
			m := newMailing(t)

			m.wantDone(content)

			m.wantMailed("", "stays")
			if got := m.contact(stays); got.FirstName != "Léa" || got.LastName != "Roy" {
				t.Errorf("her name is %q, %q", got.FirstName, got.LastName)
			}
			for address, want := range map[string]contact.Status{left: contact.Unsubscribed, gone: contact.Bounced, unsure: contact.Unconfirmed} {
				if strings.Contains(content, address) && m.contact(address).Status != want {
					t.Errorf("%s is %s", address, m.contact(address).Status)
				}
			}
		})
	}
}

const doubtfulDates = "email,joined\nmarch@example.org,04/03/2026\njune@example.org,02/06/2026\n"

func TestWithoutAPreviewDoubtfulDatesStayTextAndSaySo(t *testing.T) {
	m := newMailing(t)

	done := m.wantDone(doubtfulDates)

	if len(done.Warnings) != 1 || !strings.Contains(done.Warnings[0].Error(), "“04/03/2026” in the column “joined” can be read in two ways") {
		t.Errorf("the warnings are %v", done.Warnings)
	}
	if _, err := m.segment("joined after 2026-04-01"); !problem.Is(err, problem.KindInvalid) {
		t.Errorf("a condition on the dates gave %v", err)
	}
}

func TestASpellingSettlesDoubtfulDates(t *testing.T) {
	for spelling, want := range map[field.Spelling]string{field.DayFirst: "june", field.MonthFirst: "march"} {
		t.Run(string(spelling), func(t *testing.T) {
			m := newMailing(t)

			m.finish(m.submitWith("list.csv", doubtfulDates, importer.Choices{Spellings: []field.Spelling{field.DecimalComma, spelling}}))

			m.wantMailed("joined after 2026-04-01", want)
		})
	}
}

func TestTheLastRowCanSettleAColumn(t *testing.T) {
	m := newMailing(t)

	m.wantDone(doubtfulDates + strings.Repeat("other@example.org,01/01/2026\n", contact.BatchSize) + "other@example.org,13/01/2026")

	m.wantMailed("joined after 2026-04-01", "june")
}

func TestImportingAnExportKeepsWhatItsValuesMean(t *testing.T) {
	m := newMailing(t)
	m.wantDone("email,joined\nfrench@example.org,25/01/2026")
	m.wantDone("email,joined\njune@example.org,06/02/2026\namerican@example.org,2026-01-25\n" + "other@example.org,01/25/2026")
	testenv.Must(t, contact.Delete(t.Context(), m.db, staff.Operator(), m.contact("other@example.org").ID))

	m.wantDone(m.export(contact.Filter{}))

	m.wantMailed("joined after 2026-04-01", "june")
}

func TestAColumnGoesOnFillingAFieldOfItsName(t *testing.T) {
	m := newMailing(t)
	testenv.Must(t, contact.AddFields(t.Context(), m.db, contact.Field{Name: "vorname", Format: field.Format{Type: field.Text}}))

	m.wantDone("email,Vorname\nlea@example.org,Léa\nbo@example.org,Bo")

	m.wantMailed("vorname is Léa", "lea")
	if got := m.contact("lea@example.org").FirstName; got != "Léa" {
		t.Errorf("her first name is %q", got)
	}
}

func TestAYearOfTwoDigitsIsInItsLikelyCentury(t *testing.T) {
	m := newMailing(t)
	year := time.Now().Year()
	soon, far := (year+5)%100, (year+21)%100

	m.wantDone(fmt.Sprintf("email,Date de naissance,renewal,joined\nold@example.org,25/03/%02d,25/03/%02d,25/03/%02d\n"+
		"young@example.org,25/03/15,25/03/15,25/03/15\ndue@example.org,25/03/%d,,", soon, soon, far, year+1))

	m.wantMailed("date_de_naissance before 2000-01-01", "old")
	m.wantMailed(fmt.Sprintf("date_de_naissance after %d-12-31", year), "due")
	m.wantMailed(fmt.Sprintf("renewal after %d-12-31", year), "old")
	m.wantMailed("joined before 2000-01-01", "old")
}
