package instance

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Point is a primal and dual point, in the units of the scaled columns.
type Point struct {
	Weights   []float64 // x2 without the intercept: features × outputs
	Intercept []float64 // one an output; zeros where none is fitted
	X1, Dual  []float64 // the blocks one after another; a start may leave them nil
}

// Enter turns a caller's start into an iterate, and reports whether its weights fit the problem.
// Parts that do not fit start afresh.
func (in *Instance) Enter(start *Point) (it Iterate, warm bool) { return in.EnterIn(Iterate{}, start) }

// EnterIn is Enter into the memory of an iterate that is no longer used, if that has the right sizes.
func (in *Instance) EnterIn(it Iterate, start *Point) (_ Iterate, warm bool) {
	it = in.NewIterateIn(it)
	if start == nil || len(start.Weights) != in.Weights {
		return it, false
	}
	copy(it.X2, start.Weights)
	copy(it.X2[in.Weights:], start.Intercept)
	if in.Linear != nil {
		in.Linear.MoveIntercept(it.X2[in.Weights:], start.Weights, 1)
	}
	for i := range in.Blocks {
		if b := &in.Blocks[i]; b.Penalty && (len(start.X1) != in.X1Size-in.added || b.X1.To > len(start.X1)) {
			in.Image(b.X1.Of(it.X1), b, it.X2)
		}
	}
	if len(start.X1) == in.X1Size-in.added {
		copy(it.X1, start.X1)
	}
	if len(start.Dual) == in.DualSize-in.added {
		copy(it.Dual, start.Dual)
	}
	return it, true
}

// Leave shows an iterate as a caller's point, which shares its memory.
func (in *Instance) Leave(it Iterate) Point {
	p := Point{
		Weights:   it.X2[:in.Weights],
		Intercept: make([]float64, in.Cols),
		X1:        it.X1[:in.X1Size-in.added],
		Dual:      it.Dual[:in.DualSize-in.added],
	}
	if in.Size > in.Weights {
		copy(p.Intercept, it.X2[in.Weights:])
		in.Linear.MoveIntercept(p.Intercept, p.Weights, -1)
		in.CentreIntercept(p.Intercept)
	}
	if in.Lift != nil {
		return in.Lift.lower(p)
	}
	return p
}

// CentreIntercept removes the shift common to all classes, which softmax cannot see.
func (in *Instance) CentreIntercept(intercept []float64) {
	if len(intercept) > 0 && in.Linear.Coupled {
		floats.AddConst(-kernel.Sum(intercept)/float64(len(intercept)), intercept)
	}
}

// RowsOf lists the rows of the user's weights among some rising entries of x2.
func (in *Instance) RowsOf(entries []int) (rows []int) {
	weights := in.Weights
	if in.Lift != nil {
		weights = in.Lift.original.Weights
	}
	for _, i := range entries {
		if i >= 0 && i < weights {
			rows = append(rows, i/in.Cols)
		}
	}
	return slices.Compact(rows)
}
