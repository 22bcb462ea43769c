package tracking

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// machineWords are in the User-Agent of crawlers, link previews, security
// gateways and HTTP libraries. The image proxies of Gmail and Yahoo are not
// among them, since they fetch when a person opens the mail.
var machineWords = []string{
	"bot/", "bot-", "bot;", "bot (", "+http", "crawler", "spider", "scanner", "preview", "headless",
	"facebookexternalhit", "whatsapp/", "existence discovery",
	"barracuda", "mimecast", "proofpoint", "symantec", "trendmicro", "forcepoint", "safelinks",
	"curl/", "wget/", "python", "go-http-client", "java/", "apache-httpclient", "libwww", "node-fetch", "axios/",
}

// IsMachine reports whether a request says by itself that no person made it.
func IsMachine(r *http.Request) bool {
	agent := strings.ToLower(r.UserAgent())
	purpose := r.Header.Get("Sec-Purpose") + r.Header.Get("Purpose")
	// Apple Mail fetches every image on arrival, as plain "Mozilla/5.0".
	return r.Method != http.MethodGet || agent == "" || agent == "mozilla/5.0" || strings.Contains(purpose, "prefetch") ||
		slices.ContainsFunc(machineWords, func(word string) bool { return strings.Contains(agent, word) })
}

// A gateway that passes for a browser gives itself away by following several
// links of a mail at once.
const (
	sweepLinks = 3
	sweepSpan  = time.Second
)

// isSweep judges one reader's visits, which are in order of time.
func isSweep(visits []Visit) bool {
	for i, first := range visits {
		var links []string
		for _, visit := range visits[i:] {
			if visit.URL != "" && visit.At.Sub(first.At) <= sweepSpan && !slices.Contains(links, visit.URL) {
				links = append(links, visit.URL)
			}
		}
		if len(links) >= sweepLinks {
			return true
		}
	}
	return false
}
