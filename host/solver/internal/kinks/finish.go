package kinks

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
)

// finish gives a point that has converged the zeros and ties that it only approaches. Where many rows
// are at their corners, a weight that is 0 at the optimum may have a multiplier on the edge of its range,
// and then no prox ever sets it to 0. The strongest pattern is taken that keeps the gap closed.
func (s *solve) finish() {
	v := &s.current
	p := instance.SortPenalties(s.Instance)
	if p == nil {
		return
	}
	plain, value := engine.Verdict{Point: s.NewIterate()}, s.value
	v.CopyTo(&plain)
	move, refused := math.Sqrt(s.Tol)*s.residualScale(), []float64(nil)
	for range 3 {
		for _, b := range slices.Concat(p.Merged, p.Split) {
			s.dropSmall(b, move)
		}
		if move /= 100; slices.Equal(v.Point.X1, plain.Point.X1) {
			return
		}
		if instance.Finish(s.Instance, v.Point.X2, v.Point.X1, nil); !slices.Equal(v.Point.X2, refused) {
			if refused = slices.Clone(v.Point.X2); s.stillConverged(plain.Point.X2) {
				return
			}
		}
		plain.CopyTo(v)
		s.value = value
	}
}

// stillConverged evaluates weights that have changed from those before. The intercept first keeps the mean
// margin, and then the margins of the rows that are 0 in the changed columns, which on sparse data are most.
func (s *solve) stillConverged(before []float64) bool {
	s.evaluate()
	if s.findGap(); s.converged() || !s.Linear.Intercept {
		return s.converged()
	}
	x := s.current.Point.X2
	s.Linear.MoveIntercept(x[s.Weights:], before[:s.Weights], -1)
	s.Linear.MoveIntercept(x[s.Weights:], x[:s.Weights], 1)
	s.evaluate()
	s.findGap()
	return s.converged()
}

// dropSmall sets to 0 each entry of the penalty's argument that could be made so by moving the margins
// less than the given distance, if the penalty may have a kink there.
func (s *solve) dropSmall(b instance.Penalty, move float64) {
	if b.Terms != nil && !slices.ContainsFunc(b.Terms, subproblem.Kinked) {
		return
	}
	x1, squares := b.X1.Of(s.current.Point.X1), s.Diagonal()
	for i, entry := range x1 {
		if entry == 0 || b.Terms != nil && !subproblem.Kinked(b.Terms.At(i)) {
			continue
		}
		index, values := []int32{int32(i / s.Cols)}, []float64{1}
		if !b.Identity {
			index, values = b.Entries.Row(i/s.Cols, nil)
		}
		for k, j := range index {
			if math.Abs(entry)*math.Sqrt(squares[int(j)*s.Cols+i%s.Cols]) < move*math.Abs(values[k]) {
				x1[i] = 0
			}
		}
	}
}
