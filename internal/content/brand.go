package content

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"postlane/internal/color"
	"postlane/internal/db"
	"postlane/internal/link"
	"postlane/internal/plaintext"
	"postlane/internal/problem"
	"postlane/internal/render"
)

// Limits, in characters.
const (
	MaxName    = 100 // Of the brand or a layout.
	MaxAddress = 500
)

// The box that a logo fits into, in CSS pixels.
const (
	logoWidth  = 220
	logoHeight = 48
)

// Brand styles the public pages and every mail.
type Brand struct {
	Name       string `json:"name"`
	Color      string `json:"color"`      // As "#rrggbb".
	Background string `json:"background"` // Around a mail's card.
	Address    string `json:"address"`    // The postal address, on one or more lines.
	LogoID     int64  `json:"-"`          // Zero for none.

	// SaveBrand ignores these.
	LogoPath  string `json:"logo_path"`
	LogoWidth int    `json:"logo_width"`
	LayoutID  int64  `json:"-"` // The default layout.
}

// LoadBrand returns the brand, which always exists.
func LoadBrand(ctx context.Context, q db.Querier) (Brand, error) {
	var (
		b    Brand
		logo Image
	)
	err := q.QueryRow(ctx, `
		SELECT b.name, b.color, b.background, b.address, b.layout_id,
		       coalesce(i.id, 0), coalesce($1 || i.file, ''), coalesce(i.width, 0), coalesce(i.height, 0)
		FROM brand b LEFT JOIN images i ON i.id = b.logo_id
		WHERE b.only_row`, UploadsPath).
		Scan(&b.Name, &b.Color, &b.Background, &b.Address, &b.LayoutID, &logo.ID, &logo.Path, &logo.Width, &logo.Height)
	if err != nil {
		return Brand{}, fmt.Errorf("load the brand: %w", err)
	}
	if logo.ID != 0 {
		b.LogoID, b.LogoPath = logo.ID, logo.Path
		b.LogoWidth = max(1, min(logo.Width, logoWidth, logo.Width*logoHeight/logo.Height))
	}
	return b, nil
}

// SaveBrand replaces the brand. Start from the result of LoadBrand, to keep the logo.
func SaveBrand(ctx context.Context, q db.Querier, b Brand) error {
	b, err := b.Clean()
	if err != nil {
		return err
	}
	err = change(ctx, q, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			UPDATE brand SET name = $1, color = $2, background = $3, address = $4, logo_id = nullif($5::bigint, 0)`,
			b.Name, b.Color, b.Background, b.Address, b.LogoID)
		return err
	})
	if db.IsMissingParent(err) {
		return problem.InField("logo", errNoImage())
	}
	if err != nil {
		return fmt.Errorf("save the brand: %w", err)
	}
	return nil
}

// Clean returns the brand as it would be stored, or a problem.
func (b Brand) Clean() (Brand, error) {
	var err error
	if b.Name, err = cleanName(b.Name); err != nil {
		return b, err
	}
	if b.Color, err = cleanColor("color", b.Color); err != nil {
		return b, err
	}
	if b.Background, err = cleanColor("background", b.Background); err != nil {
		return b, err
	}
	b.Address = strings.TrimSpace(storable(b.Address))
	if utf8.RuneCountInString(b.Address) > MaxAddress {
		return b, problem.Invalid("address", "content.too_long", "Limit", strconv.Itoa(MaxAddress))
	}
	return b, nil
}

// OnColor is black or white, whichever reads better on the brand's colour.
func (b Brand) OnColor() string { return color.Of(b.Color).Ink().String() }

// ForMail returns the brand as templates know it.
func (b Brand) ForMail(links link.Builder) render.Brand {
	main := color.Of(b.Color)
	shown := render.Brand{
		Name: b.Name, URL: links.URL("/"), Address: b.Address, LogoWidth: b.LogoWidth,
		Color: b.Color, OnColor: b.OnColor(),
		Link: main.LegibleOn(color.White).String(), LinkOnDark: main.LegibleOn(color.DarkCard).String(),
		Background: b.Background, OnBackground: color.Of(b.Background).SmallPrint().String(),
	}
	if b.LogoPath != "" {
		shown.LogoURL = links.URL(b.LogoPath)
	}
	return shown
}

func cleanColor(field, text string) (string, error) {
	parsed, ok := color.Parse(text)
	if !ok {
		return "", problem.Invalid(field, "content.bad_color")
	}
	return parsed.String(), nil
}

func cleanName(name string) (string, error) {
	name = plaintext.OneLine(name)
	if name == "" {
		return "", problem.Invalid("name", "content.name_empty")
	}
	if utf8.RuneCountInString(name) > MaxName {
		return "", problem.Invalid("name", "content.too_long", "Limit", strconv.Itoa(MaxName))
	}
	return name, nil
}

// storable returns text that PostgreSQL takes, with one kind of line end.
func storable(text string) string {
	return strings.ReplaceAll(plaintext.Storable(text), "\r\n", "\n")
}
