package datafit

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// The columns have offsets and very different scales, and one row lies far out.
func TestCorrectionDoesNotDependOnTheRoom(t *testing.T) {
	const rows, features, classes = 3600, 330, 100
	random, team := rand.New(rand.NewPCG(1, 2)), kernel.NewTeam(2)
	defer team.Close()
	x, y := &kernel.Dense32{Rows: rows, Cols: features, Data: make([]float32, rows*features)}, make([]float64, rows*classes)
	scale := func(j int) float64 { return math.Pow(10, float64(j%7-3)) }
	for i := range x.Data {
		if x.Data[i] = random.Float32(); i/features == 512 {
			x.Data[i] *= 300
		}
		x.Data[i] = (x.Data[i] + float32(i%features%5*50)) * float32(scale(i%features))
	}
	for i := range rows {
		y[i*classes+i%classes] = 1
	}
	f := NewLinear(NewDataset(matrix.New(matrix.Data{X: x, Y: y, Outputs: classes, Intercept: true}, team)), loss.Softmax())
	at, moved, terms := make([]float64, f.Size()), make([]float64, f.Size()), []int32{7, 3599, 7, 512, 9, 1000, 31}
	for i := range at {
		at[i] = random.NormFloat64() / 10 / scale(i/classes)
		moved[i] = at[i] * (1 + 1e-4*random.NormFloat64())
	}
	full, correction, before := make([]float64, len(at)), make([]float64, len(at)), make([]float64, len(at))
	value := f.Snapshot(full, at)
	f.Batch(correction, moved, terms)
	f.Batch(before, at, terms)
	kernel.Axpy(-1, before, correction)
	check := func(what string, got, want []float64, allowed float64) {
		var apart, size float64
		for i := range want {
			apart, size = math.Hypot(apart, (got[i]-want[i])/scale(i/classes)), math.Hypot(size, want[i]/scale(i/classes))
		}
		if !(apart <= allowed*size) {
			t.Errorf("%s: off by %g, where %g is allowed", what, apart/size, allowed)
		}
	}
	rounded := func(passes, corrections kernel.Precision) func(room float64) Datafit {
		return func(room float64) Datafit {
			r := f.Rounded(room)
			r.Passes, r.Corrections = passes, corrections
			return r
		}
	}
	for _, c := range []struct {
		with             func(room float64) Datafit
		pass, correction float64
	}{
		{func(room float64) Datafit { return f.Stochastic(room) }, 1e-13, 1e-6},
		{rounded(kernel.Single, kernel.Int16), 1e-5, 2e-3},
		{rounded(kernel.Int16, kernel.Int8), 2e-3, 3e-2},
	} {
		var got [2][]float64
		for k, room := range []float64{0, math.Inf(1)} {
			g := c.with(room)
			got[k] = make([]float64, len(at))
			g.Snapshot(got[k], at)
			check("the gradient", got[k], full, c.pass)
			check("the value", []float64{g.Value(at)}, []float64{value}, c.pass/200)
			g.Batch(got[k], at, terms)
			check("a batch", got[k], before, c.pass)
			if g.Correction(got[k], at, terms); kernel.MaxAbs(got[k]) != 0 {
				t.Error("the correction at the snapshot is not 0")
			}
			g.Correction(got[k], moved, terms)
			check("the correction", got[k], correction, c.correction)
		}
		if !slices.Equal(got[0], got[1]) {
			t.Error("a kept snapshot gives other bits than a fresh one")
		}
	}
}
