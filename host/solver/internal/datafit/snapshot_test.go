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

func TestCorrectionDoesNotDependOnTheRoom(t *testing.T) {
	const rows, features, classes = 3600, 330, 100
	random := rand.New(rand.NewPCG(1, 2))
	x, y := &kernel.Dense32{Rows: rows, Cols: features, Data: make([]float32, rows*features)}, make([]float64, rows*classes)
	for i := range x.Data {
		x.Data[i] = random.Float32()
	}
	for i := range rows {
		y[i*classes+i%classes] = 1
	}
	f := NewLinear(NewDataset(matrix.New(matrix.Data{X: x, Y: y, Outputs: classes, Intercept: true}, nil)), loss.Softmax())
	at, moved, terms := make([]float64, f.Size()), make([]float64, f.Size()), []int32{7, 3599, 7, 512}
	for i := range at {
		at[i], moved[i] = random.NormFloat64()/10, random.NormFloat64()/10
	}
	want, before := make([]float64, len(at)), make([]float64, len(at))
	f.Batch(want, moved, terms)
	f.Batch(before, at, terms)
	kernel.Axpy(-1, before, want)
	for single, allowed := range map[bool]float64{false: 1e-13, true: 1e-5} {
		var got [2][]float64
		for k, room := range []float64{0, math.Inf(1)} {
			g := f.Stochastic(room)
			if got[k] = make([]float64, len(at)); g.UseSingle(single) != single {
				t.Fatal("the data do not suit single precision")
			}
			g.Snapshot(got[k], at)
			g.Correction(got[k], moved, terms)
		}
		if !slices.Equal(got[0], got[1]) {
			t.Errorf("single %v: kept slopes give other bits than fresh ones", single)
		}
		if kernel.Axpy(-1, want, got[0]); !(kernel.Norm(got[0]) <= allowed*kernel.Norm(want)) {
			t.Errorf("single %v: off by %g", single, kernel.Norm(got[0])/kernel.Norm(want))
		}
	}
}
