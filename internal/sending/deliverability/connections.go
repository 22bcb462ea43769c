package deliverability

import (
	"cmp"
	"context"
	"net/http"

	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/smtp"
	"postlane/internal/writing/plaintext"
)

func (c *Checker) relay(ctx context.Context, settings config.Server, senders []email.Address) Finding {
	conn := smtp.NewRelay(settings, c.cfg, db.Secrets{DB: c.db}).Conn(ctx)
	defer conn.Close()
	var result smtp.Result
	var sender string
	for _, address := range senders {
		sender = cmp.Or(c.cfg.BounceAddress.Address, address).Wire()
		if result = conn.Offer(smtp.Envelope{From: sender}, smtp.Timeouts{}); result.Status != smtp.Accepted {
			break
		}
	}
	name := settings.Addr()
	switch {
	case result.Status == smtp.Accepted && settings.Security == config.Plain && !config.IsLoopback(settings.Host):
		return finding(Warn, "readiness.relay_unencrypted", "Relay", name)
	case result.Status == smtp.Accepted:
		return finding(Good, "readiness.relay_good", "Relay", name)
	case result.Stage == smtp.StageLogin:
		return finding(Bad, "readiness.relay_login", "Relay", name).seeing(result.Words())
	case result.Stage == smtp.StageSender:
		return finding(Bad, "readiness.relay_sender", "Relay", name).seeing(sender + "\n" + result.Words())
	}
	return finding(Bad, "readiness.relay_unreachable", "Relay", name).seeing(result.Words())
}

func (c *Checker) baseURL(ctx context.Context) Finding {
	base := c.cfg.BaseURL
	switch {
	case !c.cfg.LinksReachReaders():
		return finding(Bad, "readiness.base_private", "URL", base.String())
	case config.IsLoopback(base.Hostname()):
		return finding(Warn, "readiness.base_local", "URL", base.String())
	case base.Scheme != "https":
		return finding(Bad, "readiness.base_not_https", "URL", base.String())
	case isExample(base.Hostname()) && !c.cfg.DNSServer.IsValid():
		return finding(Bad, "readiness.base_private", "URL", base.String())
	}
	silent := finding(Warn, "readiness.base_silent", "URL", base.String())
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, base.JoinPath("healthz").String(), nil)
	if err != nil {
		return silent.seeing(err.Error())
	}
	response, err := c.web.Do(request)
	if err != nil {
		return silent.seeing(plaintext.OneLine(err.Error()))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return silent.seeing(plaintext.OneLine(response.Status))
	}
	return finding(Good, "readiness.base_good", "URL", base.String())
}
