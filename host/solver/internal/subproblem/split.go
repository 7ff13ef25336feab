package subproblem

import (
	"cmp"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/sdk/prox"
)

// Term is a penalty on some rows of A·x - b.
type Term struct {
	Rows int
	// Scalars hold a separable penalty: one for all rows, or one a row.
	Scalars Scalars
	// Function is any other, on a matrix with Cols columns.
	Function prox.Function
	Cols     int
	// Identity says that its rows are the weights themselves.
	Identity bool

	from  int
	scale float64 // how far its ρ has moved from the first guess
}

// Of cuts the term's rows out of a vector with an entry for each row of A.
func (t *Term) Of(v []float64) []float64 { return v[t.from : t.from+t.Rows] }

// Split holds the penalties that ADMM splits off a model, and their multipliers, which carry over
// from one model to the next.
type Split struct {
	Terms []*Term
	// Z holds the prox outputs, and Dual a subgradient of the penalties at Z.
	Offset, Z, Dual []float64

	a, transposed *kernel.CSR
	rho           []float64 // each row's penalty
	history       *Anderson
	thresholder   lowrank.Thresholder // exact, and so without a memory
	balance       balancer
	factored      bool    // the Hessian holds the factor for rho
	spent         float64 // by ADMM on this Hessian
	polishing     bool    // ADMM has given way to the interior-point method
}

// NewSplit returns the terms, whose rows lie one after another, with all vectors 0.
func NewSplit(terms []*Term) *Split {
	rows := 0
	for _, t := range terms {
		t.from, t.scale = rows, 1
		rows += t.Rows
	}
	return &Split{Terms: terms, Offset: make([]float64, rows), Z: make([]float64, rows), Dual: make([]float64, rows)}
}

// SetOperator gives A, with a column for each entry of the models that follow.
func (s *Split) SetOperator(a *kernel.CSR) { s.a, s.transposed, s.factored = a, a.Transpose(), false }

// HessianChanged says that the next model's H differs from the last one's.
func (s *Split) HessianChanged() { s.factored, s.spent = false, 0 }

// image writes A·x - b.
func (s *Split) image(dst, x []float64) {
	s.a.Multiply(dst, x, 1)
	kernel.Axpy(-1, s.Offset, dst)
}

// project sets z to the prox of v under the penalties rho, and dual to the subgradient it implies.
func (s *Split) project(z, dual, v, rho []float64) {
	for _, t := range s.Terms {
		z, v, rho := t.Of(z), t.Of(v), t.Of(rho)
		if nuclear, ok := t.Function.(lowrank.Penalty); ok {
			nuclear.ProxWith(&s.thresholder, z, v, t.Cols, 1/rho[0])
			continue
		}
		if t.Scalars == nil {
			t.Function.Prox(z, v, t.Cols, 1/rho[0])
			continue
		}
		for row := range z {
			z[row] = t.Scalars.At(row).Minimize(rho[row], rho[row]*v[row])
		}
	}
	kernel.Combine(dual, 1, v, -1, z)
	kernel.Mul(dual, dual, rho)
}

// guessRho sets each row's first ρ. A penalty's should be about its multiplier's size over its
// argument's, and no row's much above the curvature that the model has along it. Rows of a
// separable term differ by the root of that curvature, as the weights of unscaled columns do.
func (s *Split) guessRho(m Model) {
	diagonal, typical := liveDiagonal(m)
	if t := s.Terms[0]; len(s.Terms) == 1 && t.Scalars == nil && t.Identity && m.Separable == nil {
		// Near the model's own curvature, the steps' rate depends on its conditioning alone, whatever the penalty.
		const lowered = 0.7 // since correlated columns have many eigenvalues below the diagonal
		s.rho = slices.Repeat([]float64{lowered * typical}, t.Rows)
		return
	}
	probe := make([]float64, len(diagonal))
	for i, curvature := range diagonal {
		probe[i] = max(math.Abs(m.Origin[i]), math.Abs(m.Gradient[i])/curvature) * float64(1-2*(i*i/3%2))
	}
	argument := make([]float64, len(s.Z))
	s.a.Multiply(argument, probe, 1)
	s.rho = s.curvatures(m, true)
	for _, t := range s.Terms {
		t.guessRho(t.Of(s.rho), t.Of(argument))
	}
}

// liveDiagonal returns the model's scale, with its typical entry in place of those of empty
// columns, which say nothing. Outputs that share a block get the same, so that they share its factor too.
func liveDiagonal(m Model) (diagonal []float64, typical float64) {
	period := len(m.Scale)
	if dense, ok := m.H.(*hessian.Dense); ok && dense.OneBlockServesAll() {
		period = dense.Blocks[0].Size
	}
	diagonal = make([]float64, period)
	for i, slope := range m.Gradient {
		if slope != 0 {
			diagonal[i%period] = m.Scale[i]
		}
	}
	diagonal = slices.Repeat(diagonal, len(m.Scale)/period)
	if typical = geometricMean(diagonal); slices.Max(diagonal) == 0 {
		typical = slices.Max(m.Scale)
	}
	for i, curvature := range diagonal {
		diagonal[i] = max(cmp.Or(curvature, typical), 1e-12*typical)
	}
	return diagonal, typical
}

// curvatures returns the curvature that the model's diagonal has along each row of A. Evened,
// entries differ from the typical one by only the root of their ratio.
func (s *Split) curvatures(m Model, evened bool) []float64 {
	diagonal, typical := liveDiagonal(m)
	for i := 0; i < len(diagonal) && evened; i++ {
		diagonal[i] = math.Sqrt(typical * max(diagonal[i], 1e-6*typical))
	}
	along := make([]float64, len(s.Z))
	for row := range along {
		give := 0.0
		for k := s.a.Start[row]; k < s.a.Start[row+1]; k++ {
			give += s.a.Value[k] * s.a.Value[k] / diagonal[s.a.Index[k]]
		}
		along[row] = 1 / cmp.Or(give, 1/typical)
	}
	return along
}

// guessRho turns the curvature along each row into its ρ.
func (t *Term) guessRho(rho, argument []float64) {
	typical := geometricMean(rho)
	value := 0.0
	if t.Scalars == nil {
		value = t.Function.Value(argument, t.Cols)
	}
	for row := range rho {
		if t.Scalars == nil {
			rho[row] = typical
		} else if value += t.Scalars.At(row).Value(argument[row]); t.Scalars.At(row) == prox.Free() {
			rho[row] *= 1e-8
		}
	}
	share := 0.3
	if ratio := value / kernel.Dot(argument, argument) / typical; ratio > 0 {
		share = min(max(3*ratio, 1e-6), 3)
	}
	kernel.Scale(rho, share, rho)
}

// geometricMean is that of the positive entries, or 1 if there are none.
func geometricMean(v []float64) float64 {
	logs := slices.DeleteFunc(slices.Clone(v), func(entry float64) bool { return !(entry > 0) })
	if len(logs) == 0 {
		return 1
	}
	kernel.Log(logs, logs)
	return math.Exp(kernel.Sum(logs) / float64(len(logs)))
}

// Persist saves or restores what carries over from one model to the next.
func (s *Split) Persist(a *state.Archive) {
	a.Vector("split.z", s.Z)
	a.Vector("split.dual", s.Dual)
	a.List("split.rho", &s.rho)
	a.List("split.lastZ", &s.balance.z)
	a.List("split.lastDual", &s.balance.dual)
	a.Ints("split.counts", &s.balance.wait, &s.balance.span)
	a.Flags("split.flags", &s.polishing)
	numbers := []*float64{&s.spent}
	for _, t := range s.Terms {
		numbers = append(numbers, &t.scale)
	}
	a.Floats("split.numbers", numbers...)
}
