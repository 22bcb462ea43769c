package status

import (
	"context"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/ops"
)

// Monitor serves the Status to the banner, the health URL and the metrics. It
// reads it at most once a second, however often they ask.
type Monitor struct {
	q      db.Querier
	relays []config.Relay
	onlyTo config.OnlyTo
	last   atomic.Pointer[reading]
}

type reading struct {
	Status
	at time.Time
}

// NewMonitor returns a Monitor for the configured relays.
func NewMonitor(q db.Querier, cfg config.Config) *Monitor {
	return &Monitor{q: q, relays: cfg.Relays, onlyTo: cfg.OnlyTo}
}

// Staging says who alone gets mail, or is "" if everybody does.
func (m *Monitor) Staging(lang locale.Lang) string {
	if len(m.onlyTo) == 0 {
		return ""
	}
	return locale.T(lang, "status.staging", "Allowed", strings.Join(m.onlyTo, ", "))
}

// Status is at most a second old.
func (m *Monitor) Status(ctx context.Context) (Status, error) {
	if last := m.last.Load(); last != nil && time.Since(last.at) < time.Second {
		return last.Status, nil
	}
	status, err := Load(ctx, m.q, m.relays)
	if err == nil {
		m.last.Store(&reading{status, time.Now()})
	}
	return status, err
}

// Banner is Staging and the gravest trouble, or "" if there is neither.
func (m *Monitor) Banner(ctx context.Context, lang locale.Lang) (string, error) {
	status, err := m.Status(ctx)
	if err != nil || len(status.Troubles) == 0 {
		return m.Staging(lang), err
	}
	return strings.TrimSpace(m.Staging(lang) + " " + status.Troubles[0].Text(lang)), nil
}

// SendingFault is the check behind /healthz/sending. Anyone can read its
// answer, so it leaves the relay's words to the status page.
func (m *Monitor) SendingFault(ctx context.Context) string {
	switch status, err := m.Status(ctx); {
	case err != nil:
		return "PostgreSQL does not answer"
	case status.Stalled:
		return "sending has stalled for ten minutes"
	default:
		return ""
	}
}

// Gauges is the Status as metrics.
func (m *Monitor) Gauges(ctx context.Context) ([]ops.Gauge, error) {
	status, err := m.Status(ctx)
	if err != nil {
		return nil, err
	}
	stalled := ops.Gauge{Name: "sending_stalled", Help: "1 when sending has stalled for ten minutes."}
	if status.Stalled {
		stalled.Value = 1
	}
	gauges := []ops.Gauge{
		stalled,
		{Name: "mailers", Help: "Mailers that are running.", Value: float64(len(status.Mailers))},
		{Name: "troubles", Help: "Reasons why some mail is not leaving.", Value: float64(len(status.Troubles))},
	}
	for priority, counts := range status.Mail {
		labels := map[string]string{"priority": strconv.Itoa(priority)}
		gauges = append(gauges,
			ops.Gauge{Name: "mails_waiting", Help: "Mails that wait for their first attempt.", Labels: labels, Value: float64(counts.Waiting)},
			ops.Gauge{Name: "mails_retrying", Help: "Mails that wait for another attempt.", Labels: labels, Value: float64(counts.Retrying)})
	}
	for _, relay := range status.Relays {
		gauges = append(gauges, relay.gauges()...)
	}
	return gauges, nil
}

func (r Relay) gauges() []ops.Gauge {
	labels := map[string]string{"relay": r.Name}
	up := ops.Gauge{Name: "relay_up", Help: "0 while a relay fails for any mailer.", Labels: labels}
	if r.Fault == "" {
		up.Value = 1
	}
	gauges := []ops.Gauge{up, {Name: "relay_connections", Help: "Open connections to a relay.", Labels: labels, Value: float64(r.Connections)}}
	for _, usage := range r.Quota {
		labels := map[string]string{"relay": r.Name, "window": usage.String()}
		gauges = append(gauges,
			ops.Gauge{Name: "quota_used", Help: "Slots that are taken in a window.", Labels: labels, Value: float64(usage.Used)},
			ops.Gauge{Name: "quota_limit", Help: "A window's limit.", Labels: labels, Value: float64(usage.Limit)})
	}
	return gauges
}
