package wire

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/wrapperspb"
)

// Line carries messages between two ends that speak in turn. It is for one goroutine at a time.
type Line interface {
	// Reserve gives room for a message that Send then need not copy.
	Reserve(words int) ([]uint64, error)
	Send(message []uint64) error
	// Receive waits for a message, which is valid until the next Reserve or Send.
	Receive() ([]uint64, error)
}

func checkSize(words int) error {
	if words > maxMessage {
		return fmt.Errorf("a message may have at most 2 GiB, and this one has %.1f GiB", float64(words)/(1<<27))
	}
	return nil
}

func exchange(line Line, request []uint64) ([]uint64, error) {
	if err := line.Send(request); err != nil {
		return nil, err
	}
	return line.Receive()
}

// answer replies to requests until the line ends.
func answer(line Line, handle func(request []uint64) []uint64) error {
	for {
		request, err := line.Receive()
		if err != nil {
			return err
		}
		reply := handle(request)
		if err := checkSize(len(reply)); err != nil {
			reply = encodeError(err)
		}
		if err := line.Send(reply); err != nil {
			return err
		}
	}
}

// room is the reusable buffer of a Line that has no shared memory.
type room struct{ words []uint64 }

func (r *room) Reserve(words int) ([]uint64, error) {
	r.words = slices.Grow(r.words[:0], words)[:words]
	return r.words, nil
}

// directLine is a Line to a Server in the same process.
type directLine struct {
	room
	server *server
	reply  []uint64
}

func (l *directLine) Send(message []uint64) error {
	l.reply = l.server.handle(message)
	return nil
}

func (l *directLine) Receive() ([]uint64, error) { return l.reply, nil }

// stream is what the two ends of a gRPC stream have in common.
type stream interface {
	SendMsg(any) error
	RecvMsg(any) error
}

// streamLine is a Line over a gRPC stream.
type streamLine struct {
	room
	stream stream
}

func (l *streamLine) Send(message []uint64) error {
	if err := checkSize(len(message)); err != nil {
		return err
	}
	return l.stream.SendMsg(wrapperspb.Bytes(bytesOf(message)))
}

func (l *streamLine) Receive() ([]uint64, error) {
	var frame wrapperspb.BytesValue
	if err := l.stream.RecvMsg(&frame); err != nil {
		return nil, err
	}
	message, err := l.Reserve(len(frame.Value) / 8)
	copy(bytesOf(message), frame.Value)
	return message, err
}
