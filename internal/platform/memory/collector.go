package memory

import (
	"os"
	"runtime"
	"runtime/debug"
)

// Collector holds the settings of Go's garbage collector, in bytes.
type Collector struct {
	// Floor is a block that is never touched, and so takes no memory itself.
	// With a live heap of a few megabytes, the collector would otherwise run
	// dozens of times a second under load.
	Floor int
	// Limit makes the collector run more often as the process nears it, where
	// it would let the heap double. Zero is none, and GOMEMLIMIT replaces it.
	Limit int64
}

// floor counts as live heap, and its pages are never touched.
var floor []byte

// Apply sets the collector up for the rest of the process.
func (c Collector) Apply() {
	if c.Limit > 0 && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(c.Limit + int64(c.Floor))
	}
	floor = make([]byte, c.Floor)
	runtime.KeepAlive(floor)
}
