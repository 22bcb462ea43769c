package servers

import (
	"bufio"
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
  { gone@example.org = 550 5.1.1 User unknown }, { busy@example.org = 450 4.2.0 Greylisted },
  { bad.example = REJECT } }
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

// Postfix is a running Postfix that wants TLS and a login.
type Postfix struct {
	URL     string
	folder  string
	postcat install.Tool
}

// StartPostfix runs it until the test ends. The settings are further lines of main.cf.
func StartPostfix(t *testing.T, moreSettings string) Postfix {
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
	return Postfix{
		URL:     "smtp://news:secret@" + address + "?tls=on",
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

// Queued returns every mail in the queue.
func (p Postfix) Queued(t *testing.T) []string {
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
