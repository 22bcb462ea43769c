package dispatch

import (
	"testing"

	"postlane/internal/testenv"
)

func TestMailerThatIsStillConnectingIsNotReadyButReportsNoFault(t *testing.T) {
	m := New(Parts{Config: testenv.Config(t)})
	if m.BrokerFault() == "" || m.Report().BrokerFault != "" {
		t.Errorf("its readiness says %q, and its heartbeat %q", m.BrokerFault(), m.Report().BrokerFault)
	}
	m.brokerFault.Store(new("connection refused"))
	if fault := m.Report().BrokerFault; fault != "connection refused" {
		t.Errorf("its heartbeat says %q", fault)
	}
}
