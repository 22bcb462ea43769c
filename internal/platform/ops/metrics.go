package ops

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const namespace = "postlane"

// Metrics is one program's Prometheus registry.
type Metrics struct {
	registry *prometheus.Registry
	results  *prometheus.CounterVec
	waits    *prometheus.HistogramVec
}

// NewMetrics returns a registry with the Go runtime's and the process's figures.
func NewMetrics() *Metrics {
	m := &Metrics{
		registry: prometheus.NewRegistry(),
		results: prometheus.NewCounterVec(prometheus.CounterOpts{
			Namespace: namespace, Name: "mail_results_total", Help: "Results that this mailer recorded.",
		}, []string{"kind", "relay", "state"}),
		waits: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Namespace: namespace, Name: "urgent_mail_wait_seconds", Help: "From storing urgent mail to the relay's acceptance.",
			Buckets: prometheus.ExponentialBuckets(0.005, 3, 12),
		}, []string{"priority"}),
	}
	m.registry.MustRegister(m.results, m.waits,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

// CountResult counts a mail of this kind that reached a state, with or without a relay.
func (m *Metrics) CountResult(kind, relay, state string) {
	m.results.WithLabelValues(kind, relay, state).Inc()
}

// ObserveWait notes how long an urgent mail took.
func (m *Metrics) ObserveWait(priority int, wait time.Duration) {
	m.waits.WithLabelValues(strconv.Itoa(priority)).Observe(wait.Seconds())
}

// ExpectResult starts a count at zero. Prometheus sees no increase in a series
// that first appears with a value, and would miss the first burst of failures.
func (m *Metrics) ExpectResult(kind, relay, state string) {
	m.results.WithLabelValues(kind, relay, state)
}

// ExpectWait is ExpectResult for ObserveWait.
func (m *Metrics) ExpectWait(priority int) { m.waits.WithLabelValues(strconv.Itoa(priority)) }

// Gauge is one figure that is read when the metrics are asked for.
type Gauge struct {
	Name, Help string
	Labels     map[string]string
	Value      float64
}

// Watch adds the gauges that read returns to every scrape.
func (m *Metrics) Watch(read func(context.Context) ([]Gauge, error)) {
	m.registry.MustRegister(gauges(read))
}

type gauges func(context.Context) ([]Gauge, error)

// Describe names nothing, so that registering reads nothing.
func (gauges) Describe(chan<- *prometheus.Desc) {}

func (read gauges) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	all, err := read(ctx)
	readable := Gauge{Name: "database_up", Help: "Whether the figures from the database could be read.", Value: 1}
	if err != nil {
		readable.Value = 0
	}
	for _, g := range append(all, readable) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(namespace+"_"+g.Name, g.Help, nil, g.Labels), prometheus.GaugeValue, g.Value)
	}
}
