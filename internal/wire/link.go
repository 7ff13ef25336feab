package wire

import (
	"context"
	"os"
	"sync"

	"google.golang.org/grpc"

	"github.com/admmhost/admmhost/internal/array"
)

// Link is the host's side of everything that joins it to one child.
type Link struct {
	files     []*os.File
	box       *mailbox
	conn      *grpc.ClientConn
	supplying sync.WaitGroup
}

// NewLink prepares a link. It has shared memory if that is wanted and the system gives it.
func NewLink(shared bool) *Link {
	l := &Link{}
	if shared && l.share() != nil {
		l.Release()
		return &Link{}
	}
	return l
}

func (l *Link) share() (err error) {
	for range 2 {
		file, err := newSharedFile()
		if err != nil {
			return err
		}
		l.files = append(l.files, file)
	}
	l.box, err = openMailbox(l.files[0], true)
	return err
}

// Files are the descriptors for the child to inherit, from 3 on.
func (l *Link) Files() []*os.File { return l.files }

// Connect greets the child, and gives its description and the line for a Client. The streams
// last until ctx ends or the connection does.
func (l *Link) Connect(ctx context.Context, conn *grpc.ClientConn, source Source) (Description, Line, error) {
	l.conn = conn
	var offer encoder
	offer.bool(l.box != nil)
	d, err := l.ask(ctx, streamHello, offer.words)
	if err != nil {
		return Description{}, nil, err
	}
	shared, description := d.bool() && l.box != nil, getDescription(&d)
	if err := d.finish(); err != nil {
		return Description{}, nil, err
	}
	data, err := l.open(ctx, streamData)
	if err != nil {
		return Description{}, nil, err
	}
	supply, calls := supplier{source: source}, Line(l.box)
	if shared {
		supply.shelf = &shelf{file: l.files[1]}
	} else if calls, err = l.open(ctx, streamCalls); err != nil {
		return Description{}, nil, err
	}
	// An error here is the connection's end, which the calls report.
	l.supplying.Go(func() { _ = answer(data, guarded(supply.handle)) })
	return description, calls, nil
}

func (l *Link) open(ctx context.Context, name string) (Line, error) {
	kind := &grpc.StreamDesc{ServerStreams: true, ClientStreams: true}
	s, err := l.conn.NewStream(ctx, kind, "/"+service+"/"+name)
	return &streamLine{stream: s}, err
}

func (l *Link) ask(ctx context.Context, name string, request []uint64) (decoder, error) {
	line, err := l.open(ctx, name)
	if err != nil {
		return decoder{}, err
	}
	reply, err := exchange(line, request)
	if err != nil {
		return decoder{}, err
	}
	return openReply(reply)
}

// Stacks gives the stacks of the child's goroutines, or nothing if it cannot answer.
func (l *Link) Stacks(ctx context.Context) string {
	d, err := l.ask(ctx, streamStacks, nil)
	if err != nil {
		return ""
	}
	return d.text()
}

// Stop ends a wait on the mailbox, which unlike a stream does not notice that the child has gone.
func (l *Link) Stop() {
	if l.box != nil {
		l.box.stop()
	}
}

// Release frees the shared memory, once the connection has ended and the line is out of use.
func (l *Link) Release() {
	l.supplying.Wait()
	if l.box != nil {
		l.box.release()
	}
	for _, file := range l.files {
		_ = file.Close()
	}
}

// guarded replies with an error where a mapped file has changed under the handler.
func guarded(handle func([]uint64) []uint64) func([]uint64) []uint64 {
	return func(request []uint64) (reply []uint64) {
		var err error
		defer func() {
			if err != nil {
				reply = encodeError(err)
			}
		}()
		defer array.Guard()(&err)
		return handle(request)
	}
}
