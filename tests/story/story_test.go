// Package story walks through Postlane's main job in a browser, on the real
// programs at their default settings.
package story

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/relay"
)

const (
	contacts = 10_000
	campaign = 1
)

// The people in the story. The last three are on the list.
var (
	admin     = programs.AdminEmail
	deferred  = programs.Reader(2)
	leaving   = programs.Reader(0)
	forgetful = programs.Reader(contacts - 1)
)

type story struct {
	*programs.Stack
	t *testing.T
}

func TestNewsletterGoesAt200AMinuteAndAResetOvertakesIt(t *testing.T) {
	s := begin(t)
	office, home := browser.New(t), browser.New(t)
	s.setUp(office)
	s.importContacts(office)
	s.writeAndTest(office)
	s.send(office)
	s.deferredMailWaitsInTheRetryQueue()
	s.resetPassword(home)
	s.unsubscribe(home)

	// The other fifty minutes would show nothing new.
	testenv.Must(t, s.Mailer.Term())
	s.Launch("mailer", "POSTLANE_RATE=off")
	s.Relay.WaitFor(t, deferred, 1)
	office.WaitText("#status", "Finished")
	office.Screenshot("story-finished")
	if got, want := s.Campaign(campaign).Counts, (programs.Counts{Total: contacts, Sent: contacts}); got != want {
		t.Errorf("the campaign ended with %+v, want %+v", got, want)
	}
	s.everyoneGotOneNewsletter()
}

// begin starts a Postlane with no admin, on a relay that wants STARTTLS and a
// password, and that tells one recipient to try later.
func begin(t *testing.T) story {
	s := story{programs.Prepare(t, "POSTLANE_ADMIN_EMAIL=", "POSTLANE_ADMIN_PASSWORD="), t}
	options := relay.Options{User: "news", Password: "marmalade"}
	if runtime.GOOS == "linux" { // Elsewhere Go ignores SSL_CERT_FILE.
		options.Security = relay.StartTLS
		s.Settings = append(s.Settings, "SSL_CERT_FILE="+s.file("relay.pem", relay.Certificate().CertPEM))
	}
	s.Relay = relay.Start(t, options)
	var asked atomic.Bool
	s.Relay.Set(relay.Faults{Answer: func(step relay.Step, mail relay.Mail) string {
		if step == relay.AtRcpt && mail.To == deferred && !asked.Swap(true) {
			return "451 4.7.1 Try again later"
		}
		return ""
	}})
	s.Settings = append(s.Settings, "POSTLANE_SMTP_URL="+s.Relay.URL())
	s.Start()
	return s
}

func (s story) file(name string, content []byte) string {
	path := filepath.Join(s.t.TempDir(), name)
	testenv.Must(s.t, os.WriteFile(path, content, 0o600))
	return path
}

// link finds the first link to one of Postlane's pages in a text.
func (s story) link(text, page string) string {
	s.t.Helper()
	link := regexp.MustCompile(regexp.QuoteMeta(s.URL+page) + `[\w/?=.~-]*`).FindString(text)
	if link == "" {
		s.t.Fatalf("no link to %s in:\n%s", page, text)
	}
	return link
}

func (s story) setUp(b *browser.Browser) {
	b.Open(s.link(s.Web.Output(), "/setup"))
	b.Fill("[name=email]", admin)
	b.Fill("[name=password]", programs.AdminPassword)
	b.Press("Create the admin")
	b.WaitText("main", "New campaign")
	b.Screenshot("story-first-run")
}

func (s story) importContacts(b *browser.Browser) {
	b.Open(s.URL + "/admin/imports/new")
	b.Upload("[name=file]", s.file("contacts.csv", programs.SampleContacts(contacts)))
	b.Fill("[name=list_name]", "Readers")
	b.Follow("form.upload button")
	b.WaitText("main", "Chloé")
	b.Follow("main form button.primary")
	b.WaitText("#import .notice.good", "10,000")
}

func (s story) writeAndTest(b *browser.Browser) {
	const greeting = "Bonjour, Martin Ana"
	b.Open(s.URL + "/admin/campaigns")
	b.Press("New campaign")
	b.Follow("[name=design][value=markdown]")
	b.Fill("#subject", "The spring issue")
	b.Fill("#body", "Bonjour, {{ last_name }} {{ first_name }}")
	testenv.Eventually(s.t, "the preview greets the first reader", func() bool {
		return strings.Contains(browser.Eval[string](b, `document.querySelector("#preview iframe").contentDocument.body?.innerText ?? ""`), greeting)
	})
	b.Click("#send-test")
	b.WaitText("#test-state", "on its way")
	b.Screenshot("story-editor")
	if test := s.Relay.WaitFor(s.t, admin, 1)[0].Parse(s.t); !strings.Contains(test.HTML, greeting) || !strings.Contains(test.Text, greeting) {
		s.t.Errorf("the test mail reads %q", test.Text)
	}
}

func (s story) send(b *browser.Browser) {
	b.Press("Review and send")
	b.Click("#send button")
	b.Follow("#confirm [value=yes]")
	b.WaitText("#outlook", "Expected end")
	testenv.Eventually(s.t, "the end is about 50 minutes away", func() bool {
		return regexp.MustCompile(`About (49|5[0-2])\s*min`).MatchString(browser.Eval[string](b, `document.querySelector("#outlook").innerText`))
	})

	// Nobody reloads the page.
	counts := func() string { return browser.Eval[string](b, `document.querySelector("#counts").innerText`) }
	before := counts()
	testenv.Eventually(s.t, "the progress moves", func() bool { return counts() != before })
	b.Screenshot("story-sending")
}

// Only the dead-letter exchange leads to that queue.
func (s story) deferredMailWaitsInTheRetryQueue() {
	conn, err := amqp.Dial(s.AMQPURL)
	testenv.Must(s.t, err)
	defer conn.Close()
	channel, err := conn.Channel()
	testenv.Must(s.t, err)
	testenv.Eventually(s.t, "a message is in the retry queue", func() bool {
		queue, err := channel.QueueDeclarePassive(s.Queue+".retry.bulk.30000ms", true, false, false, false, nil)
		testenv.Must(s.t, err)
		return queue.Messages == 1
	})
}

func (s story) resetPassword(b *browser.Browser) {
	const password = "seven teas and a biscuit"
	b.Open(s.URL + "/sign-in")
	b.Press("Forgot your password?")
	b.Fill("[name=email]", forgetful)
	b.Press("Send me a link")
	reset := s.Relay.WaitFor(s.t, forgetful, 1)[0]
	if waiting := s.Campaign(campaign).Counts.Waiting; waiting < contacts*9/10 {
		s.t.Errorf("the reset overtook only %d newsletters", waiting)
	}
	if runtime.GOOS == "linux" && !reset.Encrypted {
		s.t.Error("the reset travelled in the clear")
	}

	link := s.link(reset.Parse(s.t).Text, "/reset")
	b.Open(link)
	b.Fill("[name=password]", password)
	b.Press("Set the password")
	b.WaitText("body", "Your password is set.")
	b.Press("Sign out")

	b.Open(link)
	b.WaitText("body", "This link has been used")
	b.Open(s.URL + "/sign-in")
	b.Fill("[name=email]", forgetful)
	b.Fill("[name=password]", password)
	b.Follow("main form button")
	b.WaitText("main", forgetful)
	b.Screenshot("story-reader")
	b.Press("Sign out")
}

func (s story) unsubscribe(b *browser.Browser) {
	mail := s.Relay.WaitFor(s.t, leaving, 1)[0].Parse(s.t)
	link := s.link(mail.Text, "/unsubscribe")
	if mail.Header.Get("List-Unsubscribe") != "<"+link+">" || mail.Header.Get("List-Unsubscribe-Post") != "List-Unsubscribe=One-Click" {
		s.t.Errorf("the one-click headers do not match the link %s: %v", link, mail.Header.Map())
	}
	b.Open("file://" + s.file("newsletter.html", []byte(mail.HTML)))
	b.Screenshot("story-newsletter")
	if status := b.Follow(`a[href*="/unsubscribe/"]`); status != http.StatusOK {
		s.t.Fatalf("the unsubscribe link answers %d", status)
	}
	b.Follow("main form button")
	list, err := s.API.Export(s.t.Context(), 1)
	testenv.Must(s.t, err)
	if !strings.Contains(list, leaving+",Ana,Martin,unsubscribed") {
		s.t.Errorf("%s is still subscribed", leaving)
	}
}

func (s story) everyoneGotOneNewsletter() {
	copies := map[string]int{forgetful: -1} // She also got the reset.
	for _, mail := range s.Relay.Mails() {
		copies[mail.To]++
	}
	for number := range contacts {
		if to := programs.Reader(number); copies[to] != 1 {
			s.t.Fatalf("%s got %d newsletters", to, copies[to])
		}
	}
	if text := s.Relay.MailsTo(deferred)[0].Parse(s.t).Text; !strings.Contains(text, "Bonjour, O'Brien Chloé") {
		s.t.Errorf("the deferred newsletter reads %q", text)
	}
}
