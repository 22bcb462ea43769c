package dispatch

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"postlane/internal/platform/config"
	"postlane/internal/sending/quota"
	"postlane/internal/smtp"
)

const (
	leastConnections = 3
	mostConnections  = 32
	// A firewall may forget an idle connection without a word, and the next
	// mail would wait out a timeout on it.
	maxIdle = time.Minute
	// crowdedTime is how long the pool opens no further connection after the relay has refused one.
	crowdedTime = time.Minute
	// stallTime is how long a mail may wait for the relay before others stop waiting for it.
	stallTime = 15 * time.Second
	// A mail whose pause and consent were checked more than staleTime ago goes back to be checked again.
	// One whose envelope is already pipelined gets longer, as a distant relay is slow to answer.
	staleTime, announcedStaleTime = 700 * time.Millisecond, 2 * time.Second
	// maxReadyBytes bounds the rendered mail of one class that waits for a connection.
	maxReadyBytes = 2 << 20
)

// pool gives rendered mail to the connections of one relay, and opens as many as it needs.
type pool struct {
	server *smtp.Relay
	fixed  int     // POSTLANE_SMTP_CONNECTIONS, or zero.
	speed  float64 // The most mails a second that are worth having connections for.
	// send offers one job, and then calls next.
	send func(*connection, *job)

	mu         sync.Mutex
	ctx        context.Context // Its end cuts the connections.
	ready      [quota.Classes][]*job
	readyBytes [quota.Classes]int
	hasSpace   sync.Cond
	busy       []*connection
	idle       []*connection // A stack, so that those not needed grow old.
	onBulk     int
	stalled    int
	perMail    time.Duration // Smoothed.
	// The relay took no more than allowed connections at crowdedAt.
	allowed   int
	crowdedAt time.Time
}

// connection is an smtp.Conn and its work. The pool's lock guards all but the Conn.
type connection struct {
	*smtp.Conn
	class     quota.Class
	current   *job
	following *job      // Announced behind the current one.
	since     time.Time // When it became idle, or began the current job.
}

func newPool(server *smtp.Relay, rate config.Rate, fixed int) *pool {
	p := &pool{server: server, fixed: fixed, speed: min(quota.PerSecond(rate), 2000)}
	p.hasSpace.L = &p.mu
	return p
}

// size is how many connections may be busy. Unless it is fixed, it is twice what
// the quota needs at the relay's speed, but no more than one for each mail a second.
func (p *pool) size() int {
	size := p.fixed
	if size == 0 {
		needed := int(math.Ceil(2*p.speed*p.perMail.Seconds())) + 1
		// Doubling finds a relay's limit with few refusals.
		size = max(leastConnections, min(needed, int(p.speed), mostConnections, 2*p.server.Connected()))
		size += min(p.stalled, 3*size)
	}
	if time.Since(p.crowdedAt) < crowdedTime {
		return min(size, p.allowed)
	}
	return size
}

// sizeFor keeps bulk mail from occupying every connection, unless there is only one.
func (p *pool) sizeFor(class quota.Class) int {
	if class == quota.Bulk {
		return max(1, p.size()-1)
	}
	return p.size()
}

// capacity returns how many connections a class may have, and how many are stalled.
func (p *pool) capacity(class quota.Class) (connections, stalled int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sizeFor(class), p.stalled
}

// add takes a rendered job. It waits while much mail of that class is ready.
func (p *pool) add(j *job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.readyBytes[j.class] > maxReadyBytes {
		p.hasSpace.Wait()
	}
	p.push(j)
	p.start()
}

func (p *pool) push(j *job) {
	p.ready[j.class] = append(p.ready[j.class], j)
	p.readyBytes[j.class] += len(j.wire.Data)
}

func (p *pool) pop(class quota.Class) *job {
	j := p.ready[class][0]
	p.ready[class][0], p.ready[class] = nil, p.ready[class][1:]
	if p.readyBytes[class] -= len(j.wire.Data); p.readyBytes[class] < maxReadyBytes/2 {
		p.hasSpace.Broadcast()
	}
	return j
}

func (p *pool) bestReady() (quota.Class, bool) {
	for class := quota.Reset; class >= quota.Bulk; class-- {
		if len(p.ready[class]) > 0 {
			return class, true
		}
	}
	return 0, false
}

// start puts connections to work while there is mail for them.
func (p *pool) start() {
	for c := p.assign(); c != nil; c = p.assign() {
		go p.work(c, c.current)
	}
}

// assign gives the most urgent mail to an idle connection or a new one, if it may have one.
func (p *pool) assign() (c *connection) {
	class, found := p.bestReady()
	if !found || len(p.busy) >= p.size() || class == quota.Bulk && p.onBulk >= p.sizeFor(class) {
		return nil
	}
	if last := len(p.idle) - 1; last >= 0 {
		c, p.idle = p.idle[last], p.idle[:last]
	} else {
		c = &connection{Conn: p.server.Conn(p.ctx)}
	}
	if class == quota.Bulk {
		p.onBulk++
	}
	c.class, c.current, c.since = class, p.pop(class), time.Now()
	p.busy = append(p.busy, c)
	return c
}

func (p *pool) work(c *connection, j *job) {
	for j != nil {
		p.send(c, j)
		c, j = p.next(c)
	}
}

// follow takes the job that can be announced behind a connection's current one,
// unless something more urgent waits. A reset never lines up behind another mail.
func (p *pool) follow(c *connection) *smtp.Envelope {
	p.mu.Lock()
	defer p.mu.Unlock()
	if class, found := p.bestReady(); !found || class != c.class || class == quota.Reset {
		return nil
	}
	c.following = p.pop(c.class)
	return new(c.following.wire.Envelope)
}

// answered ends the wait of a connection's current job, which then cannot stall any more.
func (p *pool) answered(c *connection, now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.current.stalled {
		p.stalled--
	}
	took := now.Sub(c.since)
	if p.perMail == 0 {
		p.perMail = took
	}
	p.perMail, c.current = p.perMail+(took-p.perMail)/8, nil
}

// next returns the announced job. Without one it frees the connection, and
// returns whichever is given the next mail.
func (p *pool) next(c *connection) (*connection, *job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.since = time.Now(); c.following != nil {
		c.current, c.following = c.following, nil
		p.start()
		return c, c.current
	}
	p.busy = slices.DeleteFunc(p.busy, func(other *connection) bool { return other == c })
	if c.class == quota.Bulk {
		p.onBulk--
	}
	if c.IsIdle() {
		p.idle = append(p.idle, c)
	} else {
		c.Close() // Only this withdraws the announcement of a mail that was recalled.
	}
	if c = p.assign(); c == nil {
		return nil, nil
	}
	p.start()
	return c, c.current
}

// isCrowded is asked when the relay refused a new connection. If others work,
// it allows no more than those, and the job waits for one of them.
func (p *pool) isCrowded(j *job, now time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	connected := p.server.Connected()
	if connected <= p.stalled || j.stalled {
		p.crowdedAt = time.Time{}
		return false
	}
	p.allowed, p.crowdedAt = connected, now
	p.push(j)
	return true
}

// recall removes the jobs that are not on the wire, and were checked longer ago than these times.
func (p *pool) recall(readyAge, announcedAge time.Duration, now time.Time) (recalled []*job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for class := range p.ready {
		for len(p.ready[class]) > 0 && now.Sub(p.ready[class][0].checkedAt) >= readyAge {
			recalled = append(recalled, p.pop(quota.Class(class)))
		}
	}
	for _, c := range p.busy {
		if c.following != nil && now.Sub(c.following.checkedAt) >= announcedAge {
			recalled, c.following = append(recalled, c.following), nil
		}
	}
	return recalled
}

// markStalled calls found for each job that has now waited too long for the relay.
func (p *pool) markStalled(now time.Time, found func(j *job, since time.Time)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.busy {
		if c.current != nil && !c.current.stalled && now.Sub(c.since) > stallTime {
			c.current.stalled = true
			p.stalled++
			found(c.current, c.since)
		}
	}
	p.start()
}

// takeIdle removes the connections that have been idle for so long, for the caller to close.
func (p *pool) takeIdle(age time.Duration, now time.Time) (old []*connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) > 0 && now.Sub(p.idle[0].since) >= age {
		old, p.idle = append(old, p.idle[0]), p.idle[1:]
	}
	return old
}
