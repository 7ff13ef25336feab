package table

import (
	"context"
	"os"
	"slices"

	"github.com/admmhost/admmhost/host/internal/format"
	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/stream"
)

func (r request) openNPY(f *stream.File) (*reader, error) {
	a, err := format.OpenNPY(f.Name, f.Reader, f.Plain, r.held.add)
	if err != nil {
		return nil, err
	}
	in, err := r.openDense(formatNPY, a)
	if err != nil || f.Plain == nil || len(in.layout.others) > 0 {
		return in, err
	}
	in.view, err = r.mapDense(a, f.Plain)
	return in, err
}

// openDense reads an array of numbers or, as a file of labels, one of strings.
func (r request) openDense(format string, a *array.Array) (*reader, error) {
	if !a.IsText() || !r.labelsOnly {
		return r.openMatrix(format, arrayRows(a))
	}
	return &reader{format: format, each: noBlocks, complete: func(t *Table) (err error) {
		t.Rows, _ = a.Dims()
		t.cells.targets, err = readColumns(a)
		t.Schema.Targets = numberedNames("y", len(t.cells.targets))
		return err
	}}, nil
}

func noBlocks(context.Context, func(*block) error) error { return nil }

// mapDense returns the array as it lies in its file, or nil if the kernels cannot read it so.
func (r request) mapDense(a *array.Array, plain *os.File) (kernel.Matrix, error) {
	rows, cols := a.Dims()
	switch {
	case array.Mappable[float64](a):
		data, err := mapItems[float64](a, plain, r.held)
		return &kernel.Dense{Rows: rows, Cols: cols, Data: data}, err
	case array.Mappable[float32](a):
		data, err := mapItems[float32](a, plain, r.held)
		return &kernel.Dense32{Rows: rows, Cols: cols, Data: data}, err
	}
	return nil, nil
}

func mapItems[T array.Stored](a *array.Array, plain *os.File, held *resources) ([]T, error) {
	items, mapping, err := array.Map[T](a, plain)
	if err == nil {
		held.add(mapping.Close)
		held.mappings = append(held.mappings, mapping)
	}
	return items, err
}

// readColumns reads an array of targets, weights or task ids.
func readColumns(a *array.Array) ([]column, error) {
	rows, cols := a.Dims()
	if cols < 1 || cols > MaxClasses || a.IsText() && cols > 1 {
		return nil, fault.Input("%s has the shape %v; it must have one label for each row, or 1 to %d numbers", a.Name, a.Shape, MaxClasses)
	}
	if !a.IsText() {
		values, err := format.ReadNumbers(a)
		if k := slices.IndexFunc(values, isInfinite); k >= 0 {
			err = notFinite(a.Name, k/cols, k%cols, values[k])
		}
		columns := splitColumns(values, cols)
		for j := range columns {
			columns[j].markNaNs(a.Name, "the value", 0)
		}
		return columns, err
	}
	var labels []string
	for range rows {
		text, err := a.Text()
		if err != nil {
			return nil, err
		}
		labels = append(labels, text)
	}
	return []column{textColumn(a.Name, labels, format.IsMissing)}, a.End()
}
