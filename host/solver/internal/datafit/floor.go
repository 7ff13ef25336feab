package datafit

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
)

// Floor is a positive definite matrix that lies below the Hessian of a quadratic loss, on all the features.
type Floor struct {
	factor   []float64 // nil if the columns are dependent, or too nearly so
	diagonal []float64 // of the Gram matrix; an empty column's 0 stands as 1 in the factor
	margin   float64   // the share of that diagonal by which it lies below
}

// Floor returns nil unless the whole Gram matrix is at hand, of many more rows than columns, and clearly definite.
func (f *Linear) Floor() *Floor {
	const passes = 2 // that it may cost
	g, height := &f.gram, f.Height()
	if !f.Loss.Traits().Quadratic || f.Tasks != nil || len(g.features) < height || f.Count < 2*height || hessian.CholeskyWork(height) > passes*f.Work() {
		return nil
	}
	if g.floor == nil {
		g.floor = newFloor(g, f.Team)
	}
	if g.floor.factor == nil {
		return nil
	}
	return g.floor
}

// newFloor allows for the Gram matrix's errors, with each column scaled to length 1. Rounded columns X + E give
// XᵀX ⪰ 0.9·(X + E)ᵀ(X + E) - 9·EᵀE, and no column of E is longer than 3e-4. The rest is the rounding of sums.
func newFloor(g *gramCache, team *kernel.Team) *Floor {
	size := len(g.features)
	share, entryError := 1.0, 1e-10
	if g.single {
		if share, entryError = 0.9, 2*noise32; kernel.Int16.Available() == kernel.Single {
			entryError *= 10 // sums of a few hundred terms are rounded at each step, where those of integers are exact
		}
	}
	l := &Floor{factor: make([]float64, size*size), diagonal: make([]float64, size), margin: entryError * float64(size)}
	for i := range size {
		row := l.factor[i*size:][i:size]
		kernel.Scale(row, share, g.h[i*(size+1):])
		l.diagonal[i] = g.h[i*(size+1)]
		if row[0] -= 2 * l.margin * l.diagonal[i]; l.diagonal[i] == 0 {
			row[0] = 1
		}
	}
	if !kernel.Cholesky(l.factor, size, team) {
		l.factor = nil
	}
	return l
}

// Gain bounds rᵀG⁻¹r/2 for the Gram matrix G, if each entry of r may be off by noise times its column's magnitude.
// It returns +Inf at once where that will hardly be under the limit.
func (l *Floor) Gain(r []float64, noise float64, magnitudes []float64, limit float64) float64 {
	size := len(l.diagonal)
	width := len(r) / size
	var alone, unsure float64
	for j, square := range l.diagonal {
		if row := r[j*width:][:width]; square > 0 {
			alone += kernel.Dot(row, row) / square
			unsure += float64(width) * magnitudes[j] * magnitudes[j] / square
		} else if kernel.SumAbs(row) != 0 {
			return math.Inf(1)
		}
	}
	const correlated = 30 // by which columns that move together may lower it
	if !(alone/2 <= correlated*limit) {
		return math.Inf(1)
	}
	solved := scratch.Copy(r)
	defer solved.Release()
	kernel.Forward(l.factor, size, size, solved.Data, width)
	length := kernel.Norm(solved.Data) + noise*math.Sqrt(unsure/l.margin)
	return length * length / 2
}
