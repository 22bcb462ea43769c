package importer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/spreadsheet"
	"postlane/internal/testenv/files"
)

// read plans and converts a file without a database, and shows a row per line.
func read(name, content string) (shown []string, err error) {
	err = spreadsheet.WithCopy(strings.NewReader(content), func(path string) error {
		plan, err := matchColumns(context.Background(), path, name, spreadsheet.Western)
		if err != nil {
			return err
		}
		if err := cmp.Or(plan.check(), plan.checkStatuses()); err != nil {
			return err
		}
		var batches []batch
		s, err := surveyFile(context.Background(), path, plan, spreadsheet.Western, func(b batch, _ int64) error {
			batches = append(batches, b)
			return nil
		})
		if err != nil {
			return err
		}
		for _, b := range batches {
			s.readers[b.Part].typing = newTyping(s.readings(nil, Choices{}, plan.Origin()), time.UTC)
			for _, row := range b.Rows {
				shown = append(shown, show(s.readers[b.Part], row))
			}
		}
		return nil
	})
	return shown, err
}

func show(part *reader, row spreadsheet.Row) string {
	person, err := part.convert(row)
	if _, ok := problem.As(err); ok {
		return fmt.Sprintf("line %d: %v", row.Line, err)
	} else if err != nil {
		panic(err)
	}
	words := []string{strings.TrimRight(person.Email.String()+"/"+person.FirstName+"/"+person.LastName, "/")}
	for _, name := range slices.Sorted(maps.Keys(person.Fields)) {
		words = append(words, name+"="+person.Fields[name])
	}
	for _, tag := range person.Tags {
		words = append(words, "#"+tag)
	}
	if person.Language != "" {
		words = append(words, "in "+string(person.Language))
	}
	if !person.ConsentAt.IsZero() {
		words = append(words, "since "+person.ConsentAt.UTC().Format(time.DateTime))
	}
	if person.Status != "" && person.Status != contact.Subscribed {
		words = append(words, string(person.Status))
	}
	if person.Suppress != "" {
		words = append(words, "everywhere")
	}
	return strings.Join(words, " ")
}

// wantRows takes a wanted row that ends in "…" as the start of one.
func wantRows(t *testing.T, name, content string, want ...string) {
	t.Helper()
	got, err := read(name, content)
	matches := func(got, want string) bool {
		start, isStart := strings.CutSuffix(want, "…")
		return got == want || isStart && strings.HasPrefix(got, start)
	}
	if err != nil || !slices.EqualFunc(got, want, matches) {
		t.Errorf("%s %.150q\n got %q, %v\nwant %q", name, content, got, err, want)
	}
}

func TestAFileAsPeopleSaveItReadsLikeTheCleanOne(t *testing.T) {
	const rows = "lea@example.org,Léa,L’Écuyer,Orléans\nomar+shop@example.com,Omar,\"King, Sr.\",Bergen\n"
	const clean = "email,first_name,last_name,town\n" + rows
	const french = "Membres, mai;;;\r\n;;;\r\nNom;Prénom;Adresse électronique;Town\r\nL’Écuyer;Léa;lea@example.org;Orléans\r\n;;;\r\nKing, Sr.;Omar;omar+shop@example.com;Bergen\r\n"
	const tabs = "EMAIL\tFNAME\tSurname\ttown\rlea@example.org\tLéa\tL’Écuyer\tOrléans\romar+shop@example.com\tOmar\tKing, Sr.\tBergen"
	book := files.XLSX(t,
		files.Sheet{Name: "Read me", Rows: [][]any{{"Kept by the secretary"}}},
		files.Sheet{Name: "Members", Rows: [][]any{
			{"Members"}, {}, {"", "Courriel", "Prénom", "Nom", "town"},
			{"", "lea@example.org", "Léa", "L’Écuyer", "Orléans"}, {"", "mailto:omar+shop@example.com", "Omar", "King, Sr.", "Bergen"},
		}})
	for name, content := range map[string]string{
		"clean":           clean,
		"Excel, UTF-8":    "\ufeffE-mail Address , First Name,LAST NAME,Town\r\n" + rows,
		"Excel, French":   files.Encode(t, charmap.Windows1252, french),
		"Excel, Unicode":  files.Encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), tabs),
		"separator line":  "sep=,\n" + clean,
		"title":           "Emails\nExported by,admin@example.com\n\n" + clean,
		"two header rows": "Contact,Name,,Place\n" + clean,
		"question":        "Your list\nWhere may we mail you?,First name,Last name,Town\n" + rows,
		"code fence":      "```csv\n" + clean + "```\n",
		"workbook":        book,
		"archive":         files.ZIP(t, "readme.txt", "Our members", "export/members.csv", clean),
	} {
		wantRows(t, name, content, "lea@example.org/Léa/L’Écuyer town=Orléans", "omar+shop@example.com/Omar/King, Sr. town=Bergen")
	}
}

func TestFilesWithoutColumnNames(t *testing.T) {
	wantRows(t, "", "lea@example.org\nd'arc@example.com\n", "lea@example.org", "d'arc@example.com")
	wantRows(t, "", "lea@example\nomar@example.com", "line 1: “lea@example” is not…", "omar@example.com")
	wantRows(t, "", `Léa Roy <lea@example.org>; "King, Omar" <omar@example.com>, pia@example.org`,
		"lea@example.org/Léa/Roy", "omar@example.com/Omar/King", "pia@example.org")
	wantRows(t, "", "Léa;lea@example.org;abonné\nOmar;omar@example.com;désabonné",
		"lea@example.org column_1=Léa", "omar@example.com column_1=Omar unsubscribed")
}

func TestAddressesAsAddressBooksWriteThem(t *testing.T) {
	for _, cell := range []string{"'lea@example.org'", "lea@example.org;", "lea@example.org ::: l@example.com", "lea@example.org <mailto:lea@example.org>"} {
		wantRows(t, "", "E-mail 1 - Value,town\n\""+cell+"\",Pau", "lea@example.org town=Pau")
	}
}

func TestNames(t *testing.T) {
	wantRows(t, "", "name,email\nLéa\u00a0de  la Tour,lea@example.org\n\"King, Omar\",omar@example.com\n\"Pia Lund, Jr.\",pia@example.org\nsam@example.org,sam@example.org",
		"lea@example.org/Léa/de la Tour", "omar@example.com/Omar/King", "pia@example.org/Pia/Lund, Jr.", "sam@example.org")
	wantRows(t, "", "Name,Surname,Email\nAnne Marie,Roy,am@example.org", "am@example.org/Anne Marie/Roy")
	wantRows(t, "", "Surname,Name,Email\nLee,Mary Ann,ma@example.org\nRoy,Leena,leena@example.org", "ma@example.org/Mary Ann/Lee", "leena@example.org/Leena/Roy")
	wantRows(t, "", "Nombre,Estado,Email\n3,NO,a@example.org\n4,TO,b@example.org\n5,MI,c@example.org",
		"a@example.org estado=NO nombre=3", "b@example.org estado=TO nombre=4", "c@example.org estado=MI nombre=5")
	wantRows(t, "", "Name,First name,Email\nLéa Roy,Léa,lea@example.org", "lea@example.org/Léa/Roy")
	wantRows(t, "", "to,first name\nLéa Roy <lea@example.org>,Lili", "lea@example.org/Lili/Roy")
}

func TestCustomFieldsGetUsableNames(t *testing.T) {
	wantRows(t, "", "email,Code postal,code-postal,Status,Language,Email,,2nd car,tags\nlea@example.org,01000,x,donor,Elvish,l@example.com,y,'=no,\"a, b\"",
		"lea@example.org code_postal=01000 code_postal_2=x column_7=y email_2=l@example.com field_2nd_car==no language_2=Elvish status_2=donor #a #b")
	wantRows(t, "", "email,langue\nlea@example.org,Français\nomar@example.com,en_GB", "lea@example.org in fr", "omar@example.com in en-GB")
}

func TestBadRowsAreRejectedWithLineAndReason(t *testing.T) {
	wantRows(t, "", "email,first_name,town\n\nnobody,Al,Oslo\n,Bea,Oslo\nlea@example.org,Roy, Léa,Oslo\nomar@example.com,"+strings.Repeat("O", 201)+"\npia@example.org,Pia,Oslo,",
		"line 3: “nobody” is not an email address…", "line 4: The email address is missing.",
		"line 5: The row has 4 cells, but there are 3 columns…", "line 6: “OOO…", "pia@example.org/Pia town=Oslo")
	wantRows(t, "", "al@example.org,Al\nemail,first_name\nlea@example.org,Léa", "line 1: The row stands above…", "lea@example.org/Léa")
}

func TestOptOutsInAnySpreadsheet(t *testing.T) {
	const lea, omar = "lea@example.org", "omar@example.com"
	for columns, want := range map[[3]string]string{
		{"Statut", "Abonné", "DÉSABONNÉE"}:                        omar + " unsubscribed",
		{"status", "", "pending"}:                                 omar + " unconfirmed",
		{"status", "active", "hard_bounce"}:                       omar + " bounced",
		{"status", "active", "maybe"}:                             "line 3: “maybe” in the column “status”…",
		{"Newsletter", "oui", "non"}:                              omar + " unsubscribed",
		{"Opt-in", "✓", ""}:                                       omar + " unconfirmed",
		{"Unsubscribed", "FALSE", "TRUE"}:                         omar + " unsubscribed",
		{"unsubscribed_at", "NULL", "03/04/2026"}:                 omar + " unsubscribed",
		{"Do not email", "", "x"}:                                 omar + " unsubscribed",
		{"Mailing state", "Subscribed", "Unsubscribed"}:           omar + " unsubscribed",
		{"Statut", "Abonnés", "Désabonnés"}:                       omar + " unsubscribed",
		{"status", "active", "Unsubscribed by admin"}:             omar + " unsubscribed",
		{"status", "✓", "✗"}:                                      omar + " unsubscribed",
		{"Opt-in", "1.0", "0.0"}:                                  omar + " unsubscribed",
		{"Unsubscribed", "0.0", "1.0"}:                            omar + " unsubscribed",
		{"Newsletter", "Oui !", "Non merci"}:                      omar + " unsubscribed",
		{"Marketing consent", "yes", "no"}:                        omar + " unsubscribed",
		{"Abonné à la newsletter", "oui", "non"}:                  omar + " unsubscribed",
		{"HasOptedOutOfEmail", "0", "1"}:                          omar + " unsubscribed",
		{"Ne pas contacter", "", "x"}:                             omar + " unsubscribed",
		{"Désabonné le", "NULL", "01/02/2026"}:                    omar + " unsubscribed",
		{"Newsletter", "ja", "nein"}:                              omar + " unsubscribed",
		{"Abgemeldet", "FALSCH", "WAHR"}:                          omar + " unsubscribed",
		{"OK to email", "yes", "no"}:                              omar + " unsubscribed",
		{"No bulk emails", "0", "1"}:                              omar + " unsubscribed",
		{"Ne plus contacter", "", "oui"}:                          omar + " unsubscribed",
		{"Unsubscribed on", "", "3 March 2026"}:                   omar + " unsubscribed",
		{"unsubscribed_at", "0001-01-01T00:00:00Z", "2026-01-02"}: omar + " unsubscribed",
		{"Unsubscribed", "#N/A", "#DIV/0!"}:                       "line 3: “#DIV/0!” in the column…",
		{"Unsubscribed", "00/01/1900", "########"}:                "line 3: “########” in the column…",
		{"Unsubscribed", "-", "●"}:                                "line 3: “●” in the column…",
		{"Notes", "", "Do not email"}:                             omar + " notes=Do not email unsubscribed",
		{"Photo consent", "", "no"}:                               omar + " photo_consent=no",
		{"Jun subscription", "", "yes"}:                           omar + " jun_subscription=yes",
		{"Unsubscribe token", "", "7f3a"}:                         omar + " unsubscribe_token=7f3a",
		{"SMS opt-out", "", "yes"}:                                omar + " sms_opt_out=yes",
		{"SMS state", "", "unsubscribed"}:                         omar + " sms_state=unsubscribed",
	} {
		wantRows(t, "", fmt.Sprintf("email,%s\n%s,%s\n%s,%s\n", columns[0], lea, columns[1], omar, columns[2]), lea, want)
	}
	wantRows(t, "", "email,notes\n"+lea+",Donor\n"+omar+",Unsubscribed in May", lea+" notes=Donor", omar+" notes=Unsubscribed in May unsubscribed")
	wantRows(t, "", "email,remarque\n"+lea+",Désinscrite du repas de Noël\n"+omar+",Désinscrit de la newsletter",
		lea+" remarque=Désinscrite du repas de Noël", omar+" remarque=Désinscrit de la newsletter unsubscribed")
	const own = "email,first_name,last_name,status,"
	wantRows(t, "", own+"Opted out of email\n"+lea+",,,subscribed,yes", lea+" unsubscribed")
	wantRows(t, "", own+"note\n"+lea+",,,subscribed,unsubscribed", lea+" note=unsubscribed")
	wantRows(t, "", "since,email,status,reason,detail,note\n2026-01-02,"+lea+",unsubscribed,complained,,", lea+" unsubscribed everywhere")
	wantRows(t, "", "email,first_name,status\n"+lea+","+strings.Repeat("L", 201)+",unsubscribed", lea+" unsubscribed")

	late, err := read("", "email,status\n"+strings.Repeat(lea+",member\n", sampleRows)+omar+",Unsubscribed")
	if err != nil || late[sampleRows] != omar+" status_2=Unsubscribed unsubscribed" {
		t.Errorf("an opt-out below the first rows: %v", err)
	}
}

func TestExportsOfOtherMailers(t *testing.T) {
	const chimp = `"Email Address","First Name","Last Name",Pet,MEMBER_RATING,OPTIN_TIME,OPTIN_IP,CONFIRM_TIME,`
	const joined = `,2,"2024-05-06 07:00:00",192.0.2.1,"2024-05-06 07:08:09",`
	const since = "since 2024-05-06 07:08:09"
	wantRows(t, "audience.zip", files.ZIP(t,
		"subscribed_email_audience_export_1.csv", chimp+"LAST_CHANGED,TAGS\nlea@example.org,Léa,Roy,cat"+joined+`,"""vip"",""new york"""`,
		"2.csv", chimp+"UNSUB_TIME,UNSUB_REASON,TAGS\nomar@example.com,,,"+joined+",NORMAL,",
		"cleaned_email_audience_export_1.csv", chimp+"CLEAN_TIME,TAGS\npia@example.org,,,"+joined+"2025-01-01 00:00:00,",
		"nonsubscribed_email_audience_export_1.csv", chimp+"LAST_CHANGED,TAGS\nsam@example.org,,,,2,,,,,",
		"archived_email_audience_export_1.csv", chimp+"LAST_CHANGED,TAGS\ntom@example.org,,,,2,,,,,",
		"aggregate_activity/bounced/1.csv", "Email Address,Member Rating\nlong-gone@example.org,2",
		"report.csv", "Email,Opens\nlong-gone@example.org,3",
	), "lea@example.org/Léa/Roy pet=cat #vip #new york "+since, "omar@example.com "+since+" unsubscribed everywhere",
		"pia@example.org "+since+" bounced", "sam@example.org unconfirmed", "tom@example.org unconfirmed")

	wantRows(t, "substack.zip", files.ZIP(t,
		"posts.csv", "post_id,title\n1,Hello",
		"posts/1.delivers.csv", "post_id,timestamp,email,active_subscription\n1,x,long-gone@example.org,false",
		"email_list.blog.csv", "email,active_subscription,plan,email_disabled,created_at\n"+
			"lea@example.org,false,,false,2024-05-06T09:08:09.000+02:00\nomar@example.com,true,monthly,true,",
	), "lea@example.org active_subscription=false "+since, "omar@example.com active_subscription=true plan=monthly unsubscribed everywhere")

	wantRows(t, "listmonk.csv", "uuid,email,name,attributes,status,created_at,updated_at\n"+
		`u1,lea@example.org,Léa Roy,"{""Home"": {""town"": ""Nice""}, ""age"": 41, ""tags"": [""a"", ""b""], ""email"": ""x"", ""pet"": null}",enabled,2024-05-06 07:08:09 +0000 UTC,`+
		"\nu2,omar@example.com,Omar,{},blocklisted,,\nu3,pia@example.org,Pia,{oops,enabled,,",
		"lea@example.org/Léa/Roy age=41 email_2=x home_town=Nice #a #b "+since, "omar@example.com/Omar unsubscribed everywhere",
		"line 4: The column “attributes” does not hold a JSON object.")

	wantRows(t, "keila.csv", "Email,First name,Last name,Data,Status,External ID\n"+
		`lea@example.org,Léa,,"{""town"":""Nice""}",active,77`+"\nomar@example.com,,,,unsubscribed,\npia@example.org,,,,unreachable,",
		"lea@example.org/Léa external_id=77 town=Nice", "omar@example.com unsubscribed everywhere", "pia@example.org bounced")

	wantRows(t, "brevo.csv", "EMAIL;NOM;PRENOM;EMAIL_BLACKLISTED;ADDED_TIME;MODIFIED_TIME\nlea@example.org;Roy;Léa;false;06-05-2024;07-05-2024\nomar@example.com;;;true;;",
		"lea@example.org/Léa/Roy since 2024-05-06 00:00:00", "omar@example.com unsubscribed everywhere")
	wantRows(t, "brevo.csv", "EMAIL;OPT_IN;ADDED_TIME;_BLOCKLISTED\nlea@example.org;;;['sms_marketing']\nomar@example.com;Yes;;['sms_marketing', 'email_marketing']",
		"lea@example.org", "omar@example.com unsubscribed everywhere")
}

func TestAddressBooksAndShopsGiveTagsAndPlainValues(t *testing.T) {
	wantRows(t, "", "First Name,Labels,E-mail 1 - Label,E-mail 1 - Value,E-mail 2 - Value\n"+
		"Léa,Choir ::: * myContacts ::: Board,* Home,lea@example.org ::: l@example.org,a@example.com ::: b@example.com",
		"lea@example.org/Léa e_mail_2_value=a@example.com, b@example.com #Choir #Board")
	wantRows(t, "", "First Name,E-mail Address,E-mail Type,Birthday,Gender,Categories\nLéa,lea@example.org,SMTP,0/0/00,Unspecified,Red Category;Choir",
		"lea@example.org/Léa #Red Category #Choir")
	wantRows(t, "", "Email,Accepts Email Marketing,Zip,Phone,Total Spent\nlea@example.org,yes,'01234,'+15550100,0.00\nomar@example.com,no,,,",
		"lea@example.org phone=+15550100 total_spent=0.00 zip=01234", "omar@example.com unsubscribed")
	wantRows(t, "", "Subscriber,Sent,Opens,Clicks,Subscribed,Name,Groups\nlea@example.org,1,1,0,2024-05-06 07:08:09,Léa Anne,a;b",
		"lea@example.org/Léa Anne #a #b since 2024-05-06 07:08:09")
	wantRows(t, "", "email,tags,creation_date,subscriber_type\nlea@example.org,\"['a', 'b']\",2024-05-06,regular",
		"lea@example.org #a #b since 2024-05-06 00:00:00")
}

func TestAFileWithNoClearAddressesNamesTheCause(t *testing.T) {
	for content, cause := range map[string]string{
		"name,phone\nLéa,0102":                        "No email address was found",
		"from,to\nlea@example.org,omar@example.com\n": "not clear which column",
	} {
		if _, err := read("", content); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", content, err, cause)
		}
	}
}

// readsOrSaysWhy holds that any file gives rows and rejections, or a problem
// that is the file's fault. show panics on any other error.
func readsOrSaysWhy(content string) error {
	_, err := read("list.csv", content)
	if p, ok := problem.As(err); ok && (strings.HasPrefix(p.ID, "table.") || strings.HasPrefix(p.ID, "import.no_") || p.ID == "import.second_table" || strings.HasPrefix(p.ID, "import.which_")) {
		return nil
	}
	return err
}

func TestAnyMixOfNamesValuesAndSeparatorsIsRead(t *testing.T) {
	cell := rapid.SampledFrom([]string{
		"", "email", "Mail 2", "name", "Nom", "first_name", "last_name", "status", "tags", "lang", "uuid", "attributes", "UNSUB_TIME",
		"lea@example.org", "Roy, Léa <lea@example.org>", "@", `"`, `"a,""b"`, "unsubscribed", "oui", "2024-05-06T07:08:09Z",
		`{"":{"tags":[1]}}`, `{"_":"\u0000"}`, "\xe9\x00", "\u0301", "'=1", "李", "9", strings.Repeat("é_", 40),
	})
	separator := rapid.SampledFrom([]string{",", ",", ",", ",", ",", ",", "\n", "\n", ";", "\t", " ", "\r"})
	rapid.Check(t, func(t *rapid.T) {
		var file strings.Builder
		for range rapid.IntRange(4, 40).Draw(t, "cells") {
			file.WriteString(cell.Draw(t, "cell") + separator.Draw(t, "separator"))
		}
		if err := readsOrSaysWhy(file.String()); err != nil {
			t.Fatalf("%q: %v", &file, err)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add("Title\nNom;Prénom;Courriel;Statut;tags;\nRoy;Léa;Léa <lea@example.org>;oui;\"\"\"a\"\",b\";x;y\n")
	f.Add("uuid,email,name,attributes,status,created_at\n1,lea@example.org,\"Roy, Léa\",\"{\"\"a\"\":{\"\"b\"\":[1]}}\",enabled,2024-05-06T07:08:09Z\n")
	f.Add("x,lea@example.org,unsubscribed\n,omar@example.com\n")
	f.Fuzz(func(t *testing.T, content string) {
		if err := readsOrSaysWhy(content); err != nil {
			t.Error(err)
		}
	})
}
