// Package brandtest makes and changes brands for tests.
package brandtest

import (
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/testenv"
	"postlane/internal/writing/content"
)

// Tea adds the brand "Tea Club", whose pages are under /b/tea-club.
func Tea(t *testing.T, q db.Querier) content.Brand {
	t.Helper()
	brand := content.NewBrand()
	brand.Name, brand.Color, brand.Address = "Tea Club", "#0f766e", "1 Leaf Lane"
	brand.From, brand.ReplyTo = "hello@tea.example.org", "desk@tea.example.org"
	brand, err := content.SaveBrand(t.Context(), q, staff.Operator(), brand)
	testenv.Must(t, err)
	return brand
}

// Change edits a stored brand.
func Change(t *testing.T, q db.Querier, id int64, edit func(*content.Brand)) {
	t.Helper()
	brand, err := content.GetBrand(t.Context(), q, id)
	testenv.Must(t, err)
	edit(&brand)
	_, err = content.SaveBrand(t.Context(), q, staff.Operator(), brand)
	testenv.Must(t, err)
}
