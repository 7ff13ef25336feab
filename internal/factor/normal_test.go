package factor

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/internal/kernel"
)

type blocks = []*kernel.CSR

func seeded() *rand.Rand { return rand.New(rand.NewPCG(3, 4)) }

func checkSolves(t *testing.T, random *rand.Rand, system blocks, maxEntries int) {
	t.Helper()
	n := system[0].Cols
	f, ok := Analyze(n, system, maxEntries)
	if !ok {
		t.Fatalf("does not fit in %d entries", maxEntries)
	}
	for _, test := range []struct{ decades, tolerance float64 }{{1, 1e-10}, {12, 1e-6}} {
		d, c := uniform(random, n), weights(random, system, test.decades)
		if !f.Factor(d, c) {
			t.Fatal("Factor failed")
		}
		for _, width := range []int{1, 3} {
			want := uniform(random, n*width)
			x := times(system, d, c, want, width)
			f.Solve(x, width)
			if kernel.Axpy(-1, want, x); !(kernel.MaxAbs(x) <= test.tolerance) {
				t.Fatalf("%v decades, width %d: error %g", test.decades, width, kernel.MaxAbs(x))
			}
		}
	}
}

// Each limit on entries shows that the ordering, or the choice of long rows, is a good one.
func TestStructuredSystems(t *testing.T) {
	r := seeded()
	for _, test := range []struct {
		name       string
		system     blocks
		maxEntries int
	}{
		{"empty", blocks{dense(r, 0, 0)}, 0},
		{"diagonal", blocks{banded(r, 9, 0), dense(r, 9, 0)}, 9},
		{"chain", blocks{banded(r, 500, 1)}, 1000},
		{"third differences", blocks{banded(r, 500, 3), banded(r, 500, 1)}, 2000},
		{"wide band", blocks{banded(r, 500, 40)}, 21000},
		{"grid", blocks{grid(r, 64, false)}, 80000},
		{"planar", blocks{grid(r, 40, true)}, 36000},
		{"star", blocks{matrix(r, 900, 899, func(i int) []int { return []int{0, i + 1} })}, 1800},
		{"blocks", blocks{blockDiagonal(r, 9, 29, 3000)}, 9 * 29 * 15},
		{"large blocks", blocks{blockDiagonal(r, 2, 220, 440)}, 220 * 221},
		{"blocks and a sum", blocks{blockDiagonal(r, 20, 40, 900), dense(r, 800, 1)}, 18000},
		{"design and chain", blocks{dense(r, 600, 21), banded(r, 600, 1)}, 15000},
		{"design and grid", blocks{dense(r, 400, 5), grid(r, 20, false)}, 7000},
		{"tall design", blocks{dense(r, 120, 300)}, 120 * 121 / 2},
	} {
		t.Run(test.name, func(t *testing.T) { checkSolves(t, r, test.system, test.maxEntries) })
	}
}

func TestRandomSystems(t *testing.T) {
	r := seeded()
	for trial := range 300 {
		n := 1 + r.IntN(150)
		system := blocks{scattered(r, n, r.IntN(2*n), 1+r.IntN(5)), scattered(r, n, r.IntN(4), n)}
		t.Run(fmt.Sprint(trial), func(t *testing.T) { checkSolves(t, r, system, math.MaxInt) })
	}
}

// The whole matrix is well conditioned here, but the part without the long rows is nearly singular.
func TestLongRowsThatOutweighTheRest(t *testing.T) {
	const n = 300
	r := seeded()
	system := blocks{dense(r, n, 8)}
	d, c, want := uniform(r, n), [][]float64{uniform(r, 8)}, uniform(r, n)
	d[5], d[77], d[200] = 1e-11, 1e-11, 1e-11
	f, _ := Analyze(n, system, 10*n)
	x := times(system, d, c, want, 1)
	if !f.Factor(d, c) {
		t.Fatal("Factor failed")
	}
	f.Solve(x, 1)
	if kernel.Axpy(-1, want, x); !(kernel.MaxAbs(x) <= 1e-10) {
		t.Fatalf("error %g", kernel.MaxAbs(x))
	}
}

func TestResidualIsSmallWhenTheMatrixIsBadlyConditioned(t *testing.T) {
	const n = 500
	r := seeded()
	for _, system := range []blocks{{dense(r, n, 1)}, {dense(r, n, 21), banded(r, n, 1)}} {
		d, c := slices.Repeat([]float64{1e-6}, n), weights(r, system, 12)
		c[0][0] = 1e6
		f, _ := Analyze(n, system, 30*n)
		if !f.Factor(d, c) {
			t.Fatal("Factor failed")
		}
		rhs := times(system, d, c, uniform(r, n), 1)
		x := slices.Clone(rhs)
		f.Solve(x, 1)
		residual := times(system, d, c, x, 1)
		if kernel.Axpy(-1, rhs, residual); !(kernel.MaxAbs(residual) <= 1e-10*kernel.MaxAbs(rhs)) {
			t.Errorf("residual %g of %g", kernel.MaxAbs(residual), kernel.MaxAbs(rhs))
		}
	}
}

func TestAnalyzeRefusesALargeFactor(t *testing.T) {
	r := seeded()
	for name, system := range map[string]blocks{
		"band": {banded(r, 4000, 3)}, "fill": {grid(r, 40, false)}, "links": {dense(r, 200, 200)}, "long rows": {dense(r, 1000, 11)},
	} {
		if _, ok := Analyze(system[0].Cols, system, 10000); ok {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestFactorRefusesBadWeightsAndRecovers(t *testing.T) {
	r := seeded()
	for _, system := range []blocks{{banded(r, 100, 2)}, {grid(r, 10, false)}, {dense(r, 100, 2)}} {
		f, _ := Analyze(100, system, math.MaxInt)
		d, c := uniform(r, 100), weights(r, system, 1)
		for _, bad := range []float64{math.NaN(), math.Inf(1), -1e9} {
			spoiled := slices.Clone(c[0])
			if spoiled[1] = bad; f.Factor(d, [][]float64{spoiled}) {
				t.Errorf("accepted a weight of %v", bad)
			}
		}
		x := uniform(r, 100)
		if allocations := testing.AllocsPerRun(3, func() {
			if !f.Factor(d, c) {
				t.Fatal("Factor failed")
			}
			f.Solve(x, 1)
		}); allocations > 0 {
			t.Errorf("%v allocations a step", allocations)
		}
	}
}

func BenchmarkNormal(b *testing.B) {
	r := seeded()
	for _, test := range []struct {
		name   string
		system func() blocks
	}{
		{"chain1e6", func() blocks { return blocks{banded(r, 1e6, 1)} }},
		{"band2000", func() blocks { return blocks{banded(r, 2000, 3)} }},
		{"grid512", func() blocks { return blocks{grid(r, 512, false)} }},
		{"planar3136", func() blocks { return blocks{grid(r, 56, true)} }},
		{"blocks139x29", func() blocks { return blocks{blockDiagonal(r, 139, 29, 15362)} }},
		{"design71x4088", func() blocks { return blocks{dense(r, 4088, 71), banded(r, 4088, 1)} }},
	} {
		b.Run(test.name, func(b *testing.B) {
			system := test.system()
			n := system[0].Cols
			f, _ := Analyze(n, system, math.MaxInt)
			d, c, rhs, x := uniform(r, n), weights(r, system, 1), uniform(r, n), make([]float64, n)
			f.Factor(d, c)
			factorWork, solveWork := f.Work()
			measure := func(name string, flops float64, call func()) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						call()
					}
					b.ReportMetric(flops, "flop/op")
				})
			}
			measure("Analyze", 0, func() { Analyze(n, system, math.MaxInt) })
			measure("Factor", factorWork, func() { f.Factor(d, c) })
			measure("Solve", solveWork, func() { copy(x, rhs); f.Solve(x, 1) })
		})
	}
}
