package table

import (
	"context"
	"errors"
	"slices"

	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/kernel"
)

// resources are the open files and mappings of a load, and then of a mapped table.
type resources struct {
	release  []func() error
	mappings []*array.Mapping // those that are still read
}

func (r *resources) add(release func() error) { r.release = append(r.release, release) }

func (r *resources) close() error {
	var errs []error
	for _, release := range slices.Backward(r.release) {
		errs = append(errs, release())
	}
	*r = resources{}
	return errors.Join(errs...)
}

// finish closes what a load still holds. That a mapped file has changed replaces the load's own error.
func (r *resources) finish(err *error) {
	if closing := r.close(); errors.Is(closing, array.ErrChanged) {
		*err = closing
	}
}

// CheckFiles fails if a file that the table maps has been written to. The table may be nil.
func (t *Table) CheckFiles() error {
	if t == nil {
		return nil
	}
	for _, mapping := range t.held.mappings {
		if err := mapping.Check(); err != nil {
			return err
		}
	}
	return nil
}

// mapTable makes a table of a matrix that lies in its file. A share is consecutive rows, so that
// a rank reads only its own part of the file.
func (r request) mapTable(ctx context.Context, in *reader) (*Table, error) {
	t := newTable(in)
	t.Rows, _ = in.view.Dims()
	if err := r.finishCells(ctx, t, in); err != nil {
		return nil, err
	}
	if err := r.keepRows(t); err != nil {
		return nil, err
	}
	from, to := t.Rows*r.Share.Rank/r.Share.Ranks, t.Rows*(r.Share.Rank+1)/r.Share.Ranks
	var err error
	switch x := in.view.(type) {
	case *kernel.Dense:
		x.Rows, x.Data = to-from, x.Data[from*x.Cols:to*x.Cols]
		err = checkValues(ctx, in, x.Data, from, x.Cols)
	case *kernel.Dense32:
		x.Rows, x.Data = to-from, x.Data[from*x.Cols:to*x.Cols]
		err = checkValues(ctx, in, x.Data, from, x.Cols)
	case *kernel.CSR:
		narrowSparse(x, from, to)
		err = checkIndices(t.Name, x)
	}
	if err != nil {
		return nil, err
	}
	t.X, t.Mapped, t.borrowed = in.view, true, true
	t.held, *r.held = *r.held, resources{}
	if r.Share.Ranks == 1 {
		return t, nil
	}
	return t, t.takeShare(r.Share, kernel.RowNumbers(to)[from:])
}

func checkValues[T float32 | float64](ctx context.Context, in *reader, data []T, firstRow, cols int) error {
	const step = 1 << 22
	for at := 0; at < len(data) && !in.converted && ctx.Err() == nil; at += step {
		if k := firstNotFinite(data[at:min(at+step, len(data))]); k >= 0 {
			return notFinite(in.name, firstRow+(at+k)/cols, (at+k)%cols, float64(data[at+k]))
		}
	}
	return ctx.Err()
}

func narrowSparse(x *kernel.CSR, from, to int) {
	first, end := x.Start[from], x.Start[to]
	x.Rows, x.Start, x.Index, x.Value = to-from, x.Start[from:to+1], x.Index[first:end], x.Value[first:end]
	if first > 0 {
		x.Start = slices.Clone(x.Start)
		for i := range x.Start {
			x.Start[i] -= first
		}
	}
}
