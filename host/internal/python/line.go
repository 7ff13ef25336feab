package python

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"sync"
)

// line carries messages over two pipes. A message is two little-endian 64-bit lengths, then that much
// JSON, then that much payload, in which lie the arrays that the JSON refers to.
type line struct {
	in  io.Reader
	out io.Writer

	buffers buffers
	sending sync.Mutex
}

const prefixSize = 16

// receive decodes the next message. Release its payload once its arrays are no longer used.
func (l *line) receive(message any) (*payload, error) {
	var prefix [prefixSize]byte
	if _, err := io.ReadFull(l.in, prefix[:]); err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if _, err := io.CopyN(&text, l.in, int64(binary.LittleEndian.Uint64(prefix[:]))); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(&text)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(message); err != nil {
		return nil, fmt.Errorf("the message is not from this admmhost's own Python package: %w", err)
	}
	p, err := l.buffers.get(int(binary.LittleEndian.Uint64(prefix[8:])))
	if err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(l.in, p.bytes); err != nil {
		p.release()
		return nil, err
	}
	return p, nil
}

func (l *line) send(message any, arrays attachments) error {
	const gathered = 1 << 16 // a message up to this size takes one write, and so wakes Python once
	text, err := json.Marshal(message)
	if err != nil {
		return err
	}
	pending := binary.LittleEndian.AppendUint64(nil, uint64(len(text)))
	pending = append(binary.LittleEndian.AppendUint64(pending, uint64(arrays.size())), text...)
	for len(arrays) > 0 && len(pending)+len(arrays[0]) <= gathered {
		pending, arrays = append(pending, arrays[0]...), arrays[1:]
	}
	l.sending.Lock()
	defer l.sending.Unlock()
	for _, part := range append(attachments{pending}, arrays...) {
		if _, err := l.out.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// Write has Python print the text on its standard error, which a notebook shows.
func (l *line) Write(text []byte) (int, error) {
	return len(text), l.send(struct {
		Print string `json:"print"`
	}{string(text)}, nil)
}
