package contact_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
)

var byAPI = history.Cause{Source: history.ByAPI}

func upsert(externalID, name string, listIDs ...int64) contact.Upsert {
	return contact.Upsert{ExternalID: externalID, Email: address(name), ListIDs: listIDs, Change: func(*contact.Profile) {}}
}

func (f fixture) upsertAll(upserts ...contact.Upsert) []contact.Upserted {
	return must(contact.UpsertAll(f.Context(), f.DB, byAPI, upserts))
}

func TestNoUpsertResubscribesSomeoneWhoLeft(t *testing.T) {
	f := newFixture(t)
	brand := content.NewBrand()
	brand.Name, brand.From = "Tea", "tea@example.org"
	teaList := contact.ListSettings{Name: "Tea", BrandID: must(content.SaveBrand(f.Context(), f.DB, staff.Operator(), brand)).ID}
	news, offers, tea := f.List("News"), f.List("Offers"), must(contact.CreateList(f.Context(), f.DB, teaList)).ID
	f.upsertAll(upsert("list", "list", news), upsert("brand", "brand", news, tea), upsert("all", "all", news),
		upsert("complained", "complained", news), upsert("stayed", "stayed", news))
	f.Leave("list", news)
	f.Leave("brand", news)
	must(contact.UnsubscribeAll(f.Context(), f.DB, f.Get("all").ID, byStaff))
	f.Suppress("complained", suppression.Complained)

	for _, id := range []string{"list", "brand", "all", "complained", "stayed"} {
		// As they were, under a new address, and as a stranger under the old one.
		for _, u := range []contact.Upsert{upsert(id, id, news, offers), upsert(id, id+"2", news, offers), upsert("", id, news, offers)} {
			c := must(contact.Get(f.Context(), f.DB, f.upsertAll(u)[0].ID))
			for _, listID := range u.ListIDs {
				want(t, fmt.Sprintf("%s gets list %d", u.Email, listID), c.StatusOn(listID) == contact.Subscribed, id == "stayed")
			}
		}
	}
}

func TestEachOfABatchTakesOnlyTheirOwnRefusalsToTheirNewAddress(t *testing.T) {
	f := newFixture(t)
	f.upsertAll(upsert("a", "ana"), upsert("b", "bo"), upsert("c", "cy"))
	f.Suppress("ana", suppression.Bounced)
	f.Suppress("bo", suppression.Complained)
	f.Suppress("cy2", suppression.Manual)

	f.upsertAll(upsert("a", "ana2"), upsert("b", "bo2"), upsert("c", "cy2"))

	wantAll(t, "suppressions", []suppression.Reason{f.Get("ana2").Suppression, f.Get("bo2").Suppression, f.Get("cy2").Suppression},
		"", suppression.Complained, suppression.Manual)
	wantAll(t, "addresses", must(contact.Addresses(f.Context(), f.DB, f.Get("bo2"))), address("bo2"), address("bo"))
}

// Items that the batch asks to have sent again are left out on both sides.
func TestBatchOfUpsertsDoesWhatTheyDoOneByOne(t *testing.T) {
	f := newFixture(t)
	news, round := f.List("News"), 0
	rapid.Check(t, func(t *rapid.T) {
		round++
		type item struct{ id, name, tag int }
		items := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) item {
			return item{rapid.IntRange(0, 2).Draw(t, "id"), rapid.IntRange(1, 3).Draw(t, "name"), rapid.IntRange(1, 2).Draw(t, "tag")}
		}), 2, 5).Draw(t, "items")
		upserts := func(side string) (all []contact.Upsert) {
			prefix := fmt.Sprint(side, round, "-")
			for _, it := range items {
				u := upsert("", fmt.Sprint(prefix, it.name), news)
				if u.AddTags, u.RemoveTags = []string{fmt.Sprint(it.tag)}, []string{fmt.Sprint(3 - it.tag)}; it.id > 0 {
					u.ExternalID = fmt.Sprint(prefix, it.id)
				}
				all = append(all, u)
			}
			return all
		}
		batch, single := upserts("a"), upserts("b")
		together := append(f.upsertAll(batch[0]), f.upsertAll(batch[1:]...)...)
		alone := make([]contact.Upserted, len(items))
		for i, result := range together {
			if p, ok := problem.As(result.Problem); !ok || p.ID != "contact.address_in_flux" {
				alone[i] = f.upsertAll(single[i])[0]
			} else {
				alone[i] = result
			}
		}

		show := func(result contact.Upserted) string {
			if result.Problem != nil {
				return "refused"
			}
			c := must(contact.Get(f.Context(), f.DB, result.ID))
			return fmt.Sprint(result.Created, c.Email[1:], c.ExternalID()[min(1, len(c.ExternalID())):], c.Tags, c.Status)
		}
		for i := range items {
			if got, want := show(together[i]), show(alone[i]); got != want {
				t.Fatalf("item %d gives %s in a batch, and %s alone", i, got, want)
			}
		}
	})
}
