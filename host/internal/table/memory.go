package table

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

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
	// Y holds the targets, row-major if there are several a row; or Labels holds one a row as text.
	Y      []float64
	Labels []string
	// Weights, Offsets, Tasks and Split hold one a row, and Names one a feature. Each may be nil.
	// Offsets stands for the column of data.offset, and Split for that of cv.column.
	Weights, Offsets []float64
	Tasks, Split     []string
	Names            []string
}

const memoryName = "the data"

// FromMemory checks the caller's data and makes a table of it. With a schema it is test or prediction
// data, as in Source.Schema, whose features are matched by position.
func FromMemory(m Memory, schema *Schema) (*Table, error) {
	t := &Table{Name: memoryName, Rows: max(len(m.Y), len(m.Labels)), Schema: Schema{Format: formatMemory, IndexBase: 1, Names: m.Names}}
	if err := t.setMatrix(m); err != nil {
		return nil, err
	}
	if t.TotalRows = t.Rows; t.Rows == 0 {
		return nil, fault.Input("%s has no rows", memoryName)
	}
	if m.Names != nil && len(m.Names) != t.Schema.Features {
		return nil, fault.Input("%s has %d features and %d names", memoryName, t.Schema.Features, len(m.Names))
	}
	if err := t.takeCells(m); err != nil {
		return nil, err
	}
	if schema == nil {
		return t, nil
	}
	if t.Schema.Features != schema.Features {
		return nil, fault.Input("%s has %d features, and the training data had %d", memoryName, t.Schema.Features, schema.Features)
	}
	if m.Names != nil && schema.Names != nil && !slices.Equal(m.Names, schema.Names) {
		return nil, fault.Input("%s has the features %s, and the training data had %s", memoryName, fault.List(m.Names), fault.List(schema.Names))
	}
	return t, t.adopt(*schema)
}

func (t *Table) setMatrix(m Memory) error {
	var source rowSource
	own, isOwn := m.X.(interface{ borrow() (kernel.Matrix, error) })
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
		if t.X, err = own.borrow(); err != nil {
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

func (t *Table) takeCells(m Memory) error {
	wrong := func(n int) bool { return n != 0 && n != t.Rows }
	switch {
	case len(m.Y) > 0 && len(m.Labels) > 0:
		return fault.Input("%s has both Y and Labels; give one", memoryName)
	case len(m.Y)%t.Rows != 0 || wrong(len(m.Labels)) || wrong(len(m.Weights)) || wrong(len(m.Tasks)):
		return fault.Input("%s has %d rows, but %d targets, %d weights and %d tasks", memoryName, t.Rows, len(m.Y)+len(m.Labels), len(m.Weights), len(m.Tasks))
	case wrong(len(m.Offsets)) || wrong(len(m.Split)):
		return fault.Input("%s has %d rows, but %d offsets and %d values in Split", memoryName, t.Rows, len(m.Offsets), len(m.Split))
	case firstNotFinite(m.Offsets) >= 0:
		return fault.Input("%s: Offsets[%d] is not finite", memoryName, firstNotFinite(m.Offsets))
	case firstNotFinite(m.Y) >= 0:
		return fault.Input("%s: the target Y[%d] is not finite", memoryName, firstNotFinite(m.Y))
	case firstNotFinite(m.Weights) >= 0:
		return fault.Input("%s: Weights[%d] is not finite", memoryName, firstNotFinite(m.Weights))
	}
	t.cells.targets = splitColumns(m.Y, len(m.Y)/t.Rows)
	if len(m.Labels) > 0 {
		t.cells.targets = []column{textColumn(memoryName, m.Labels)}
	}
	t.Schema.Targets = numberedNames("y", len(t.cells.targets))
	if len(m.Tasks) > 0 {
		t.cells.task = new(textColumn(memoryName, m.Tasks))
	}
	if len(m.Weights) > 0 {
		t.cells.weights = &column{values: m.Weights}
	}
	if len(m.Offsets) > 0 {
		t.cells.offset = &column{values: m.Offsets}
		t.Schema.Others = []Column{{Name: string(RoleOffset), Number: besideMatrix, Role: RoleOffset}}
	}
	if len(m.Split) > 0 {
		t.cells.split = new(textColumn(memoryName, m.Split))
	}
	t.setCells(t.cells)
	return checkWeights(memoryName, t.Weights)
}

func splitColumns(values []float64, width int) []column {
	columns := make([]column, width)
	for j := range columns {
		columns[j].values = make([]float64, len(values)/width)
	}
	for i := range len(values) / max(width, 1) {
		for j, v := range values[i*width:][:width] {
			columns[j].values[i] = v
		}
	}
	return columns
}

func numberedNames(stem string, n int) []string {
	if n == 1 {
		return []string{stem}
	}
	var names []string
	for k := range n {
		names = append(names, stem+strconv.Itoa(k+1))
	}
	return names
}

func textColumn(name string, cells []string) column {
	var c column
	for i, text := range cells {
		if v, ok := labelValue(text); ok {
			c.addNumber(v, []byte(text))
			continue
		}
		if c.firstWord == "" {
			c.firstWord = name + ": row " + strconv.Itoa(i+1) + ": " + strconv.Quote(text)
		}
		c.addWord(math.NaN(), []byte(text))
	}
	return c
}
