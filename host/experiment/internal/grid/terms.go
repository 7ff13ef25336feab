package grid

import (
	"slices"

	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/prox"
)

// shape is that of the weights.
func shape(t *fitting.Task) (rows, cols int) {
	switch {
	case t.Problem.Sum != nil:
		_, rows, cols = t.Problem.Sum.Shape()
		return rows, cols
	case t.Problem.Signal:
		return len(t.Data.Y) / t.Data.Outputs, t.Data.Outputs
	}
	_, rows = t.Data.X.Dims()
	return rows, t.Data.Outputs
}

func marginsARow(data solver.Data) int {
	if data.Task != nil {
		return 1
	}
	return data.Outputs
}

// terms lists all but the loss, with H2 as a last block.
func terms(t *fitting.Task) []problem.Block {
	blocks := slices.Clip(t.Problem.Blocks)
	if t.Problem.H2 != nil {
		blocks = append(blocks, onWeights(t, t.Problem.H2))
	}
	return blocks
}

func onWeights(t *fitting.Task, h prox.Function) problem.Block {
	rows, _ := shape(t)
	return problem.Block{H1: h, A1: linop.Scaled(-1, linop.Identity(rows)), A2: linop.Identity(rows)}
}

func isMultiple(op linop.Operator, want float64) bool {
	scale, ok := linop.Multiple(op)
	return ok && scale == want
}

// isPenalty reports a function of the weights' image, with no variable of its own.
func isPenalty(b problem.Block) bool { return isMultiple(b.A1, -1) && b.H1 != nil && b.F1 == nil }

// isDirect reports a function of the weights themselves.
func isDirect(b problem.Block) bool { return isPenalty(b) && isMultiple(b.A2, 1) && b.B == nil }

func sameShape(a, b *fitting.Task) bool {
	rowsA, colsA := shape(a)
	rowsB, colsB := shape(b)
	return rowsA == rowsB && colsA == colsB && slices.EqualFunc(terms(a), terms(b), func(x, y problem.Block) bool {
		heightX, widthX := x.A1.Dims()
		heightY, widthY := y.A1.Dims()
		return heightX == heightY && widthX == widthY
	})
}

// termValues gives each term's value at the point.
func termValues(t *fitting.Task, at solver.Point) []float64 {
	_, cols := shape(t)
	var values []float64
	offset := 0
	for _, b := range terms(t) {
		_, width := b.A1.Dims()
		x := make([]float64, width*cols)
		if isMultiple(b.A1, -1) {
			b.A2.Apply(x, at.Weights, cols)
			if b.B != nil {
				kernel.Axpy(-1, b.B, x)
			}
		} else {
			copy(x, at.X1[offset:])
		}
		offset += len(x)
		value := 0.0
		if b.H1 != nil {
			value = b.H1.Value(x, cols)
		}
		if b.F1 != nil {
			value += b.F1.Eval(make([]float64, len(x)), x, cols)
		}
		values = append(values, value)
	}
	return values
}

// growth is how much more the terms of high come to than those of low, which has the same shape.
func growth(high, low *fitting.Task, at solver.Point) float64 {
	more := termValues(high, at)
	kernel.Axpy(-1, termValues(low, at), more)
	return kernel.Sum(more)
}

// varied sums the terms of high that differ from those of low.
func varied(high, low *fitting.Task, at solver.Point) float64 {
	total, lows := 0.0, termValues(low, at)
	for i, value := range termValues(high, at) {
		if value != lows[i] {
			total += value
		}
	}
	return total
}
