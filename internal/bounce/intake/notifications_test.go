package intake_test

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/suppression"
	"postlane/internal/bounce"
	"postlane/internal/public/notifications"
	"postlane/internal/testenv"
	"postlane/internal/testenv/site"
)

const (
	certURL      = "https://sns.eu-west-1.amazonaws.com/SimpleNotificationService-1.pem"
	subscribeURL = "https://sns.eu-west-1.amazonaws.com/?Action=ConfirmSubscription&Token=t"
)

// fakeAmazon signs messages, and answers in place of the network.
type fakeAmazon struct {
	t    *testing.T
	key  *rsa.PrivateKey
	cert []byte

	mu    sync.Mutex
	asked []string
}

func newAmazon(t *testing.T) *fakeAmazon {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	testenv.Must(t, err)
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key)
	testenv.Must(t, err)
	return &fakeAmazon{t: t, key: key, cert: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})}
}

func (a *fakeAmazon) RoundTrip(r *http.Request) (*http.Response, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.asked = append(a.asked, r.URL.String())
	recorder := httptest.NewRecorder()
	_, err := recorder.Write(a.cert)
	return recorder.Result(), err
}

func (a *fakeAmazon) wantAsked(want ...string) {
	a.t.Helper()
	a.mu.Lock()
	defer a.mu.Unlock()
	if !slices.Equal(a.asked, want) {
		a.t.Errorf("Postlane fetched %q, want %q", a.asked, want)
	}
}

// sign follows Amazon's recipe: each name and value on a line, in the order of the names.
func (a *fakeAmazon) sign(version, certificate string, fields map[string]string) string {
	a.t.Helper()
	fields["Type"] = cmp.Or(fields["Type"], "Notification")
	maps.Copy(fields, map[string]string{"MessageId": "1", "Timestamp": "2027-01-04T09:00:00.000Z", "TopicArn": "arn:aws:sns:eu-west-1:123456789012:bounces"})
	algorithm := map[string]crypto.Hash{"1": crypto.SHA1, "2": crypto.SHA256}[version]
	digest := algorithm.New()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		digest.Write([]byte(name + "\n" + fields[name] + "\n"))
	}
	signature, err := rsa.SignPKCS1v15(nil, a.key, algorithm, digest.Sum(nil))
	testenv.Must(a.t, err)
	maps.Copy(fields, map[string]string{"Signature": base64.StdEncoding.EncodeToString(signature), "SignatureVersion": version, "SigningCertURL": certificate})
	body, err := json.Marshal(fields)
	testenv.Must(a.t, err)
	return string(body)
}

type providers struct {
	fixture
	url       string
	amazon    *fakeAmazon
	passwords map[bounce.Source]string
}

func startProviders(t *testing.T) providers {
	t.Helper()
	t.Parallel()
	s := site.New(t)
	p := providers{fixture: on(t, s.DB), url: s.URL + "/notifications/", amazon: newAmazon(t), passwords: map[bounce.Source]string{}}
	notifications.Mount(s.Public, s.DB, p.Notifications(p.amazon))
	for _, name := range []bounce.Source{bounce.Amazon, bounce.Postmark, bounce.Brevo} {
		var err error
		p.passwords[name], err = bounce.TurnOn(t.Context(), s.DB, staff.Operator(), name, false)
		testenv.Must(t, err)
	}
	return p
}

func basic(password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte("postlane:"+password))
}

func (p providers) postWith(authorization string, name bounce.Source, body string, want int) http.Header {
	p.t.Helper()
	request, err := http.NewRequestWithContext(p.t.Context(), http.MethodPost, p.url+string(name), strings.NewReader(body))
	testenv.Must(p.t, err)
	request.Header.Set("Authorization", authorization)
	response, err := http.DefaultClient.Do(request)
	testenv.Must(p.t, err)
	defer response.Body.Close()
	if answer, _ := io.ReadAll(response.Body); response.StatusCode != want {
		p.t.Errorf("%s answers %d %s, want %d", name, response.StatusCode, answer, want)
	}
	return response.Header
}

func (p providers) post(name bounce.Source, body string, want int) {
	p.t.Helper()
	p.postWith(basic(p.passwords[name]), name, body, want)
}

func sesBounce(relayID, to string) map[string]string {
	return map[string]string{"Message": `{"notificationType": "Bounce", "mail": {"messageId": "` + relayID +
		`"}, "bounce": {"bounceType": "Permanent", "bouncedRecipients": [{"emailAddress": "` + to + `"}]}}`}
}

func TestPostmarkAndBrevoNeedTheirOwnPassword(t *testing.T) {
	p := startProviders(t)
	postmark := `{"RecordType": "Bounce", "Type": "HardBounce", "Email": "ana@example.org", "Metadata": {"postlane-id": "` + p.send("ana@example.org", "") + `"}}`
	brevo := `{"event": "spam", "email": "bo@example.org", "message-id": "<` + p.send("bo@example.org", "") + `@example.com>"}`
	for _, wrong := range []string{"", basic(""), basic(p.passwords[bounce.Brevo])} {
		if header := p.postWith(wrong, bounce.Postmark, postmark, 401); !strings.HasPrefix(header.Get("WWW-Authenticate"), "Basic ") {
			t.Error("a refusal does not ask for basic authentication")
		}
	}
	p.wantSuppressed("ana@example.org")

	p.post(bounce.Postmark, postmark, 200)
	p.postWith("Bearer "+p.passwords[bounce.Brevo], bounce.Brevo, brevo, 200)
	p.wantSuppressed("ana@example.org", suppression.Bounced)
	p.wantSuppressed("bo@example.org", suppression.Complained)

	p.post(bounce.Postmark, `{"RecordType": "Open"}`, 200)
	p.post(bounce.Postmark, "<html>", 422)
	p.post("mailbox", postmark, 401)
}

func TestAmazonSubscribesAndNotifiesWithBothSignatureVersions(t *testing.T) {
	p := startProviders(t)
	p.post(bounce.Amazon, p.amazon.sign("1", certURL, map[string]string{
		"Type": "SubscriptionConfirmation", "Message": "Confirm", "SubscribeURL": subscribeURL, "Token": "t",
	}), 200)
	p.send("ana@example.org", "id-ana")
	p.send("bo@example.org", "id-bo")
	withSubject := sesBounce("id-bo", "bo@example.org")
	withSubject["Subject"] = "An event"
	p.post(bounce.Amazon, p.amazon.sign("1", certURL, sesBounce("id-ana", "ana@example.org")), 200)
	p.post(bounce.Amazon, p.amazon.sign("2", certURL, withSubject), 200)

	p.wantSuppressed("ana@example.org", suppression.Bounced)
	p.wantSuppressed("bo@example.org", suppression.Bounced)
	p.amazon.wantAsked(certURL, subscribeURL)
}

func TestAmazonMessageWithoutAmazonsSignatureChangesNothing(t *testing.T) {
	p := startProviders(t)
	p.send("ana@example.org", "id-ana")
	for _, elsewhere := range []string{
		"https://example.com/cert.pem", "http://sns.eu-west-1.amazonaws.com/cert.pem", "https://sns.s3.amazonaws.com/cert.pem",
		"https://sns.eu-west-1.amazonaws.com.example.com/cert.pem", "https://sns.us-east-1.amazonaws.com/cert.pem",
	} {
		p.post(bounce.Amazon, p.amazon.sign("2", elsewhere, sesBounce("id-ana", "ana@example.org")), 403)
	}
	p.amazon.wantAsked()

	p.post(bounce.Amazon, strings.Replace(p.amazon.sign("2", certURL, sesBounce("id-bo", "ana@example.org")), "id-bo", "id-ana", 1), 403)
	p.post(bounce.Amazon, sesBounce("id-ana", "ana@example.org")["Message"], 422)
	p.post(bounce.Amazon, p.amazon.sign("2", certURL, map[string]string{
		"Type": "SubscriptionConfirmation", "Message": "Confirm", "SubscribeURL": "https://example.com/", "Token": "t",
	}), 403)
	p.amazon.wantAsked(certURL)
	p.wantSuppressed("ana@example.org")
}
