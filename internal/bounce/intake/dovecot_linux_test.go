package intake_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"postlane/internal/audience/suppression"
	"postlane/internal/bounce"
	"postlane/internal/platform/config"
	"postlane/internal/testenv"
	"postlane/internal/testenv/install"
	"postlane/internal/testenv/process"
	"postlane/internal/testenv/services"
)

// Every process runs as one user, with no chroot, so this needs no root.
const dovecotSettings = `base_dir = {folder}/run
state_dir = {folder}/state
libexec_dir = {root}/usr/lib/dovecot
import_environment = LD_LIBRARY_PATH
log_path = /dev/stderr
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
protocols = imap
listen = 127.0.0.1
ssl = no
auth_failure_delay = 0
mail_location = maildir:{folder}/mail
passdb {
  driver = static
  args = password=secret
}
userdb {
  driver = static
  args = uid={user} gid={group} home={folder}
}
service anvil {
  chroot =
}
service stats {
  chroot =
}
service imap-login {
  chroot =
  inet_listener imap {
    port = {port}
  }
}
`

// startDovecot returns the address of a server that lets any user in with the password "secret".
func startDovecot(t *testing.T) (address string) {
	t.Helper()
	dovecot, err := install.Dovecot.Get(t.Context())
	testenv.Must(t, err)
	port, err := process.FreePort()
	testenv.Must(t, err)
	folder, err := services.TempFolder()
	testenv.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	owner, err := services.HandOver(folder)
	testenv.Must(t, err)
	account, err := user.LookupId(fmt.Sprint(owner.Uid))
	testenv.Must(t, err)
	group, err := user.LookupGroupId(fmt.Sprint(owner.Gid))
	testenv.Must(t, err)

	root, settings := strings.TrimSuffix(dovecot.Path, "/usr/sbin/dovecot"), filepath.Join(folder, "dovecot.conf")
	fill := strings.NewReplacer("{root}", root, "{folder}", folder, "{port}", fmt.Sprint(port), "{user}", account.Username, "{group}", group.Name)
	testenv.Must(t, os.WriteFile(settings, []byte(fill.Replace(dovecotSettings)), 0o644))
	libraries, _ := filepath.Glob(root + "/usr/lib/*")
	libraries = append([]string{relocateModules(t, root, folder), root + "/usr/lib/dovecot/modules/old-stats"}, libraries...)
	// Dovecot starts through doveconf, which it would look for in /usr/bin.
	doveconf := install.Tool{Path: root + "/usr/bin/doveconf", Env: []string{"LD_LIBRARY_PATH=" + strings.Join(libraries, ":")}}
	command := doveconf.Command(context.WithoutCancel(t.Context()), "-f", "service=master", "-c", settings, "-m", "master", "-e", dovecot.Path, "-F", "-c", settings)
	command.Dir, command.SysProcAttr = folder, &syscall.SysProcAttr{Credential: owner}
	server, err := process.Start(command, filepath.Join(folder, "log"))
	testenv.Must(t, err)
	t.Cleanup(func() {
		if server.Kill(); t.Failed() {
			t.Log(server.Output())
		}
	})
	testenv.Must(t, server.Await(t.Context(), process.Listens(process.Loopback(port))))
	return process.Loopback(port)
}

// relocateModules returns a folder with a copy of Dovecot's library that finds
// its modules. No setting replaces the path in it, so the copy has one of the
// same length, which starts from base_dir.
func relocateModules(t *testing.T, root, folder string) string {
	t.Helper()
	const installed, relative, library = "/usr/lib/dovecot/modules", "../unpacked//././modules", "/libdovecot.so.0"
	content, err := os.ReadFile(root + "/usr/lib/dovecot" + library)
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(folder+library, bytes.ReplaceAll(content, []byte(installed), []byte(relative)), 0o644))
	testenv.Must(t, os.Symlink(root+"/usr/lib/dovecot", folder+"/unpacked"))
	return folder
}

func TestBouncesAreReadFromDovecot(t *testing.T) {
	f, server := start(t), imapServer{t: t, plain: startDovecot(t)}
	client, err := imapclient.DialInsecure(server.plain, nil)
	testenv.Must(t, err)
	defer client.Close()
	testenv.Must(t, client.Login("news", "secret").Wait())
	deliver := func(raw []byte, received time.Time) {
		upload := client.Append("INBOX", int64(len(raw)), &imap.AppendOptions{Time: received})
		_, _ = upload.Write(raw) // Wait reports the same error.
		_ = upload.Close()
		_, err := upload.Wait()
		testenv.Must(t, err)
	}
	mailbox, _ := f.mailbox("imap://news:secret@"+server.plain+"/INBOX", config.OAuth{})
	deliver(f.hardBounce("old@example.org"), time.Now().AddDate(0, -2, 0))
	deliver([]byte("From: bo@example.org\r\n\r\nThank you!\r\n"), time.Now())
	deliver(append(f.hardBounce("ana@example.org"), strings.Repeat("The returned body.\r\n", bounce.ReadSize/10)...), time.Now())

	f.visit(mailbox)
	f.visit(mailbox) // With nothing new, Dovecot answers "n:*" with its last mail.
	deliver(complaint(f.send("cy@example.org", "")), time.Now())
	f.visit(mailbox)

	f.wantSuppressed("old@example.org")
	f.wantSuppressed("ana@example.org", suppression.Bounced)
	f.wantSuppressed("cy@example.org", suppression.Complained)
	if got, want := strings.ReplaceAll(server.flags(), `\Recent`, ""), `[] [] [\Seen] [\Seen]`; strings.ReplaceAll(got, " ]", "]") != want {
		t.Errorf("the mails have the flags %s, want %s", got, want)
	}
}
