package profile

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html/template"
	"image/png"
	"strings"
	"time"

	"postlane/internal/access/account"
	"postlane/internal/page"
	"postlane/internal/ui"
)

type enrolView struct {
	Secret string
	QR     template.URL
}

// twoStep stores nothing: the new secret travels in the form until a code proves it.
func (h handlers) twoStep(r *page.Request) error {
	if r.Member.TwoStep {
		return r.Render("profile/two-step", nil)
	}
	key, err := account.TwoStepKey("Postlane", r.Member, r.PostForm.Get("secret"))
	if err != nil {
		return fmt.Errorf("make a two-step key: %w", err)
	}
	const pixels = 400
	picture, err := key.Image(pixels, pixels)
	if err != nil {
		return fmt.Errorf("draw the QR code: %w", err)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return fmt.Errorf("encode the QR code: %w", err)
	}
	qr := template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes()))
	return r.Render("profile/enrol", enrolView{Secret: key.Secret(), QR: qr})
}

func (h handlers) enableTwoStep(r *page.Request) error {
	codes, err := h.accounts.EnableTwoStep(r.Context(), proofOf(r), r.Field("secret"), r.Field("code"), time.Now())
	if err != nil {
		return err
	}
	return r.Render("profile/codes", strings.Join(codes, "\n"))
}

func (h handlers) renewCodes(r *page.Request) error {
	codes, err := h.accounts.RenewRecoveryCodes(r.Context(), proofOf(r), time.Now())
	if err != nil {
		return err
	}
	return r.Render("profile/codes", strings.Join(codes, "\n"))
}

func (h handlers) disableTwoStep(r *page.Request) error {
	err := h.accounts.DisableTwoStep(r.Context(), proofOf(r), time.Now())
	return ui.Confirm(r, accountPath, r.T("account.two_step_is_off"), r.Member.TwoStep, err)
}
