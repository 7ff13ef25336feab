package datafit

import (
	"math"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// plainGram is the upper triangle on some features, straight from the rows.
func (m *naive) plainGram(features []int32) []float64 {
	size := len(features)
	h := make([]float64, size*size)
	for i, row := range m.rows {
		part := kernel.Gather(row, features)
		for a := range size {
			kernel.Axpy(m.weight[i]*part[a]/kernel.Sum(m.weight), part, h[a*size:])
		}
	}
	return h
}

func TestAnExtendedGramMatrixIsTheWholeOne(t *testing.T) {
	for _, single := range []bool{false, true} {
		f, m, _ := newModel(loss.Squared(), 1, 600, 200, false)
		var last Estimate
		for k, without := range []int32{5, 7, 9} {
			set := slices.DeleteFunc(kernel.RowNumbers(201), func(j int32) bool { return j%without == 1 })
			work := last.Work
			if last = f.Dense(Request{Set: set, Single: single, Old: last.H}); last.Single != single || k == 1 && !(last.Work < work) {
				t.Fatalf("set %d: rounded is %v, and the work %g after %g", k, last.Single, last.Work, work)
			}
			tol := map[bool]float64{false: 1e-11, true: 2e-4}[single]
			near(t, "Gram", last.H.(*hessian.Dense).Blocks[0].H, m.plainGram(set), tol)
		}
	}
}

func TestTheFloorLiesJustBelowTheHessian(t *testing.T) {
	for _, single := range []bool{false, true} {
		f, m, r := newModel(loss.Squared(), 1, 1500, 200, false)
		all := kernel.RowNumbers(len(r))
		if f.Floor() != nil {
			t.Fatal("a floor without a Gram matrix")
		}
		f.Dense(Request{Set: all, Single: single})
		h, solved := m.plainGram(all), slices.Clone(r)
		kernel.Cholesky(h, len(r), nil)
		kernel.CholeskySolve(h, len(r), solved, 1)
		if got, want := f.Floor().Gain(r, 0, f.Sizes.Magnitudes(), math.Inf(1)), kernel.Dot(r, solved)/2; !(want < got && got < 1.2*want) {
			t.Errorf("rounded %v: the gain is at most %g, and truly %g", single, got, want)
		}

		x := *f.Source.X.(*kernel.Dense)
		for i := range x.Rows { // a total beside its parts
			x.Data[i*x.Cols] = x.Data[i*x.Cols+1] + x.Data[i*x.Cols+2]
		}
		f = NewLinear(NewDataset(matrix.New(f.Source, nil)), loss.Squared())
		if f.Dense(Request{Set: all, Single: single}); f.Floor() != nil {
			t.Errorf("rounded %v: dependent columns have a floor", single)
		}
	}
}
