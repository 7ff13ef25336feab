package kernel

import (
	"flag"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"
)

var benchISA = flag.String("isa", "", "benchmark the go, avx2, avx512 or neon kernels instead of the best")

var epoch = time.Now()

func wallClock() time.Duration { return time.Since(epoch) }

// best runs a benchmark of one thread and hands report its quickest round, in nanoseconds a call:
// the figure that other work on the machine disturbs least.
func best(b *testing.B, name string, call func(), report func(b *testing.B, ns float64)) {
	bestBy(threadClock, b, name, call, report)
}

func bestBy(clock func() time.Duration, b *testing.B, name string, call func(), report func(b *testing.B, ns float64)) {
	b.Run(name, func(b *testing.B) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if chosen := instructionSet(slices.Index(isaNames[:], *benchISA)); chosen >= 0 && !available(chosen) {
			b.Skip("this processor lacks", *benchISA)
		} else if chosen >= 0 {
			active = chosen
			defer func() { active = detect() }()
		}
		least, calls := math.Inf(1), 1
		for b.Loop() {
			began := clock()
			for range calls {
				call()
			}
			took := clock() - began
			if least = min(least, float64(took)/float64(calls)); took < 100*time.Microsecond {
				calls *= 2
			}
		}
		b.ReportMetric(least, "ns/op")
		report(b, least)
	})
}

func per(count int, unit string) func(*testing.B, float64) {
	return func(b *testing.B, ns float64) { b.ReportMetric(ns/float64(count), "ns/"+unit) }
}

// ofPeak reports a rate, and its share of the core's double-precision peak, which it measures.
func ofPeak(flops int) func(*testing.B, float64) {
	return func(b *testing.B, ns float64) {
		const steps = 1_200_000
		most := 0.0
		for range 50 {
			began := time.Now()
			peak(steps)
			most = max(most, float64(2*lanes()*steps)/float64(time.Since(began)))
		}
		b.ReportMetric(float64(flops)/ns, "GFLOP/s")
		b.ReportMetric(100*float64(flops)/ns/most, "%peak")
	}
}

func BenchmarkGemm(b *testing.B) {
	g := newGuarded()
	for _, s := range [][3]int{{100, 10, 784}, {784, 10, 100}, {105, 105, 105}, {256, 256, 256}, {1000, 784, 784}, {1024, 1024, 1024}, {2000, 1000, 4096}} {
		m, n, k := s[0], s[1], s[2]
		x, y, c := g.vector(m*k), g.vector(k*n), g.vector(m*n)
		best(b, fmt.Sprintf("%dx%dx%d/NN", m, n, k), func() { Gemm(false, false, m, n, k, 1, x, k, y, n, 0, c, n) }, ofPeak(2*m*n*k))
		best(b, fmt.Sprintf("%dx%dx%d/TN", m, n, k), func() { Gemm(true, false, m, n, k, 1, x, m, y, n, 0, c, n) }, ofPeak(2*m*n*k))
		best(b, fmt.Sprintf("%dx%dx%d/NT", m, n, k), func() { Gemm(false, true, m, n, k, 1, x, k, y, k, 0, c, n) }, ofPeak(2*m*n*k))
	}
}

func BenchmarkGram(b *testing.B) {
	g := newGuarded()
	for _, s := range [][2]int{{54, 256}, {123, 256}, {200, 512}, {256, 256}, {400, 256}, {784, 128}, {784, 1024}, {3000, 128}, {3000, 1024}} {
		m, rows := s[0], s[1]
		narrow, wide := g.singles(m * rows)
		h := g.vector(m * m)
		best(b, fmt.Sprintf("%dx%d/double", rows, m), func() { Gram(h, m, wide, rows) }, ofPeak(m*(m+1)*rows))
		best(b, fmt.Sprintf("%dx%d/rounded", rows, m), func() { RoundedGram(h, m, m, rows, Rows32(narrow, m)) }, ofPeak(m*(m+1)*rows))
	}
}

// benchmarkPasses times a pass over every row, in runs of consecutive rows and in random batches.
func benchmarkPasses(b *testing.B, a Matrix, widths ...int) {
	g := newGuarded()
	rows, cols := a.Dims()
	for _, width := range widths {
		w, z := g.vector(cols*width), g.vector(256*width)
		for _, order := range []struct {
			name  string
			rows  []int32
			batch int
		}{{"runs", RowNumbers(rows), 256}, {"random", randomRows(g, rows, rows), 100}} {
			pass := func(name string, step func(batch []int32)) {
				best(b, fmt.Sprintf("width%d/%s/%s", width, order.name, name), func() {
					for batch := range slices.Chunk(order.rows, order.batch) {
						step(batch)
					}
				}, per(a.Stored(), "entry"))
			}
			sum := make([]float64, len(w))
			pass("Margins", func(batch []int32) { a.Margins(z, w, width, batch) })
			pass("Accumulate", func(batch []int32) { a.Accumulate(sum, z, width, batch) })
		}
	}
}

func BenchmarkCSR(b *testing.B) {
	g := newGuarded()
	b.Run("a9a", func(b *testing.B) {
		benchmarkPasses(b, randomCSR(g, 32561, 123, func() int { return 14 - g.IntN(14)/13 }), 1)
	})
	b.Run("reuters", func(b *testing.B) {
		benchmarkPasses(b, randomCSR(g, 7770, 8315, func() int { return 4 + g.IntN(80) }), 1, 105)
	})
	b.Run("mnist", func(b *testing.B) {
		benchmarkPasses(b, randomCSR(g, 60000, 784, func() int { return 100 + g.IntN(100) }), 1, 10)
	})
	b.Run("reshape", func(b *testing.B) {
		a := randomCSR(g, 7770, 8315, func() int { return 44 })
		best(b, "Transpose", func() { a.Transpose() }, per(a.Stored(), "entry"))
	})
	edges, x, z := randomCSR(g, 10000, 3000, func() int { return 2 }), g.vector(3000), g.vector(10000)
	best(b, "incidence", func() { edges.Multiply(z, x, 1) }, per(edges.Rows, "row"))
}

func BenchmarkDense(b *testing.B) {
	for _, s := range [][3]int{{581012, 54, 7}, {62, 2000, 3}, {30000, 800, 10}} {
		b.Run(fmt.Sprintf("%dx%d", s[0], s[1]), func(b *testing.B) {
			narrow, wide := newGuarded().singles(s[0] * s[1])
			b.Run("double", func(b *testing.B) { benchmarkPasses(b, &Dense{s[0], s[1], wide}, 1, s[2]) })
			b.Run("single", func(b *testing.B) { benchmarkPasses(b, &Dense32{s[0], s[1], narrow}, 1, s[2]) })
		})
	}
}

func BenchmarkSparseOuter(b *testing.B) {
	g := newGuarded()
	for _, s := range [][2]int{{123, 14}, {784, 150}} {
		m, n := s[0], s[1]
		a, h := randomCSR(g, 100, m, func() int { return n }), g.vector(m*m)
		best(b, fmt.Sprint(n), func() {
			for i := range a.Rows {
				index, values := a.Row(i, nil)
				SparseOuter(h, m, index, values, 1)
			}
		}, per(a.Rows*n*(n+1)/2, "cell"))
	}
}

func BenchmarkVector(b *testing.B) {
	g := newGuarded()
	for _, n := range []int{120, 10000} {
		x, y, d, e := g.vector(n), g.vector(n), g.vector(n), g.vector(n)
		for _, name := range []string{"Dot", "MaxAbs", "Axpy", "Combine", "Soft", "Exp", "Log1p", "Slope"} {
			call := vectorCases[name][0]
			best(b, fmt.Sprint(n, "/", name), func() { call(e, d, x, y) }, per(n, "element"))
		}
		best(b, fmt.Sprint(n, "/Logistic"), func() { Logistic(d, e, x, y) }, per(n, "element"))
		best(b, fmt.Sprint(n, "/Softmax"), func() { Softmax(e, d, x, 10) }, per(n, "element"))
	}
}

func BenchmarkCholesky(b *testing.B) {
	g, team := newGuarded(), NewTeam(2)
	defer team.Close()
	for _, n := range []int{50, 123, 784, 4000} {
		a, u, x, y := positiveDefinite(g, n), g.vector(n*n), g.vector(n), g.vector(n)
		best(b, fmt.Sprint(n, "/threads1"), func() { copy(u, a); Cholesky(u, n, nil) }, ofPeak(n*n*n/3))
		bestBy(wallClock, b, fmt.Sprint(n, "/threads2"), func() { copy(u, a); Cholesky(u, n, team) }, ofPeak(n*n*n/3))
		best(b, fmt.Sprint(n, "/Solve"), func() { copy(y, x); CholeskySolve(u, n, y, 1) }, per(n*n, "entry"))
	}
}

func BenchmarkSymEig(b *testing.B) {
	g := newGuarded()
	for _, n := range []int{10, 105, 256, 1000} {
		a, vectors, values := g.vector(n*n), g.vector(n*n), g.vector(n)
		best(b, fmt.Sprint(n), func() { copy(vectors, a); SymEig(values, vectors, n) }, per(n, "vector"))
	}
}

func BenchmarkTeam(b *testing.B) {
	team := NewTeam(2)
	defer team.Close()
	bestBy(wallClock, b, "Run", func() { team.Run(func(int) {}) }, per(1, "run"))
}

// BenchmarkWideBatch is one step of a thousand-class model on single-precision features.
func BenchmarkWideBatch(b *testing.B) {
	const batch, cols, width = 2000, 4096, 1000
	g := newGuarded()
	data, _ := g.singles(2 * batch * cols)
	a, rows := &Dense32{2 * batch, cols, data}, randomRows(g, batch, 2*batch)
	w, z := g.vector(cols*width), g.vector(batch*width)
	best(b, "Margins", func() { a.Margins(z, w, width, rows) }, ofPeak(2*batch*cols*width))
	best(b, "Accumulate", func() { a.Accumulate(w, z, width, rows) }, ofPeak(2*batch*cols*width))
}
