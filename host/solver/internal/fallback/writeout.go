package fallback

import (
	"cmp"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/certify"
	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/explicit"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// writtenOut is an instance without h2 as an explicit problem. Its variable is the intercept, the
// weights in the user's units, and the x1 of each general block. The intercept comes first so that
// a factor keeps it, and drops a constant column.
type writtenOut struct {
	in *instance.Instance
	*explicit.Problem
	place []int32 // of each entry of x2
	units []float64
	// For each block: the rows of the image with its multiplier and with its x1, and the
	// variables that are its x1, if any are.
	duals, arguments, own []instance.Span
}

// writeOut returns nil if an operator is too large for that.
func writeOut(in *instance.Instance) *writtenOut {
	w := &writtenOut{in: in, Problem: &explicit.Problem{A: &kernel.CSR{Cols: in.Size}, Size: cmp.Or(in.AtZero, 1)}}
	w.units, w.place = slices.Repeat([]float64{1}, in.Size), kernel.RowNumbers(in.Size)
	if in.Linear != nil && in.Linear.Width == in.Cols {
		scale := in.Linear.Source.Scale
		for i := range in.Size {
			if w.place[i] = int32((i + in.Size - in.Weights) % in.Size); i < in.Weights && scale != nil {
				w.units[i] = cmp.Or(scale[i/in.Cols], 1)
			}
		}
	}
	w.Intercepts = int(w.place[0])
	w.Margin = w.addSum()
	w.Scale = make([]float64, in.Size)
	for i, square := range in.Diagonal() {
		w.Scale[w.place[i]] = w.Margin * w.units[i] / math.Sqrt(square)
	}
	for i := range in.Blocks {
		if !w.addBlock(&in.Blocks[i]) {
			return nil
		}
	}
	return w
}

// addSum returns the size to expect of a margin.
func (w *writtenOut) addSum() float64 {
	if w.in.HasNoLoss() {
		return math.Sqrt(w.Size)
	}
	if w.in.Linear == nil {
		w.addRows(linop.Identity(w.in.Size/w.in.Cols).Entries(), nil, 0)
		w.Append(explicit.Term{Cols: w.in.Cols, Smooth: w.in.Fit.(*datafit.General).Mean}, nil)
		return math.Sqrt(w.Size)
	}
	w.in.Linear.WriteOut(w.Problem, w.place)
	if traits := w.in.Loss.Traits(); traits.Targets != loss.Numbers || traits.Link == loss.LogLink || traits.Link == loss.LogitLink || certify.HasAsymptote(&w.Terms[0]) {
		return 1
	}
	targets := slices.Clone(w.Terms[0].Y)
	kernel.Axpy(1, w.B, targets)
	targets = slices.DeleteFunc(targets, math.IsNaN) // a matrix may have gaps
	return cmp.Or(slices.Max(targets)-slices.Min(targets), kernel.MaxAbs(targets), 1) / 4
}

// addRows appends the rows of ofWeights·w + ofX1·x1, where either may be nil, and x1 starts at the
// given column.
func (w *writtenOut) addRows(ofWeights, ofX1 *kernel.CSR, x1 int) {
	cols := w.in.Cols
	for row := range cmp.Or(ofWeights, ofX1).Rows * cols {
		if ofWeights != nil {
			index, values := ofWeights.Row(row/cols, nil)
			for k, j := range index {
				i := int(j)*cols + row%cols
				w.A.Put(int(w.place[i]), values[k]/w.units[i])
			}
		}
		if ofX1 != nil {
			index, values := ofX1.Row(row/cols, nil)
			for k, j := range index {
				w.A.Put(x1+int(j)*cols+row%cols, values[k])
			}
		}
		w.A.EndRow()
	}
}

func (w *writtenOut) addBlock(b *instance.Block) bool {
	cols, a2 := w.in.Cols, cmp.Or(b.Entries, instance.EntriesOf(b.A2))
	if a2 == nil {
		return false
	}
	first, size := w.A.Rows, b.X1.Len()
	argument, offset, own := func() { w.addRows(a2, nil, 0) }, b.B, instance.Span{}
	if !b.Penalty {
		a1 := instance.EntriesOf(b.A1)
		if a1 == nil {
			return false
		}
		own, w.A.Cols = instance.Span{From: w.A.Cols, To: w.A.Cols + size}, w.A.Cols+size
		typical := cmp.Or(b.A2.Norm(), 1) / cmp.Or(b.A1.Norm(), 1) * kernel.Sum(w.Scale) / float64(len(w.Scale))
		w.Scale = append(w.Scale, slices.Repeat([]float64{typical}, size)...)
		w.addRows(a2, a1, own.From)
		w.Append(explicit.Term{Cols: cols, Penalty: prox.Box(0, 0).Function}, b.B)
		argument, offset = func() { w.addRows(nil, linop.Identity(size/cols).Entries(), own.From) }, nil
	}
	w.duals, w.own = append(w.duals, instance.Span{From: first, To: first + b.Dual.Len()}), append(w.own, own)
	w.arguments = append(w.arguments, instance.Span{From: w.A.Rows, To: w.A.Rows + size})
	argument()
	w.Append(explicit.Term{Cols: cols, Penalty: cmp.Or(b.H1, prox.L1(0).Function)}, offset)
	if b.F1 != nil {
		argument()
		w.Append(explicit.Term{Cols: cols, Smooth: func(gradient, a []float64) float64 { return b.F1.Eval(gradient, a, cols) }}, offset)
	}
	return true
}

// variable returns the iterate as the user will have it.
func (w *writtenOut) variable(it instance.Iterate) []float64 {
	x, x2 := make([]float64, w.A.Cols), slices.Clone(it.X2)
	if in := w.in; in.Size > in.Weights {
		in.Linear.MoveIntercept(x2[in.Weights:], x2[:in.Weights], -1)
		in.CentreIntercept(x2[in.Weights:])
	}
	for i, entry := range x2 {
		x[w.place[i]] = entry * w.units[i]
	}
	for j, b := range w.in.Blocks {
		copy(w.own[j].Of(x), b.X1.Of(it.X1))
	}
	return x
}

// x2 returns the weights and intercept in a variable.
func (w *writtenOut) x2(x []float64) []float64 {
	in, x2 := w.in, make([]float64, w.in.Size)
	for i := range x2 {
		x2[i] = x[w.place[i]] / w.units[i]
	}
	if in.Size > in.Weights {
		in.Linear.MoveIntercept(x2[in.Weights:], x2[:in.Weights], 1)
	}
	return x2
}

// objective evaluates the iterate with no rounding in its margins.
func (w *writtenOut) objective(it instance.Iterate) (total float64) {
	image := make([]float64, w.A.Rows)
	w.Image(image, explicit.NewVector(w.variable(it)))
	for i := range w.Terms {
		total += w.Terms[i].Value(w.Terms[i].Of(image))
	}
	return total
}

// rounding is what it can cost an objective of 0 that the weights are held in float64.
func (w *writtenOut) rounding(it instance.Iterate) (total float64) {
	errors := w.A.Magnitudes(w.variable(it), 1)
	for i := range errors {
		errors[i] *= 0x1p-52 * float64(1-2*(i%2))
	}
	for _, t := range w.Terms {
		if t.Penalty != nil || t.Loss != nil && t.Loss.Traits().Residual {
			total += t.Value(t.Of(errors)) - t.Value(make([]float64, t.To-t.From))
		}
	}
	return total
}
