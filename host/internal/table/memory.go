package table

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Memory is a data set that the caller holds. It is never changed, and may be used without a copy,
// so the caller must not change it while the table is in use.
type Memory struct {
	// X or Sparse holds the features, a sample a row. With neither, the targets are a signal.
	// X is any gonum matrix; a *Dense32 or a *CSC is used without a copy.
	X      mat.Matrix
	Sparse *Sparse
	// Levels makes columns categorical, by their number from 0. Such a column holds each row's place
	// among its levels, from 0, or -1 for a missing value. In any column of numbers, NaN is missing.
	Levels map[int][]string
	// Y holds the targets, row-major if there are several a row; or Labels holds one a row as text.
	// Empty text is missing.
	Y      []float64
	Labels []string
	// Weights, Offsets, Tasks and Split hold one a row, and Names one a feature. Each may be nil.
	// Offsets stands for the column of data.offset, and Split for that of cv.column.
	Weights, Offsets []float64
	Tasks, Split     []string
	Names            []string
}

const memoryName = "the data"

// FromMemory is FromMemoryWith the default options.
func FromMemory(m Memory, schema *Schema) (*Table, error) {
	return FromMemoryWith(m, schema, Options{})
}

// FromMemoryWith checks the caller's data and makes a table of it. With a schema it is data to predict
// from, whose features are matched by position. Of the options it reads Categorical, Missing and KeepIDs.
func FromMemoryWith(m Memory, schema *Schema, opts Options) (*Table, error) {
	r, err := newRequest(Source{Path: memoryName, Schema: schema, Predicting: schema != nil}, opts)
	if err != nil {
		return nil, err
	}
	r.survey.typed, r.survey.hasText = true, len(m.Levels) > 0
	in := &reader{name: memoryName, format: formatMemory, layout: layout{names: m.Names}, complete: m.addCells}
	r.watchIDs(in.layout)
	recodes := r.mayRecode(in) || r.survey.hasText
	given := &Table{Rows: max(len(m.Y), len(m.Labels))}
	if err := given.setMatrix(m, recodes); err != nil {
		return nil, err
	}
	in.layout.features = given.Schema.Features
	ids, err := r.matchMemory(m, in.layout.features)
	if err != nil {
		return nil, err
	}
	var t *Table
	if given.X != nil && (recodes || ids != nil) {
		in.each = m.sourceRows(given.X, ids, r.survey)
		t, err = r.build(context.Background(), in, r.Share)
	} else {
		t = newTable(in)
		t.Rows, t.X, t.borrowed = given.Rows, given.X, given.borrowed
		if err = r.finishCells(context.Background(), t, in); err == nil && (t.X == nil || schema != nil) {
			err = r.setAside(t, nil, nil)
		}
	}
	if err != nil || schema == nil {
		return t, err
	}
	return t, t.adopt(*schema)
}

func (t *Table) setMatrix(m Memory, gaps bool) error {
	var source rowSource
	own, isOwn := m.X.(interface {
		borrow(gaps bool) (kernel.Matrix, error)
	})
	switch dense, ok := m.X.(*mat.Dense); {
	case ok && dense == nil:
		return fault.Input("%s has a nil *mat.Dense as X", memoryName)
	case m.X != nil && m.Sparse != nil:
		return fault.Input("%s has both X and Sparse; give one", memoryName)
	case m.Sparse != nil:
		x := kernel.CSR(*m.Sparse)
		if err := cmp.Or(checkStarts(memoryName, &x), checkIndices(memoryName, &x)); err != nil {
			return err
		}
		source = matrixRows(memoryName, &x)
		if !isDense(len(x.Value), x.Rows, x.Cols) && isCanonical(&x) && firstNotFinite(x.Value) < 0 {
			t.X = &x
		}
	case isOwn:
		var err error
		if t.X, err = own.borrow(gaps); err != nil {
			return err
		}
		source.rows, source.cols = t.X.Dims()
	case m.X != nil:
		source = gonumRows(m.X)
		t.X = borrowDense(m.X)
	default:
		return nil
	}
	if source.rows > maxRows || source.cols > MaxFeatures {
		return fault.Input("%s is %d by %d; the limits are %d and %d", memoryName, source.rows, source.cols, maxRows, MaxFeatures)
	}
	t.Rows, t.Schema.Features = source.rows, source.cols
	if t.borrowed = t.X != nil; t.borrowed {
		return nil
	}
	source.gaps = gaps
	rows := newBuilder(memoryName, Share{Ranks: 1})
	err := source.reader(formatMemory, layout{}, source.cols).each(context.Background(), rows.add)
	if err == nil {
		t.X, err = rows.finish(source.cols)
	}
	return err
}

func gonumRows(x mat.Matrix) rowSource {
	rows, cols := x.Dims()
	var scratch []float64
	return rowSource{name: memoryName, rows: rows, cols: cols, row: func(b *block, i int) error {
		scratch = mat.Row(scratch, i, x)
		b.addDense(0, scratch)
		return nil
	}}
}

// matrixRows reads a matrix whose sparse rows may be out of order, or hold zeros.
func matrixRows(name string, x kernel.Matrix) rowSource {
	rows, cols := x.Dims()
	var scratch []float64
	_, sparse := x.(*kernel.CSR)
	if !sparse {
		scratch = make([]float64, cols)
	}
	return rowSource{name: name, rows: rows, cols: cols, sparse: sparse, row: func(b *block, i int) error {
		index, values := x.Row(i, scratch)
		if !sparse {
			b.addDense(0, values)
			return nil
		}
		for k, j := range index {
			b.add(j, values[k])
		}
		return b.orderRow(name, i)
	}}
}
