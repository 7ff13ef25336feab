package table

import (
	"runtime/debug"

	"github.com/admmhost/admmhost/host/internal/memory"
	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/kernel"
)

// isDense says whether a matrix is stored in full. Below a third, sparse products are the faster.
func isDense(nonzeros, rows, cols int) bool { return 3*nonzeros > rows*cols }

// builder stores one share of a file's rows. It takes the form that suits the first rows, so
// that a matrix is rarely held twice.
type builder struct {
	name  string
	share Share
	// seen and nonzeros count over all shares, so that every rank chooses the same form.
	seen, nonzeros int

	rows, cols int
	dense      bool
	value      []float64 // every entry when dense
	index      []int32
	start      []int
}

func newBuilder(name string, share Share) *builder {
	return &builder{name: name, share: share, start: []int{0}}
}

func (m *builder) add(b *block) error {
	first := (m.share.Rank + m.share.Ranks - m.seen%m.share.Ranks) % m.share.Ranks
	m.seen, m.nonzeros = m.seen+len(b.ends), m.nonzeros+len(b.index)
	if m.share.Ranks > 1 {
		b.keepEvery(first, m.share.Ranks)
	}
	m.chooseForm(b.width)
	size := 8*(len(m.value)+m.seen) + 4*len(m.index)
	if size > 256<<20 && b.done > 0 { // enough to judge the rest by
		size = int(min(float64(size)/b.done, 1<<60))
	}
	if err := memory.CheckFits(m.name, "the matrix", size); err != nil {
		return err
	}
	m.rows += len(b.ends)
	if m.dense {
		old, more := len(m.value), len(b.ends)*m.cols
		m.value = reserve(m.value, more, b.done)[:old+more]
		scatter(m.value[old:], m.cols, b, 0, b.ends)
		return nil
	}
	m.start = reserve(m.start, len(b.ends), b.done)
	for _, end := range b.ends {
		m.start = append(m.start, len(m.index)+end)
	}
	m.index = append(reserve(m.index, len(b.index), b.done), b.index...)
	m.value = append(reserve(m.value, len(b.value), b.done), b.value...)
	return nil
}

// chooseForm readies the storage for a block of the given width, whose entries have been counted.
// The margin keeps a file near the threshold from changing form again and again.
func (m *builder) chooseForm(width int) {
	const cheapToCopy = 1 << 20
	wider := width > m.cols
	if m.dense && (wider || !isDense(2*m.nonzeros, m.seen, m.cols)) {
		m.toSparse()
	}
	m.cols = max(m.cols, width)
	if !m.dense && len(m.value) < cheapToCopy && isDense(m.nonzeros, m.seen, m.cols) {
		m.toDense()
	}
}

func (m *builder) toDense() {
	full := make([]float64, m.rows*m.cols)
	scatter(full, m.cols, &block{index: m.index, value: m.value}, 0, m.start[1:])
	m.dense, m.value, m.index, m.start = true, full, nil, []int{0}
}

// scatter writes some of a block's rows, whose entries start at from, into rows of zeros.
func scatter[T float32 | float64](dst []T, cols int, b *block, from int, ends []int) {
	for i, to := range ends {
		row, value := dst[i*cols:][:cols], b.value[from:to]
		for k, j := range b.index[from:to] {
			row[j] = T(value[k])
		}
		from = to
	}
}

// reserve makes room for more items, and for those that the rest of the file should bring. Room
// that stays unused is never touched, and so takes no memory.
func reserve[T array.Stored](s []T, more int, done float64) []T {
	need := len(s) + more
	if need <= cap(s) {
		return s
	}
	room := 2 * need
	switch expected := 1.25 * float64(need) / done; {
	case done == 1:
		room = need
	case 0 < done && done < 1.0/256:
		room = 8 * need // too early to trust, and cheap to outgrow
	case 8*expected < float64(memory.Limit()):
		room = int(expected)
	}
	grown := append(make([]T, 0, room), s...)
	if len(s) > 1<<20 {
		debug.FreeOSMemory() // the arrays outgrown before, which would otherwise add up
	}
	return grown
}

func (m *builder) shift() error {
	if m.dense {
		m.toSparse()
	}
	for k := range m.index {
		m.index[k]++
	}
	m.cols++
	return nil
}

// toSparse drops the zeros in place.
func (m *builder) toSparse() {
	m.index = make([]int32, 0, min(m.nonzeros, len(m.value)))
	for i := range m.rows {
		for j, v := range m.value[i*m.cols:][:m.cols] {
			if v != 0 {
				m.value[len(m.index)] = v
				m.index = append(m.index, int32(j))
			}
		}
		m.start = append(m.start, len(m.index))
	}
	m.dense, m.value = false, m.value[:len(m.index)]
}

// finish returns the matrix in the form that suits all of it, or nil if it has no columns.
func (m *builder) finish(cols int) (kernel.Matrix, error) {
	if cols == 0 {
		return nil, nil
	}
	dense := isDense(m.nonzeros, m.seen, cols)
	if m.dense && (!dense || cols != m.cols) {
		m.toSparse()
	}
	if !dense {
		return &kernel.CSR{Rows: m.rows, Cols: cols, Start: m.start, Index: m.index, Value: m.value}, nil
	}
	if !m.dense {
		if err := memory.CheckFits(m.name, "the matrix", 8*m.rows*cols+12*len(m.index)); err != nil {
			return nil, err
		}
		m.cols = cols
		m.toDense()
	}
	return &kernel.Dense{Rows: m.rows, Cols: cols, Data: m.value}, nil
}
