package datafit

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// weightedClasses has scaled columns and an intercept. The point is random.
func weightedClasses(t *testing.T) (f *Linear, point []float64) {
	t.Helper()
	const rows, features, classes = 3600, 330, 100
	random, team := rand.New(rand.NewPCG(3, 4)), kernel.NewTeam(2)
	t.Cleanup(team.Close)
	x := &kernel.Dense32{Rows: rows, Cols: features, Data: make([]float32, rows*features)}
	for i := range x.Data {
		x.Data[i] = random.Float32()
	}
	data := matrix.Data{X: x, Outputs: classes, Intercept: true}
	for i := range rows {
		data.Class, data.Weights = append(data.Class, random.Int32N(classes)), append(data.Weights, float64(i%3))
	}
	for j := range features {
		data.Scale = append(data.Scale, 1+float64(j%3))
	}
	f = NewLinear(NewDataset(matrix.New(data, team)), loss.Softmax())
	for range f.Size() {
		point = append(point, random.NormFloat64()/20)
	}
	return f, point
}

func checkNear(t *testing.T, what string, got, want []float64, allowed float64) {
	t.Helper()
	if apart := floats.Distance(got, want, 2) / kernel.Norm(want); !(apart <= allowed) {
		t.Errorf("%s: off by %g, where %g is allowed", what, apart, allowed)
	}
}

func TestSnapshotAtZeroWeightsIsExact(t *testing.T) {
	f, moved := weightedClasses(t)
	zero, terms := slices.Clone(moved), []int32{7, 3599, 7, 512, 1000}
	clear(zero[:f.Features*f.Width])
	r, got, want := f.Rounded(math.Inf(1)), make([]float64, f.Size()), make([]float64, f.Size())
	r.Passes, r.Corrections = kernel.Int16, kernel.Single
	checkNear(t, "the value", []float64{r.Snapshot(got, zero)}, []float64{f.Snapshot(want, zero)}, 1e-12)
	checkNear(t, "the gradient", got, want, 1e-12)
	r.Correction(got, moved, terms)
	f.Correction(want, moved, terms)
	checkNear(t, "the correction", got, want, 1e-5)
}

func TestCorrectedTangentIsAsFineAsItsSnapshot(t *testing.T) {
	f, at := weightedClasses(t)
	moved, want := slices.Clone(at), f.NewTangent()
	for i := range moved {
		moved[i] *= 1 + 1e-3*math.Sin(float64(i))
	}
	f.FindTangent(want, moved)
	var first []float64
	for _, room := range []float64{0, 1.5e6, math.Inf(1)} { // for none of the rows, some, and all
		r, got := f.Rounded(0), f.NewTangent()
		r.Passes, r.Corrections = kernel.Single, kernel.Int8
		r.KeepRows(room)
		r.SnapshotTangent(got, at)
		r.CorrectTangent(got, at)
		r.CorrectTangent(got, moved)
		checkNear(t, "the gradient", got.Gradient, want.Gradient, 3e-5)
		checkNear(t, "the value", []float64{got.Value}, []float64{want.Value}, 1e-6)
		if first == nil {
			first = got.Gradient
		} else if !slices.Equal(first, got.Gradient) {
			t.Error("kept rows give other bits than fresh ones")
		}
	}
}
