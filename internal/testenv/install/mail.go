package install

// Real mail software to try Postlane against. Like Postfix, it is only ever unpacked.
var (
	// Dovecot is the IMAP server's master process.
	Dovecot = Program{name: "Dovecot", debian: source{"dovecot-imapd", "usr/sbin/dovecot"}}

	// OpenDKIM verifies signatures.
	OpenDKIM = Program{name: "OpenDKIM", debian: source{"opendkim", "usr/sbin/opendkim"}}
)
