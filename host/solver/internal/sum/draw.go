package sum

import (
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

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
func (s *sampler) draw(groups []group, rate float64) {
	if s.leverage.inverse != nil && s.outputs() == 1 && s.tasks == nil {
		if s.take(groups, rate*float64(groups[0].size())/s.totalLeverage()); s.covers(groups[0][0].features) {
			return
		}
	}
	s.findLeverage(groups)
	s.take(groups, rate)
}

func (s *sampler) take(groups []group, rate float64) {
	width := s.outputs()
	random := rand.New(rand.NewPCG(s.request.Seed, 3))
	for i := range s.workers {
		s.workers[i].drawing.begin(len(groups), random)
	}
	rowsPerTerm := min(float64(width), 3) // more rows leave each group a more even draw
	s.pass(nil, func(w *worker, _ []float64, from, to int) {
		odds, own, phase := w.z[:(to-from)*width], w.slope[:(to-from)*width], w.drawing.rowPhase
		kernel.Scale(odds, rate, s.oddsOf(w, from, to))
		s.ownCurvature(own, from, to)
		kernel.Mul(own, own, odds)
		for i := range to - from {
			total := own[i*width]
			for _, part := range own[i*width+1 : (i+1)*width] {
				total += part
			}
			if chance := min(rowsPerTerm*total, 1); passes(&phase, chance) {
				s.offer(&w.drawing, groups, from+i, odds[i*width:], chance)
			}
		}
		w.drawing.rowPhase = phase
	})
	s.leverage.known = s.leverage.odds != nil
	s.drawn = s.workers[0].drawing.taken
	for _, w := range s.workers[1:] {
		for id, t := range w.drawing.taken {
			s.drawn[id] = terms{append(s.drawn[id].rows, t.rows...), append(s.drawn[id].weights, t.weights...)}
		}
	}
}

// offer goes through the terms of a row that had the given chance. odds is each margin's chance
// per unit of curvature.
func (s *sampler) offer(d *drawing, groups []group, row int, odds []float64, rowChance float64) {
	from, to := 0, len(groups)
	if s.task != nil {
		var found bool
		from, found = slices.BinarySearchFunc(groups, int(s.task[row]), func(g group, task int) int { return g[0].task - task })
		if to = from + 1; !found {
			return
		}
	}
	for id := from; id < to; id++ {
		g := groups[id]
		weight, chance := s.weightIn(g, row)/rowChance, odds[g[0].output]
		if len(g) == 2 {
			chance += odds[g[1].output]
		}
		if chance = min(chance*weight, 1); passes(&d.phases[id], chance) {
			d.taken[id].add(row, weight/chance/float64(s.count))
		}
	}
}

func (t *terms) add(row int, weight float64) {
	t.rows, t.weights = append(t.rows, int32(row)), append(t.weights, weight)
}

// weightIn is a row's weight and curvature in a group.
func (s *sampler) weightIn(g group, row int) float64 {
	weight := s.weightOf(row)
	for p := 0; p < len(g) && s.curve != nil; p++ {
		weight *= s.curve[row*s.width+g[p].output]
	}
	return weight
}

// share returns a thread's part of the terms of a group.
func (s *sampler) share(w *worker, groups []group, id, from, to int) terms {
	if !s.exact {
		return terms{s.drawn[id].rows[from:to], s.drawn[id].weights[from:to]}
	}
	all := &w.gram.all
	all.rows, all.weights = slices.Grow(all.rows[:0], to-from), slices.Grow(all.weights[:0], to-from)
	for _, row := range groups[id][0].rows[from:to] {
		if weight := s.weightIn(groups[id], int(row)); weight > 0 {
			all.add(int(row), weight/float64(s.count))
		}
	}
	return *all
}
