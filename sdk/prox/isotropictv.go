package prox

import (
	"math"

	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/linop"
)

// IsotropicTV is mu times the sum, over a picture's pixels, of the length of its linop.Gradient.
// The variable has a row a pixel, numbered row by row, and a column a channel. A pixel's channels
// share one length, so that their edges fall together.
func IsotropicTV(mu float64, rows, cols int) Penalty {
	return pairedL2(mu).Of(linop.Gradient(rows, cols))
}

// pairedL2 is mu·Σ‖(x[i], x[n+i])‖ for a matrix with 2n rows.
func pairedL2(mu float64) Penalty {
	b := base{atom: spec.Numbers("paired-l2", mu), err: spec.NonNegative("prox.IsotropicTV", "mu", mu)}
	return Penalty{Function: &paired{norm{b}, mu}}
}

type paired struct {
	norm
	mu float64
}

func (f *paired) Check(rows, _ int) error {
	if f.err == nil && rows%2 != 0 {
		return fault.Input("prox.IsotropicTV: a gradient has an even number of rows, not %d", rows)
	}
	return f.err
}

// eachRun shows visit the squared lengths of the pairs, a run at a time, with the run's first entry.
func eachRun(x []float64, cols int, visit func(from int, squares []float64)) {
	const inCache = 512
	half, run := len(x)/2, max(inCache/cols, 1)*cols
	buffer := make([]float64, run)
	for from := 0; from < half; from += run {
		squares := buffer[:min(run, half-from)]
		kernel.Mul(squares, x[from:], x[from:])
		kernel.MulAdd(squares, x[half+from:], x[half+from:])
		for i := 0; cols > 1 && i < len(squares)/cols; i++ {
			total := 0.0
			for _, square := range squares[i*cols:][:cols] {
				total += square
			}
			squares[i] = total
		}
		visit(from, squares[:len(squares)/cols])
	}
}

func (f *paired) Value(x []float64, cols int) (total float64) {
	eachRun(x, cols, func(_ int, squares []float64) {
		for i, square := range squares {
			squares[i] = math.Sqrt(square)
		}
		total += kernel.Sum(squares)
	})
	return f.mu * total
}

func (f *paired) Prox(dst, v []float64, cols int, step float64) {
	t, half := step*f.mu, len(v)/2
	if t == 0 {
		copy(dst, v)
		return
	}
	eachRun(v, cols, func(from int, keep []float64) {
		for i, square := range keep {
			keep[i] = math.Sqrt(square)
		}
		kernel.Reciprocal(keep, keep, 0)
		kernel.Lift(keep, -t, keep, 1)
		kernel.Lift(keep, 1, keep, 0)
		keep = keep[:len(keep)*cols]
		for i := len(keep) - 1; cols > 1 && i > 0; i-- {
			keep[i] = keep[i/cols]
		}
		kernel.Mul(dst[from:][:len(keep)], keep, v[from:])
		kernel.Mul(dst[half+from:][:len(keep)], keep, v[half+from:])
	})
}

func (f *paired) Shrink(u []float64, cols int) float64 {
	longest := 0.0
	eachRun(u, cols, func(_ int, squares []float64) { longest = max(longest, kernel.MaxAbs(squares)) })
	return within(math.Sqrt(longest), f.mu)
}

func (f *paired) Program(size, cols int) *cone.Program {
	p, all := &cone.Program{}, kernel.RowNumbers(size)
	for i := 0; i < size/2 && f.mu > 0; i += cols {
		entries := append(all[i:i+cols:i+cols], all[size/2+i:][:cols]...)
		p.Norms = append(p.Norms, cone.Norm{Entries: entries, Weight: f.mu})
	}
	return p
}
