package page

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Limiter gives each client a token bucket, in one process.
type Limiter struct {
	burst int
	span  time.Duration

	mu      sync.Mutex
	buckets map[string]*rate.Limiter
	sweptAt time.Time
}

// NewLimiter allows a client so many requests at once, and as many again in each span.
func NewLimiter(requests int, span time.Duration) *Limiter {
	return &Limiter{burst: requests, span: span, buckets: map[string]*rate.Limiter{}}
}

// Allow counts a request, unless it is past the limit.
func (l *Limiter) Allow(client string, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.sweptAt) >= l.span { // A full bucket is as good as none.
		maps.DeleteFunc(l.buckets, func(_ string, bucket *rate.Limiter) bool { return bucket.TokensAt(now) >= float64(l.burst) })
		l.sweptAt = now
	}
	if l.buckets[client] == nil {
		l.buckets[client] = rate.NewLimiter(rate.Every(l.span/time.Duration(l.burst)), l.burst)
	}
	return l.buckets[client].AllowN(now, 1)
}

// Network is the key under which limits count an address: an IPv6 client has a
// whole /64 to itself.
func Network(address netip.Addr) string {
	if address = address.Unmap(); address.Is6() {
		address = netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return address.String()
}
