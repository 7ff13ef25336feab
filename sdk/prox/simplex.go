package prox

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/internal/spec"
)

// Simplex is the constraint that each column is non-negative and sums to total.
func Simplex(total float64) Penalty {
	f := &simplex{newBounded(spec.Numbers("simplex", total), spec.Positive("prox.Simplex", "total", total)), total}
	f.traits.Restricts = true
	return Penalty{Function: f}
}

type simplex struct {
	bounded
	total float64
}

func (f *simplex) Check(rows, _ int) error {
	return cmp.Or(f.err, spec.InRange("prox.Simplex", "the number of rows", 1, math.MaxInt, rows))
}

func (f *simplex) Prox(dst, v []float64, cols int, _ float64) {
	eachColumn(dst, v, cols, func(column []float64) {
		// Measured from the greatest entry, the sum stays right however large the entries are.
		floats.AddConst(-slices.Max(column), column)
		candidates := scratch.Copy(column)
		defer candidates.Release()
		level := waterLevel(candidates.Data, f.total)
		for i, value := range column {
			column[i] = max(value-level, 0)
		}
	})
}

func (f *simplex) Conjugate(u []float64, cols int) (total float64) {
	eachColumn(nil, u, cols, func(column []float64) { total += f.total * slices.Max(column) })
	return total
}

// waterLevel finds the t with Σ max(x - t, 0) = total, by Michelot's method. It overwrites x.
func waterLevel(x []float64, total float64) float64 {
	for {
		level, kept := (kernel.Sum(x)-total)/float64(len(x)), 0
		for _, v := range x {
			if v > level {
				x[kept] = v
				kept++
			}
		}
		if kept == len(x) || kept == 0 {
			return level
		}
		x = x[:kept]
	}
}

func (f *simplex) Program(size, cols int) *cone.Program {
	p := NonNegative().Function.(cone.Function).Program(size, cols)
	sum, ones := cone.Hinge{Least: math.Inf(-1), Most: math.Inf(1), Offset: f.total}, slices.Repeat([]float64{1}, size/cols)
	for c := range cols {
		var column []int32
		for i := c; i < size; i += cols {
			column = append(column, int32(i))
		}
		p.Add(sum, column, ones...)
	}
	return p
}
