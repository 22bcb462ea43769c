package campaign_test

import (
	"math/rand/v2"
	"testing"

	"postlane/internal/campaign"
)

func TestLeadIsClearOnlyBeyondChance(t *testing.T) {
	type r = campaign.Results
	for name, c := range map[string]struct {
		results []r
		leader  int
		lead    campaign.Lead
	}{
		"nobody clicks":                  {[]r{{Sent: 50}, {Sent: 50}}, 0, campaign.NoLead},
		"opens break a tie":              {[]r{{Sent: 50, Opened: 9, Clicked: 5}, {Sent: 50, Opened: 20, Clicked: 5}}, 1, campaign.NoLead},
		"a version that never left":      {[]r{{}, {Sent: 50}}, 1, campaign.NoLead},
		"the rate counts, not the sum":   {[]r{{Sent: 100, Clicked: 10}, {Sent: 50, Clicked: 8}}, 1, campaign.MayBeChance},
		"3 to 0 comes 1 time in 10":      {[]r{{Sent: 3, Clicked: 3}, {Sent: 3}}, 0, campaign.MayBeChance},
		"4 to 0 comes 1 time in 35":      {[]r{{Sent: 4}, {Sent: 4, Clicked: 4}}, 1, campaign.ClearLead},
		"a third version raises the bar": {[]r{{Sent: 4}, {Sent: 4, Clicked: 4}, {Sent: 4}}, 1, campaign.MayBeChance},
		"3% to 2% of 1,000":              {[]r{{Sent: 1000, Clicked: 30}, {Sent: 1000, Clicked: 20}}, 0, campaign.MayBeChance},
		"3% to 2% of 500,000":            {[]r{{Sent: 500_000, Clicked: 15_000}, {Sent: 500_000, Clicked: 10_000}}, 0, campaign.ClearLead},
		"far ahead of one alone":         {[]r{{Sent: 1000, Clicked: 90}, {Sent: 1000, Clicked: 10}, {Sent: 1000, Clicked: 85}}, 0, campaign.MayBeChance},
	} {
		comparison := campaign.Comparison{Metric: campaign.Clicked, Results: c.results}
		if leader, lead := comparison.Leader(), comparison.Lead(); leader != c.leader || lead != c.lead {
			t.Errorf("%s: version %d leads, %s; want %d, %s", name, leader, lead, c.leader, c.lead)
		}
	}
}

func TestEquallyGoodVersionsSeldomShowAClearLead(t *testing.T) {
	const tests, readers = 1000, 400
	random := rand.New(rand.NewPCG(1, 2))
	for versions := 2; versions <= campaign.MaxVersions; versions++ {
		clearLeads := 0
		for range tests {
			comparison := campaign.Comparison{Metric: campaign.Opened, Results: make([]campaign.Results, versions)}
			for reader := range readers * versions {
				results := &comparison.Results[reader%versions]
				if results.Sent++; random.IntN(100) < 30 {
					results.Opened++
				}
			}
			if comparison.Lead() == campaign.ClearLead {
				clearLeads++
			}
		}
		if clearLeads > tests/20 {
			t.Errorf("%d equal versions showed a clear lead in %d of %d tests", versions, clearLeads, tests)
		}
	}
}
