package memory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
)

const (
	// A body up to this size stays in memory, and counts as part of its connection.
	smallBody = 32 << 10
	// copiesOfBody is how often a body is in memory while it is read, decoded
	// and sent to the database.
	copiesOfBody = 5
)

// ErrCut comes with the error of a body that did not arrive whole.
var ErrCut = errors.New("the body ended early")

// Body is what a client has sent, whole.
type Body struct {
	io.Reader
	Size int64
}

// Bytes reads the body.
func (b Body) Bytes() ([]byte, error) {
	data := make([]byte, b.Size)
	_, err := io.ReadFull(b, data)
	return data, err
}

// Receive reads all that a client sends, and only then waits for a share: what
// the work needs, or what a body of this size does if that is more. The body
// can be read until ctx ends. The caller limits r.
func Receive(ctx context.Context, r io.Reader, work int64) (Body, error) {
	received := &spool{limit: smallBody}
	err := received.fill(client{r})
	if received.file != nil {
		context.AfterFunc(ctx, received.close)
		work = max(work, copiesOfBody*received.size)
	}
	if err == nil {
		err = Need(ctx, work)
	}
	return Body{received.reader(), received.size}, err
}

// client tells a fault of the sender from one of our disk.
type client struct{ io.Reader }

func (c client) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = errors.Join(ErrCut, err)
	}
	return n, err
}

// disk makes spools write in turn. Hundreds of uploads that all ran at once
// would leave a reset waiting for a core behind each of them.
var disk sync.Mutex

// spool keeps bytes in memory up to a limit, and all of them in a file beyond it.
type spool struct {
	limit, size int64
	buffer      bytes.Buffer
	file        *os.File
}

// fill spares a small body the 32 KB that io.Copy would take.
func (s *spool) fill(r io.Reader) (err error) {
	if s.size, err = s.buffer.ReadFrom(io.LimitReader(r, s.limit)); err == nil && s.size == s.limit {
		_, err = io.Copy(s, r)
	}
	return err
}

func (s *spool) Write(p []byte) (int, error) {
	if s.size += int64(len(p)); s.size <= s.limit {
		return s.buffer.Write(p)
	}
	disk.Lock()
	defer disk.Unlock()
	if s.file == nil {
		if err := s.spill(); err != nil {
			return 0, fmt.Errorf("spool to disk: %w", err)
		}
	}
	return s.file.Write(p)
}

func (s *spool) spill() (err error) {
	if s.file, err = os.CreateTemp("", "postlane-spool-"); err != nil {
		return err
	}
	// The open file stays usable, and a crash leaves nobody's data behind.
	if err := os.Remove(s.file.Name()); err != nil {
		return err
	}
	_, err = s.buffer.WriteTo(s.file)
	s.buffer = bytes.Buffer{}
	return err
}

func (s *spool) reader() io.Reader {
	if s.file == nil {
		return &s.buffer
	}
	return io.NewSectionReader(s.file, 0, s.size)
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
	}
}
