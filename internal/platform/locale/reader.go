package locale

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
)

// ReaderLangs lists the built-in languages of readers, the fallback first.
// Beyond those of the team, each has one file, with the ReaderTexts alone.
func ReaderLangs() []Lang {
	return []Lang{English, French, "de", "es", "it", "pt", "nl", "pl", "ja", "ar"}
}

// Group is the texts of one part of what readers see. None has plural forms,
// so that anybody can correct or translate it in one line.
type Group struct {
	Name string
	IDs  []string
}

// readerTexts lists ids. One that ends in "." or "_" stands for all that start with it.
var readerTexts = []Group{
	{"pages", []string{"reader.", "nav.language"}},
	{"mail", []string{"render.unsubscribe", "render.preferences", "render.view", "blocks.watch", "feed.read_more", "blocks.network_"}},
	{"archive", []string{"archive.", "campaign.view_invalid", "page.date", "page.month_"}},
	{"account", []string{
		"account.email", "account.password", "account.new_password", "account.password_hint", "account.password_length", "account.busy",
		"account.too_many_attempts", "account.wrong_sign_in", "account.sign_in", "account.signed_out", "account.unsent",
		"account.back_to_sign_in", "account.forgot", "account.no_password_yet", "account.forgot_lead", "account.send_link",
		"account.asked_title", "account.asked", "account.asked_help", "account.resets_delayed", "account.dead_link",
		"account.new_password_title", "account.set_password", "account.password_set", "account.use_setup_link",
		"nav.mailpit", "nav.mailpit_hint", "sso.button", "sso.or_password", "sso.readers_only", "sso.passwords_off",
	}},
	{"errors", []string{
		"email.empty", "email.no_at", "email.bad_mailbox", "email.bad_domain", "email.too_long",
		"contact.too_long", "contact.not_text", "contact.bad_language", "newsletter.link_damaged", "newsletter.test_view_gone",
		"page.fault_title", "page.fault", "page.not_found_title", "page.not_found", "page.forbidden_title", "page.cross_origin",
		"page.refused_title", "page.too_many_title", "page.too_many", "page.too_large", "page.bytes_", "page.bad_form", "page.not_text",
		"page.wrong_method", "page.go_back", "memory.busy_title", "memory.busy",
	}},
}

// english reads the ids of the catalog in their order, and its texts as they are written.
var english = sync.OnceValues(func() (ids []string, texts map[string]any) {
	files, _ := fs.Glob(Catalog, "catalog/*.en.toml") // Only a malformed pattern fails.
	for _, file := range files {
		read, err := toml.DecodeFS(Catalog, file, &texts)
		if err != nil {
			panic("embedded " + file + ": " + err.Error())
		}
		for _, key := range read.Keys() {
			ids = append(ids, key[0])
		}
	}
	return ids, texts
})

// ReaderTexts returns the ids of all that a reader can see.
var ReaderTexts = sync.OnceValue(func() (groups []Group) {
	ids, _ := english()
	for _, listed := range readerTexts {
		group := Group{Name: listed.Name}
		for _, entry := range listed.IDs {
			isPrefix := strings.HasSuffix(entry, ".") || strings.HasSuffix(entry, "_")
			for _, id := range ids {
				if id == entry || isPrefix && strings.HasPrefix(id, entry) {
					group.IDs = append(group.IDs, id)
				}
			}
		}
		groups = append(groups, group)
	}
	return groups
})

var readerIDs = sync.OnceValue(func() map[string]bool {
	ids := map[string]bool{}
	for _, group := range ReaderTexts() {
		for _, id := range group.IDs {
			ids[id] = true
		}
	}
	return ids
})

// IsForReaders reports whether id is one of the ReaderTexts.
func IsForReaders(id string) bool { return readerIDs()[id] }

var (
	placeholder = regexp.MustCompile(`\{\w+\}`)
	argument    = regexp.MustCompile(`\{\{\.(\w+)\}\}`)
)

// Placeholders returns those of a correction, such as "{Email}", sorted and each once.
func Placeholders(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(placeholder.FindAllString(text, -1))))
}

// Original returns a built-in text in the form of a correction.
func Original(lang Lang, id string) string {
	_, texts := english()
	text, _ := texts[id].(string)
	var args []string
	for _, found := range argument.FindAllStringSubmatch(text, -1) {
		args = append(args, found[1], "{"+found[1]+"}")
	}
	return T(lang, id, args...)
}
