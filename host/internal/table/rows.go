package table

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/internal/format"
	"github.com/admmhost/admmhost/host/internal/memory"
	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

// blockEntries is about how many entries of a matrix make a block.
const blockEntries = 1 << 15

// rowSource is a matrix that is read a row at a time.
type rowSource struct {
	name       string
	rows, cols int
	sparse     bool
	// channels is the length of an array's third axis, or 0.
	channels int
	// gaps lets NaN pass, as a missing cell.
	gaps bool
	// checked says that no value need be looked at.
	checked bool
	// row adds row i to the block. The rows are asked for in order.
	row func(b *block, i int) error
	// end, if set, checks the file after its last row.
	end func() error
}

// openMatrix gives the columns of a bare matrix their roles.
func (r request) openMatrix(format string, m rowSource) (*reader, error) {
	if m.rows > maxRows {
		return nil, fault.Input("%s has %d rows; the limit is %d", m.name, m.rows, maxRows)
	}
	if m.cols == 0 {
		return nil, fault.Input("%s has no columns", m.name)
	}
	l, err := r.arrange(heading{file: m.name, width: m.cols, sparse: m.sparse})
	if err != nil {
		return nil, err
	}
	if err := memory.CheckFits(m.name, "the targets", 8*m.rows*len(withRole(l.others, RoleTarget))); err != nil {
		return nil, err
	}
	m.gaps = true
	return m.reader(format, l, r.featureLimit()), nil
}

func (m rowSource) reader(format string, l layout, limit int) *reader {
	each := func(ctx context.Context, emit func(*block) error) error {
		b := &block{cells: newCells(l.others)}
		for i := 0; i < m.rows; {
			b.reset()
			for ; i < m.rows && len(b.index)+len(b.ends) < blockEntries; i++ {
				if err := m.row(b, i); err != nil {
					return err
				}
				b.endRow()
			}
			b.width, b.done = m.cols, float64(i)/float64(m.rows)
			if err := cmp.Or(ctx.Err(), m.checkFinite(b, i-len(b.ends))); err != nil {
				return err
			}
			if err := emit(b); err != nil {
				return err
			}
		}
		if m.end != nil {
			return m.end()
		}
		return nil
	}
	return &reader{format: format, layout: l, numbering: newNumbering(1, 1, l.others, limit), each: each, channels: m.channels}
}

func (m rowSource) checkFinite(b *block, firstRow int) error {
	if m.checked {
		return nil
	}
	k := firstNotFinite(b.value)
	if b.hasNaN = k >= 0; b.hasNaN && m.gaps {
		k = slices.IndexFunc(b.value, isInfinite)
	}
	if k < 0 {
		return nil
	}
	i, _ := slices.BinarySearch(b.ends, k+1)
	return notFinite(m.name, firstRow+i, int(b.index[k]), b.value[k])
}

func isInfinite(v float64) bool { return math.IsInf(v, 0) }

// firstUnusable is firstNotFinite, but with gaps it passes over NaNs.
func firstUnusable[T float32 | float64](values []T, gaps bool) int {
	if gaps {
		return slices.IndexFunc(values, func(v T) bool { return isInfinite(float64(v)) })
	}
	return firstNotFinite(values)
}

func firstNotFinite[T float32 | float64](values []T) int {
	if doubles, ok := any(values).([]float64); ok && kernel.Finite(kernel.SumAbs(doubles)) {
		return -1 // several times faster than the search
	}
	for k, v := range values {
		if !(math.Abs(float64(v)) <= math.MaxFloat64) {
			return k
		}
	}
	return -1
}

func notFinite(name string, i, j int, v float64) error {
	remedy := "correct the infinite value, or remove the row"
	if math.IsNaN(v) {
		remedy = "fill it in, or set data.missing to drop or mean"
	}
	return fault.Input("%s: row %d, column %d is %g; %s", name, i+1, j+1, v, remedy)
}

// addDense adds values, which start at the given column, to the unfinished row.
func (b *block) addDense(first int, values []float64) {
	stored := len(b.index)
	index := slices.Grow(b.index, len(values))[:stored+len(values)]
	value := slices.Grow(b.value, len(values))[:len(index)]
	for j, v := range values {
		index[stored], value[stored] = int32(first+j), v
		if math.Float64bits(v)<<1 != 0 { // without a branch, unlike v != 0
			stored++
		}
	}
	b.index, b.value = index[:stored], value[:stored]
}

// arrayRows reads an array in C order, with all axes but the first as the features.
func arrayRows(a *array.Array) rowSource {
	rows, cols := a.Dims()
	numbers := format.Cursor{Array: a}
	channels := 0
	if len(a.Shape) == 3 {
		channels = a.Shape[2]
	}
	return rowSource{name: a.Name, rows: rows, cols: cols, channels: channels, end: a.End, row: func(b *block, _ int) error {
		for first := 0; first < cols; {
			part, err := numbers.Take(cols - first)
			if err != nil {
				return err
			}
			b.addDense(first, part)
			first += len(part)
		}
		return nil
	}}
}
