package sdk_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/prox"
)

// inspect shows look the input of a run.
func inspect(t *testing.T, data host.Data, look func(in sdk.Input), settings ...string) {
	t.Helper()
	objective := sdk.Objective{Name: "inspect", Define: func(in sdk.Input) (sdk.Problem, error) {
		look(in)
		return sdk.MinimizeTerms(1, 1, prox.L1(1)), nil
	}}
	if _, err := host.Solve(t.Context(), objective, data, settings...); err != nil {
		t.Fatal(err)
	}
}

func entriesOf(op linop.Operator) *mat.Dense {
	rows, cols := op.Dims()
	identity, entries := mat.NewDense(cols, cols, nil), make([]float64, rows*cols)
	for j := range cols {
		identity.Set(j, j, 1)
	}
	op.Apply(entries, identity.RawMatrix().Data, cols)
	return mat.NewDense(rows, cols, entries)
}

func TestDesignHasTheRowsThatDataShows(t *testing.T) {
	dense := mat.NewDense(3, 2, []float64{1, 0, 0, 5, 4, 0})
	sparse := &host.Sparse{Rows: 3, Cols: 2, Start: []int{0, 1, 2, 3}, Index: []int32{0, 1, 0}, Value: []float64{1, 5, 4}}
	for _, data := range []host.Data{{X: dense, Y: []float64{1, 2, 3}}, {Sparse: sparse, Y: []float64{1, 2, 3}}} {
		for _, setting := range []string{"data.standardize=false", "data.standardize=true"} {
			inspect(t, data, func(in sdk.Input) {
				got := entriesOf(in.Data().Design())
				for i := range in.Rows {
					if want := in.Data().Row(i); !floats.EqualApprox(got.RawRowView(i), want, 1e-15) {
						t.Errorf("%T with %s: row %d is %v, want %v", data.X, setting, i, got.RawRowView(i), want)
					}
				}
			}, setting)
		}
	}
}

func TestAMatrixGivesItsMoments(t *testing.T) {
	x := mat.NewDense(4, 2, []float64{1, 9, 2, 4, 6, 5, 3, -2})
	var want mat.SymDense
	stat.CovarianceMatrix(&want, x, nil)
	want.ScaleSym(3.0/4, &want)
	inspect(t, host.Data{X: x}, func(in sdk.Input) {
		m := in.Matrix()
		var gram mat.Dense
		root := entriesOf(m.CovarianceRoot())
		gram.Mul(root.T(), root)
		if !floats.Equal(m.Means(), []float64{3, 4}) || !mat.EqualApprox(mat.NewDense(2, 2, m.Covariance()), &want, 1e-13) || !mat.EqualApprox(&gram, &want, 1e-13) {
			t.Errorf("means %v, covariance %v, and from its root %v", m.Means(), m.Covariance(), gram.RawMatrix().Data)
		}
	}, "data.matrix=true")
}

func TestAMatrixGivesItsMask(t *testing.T) {
	gap := math.NaN()
	inspect(t, host.Data{X: mat.NewDense(3, 2, []float64{1, gap, gap, gap, 2, 3})}, func(in sdk.Input) {
		if got := in.Matrix().Mask(); !floats.Equal(got, []float64{1, 0, 0, 0, 1, 1}) {
			t.Errorf("the mask is %v", got)
		}
	}, "data.matrix=true")
}
