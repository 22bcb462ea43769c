package db

import (
	"slices"
	"sync"
)

// maxGroup bounds the work of one commit.
const maxGroup = 256

// GroupCommit stores the work of many callers in few commits. Nothing waits for
// company: lone work is committed at once, and what arrives meanwhile shares
// the next commit. It needs no starting or stopping.
type GroupCommit[Job any] struct {
	// Commit stores a group, and tells each job's caller how that went.
	Commit func(group []Job)

	mu         sync.Mutex
	waiting    []Job
	committing bool
}

// Add queues a job, and returns at once.
func (g *GroupCommit[Job]) Add(job Job) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting = append(g.waiting, job)
	if !g.committing {
		g.committing = true
		go func() {
			for group := g.next(); len(group) > 0; group = g.next() {
				g.Commit(group)
			}
		}()
	}
}

// Backlog returns how many jobs wait, and whether a commit is under way.
func (g *GroupCommit[Job]) Backlog() (waiting int, committing bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.waiting), g.committing
}

func (g *GroupCommit[Job]) next() []Job {
	g.mu.Lock()
	defer g.mu.Unlock()
	n := min(len(g.waiting), maxGroup)
	group := g.waiting[:n]
	g.waiting, g.committing = slices.Clone(g.waiting[n:]), n > 0
	return group
}
