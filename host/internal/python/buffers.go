package python

import (
	"slices"
	"sync"
)

// buffers keeps the payloads' memory for the next message, since fresh pages cost as much as the copy
// into them. A grid search sends much the same data again and again.
type buffers struct {
	mu    sync.Mutex
	spare [][]byte
}

// get gives a payload whose bytes are aligned for any entry.
func (b *buffers) get(size int) (*payload, error) {
	const hugePage = 2 << 20
	buffer := b.take(size)
	if buffer == nil {
		b.freeAll()
		var err error
		if buffer, err = allocate((size/hugePage + 1) * hugePage); err != nil {
			return nil, err
		}
	}
	return &payload{bytes: buffer[:size], release: func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.spare = append(b.spare, buffer)
	}}, nil
}

func (b *buffers) take(size int) (buffer []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := slices.IndexFunc(b.spare, func(spare []byte) bool { return len(spare) >= size }); i >= 0 {
		buffer = b.spare[i]
		b.spare = slices.Delete(b.spare, i, i+1)
	}
	return buffer
}

// freeAll frees those that are not in use.
func (b *buffers) freeAll() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, buffer := range b.spare {
		free(buffer)
	}
	b.spare = nil
}
