package table

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/admmhost/admmhost/internal/csr"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/stream"
)

// block is some consecutive rows on their way from a reader to storage, without their zeros.
type block struct {
	ends  []int // where each row's entries end
	index []int32
	value []float64
	cells cells
	// width is one more than the greatest index that the file wrote, even with a zero value.
	width int
	// fromZero says that a LIBSVM file wrote the index 0.
	fromZero bool
	// done is the part of the file read so far, or 0 if that is unknown.
	done float64
	last lastRow
	// passed counts the lines of a table that were skipped but may have been meant as rows.
	passed int
	// hasWords says that some values stand for words, and hasNaN that an array's own NaNs are among them.
	hasWords, hasNaN bool
	// broken and empty are rows that have no entries and made-up cells.
	broken []brokenRow
	empty  []int32
	// rowNames has one a row in a matrix whose file names them.
	rowNames []string
	// lineOf gives the line of a row in a text file.
	lineOf func(row int) int
}

func (b *block) reset() {
	b.ends, b.index, b.value = b.ends[:0], b.index[:0], b.value[:0]
	b.hasWords, b.hasNaN, b.broken, b.empty = false, false, b.broken[:0], b.empty[:0]
}

// place gives row i's line, or else its number from 1, with so many rows before the block.
func (b *block) place(i, before int) int {
	if b.lineOf != nil {
		return b.lineOf(i)
	}
	return before + i + 1
}

func (b *block) addWord(index int32, boxed float64) {
	b.index, b.value, b.hasWords = append(b.index, index), append(b.value, boxed), true
}

func (b *block) dropZeros() {
	from, stored := 0, 0
	for i, end := range b.ends {
		for k := from; k < end; k++ {
			if b.value[k] != 0 {
				b.index[stored], b.value[stored] = b.index[k], b.value[k]
				stored++
			}
		}
		from, b.ends[i] = end, stored
	}
	b.index, b.value = b.index[:stored], b.value[:stored]
}

func (b *block) add(index int32, value float64) {
	if value != 0 {
		b.index, b.value = append(b.index, index), append(b.value, value)
	}
}

func (b *block) endRow() { b.ends = append(b.ends, len(b.index)) }

// start returns where row i's entries start; i may be the unfinished row.
func (b *block) start(i int) int {
	if i == 0 {
		return 0
	}
	return b.ends[i-1]
}

// sortRow orders the entries of the unfinished row, and returns an index that it has twice, or -1.
func (b *block) sortRow() int32 {
	type entry struct {
		index int32
		value float64
	}
	start := b.start(len(b.ends))
	entries := make([]entry, len(b.index)-start)
	for k := range entries {
		entries[k] = entry{b.index[start+k], b.value[start+k]}
	}
	slices.SortFunc(entries, func(x, y entry) int { return cmp.Compare(x.index, y.index) })
	for k, e := range entries {
		if k > 0 && e.index == entries[k-1].index {
			return e.index
		}
		b.index[start+k], b.value[start+k] = e.index, e.value
	}
	return -1
}

// orderRow sorts the unfinished row, number i of its matrix, if it needs that.
func (b *block) orderRow(name string, i int) error {
	if !csr.IsRising(b.index[b.start(len(b.ends)):]) {
		if twice := b.sortRow(); twice >= 0 {
			return fault.Input("%s: row %d has column %d twice; sum the duplicates", name, i+1, twice+1)
		}
	}
	return nil
}

// keepEvery keeps row first and every step-th after it.
func (b *block) keepEvery(first, step int) {
	rows, stored := 0, 0
	for i := first; i < len(b.ends); i += step {
		from, to := b.start(i), b.ends[i]
		copy(b.index[stored:], b.index[from:to])
		stored += copy(b.value[stored:], b.value[from:to])
		b.ends[rows] = stored
		rows++
	}
	b.ends, b.index, b.value = b.ends[:rows], b.index[:stored], b.value[:stored]
}

// parser turns a chunk of text into a block, which it reuses.
type parser func(stream.Chunk) (*block, error)

// parseChunks runs a parser on each thread. The threads take turns to read and to emit, so blocks
// and errors come in the file's order.
func parseChunks(ctx context.Context, text *stream.Text, cut func([]byte) int, threads int, newParser func() parser, emit func(*block) error) error {
	var (
		reading  sync.Mutex
		previous = make(chan error, 1) // the outcome of all the chunks before the next
		result   error
		failed   sync.Once
		workers  sync.WaitGroup
	)
	previous <- nil
	work := func() {
		parse := sync.OnceValue(newParser) // most threads get no chunk of a small file
		var buf []byte
		for err := error(nil); err == nil; {
			var (
				chunk stream.Chunk
				rows  *block
			)
			reading.Lock()
			before, outcome := previous, make(chan error, 1)
			previous = outcome
			chunk, err = text.Next(buf, cut)
			reading.Unlock()
			if buf = chunk.Text; err == nil {
				rows, err = parse()(chunk)
			}
			if err = cmp.Or(<-before, ctx.Err(), err); err == nil {
				rows.done = chunk.Done
				err = emit(rows)
			}
			if err != nil {
				failed.Do(func() { result = err })
			}
			outcome <- err
		}
	}
	for range threads - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	if errors.Is(result, io.EOF) {
		return nil
	}
	return result
}
