package shape

import (
	"hash/crc32"
	"sync"

	"postlane/internal/writing/render/mimemail"
)

const (
	maxShapesSize = 16 << 20 // The memory of one cache.
	segmentSize   = 64       // On average, with its function.

	minPiece = 256
	maxPiece = 768
)

// Cache holds a template's shapes. Ten independent conditions make a
// thousand of them, which differ only here and there, so their fixed text is
// cut into pieces that are encoded and kept once.
type Cache struct {
	mu      sync.RWMutex
	byTrace map[string]*Shape
	pieces  map[string]segment
	size    int
}

// Get returns the shape of a trace, or nil.
func (c *Cache) Get(trace []byte) *Shape {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.byTrace[string(trace)]
}

// Add encodes a shape and keeps it.
func (c *Cache) Add(trace string, s *Shape) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Empty a full cache. The common shapes are soon made again, so choosing
	// which to keep would gain little.
	if c.byTrace == nil || c.size > maxShapesSize {
		c.byTrace, c.pieces, c.size = map[string]*Shape{}, map[string]segment{}, 0
	}
	s.Text, s.HTML = c.share(s.Text), c.share(s.HTML)
	c.byTrace[trace] = s
	c.size += len(trace) + (len(s.Text)+len(s.HTML))*segmentSize
}

// share cuts each fixed text into pieces, and encodes those that are new.
func (c *Cache) share(all Part) (shared Part) {
	for _, s := range all {
		for text := []byte(s.fixed); ; {
			end := pieceEnd(text)
			piece, known := c.pieces[string(text[:end])]
			if !known {
				piece = segment{fixed: string(text[:end]), quoted: string(mimemail.AppendQuotedPrintable(nil, text[:end]))}
				c.pieces[piece.fixed] = piece
				c.size += len(piece.fixed) + len(piece.quoted) + segmentSize
			}
			shared = append(shared, piece)
			if text = text[end:]; len(text) == 0 {
				break
			}
		}
		shared[len(shared)-1].fill = s.fill
	}
	return shared
}

// pieceEnd cuts after a line or a tag that is chosen by its checksum (content-defined
// chunking), so that an insertion moves only the cuts near it.
func pieceEnd(text []byte) int {
	start := 0
	for i, c := range text {
		if c != '\n' && c != '>' {
			continue
		}
		if i >= maxPiece || (i >= minPiece && crc32.ChecksumIEEE(text[start:i])%8 == 0) {
			return i + 1
		}
		start = i
	}
	return len(text)
}
