package datafit

import (
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// drawer samples terms by their leverage.
type drawer struct{ *sampler }

// drawing is one thread's part of a sample. Rows, and then each group's terms in those, are taken
// where the running total of their chances passes a whole number. That has less variance than
// independent draws, and few rows' terms are looked at.
type drawing struct {
	taken    []terms
	phases   []float64
	rowPhase float64
}

func (d *drawing) begin(groups int, random *rand.Rand) {
	d.taken, d.phases, d.rowPhase = kernel.Sized(d.taken, groups), kernel.Sized(d.phases, groups), random.Float64()
	for id, t := range d.taken {
		d.taken[id], d.phases[id] = terms{t.rows[:0], t.weights[:0]}, random.Float64()
	}
}

// passes adds a chance to a running total, and reports whether that reaches the next whole number.
func passes(phase *float64, chance float64) bool {
	if *phase += chance; !(*phase >= 1) {
		return false
	}
	*phase--
	return true
}

// draw samples every group's terms. A term's chance is rate times its leverage, which is its share
// of the Hessian's diagonal.
func (s drawer) draw(groups []group, rate float64) {
	if s.h.leverage.inverse == nil && s.outputs() == 1 && !s.Sparse {
		s.assumeEvenRows()
	}
	if s.h.leverage.inverse != nil && s.outputs() == 1 && s.Tasks == nil {
		if s.take(groups, rate*float64(groups[0].size())/s.totalLeverage()); s.covers(groups[0][0].features) {
			return
		}
	}
	s.findLeverage(groups)
	s.take(groups, rate)
}

func (s drawer) take(groups []group, rate float64) {
	width := s.outputs()
	random := rand.New(rand.NewPCG(s.request.Seed, 3))
	for i := range s.Workers {
		s.h.scratch[i].drawing.begin(len(groups), random)
	}
	rowsPerTerm := min(float64(width), 3) // more rows leave each group a more even draw
	s.Pass(nil, func(w *matrix.Worker, _ []float64, from, to int) {
		odds, own, phase := w.Z[:(to-from)*width], w.Slope[:(to-from)*width], s.h.scratch[w.ID].drawing.rowPhase
		kernel.Scale(odds, rate, s.oddsOf(w, from, to))
		s.ownCurvature(own, from, to)
		kernel.Mul(own, own, odds)
		for i := range to - from {
			total := own[i*width]
			for _, part := range own[i*width+1 : (i+1)*width] {
				total += part
			}
			if chance := min(rowsPerTerm*total, 1); passes(&phase, chance) {
				s.offer(&s.h.scratch[w.ID].drawing, groups, from+i, odds[i*width:], chance)
			}
		}
		s.h.scratch[w.ID].drawing.rowPhase = phase
	})
	s.h.leverage.known = s.h.leverage.odds != nil
	s.drawn = s.h.scratch[0].drawing.taken
	for _, w := range s.Workers[1:] {
		for id, t := range s.h.scratch[w.ID].drawing.taken {
			s.drawn[id] = terms{append(s.drawn[id].rows, t.rows...), append(s.drawn[id].weights, t.weights...)}
		}
	}
}

// offer goes through the terms of a row that had the given chance. odds is each margin's chance
// per unit of curvature.
func (s drawer) offer(d *drawing, groups []group, row int, odds []float64, rowChance float64) {
	from, to := 0, len(groups)
	if s.Source.Task != nil {
		var found bool
		from, found = slices.BinarySearchFunc(groups, int(s.Source.Task[row]), func(g group, task int) int { return g[0].task - task })
		if to = from + 1; !found {
			return
		}
	}
	rowWeight, curve := s.WeightOf(row)/rowChance, []float64{1}
	if s.curve != nil {
		curve = s.Span(s.curve, row, row+1)
	}
	for id := from; id < to; id++ {
		g := groups[id]
		weight, chance := rowWeight*curve[g[0].output], odds[g[0].output]
		if len(g) == 2 {
			weight, chance = weight*curve[g[1].output], chance+odds[g[1].output]
		}
		if chance *= weight; chance > 1 {
			chance = 1
		}
		if passes(&d.phases[id], chance) {
			d.taken[id].add(row, weight/chance/float64(s.Count))
		}
	}
}

func (t *terms) add(row int, weight float64) {
	if n := len(t.rows); n == cap(t.rows) { // append's small steps leave much garbage, and room that stays untouched takes no memory
		t.rows, t.weights = append(make([]int32, 0, 4*n+64), t.rows...), append(make([]float64, 0, 4*n+64), t.weights...)
	}
	t.rows, t.weights = append(t.rows, int32(row)), append(t.weights, weight)
}
