package splitting

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
)

// scales are the norms in which a point and a force on it are measured: those in which the operators'
// columns have length 1.
type scales struct {
	columns []float64 // squared, for each entry of x; nil for ones
	gains   []float64 // of each term: about its longest column
	radius  float64   // the length of x
}

func (s scales) dualNorm(force []float64) float64 {
	if s.columns == nil {
		return kernel.Norm(force)
	}
	total := 0.0
	for i, entry := range force {
		total += entry * entry / s.columns[i]
	}
	return math.Sqrt(total)
}

func (s scales) norm(x []float64) float64 {
	if s.columns == nil {
		return kernel.Norm(x)
	}
	return math.Sqrt(kernel.Dot3(x, x, s.columns))
}

// ofForce is the size of the parts of c + Σ Aᵀλ.
func (s scales) ofForce(f *form, dual []float64) float64 {
	size := 0.0
	if f.c != nil {
		size = s.dualNorm(f.c)
	}
	for k, t := range f.terms {
		if t.a == nil {
			size += s.dualNorm(t.Of(dual))
		} else {
			size += s.gains[k] * kernel.Norm(t.Of(dual))
		}
	}
	return size
}

// newScales takes ADMM's metric, in which rows have length 1, or else the operators' norms.
func newScales(f *form, m *metric) scales {
	s := scales{gains: make([]float64, len(f.terms))}
	for k, t := range f.terms {
		if dense := linop.DenseOf(t.a); dense != nil && m == nil {
			s.gains[k] = kernel.Norm(dense.Data) / math.Sqrt(float64(dense.Cols))
		} else if t.a != nil && m == nil {
			s.gains[k] = t.a.Norm()
		} else if t.a != nil {
			s.gains[k] = 1 / math.Sqrt(geometricMean(m.rowsOf(t)))
		}
	}
	for i := 0; m != nil && f.direct == nil && i < f.Size; i++ {
		s.columns = append(s.columns, m.columns[i/f.Cols])
	}
	for i := 0; m != nil && i < len(m.entries); i++ {
		s.columns = append(s.columns, m.square(i))
	}
	return s
}
