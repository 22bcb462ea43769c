package content_test

import (
	"testing"

	"postlane/internal/platform/config"
	"postlane/internal/testenv"
	"postlane/internal/writing/content"
	"postlane/internal/writing/render"
)

func TestSenderIsTheBrandsOwnOrItsNameAtTheInstallationsAddress(t *testing.T) {
	for _, c := range []struct {
		brand              content.Brand
		installation, want string
	}{
		{content.Brand{ID: 1, Name: "Postlane"}, "news@example.org", "news@example.org"},
		{content.Brand{ID: 1, Name: "Tea"}, "Postlane <news@example.org>", "Tea <news@example.org>"},
		{content.Brand{ID: 1, Name: "Tea"}, "Ana <news@example.org>", "Ana <news@example.org>"},
		{content.Brand{ID: 2, Name: "Tea"}, "Ana <news@example.org>", "Tea <news@example.org>"},
		{content.Brand{ID: 2, Name: "Tea", From: "hi@example.com"}, "Ana <news@example.org>", "Tea <hi@example.com>"},
		{content.Brand{ID: 1, Name: "Tea", From: "Bo <hi@example.com>"}, "Ana <news@example.org>", "Bo <hi@example.com>"},
	} {
		installation, err := render.ParseMailbox("from", c.installation)
		testenv.Must(t, err)

		if got := c.brand.Sender(config.Sender(installation)).String(); got != c.want {
			t.Errorf("%+v under %s sends as %s, want %s", c.brand, c.installation, got, c.want)
		}
	}
}
