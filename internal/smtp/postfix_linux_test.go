package smtp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"postlane/internal/testenv"
	"postlane/internal/testenv/install"
	"postlane/internal/testenv/process"
)

// The instance has no queue manager and no delivery agent, so what it accepts stays
// in its queue. It refuses commands that are pipelined out of turn.
const postfixSettings = `compatibility_level = 3.6
daemon_directory = {root}/usr/lib/postfix/sbin
shlib_directory = {root}/usr/lib/postfix
meta_directory = {folder}
queue_directory = {folder}
data_directory = {folder}
maillog_file = /dev/stdout
mail_owner = daemon
setgid_group = bin
import_environment = MAIL_CONFIG LD_LIBRARY_PATH LD_PRELOAD
myhostname = relay.example.com
mydestination =
alias_maps =
local_header_rewrite_clients =
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
in_flow_delay = 0
smtpd_peername_lookup = no
smtpd_client_event_limit_exceptions = 127.0.0.1
smtpd_error_sleep_time = 0
message_size_limit = 500000
smtpd_tls_security_level = encrypt
smtpd_tls_chain_files = {folder}/key.pem, {folder}/cert.pem
smtpd_sasl_auth_enable = yes
smtpd_sasl_type = dovecot
smtpd_sasl_path = inet:{logins}
smtpd_helo_restrictions = reject_invalid_helo_hostname, reject_non_fqdn_helo_hostname
smtpd_relay_restrictions = permit_sasl_authenticated, reject
smtpd_sender_restrictions = check_sender_access inline:{ { stranger@example.com = REJECT } }
smtpd_recipient_restrictions = check_recipient_access inline:{
  { gone@example.org = 550 5.1.1 User unknown }, { busy@example.org = 450 4.2.0 Greylisted } }
smtpd_data_restrictions = reject_unauth_pipelining
smtpd_end_of_data_restrictions = reject_unauth_pipelining
smtpd_forbid_unauth_pipelining = yes
smtpd_forbid_bare_newline = reject
smtpd_forbid_bare_newline_exclusions =
`

const postfixServices = `{address} inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
rewrite unix - - n - - trivial-rewrite
proxymap unix - - n - - proxymap
tlsmgr unix - - n - 1 tlsmgr
postlog unix-dgram n - n - 1 postlogd
`

type postfix struct {
	url, folder string
	postcat     install.Tool
}

func startPostfix(t *testing.T, moreSettings string) postfix {
	t.Helper()
	master, err := install.Postfix.Get(t.Context())
	testenv.Must(t, err)
	fakeroot, err := install.Fakeroot.Get(t.Context())
	testenv.Must(t, err)
	root, folder, address := strings.TrimSuffix(master.Path, "/usr/lib/postfix/sbin/master"), certificateFolder(t), freeAddress(t)

	fill := strings.NewReplacer("{root}", root, "{folder}", folder, "{address}", address, "{logins}", serveLogins(t))
	testenv.Must(t, os.WriteFile(filepath.Join(folder, "main.cf"), []byte(fill.Replace(postfixSettings+moreSettings)), 0o600))
	testenv.Must(t, os.WriteFile(filepath.Join(folder, "master.cf"), []byte(fill.Replace(postfixServices)), 0o600))
	for _, name := range []string{"incoming", "pid", "private", "public"} {
		testenv.Must(t, os.Mkdir(filepath.Join(folder, name), 0o700))
	}
	libraries, _ := filepath.Glob(root + "/usr/lib/*") // Its own, and those that the machine lacks.
	master.Env = append(master.Env, "MAIL_CONFIG="+folder, "LD_PRELOAD="+fakeroot.Path, "LD_LIBRARY_PATH="+strings.Join(libraries, ":"))
	run(t, master.Command(context.WithoutCancel(t.Context()), "-d"), folder, address)
	return postfix{
		url:     "smtp://news:secret@" + address + "?tls=on",
		folder:  folder,
		postcat: install.Tool{Path: root + "/usr/sbin/postcat", Env: master.Env},
	}
}

// serveLogins checks passwords for Postfix, in Dovecot's authentication protocol.
func serveLogins(t *testing.T) (address string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	right := "resp=" + base64.StdEncoding.EncodeToString([]byte("\x00news\x00secret"))
	serve := func(conn net.Conn) {
		defer conn.Close()
		_, _ = fmt.Fprint(conn, "VERSION\t1\t0\nMECH\tPLAIN\tplaintext\nSPID\t1\nCUID\t1\nDONE\n")
		for requests := bufio.NewScanner(conn); requests.Scan(); {
			if fields := strings.Split(requests.Text(), "\t"); fields[0] == "AUTH" {
				status := map[bool]string{true: "OK", false: "FAIL"}[fields[len(fields)-1] == right]
				_, _ = fmt.Fprintf(conn, "%s\t%s\tuser=news\n", status, fields[1])
			}
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
	return listener.Addr().String()
}

// queued returns every mail in the queue.
func (p postfix) queued(t *testing.T) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(p.folder, "incoming", "*"))
	testenv.Must(t, err)
	var mails []string
	for _, file := range files {
		// Postfix makes a queue file executable once it is complete.
		if info, err := os.Stat(file); err == nil && info.Mode()&0o100 != 0 {
			mail, err := process.Output(p.postcat.Command(t.Context(), "-bh", file))
			testenv.Must(t, err)
			mails = append(mails, mail)
		}
	}
	return mails
}

func TestAgainstPostfix(t *testing.T) {
	for name, pipelining := range map[string]bool{"pipelined": true, "in steps": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := startPostfix(t, map[bool]string{false: "smtpd_discard_ehlo_keywords = pipelining\n"}[pipelining])
			conn := connect(t, server.url)
			wrongPassword := connect(t, strings.Replace(server.url, "secret", "guess", 1))
			wantResult(t, wrongPassword.Send(mailTo("ana@example.org"), nil), Refused, "535 5.7.8")

			mails := numbered(30)
			mails[1] = mailTo("zoé@example.org")
			mails[2].Data = append(mails[2].Data, bytes.Repeat([]byte(".Voilà une ligne.\r\n"), 20_000)...)
			mails[4], mails[5] = mailTo("gone@example.org"), mailTo("busy@example.org")
			mails[8].From = "stranger@example.com"
			mails[10].Data = bytes.Repeat([]byte("Too much.\r\n"), 50_000)
			results := sendAll(conn, mails)

			wantResult(t, results[4], Refused, "550 5.1.1 <gone@example.org>: Recipient address rejected: User unknown")
			wantResult(t, results[5], Refused, "450 4.2.0")
			wantResult(t, results[8], Refused, "554 5.7.1 <stranger@example.com>: Sender address rejected")
			wantResult(t, results[10], Refused, "at most 500000")
			wantHeld(t, server.queued(t), mails, results, len(mails)-4)
			if conn.session.offers.pipelining != pipelining {
				t.Errorf("Postfix offers PIPELINING: %v", conn.session.offers.pipelining)
			}
		})
	}
}

func TestPostfixHangingUpAfterTooManyErrorsCostsNoMail(t *testing.T) {
	t.Parallel()
	server := startPostfix(t, "smtpd_hard_error_limit = 3\n")
	mails := numbered(12)
	for i := 1; i < 10; i++ {
		mails[i] = mailTo("gone@example.org")
	}
	results := sendAll(connect(t, server.url), mails)
	for _, result := range results[1:10] {
		wantResult(t, result, Refused, "550 5.1.1")
	}
	wantHeld(t, server.queued(t), mails, results, 3)
}
