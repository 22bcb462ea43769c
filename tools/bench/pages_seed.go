package main

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/db"
	"postlane/internal/platform/link"
	"postlane/internal/platform/token"
)

//go:embed seed/*.sql
var seedFiles embed.FS

// seed runs the named files of the folder seed side by side, and leaves the
// database at rest, as it is some time after a campaign.
func seed(ctx context.Context, database string, contacts int, names ...string) error {
	return seedFrom(ctx, seedFiles, database, contacts, names...)
}

func seedFrom(ctx context.Context, files fs.FS, database string, contacts int, names ...string) error {
	start := time.Now()
	people, err := fs.ReadFile(files, "seed/people.sql")
	if err != nil {
		return err
	}
	var parts errgroup.Group
	for _, name := range names {
		parts.Go(func() error {
			sql, err := fs.ReadFile(files, "seed/"+name+".sql")
			if err != nil {
				return err
			}
			return execSQL(ctx, database, fmt.Sprintf("SET seed.contacts = %d;\n%s\n%s", contacts, people, sql))
		})
	}
	if err := parts.Wait(); err != nil {
		return fmt.Errorf("seed: %w", err)
	}
	for _, sql := range []string{"VACUUM ANALYZE", "CHECKPOINT"} {
		if err := execSQL(ctx, database, sql); err != nil {
			return err
		}
	}
	fmt.Fprintln(os.Stderr, "seeded", contacts, "contacts in", time.Since(start).Round(time.Second))
	return nil
}

// seedReader names a seeded contact, and the links that were mailed to her.
func (v *visitor) seedReader(ctx context.Context, contacts int) error {
	reader := link.Recipient{CampaignID: 28}
	var address string
	err := v.conn.QueryRow(ctx, `SELECT id, email FROM contacts WHERE id > $1 AND status = 'subscribed' ORDER BY id LIMIT 1`,
		contacts/2).Scan(&reader.ContactID, &address)
	if err != nil {
		return err
	}
	key, err := db.Secret(ctx, v.conn, "links")
	if err != nil {
		return err
	}
	signer := token.NewSigner(key)
	paths := link.New(&url.URL{}, signer)
	tracked := tracking.NewLinks(paths, signer)
	const article = "https://example.org/articles/1"
	v.values = map[string]string{
		"reader": strconv.FormatInt(reader.ContactID, 10), "address": address, "secret": token.New(), "site": v.URL,
		"unsubscribe": paths.Unsubscribe(reader), "preferences": paths.Preferences(reader), "view": paths.View(reader),
		"pixel": tracked.For(reader).PixelURL, "click": tracked.For(reader).ClickURL + tracked.Sign(reader.CampaignID, article, article),
	}
	return nil
}
