package kernel

import (
	"math"
	"slices"
	"testing"
)

// vectorCases pairs each routine with its twin. A reduction leaves its result in out[0].
var vectorCases = map[string][2]func(out, d, x, y []float64){
	"Dot":      {func(o, _, x, y []float64) { o[0] = Dot(x, y) }, func(o, _, x, y []float64) { o[0] = dotGo(x, y) }},
	"DotAbs":   {func(o, _, x, y []float64) { o[0] = DotAbs(x, y) }, func(o, _, x, y []float64) { o[0] = dotAbsGo(x, y) }},
	"AxpyMul":  {func(_, d, x, y []float64) { AxpyMul(3, x, y, d) }, func(_, d, x, y []float64) { axpyMulGo(3, x, y, d) }},
	"Standard": {func(_, d, x, y []float64) { Standardize(d, 3, x, y, d) }, func(_, d, x, y []float64) { standardizeGo(d, 3, x, y, d) }},
	"Dot3":     {func(o, d, x, y []float64) { o[0] = Dot3(x, y, d) }, func(o, d, x, y []float64) { o[0] = dot3Go(x, y, d) }},
	"Sum":      {func(o, _, x, _ []float64) { o[0] = Sum(x) }, func(o, _, x, _ []float64) { o[0] = sumGo(x) }},
	"SumAbs":   {func(o, _, x, _ []float64) { o[0] = SumAbs(x) }, func(o, _, x, _ []float64) { o[0] = sumAbsGo(x) }},
	"MaxAbs":   {func(o, _, x, _ []float64) { o[0] = MaxAbs(x) }, func(o, _, x, _ []float64) { o[0] = maxAbsGo(x) }},
	"Axpy":     {func(_, d, x, _ []float64) { Axpy(3, x, d) }, func(_, d, x, _ []float64) { axpyGo(3, x, d) }},
	"Scale":    {func(_, d, x, _ []float64) { Scale(d, 3, x) }, func(_, d, x, _ []float64) { scaleGo(d, 3, x) }},
	"Combine":  {func(_, d, x, y []float64) { Combine(d, 2, x, 3, y) }, func(_, d, x, y []float64) { combineGo(d, 2, x, 3, y) }},
	"Combine3": {func(_, d, x, y []float64) { Combine3(d, 2, x, 3, y, 5, d) }, func(_, d, x, y []float64) { combine3Go(d, 2, x, 3, y, 5, d) }},
	"Mul":      {func(_, d, x, y []float64) { Mul(d, x, y) }, func(_, d, x, y []float64) { mulGo(d, x, y) }},
	"MulAdd":   {func(_, d, x, y []float64) { MulAdd(d, x, y) }, func(_, d, x, y []float64) { mulAddGo(d, x, y) }},
	"Inverse":  {func(_, d, x, _ []float64) { Reciprocal(d, x, 9) }, func(_, d, x, _ []float64) { reciprocalGo(d, x, 9) }},
	"Lift":     {func(_, d, x, _ []float64) { Lift(d, 2, x, 3) }, func(_, d, x, _ []float64) { liftGo(d, 2, x, 3) }},
	"Enlarge":  {func(_, d, x, _ []float64) { Enlarge(d, 2, x) }, func(_, d, x, _ []float64) { enlargeGo(d, 2, x) }},
	"Ratio":    {func(_, d, x, y []float64) { BoundedRatio(d, x, y, 2) }, func(_, d, x, y []float64) { boundedRatioGo(d, x, y, 2) }},
	"Soft":     {func(_, d, x, _ []float64) { SoftThreshold(d, x, .4) }, func(_, d, x, _ []float64) { softThresholdGo(d, x, .4) }},
	"Exp":      {func(_, d, x, _ []float64) { Exp(d, x) }, func(_, d, x, _ []float64) { expGo(d, x) }},
	"Log":      {func(_, d, x, _ []float64) { Log(d, x) }, func(_, d, x, _ []float64) { logGo(d, x) }},
	"Log1p":    {func(_, d, x, _ []float64) { Log1p(d, x) }, func(_, d, x, _ []float64) { log1pGo(d, x) }},
	"Value":    {func(_, d, x, y []float64) { Logistic(d, nil, x, y) }, func(_, d, x, y []float64) { logisticValueGo(d, x, y) }},
	"Slope":    {func(_, d, x, y []float64) { Logistic(nil, d, x, y) }, func(_, d, x, y []float64) { logisticSlopeGo(d, x, y) }},
	"Curve":    {func(_, d, x, _ []float64) { LogisticCurvature(d, x) }, func(_, d, x, _ []float64) { logisticCurvatureGo(d, x) }},
}

func TestVectorRoutinesMatchTheirTwins(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		for name, pair := range vectorCases {
			for trial := range 3 * 80 {
				n, withNaN, inPlace := trial/3, trial%3 == 1, trial%3 == 2
				got, x, y := g.vector(n), g.vector(n), g.vector(n)
				if withNaN && n > 0 {
					x[g.IntN(n)] = math.NaN()
				}
				if inPlace {
					got = x
				}
				want, gotOut, wantOut := slices.Clone(got), []float64{0}, []float64{0}
				pair[1](wantOut, want, x, y)
				pair[0](gotOut, got, x, y)
				near(t, got, want, 1e-14, name, n)
				near(t, gotOut, wantOut, 1e-13, name, n)
				if withNaN && n > 0 && !math.IsNaN(sumGo(got)+gotOut[0]) {
					t.Fatalf("%s lost a NaN at length %d", name, n)
				}
			}
		}
	})
}

func TestSoftThresholdGivesPositiveZero(t *testing.T) {
	eachISA(t, func(t *testing.T, _ *guarded) {
		for _, threshold := range []float64{0, 1, 1e300} {
			x := []float64{math.Copysign(0, -1), 0, -threshold, threshold, -threshold / 2}
			SoftThreshold(x, x, threshold)
			if slices.ContainsFunc(x, func(v float64) bool { return math.Float64bits(v) != 0 }) {
				t.Fatalf("threshold %v gave %v", threshold, x)
			}
		}
	})
}

func TestShortSlicesPanic(t *testing.T) {
	long, short := make([]float64, 9), make([]float64, 8, 9)
	sparse := &CSR{Rows: 1, Cols: 9, Start: []int{0, 1}, Index: []int32{8}, Value: []float64{1}}
	for name, call := range map[string]func(){
		"Dot":        func() { Dot(long, short) },
		"Axpy":       func() { Axpy(1, long, short) },
		"SparseAxpy": func() { SparseAxpy(1, sparse.Index, long, short) },
		"Gemm":       func() { Gemm(false, false, 3, 3, 3, 1, long, 3, long, 3, 0, short, 3) },
		"columns":    func() { sparse.Accumulate(short, long, 1, []int32{0}) },
		"high row":   func() { sparse.Margins(long, long, 1, []int32{0, 1}) },
		"low row":    func() { (&Dense{3, 3, long}).Margins(long, long, 1, []int32{-1}) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Fatal("no panic")
				}
			}()
			call()
		})
	}
}

func TestAStrayRowIsFoundAtEveryPlace(t *testing.T) {
	eachISA(t, func(t *testing.T, _ *guarded) {
		for n := 1; n < 40; n++ {
			for at := range n {
				rows := RowNumbers(n + 5)[5:]
				if first, listed := rowRun(rows, n+5); first != 5 || listed != nil {
					t.Fatalf("%v is not a run", rows)
				}
				rows[at] = 0
				if _, listed := rowRun(rows, n+5); (listed == nil) != (n == 1) {
					t.Fatalf("%v is listed as %v", rows, listed)
				}
				for _, stray := range []int32{-1, 1000} {
					if rows[at] = stray; highestOver(rows, 0, 0) != int(uint32(stray)) {
						t.Fatalf("the highest of %v is not %d", rows, highestOver(rows, 0, 0))
					}
				}
			}
		}
	})
}

func TestNonzeros(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		for n := range 70 {
			x := g.vector(n)
			for i := 0; i < n; i += 3 {
				x[i] *= 0 // of either sign
			}
			if got, want := Nonzeros(x), n-(n+2)/3; got != want {
				t.Errorf("%d of %d entries, want %d", got, n, want)
			}
		}
	})
}
