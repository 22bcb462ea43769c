// Package newsletter makes a campaign's mail for one reader: to send it, and
// by the same steps to preview it, test it and show it on the web.
package newsletter

import (
	"context"
	"maps"
	"sync"
	"time"

	"postlane/internal/campaign"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/link"
	"postlane/internal/platform/token"
	"postlane/internal/writing/content"
	"postlane/internal/writing/render/mimemail"
)

// keepIdle is how long an edition that nobody reads may stay in memory.
const keepIdle = time.Minute

// Composer keeps the campaigns that are in use compiled. It is the
// delivery.Composer of newsletters, and safe for concurrent use.
type Composer struct {
	db       db.Querier
	sender   config.Sender
	links    link.Builder
	tracking tracking.Links
	library  *content.Library

	mu       sync.Mutex
	editions map[editionKey]*keptEdition
}

// editionKey holds all that an edition is made from.
type editionKey struct {
	campaignID      int64
	revision        int
	version         int
	brandingVersion int64
	medium          medium
}

type keptEdition struct {
	*edition
	usedAt time.Time
}

// NewComposer returns a Composer that reads from q.
func NewComposer(q db.Querier, cfg config.Config, links link.Builder, signer *token.Signer) *Composer {
	return &Composer{
		db: q, sender: cfg.From, links: links, tracking: tracking.NewLinks(links, signer),
		library: content.NewLibrary(links), editions: map[editionKey]*keptEdition{},
	}
}

// finalVersion stands for campaign.Campaign.Final.
const finalVersion = -1

// edition returns one version of a stored campaign, at this revision or a later one.
func (n *Composer) edition(ctx context.Context, id int64, revision, version int, m medium) (*edition, error) {
	branding, err := n.library.Current(ctx, n.db)
	if err != nil {
		return nil, err
	}
	key, now := editionKey{id, revision, version, branding.Version, m}, time.Now()
	if e := n.kept(key, now); e != nil {
		return e, nil
	}
	c, err := campaign.Get(ctx, n.db, id)
	if err != nil {
		return nil, err
	}
	var attachments []mimemail.Attachment
	if m == byMail {
		if attachments, err = n.attachments(ctx, id); err != nil {
			return nil, err
		}
	}
	if version == finalVersion {
		version = c.ABState.Winner
	}
	e := n.newEdition(c.Version(version), branding, m, mimemail.EncodeFiles(attachments))

	n.mu.Lock()
	defer n.mu.Unlock()
	maps.DeleteFunc(n.editions, func(old editionKey, kept *keptEdition) bool {
		return now.Sub(kept.usedAt) > keepIdle || (old.campaignID == id && old.medium == m && old.version == key.version)
	})
	n.editions[key] = &keptEdition{e, now}
	return e, nil
}

func (n *Composer) kept(key editionKey, now time.Time) *edition {
	n.mu.Lock()
	defer n.mu.Unlock()
	kept := n.editions[key]
	if kept == nil {
		return nil
	}
	kept.usedAt = now
	return kept.edition
}

func (n *Composer) attachments(ctx context.Context, campaignID int64) ([]mimemail.Attachment, error) {
	files, err := campaign.Attachments(ctx, n.db, campaignID)
	attachments := make([]mimemail.Attachment, len(files))
	for i, file := range files {
		attachments[i] = mimemail.Attachment{Name: file.Name, ContentType: file.MediaType, Data: file.Data}
	}
	return attachments, err
}
