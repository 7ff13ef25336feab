package denoise

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/factor"
	"github.com/admmhost/admmhost/internal/kernel"
)

// interior solves a trend as Kim, Koh, Boyd and Gorinevsky do: an interior-point method on the multipliers ν,
// which lie in a box, takes some twenty factors of the band DW⁻¹Dᵀ. Its steps are Mehrotra's.
type interior struct {
	*instance.Block
	d, transposed *kernel.CSR
	normal        *factor.Normal
	// bounds are the box's half widths, and inverse is W⁻¹.
	bounds, inverse []float64
	upper, lower    side
	// image is D·x, and step the change in ν.
	image, step, diagonal []float64
}

// side is one side of the box: the slacks, and their multipliers. D·x is the upper's multiplier less the lower's.
type side struct {
	sign                             float64 // of ν in the slack
	slack, inverse, dual, aim, dDual []float64
}

// newInterior is nil unless the operator is banded.
func newInterior(s *signal) *interior {
	const widestBand = 9
	b, rows := s.trend, s.trend.Dual.Len()
	if b.A2.Entries() == nil {
		return nil
	}
	t := &interior{Block: b.Block, d: b.A2.Entries(), transposed: b.A2.Entries().Transpose()}
	if t.transposed.Span() > widestBand {
		return nil
	}
	var ok bool
	if t.normal, ok = factor.Analyze(rows, []*kernel.CSR{t.transposed}, widestBand*rows); !ok {
		return nil
	}
	vector := func() []float64 { return make([]float64, rows) }
	t.bounds, t.inverse, t.image, t.step, t.diagonal = vector(), make([]float64, s.Size), vector(), vector(), vector()
	for i := range t.bounds {
		t.bounds[i] = s.rows * b.Terms.At(i).L1
	}
	for i := range t.inverse {
		t.inverse[i] = 1 / s.weight(i)
	}
	t.upper = side{-1, vector(), vector(), vector(), vector(), vector()}
	t.lower = side{1, vector(), vector(), vector(), vector(), vector()}
	return t
}

// solve writes the weights and the multipliers. It goes well below the tolerance, which costs a step or two
// and sets the knots apart from the other differences.
func (t *interior) solve(s *signal, it instance.Iterate) {
	const mostSteps, beyond = 80, 1e-4
	x, nu, move := it.X2, t.Dual.Of(it.Dual), make([]float64, s.Size)
	copy(x, s.y)
	clear(nu)
	t.start(x)
	for range mostSteps {
		products := t.upper.products(0, t.step) + t.lower.products(0, t.step)
		objective := s.rows*s.loss(x) + kernel.DotAbs(t.bounds, t.image)
		if !(products > max(beyond*s.Tol, 1e-14)*objective) || s.Stopped() || !t.factor() {
			break
		}
		length := t.direct(products)
		kernel.Axpy(length, t.step, nu)
		for _, side := range []*side{&t.upper, &t.lower} {
			kernel.Axpy(length*side.sign, t.step, side.slack)
			kernel.Axpy(length, side.dDual, side.dual)
		}
		// x follows ν step by step. Found afresh from it, x would have all the rounding of a large ν.
		t.transposed.Multiply(move, t.step, 1)
		kernel.AxpyMul(-length, t.inverse, move, x)
		t.d.Multiply(t.image, x, 1)
		s.Steps++
	}
	kernel.Scale(nu, 1/s.rows, nu)
}

// start puts ν at 0, with multipliers that make up D·x.
func (t *interior) start(x []float64) {
	t.d.Multiply(t.image, x, 1)
	typical := kernel.SumAbs(t.image) / float64(len(t.image))
	kernel.Lift(t.upper.dual, 1, t.image, typical)
	kernel.Combine(t.lower.dual, 1, t.upper.dual, -1, t.image)
	copy(t.upper.slack, t.bounds)
	copy(t.lower.slack, t.bounds)
}

func (t *interior) factor() bool {
	clear(t.diagonal)
	for _, side := range []*side{&t.upper, &t.lower} {
		kernel.Reciprocal(side.inverse, side.slack, 0)
		kernel.MulAdd(t.diagonal, side.dual, side.inverse)
	}
	return t.normal.Factor(t.diagonal, [][]float64{t.inverse})
}

// direct finds a step that aims at products of 0, turns it back towards the path, and returns its length.
func (t *interior) direct(products float64) float64 {
	clear(t.upper.aim)
	clear(t.lower.aim)
	length := t.solveStep()
	left := (t.upper.products(length, t.step) + t.lower.products(length, t.step)) / products
	target := left * left * left * products / float64(2*len(t.step))
	for _, side := range []*side{&t.upper, &t.lower} {
		for i, dDual := range side.dDual {
			side.aim[i] = (target - side.sign*dDual*t.step[i]) * side.inverse[i]
		}
	}
	return min(1, 0.995*t.solveStep())
}

// solveStep finds the step for the sides' aims, and returns the length at which it would leave the box.
func (t *interior) solveStep() float64 {
	kernel.Combine3(t.step, 1, t.image, -1, t.upper.aim, 1, t.lower.aim)
	t.normal.Solve(t.step, 1)
	return 1 / max(t.upper.follow(t.step), t.lower.follow(t.step), 1/1.01)
}

// follow sets the multipliers' step, and returns the greatest share of a slack or a multiplier that the step takes.
func (s *side) follow(step []float64) (most float64) {
	for i, dual := range s.dual {
		share := s.sign * step[i] * s.inverse[i]
		change := s.aim[i] - dual*(1+share)
		if s.dDual[i] = change; -share > most {
			most = -share
		}
		if -change > most*dual {
			most = -change / dual
		}
	}
	return most
}

// products sums those of the slacks and their multipliers, after a step of the given length.
func (s *side) products(length float64, step []float64) float64 {
	total := kernel.Dot(s.slack, s.dual)
	if length > 0 {
		total += length * (kernel.Dot(s.slack, s.dDual) + s.sign*(kernel.Dot(step, s.dual)+length*kernel.Dot(step, s.dDual)))
	}
	return math.Max(total, 0)
}
