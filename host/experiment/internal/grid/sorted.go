package grid

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/prox"
)

// sorted is a problem's terms, as the formula for the threshold sees them.
type sorted struct {
	separable []problem.Block
	// Entry i's separable terms are fixed[i], plus the parameter times slope[i] in the l1 norm.
	fixed []prox.Scalar
	slope []float64
	// ridged are the entries whose squared term changes too, which matters only away from 0.
	ridged []int
	groups []scaledGroup
	// norm is a term of another kind that the parameter scales.
	norm prox.Dual
	// held marks the entries that a large value of the parameter holds at 0.
	held []bool
	// exact says that no term was left out. If one was, the threshold is where a search starts.
	exact bool
}

// scaledGroup is the length of some entries, times fixed plus the parameter times slope.
type scaledGroup struct {
	entries      []int32
	fixed, slope float64
}

func sortTerms(e *effect) *sorted {
	size := len(e.trial.Weights)
	s := &sorted{exact: true, fixed: slices.Repeat([]prox.Scalar{prox.Free()}, size), slope: make([]float64, size)}
	lowTerms := terms(e.tasks[1])
	highs, lows := termValues(e.tasks[0], e.trial), termValues(e.tasks[1], e.trial)
	for i, b := range terms(e.tasks[0]) {
		high, separable := b.H1.(prox.Separable)
		low, stays := lowTerms[i].H1.(prox.Separable)
		norm, dual := b.H1.(prox.Dual)
		direct := isDirect(b) && isDirect(lowTerms[i])
		switch {
		case direct && separable && stays:
			s.separable = append(s.separable, b)
			s.add(e, high, low)
		case direct && s.groups == nil && s.addGroups(e, b.H1, lowTerms[i].H1):
		case direct && dual && highs[i] != lows[i] && s.norm == nil:
			s.norm = norm
		case !isPenalty(b) || b.H1.Traits().Constraint || highs[i] != 0:
			s.exact = false
		}
	}
	s.findHeld()
	return s
}

func (s *sorted) add(e *effect, high, low prox.Separable) {
	_, cols := shape(e.tasks[0])
	for i := range s.fixed {
		a, b := high.Entry(i, cols), low.Entry(i, cols)
		slope := (a.L1 - b.L1) / (e.values[0] - e.values[1])
		s.slope[i] += slope
		a.L1 -= float64(slope * e.values[0]) // not fused, which would leave the rounding error of slope
		if a.L2 != b.L2 {
			s.ridged = append(s.ridged, i)
		}
		s.exact = s.exact && slope >= 0 && a.Lower == b.Lower && a.Upper == b.Upper
		s.fixed[i] = s.fixed[i].Plus(a)
	}
}

// addGroups reports whether a term is a sum of norms on the same groups at both values.
func (s *sorted) addGroups(e *effect, high, low prox.Function) bool {
	_, cols := shape(e.tasks[0])
	norms := func(f prox.Function) []cone.Norm {
		if grouped, ok := f.(cone.Grouped); ok {
			return grouped.Norms(len(s.fixed), cols)
		}
		return nil
	}
	highs, lows := norms(high), norms(low)
	if len(highs) == 0 || !slices.EqualFunc(highs, lows, func(a, b cone.Norm) bool { return slices.Equal(a.Entries, b.Entries) && a.Weight >= b.Weight }) {
		return false
	}
	for k, norm := range highs {
		slope := (norm.Weight - lows[k].Weight) / (e.values[0] - e.values[1])
		s.groups = append(s.groups, scaledGroup{norm.Entries, norm.Weight - float64(slope*e.values[0]), slope})
	}
	return true
}

func (s *sorted) findHeld() {
	s.held = make([]bool, len(s.fixed))
	for i, slope := range s.slope {
		s.held[i] = slope > 0
	}
	for _, g := range s.groups {
		for _, i := range g.entries {
			s.held[i] = s.held[i] || g.slope > 0
			s.exact = s.exact && s.held[i] // the null model is fitted without the groups
		}
	}
	if s.norm != nil && slices.Contains(s.held, true) {
		s.norm, s.exact = nil, false
	}
	if s.norm != nil {
		for i, f := range s.fixed {
			f.L2 = 0 // it has no slope at 0
			s.held[i], s.exact = true, s.exact && f == prox.Free()
		}
	}
	s.exact = s.exact && !slices.ContainsFunc(s.ridged, func(i int) bool { return !s.held[i] })
}

// threshold is the least value at which the terms balance the negative gradient at weights of 0, or +Inf.
// It overwrites that gradient.
func (s *sorted) threshold(e *effect, negGradient []float64) float64 {
	if s.norm != nil {
		// Shrink stops at 1, so it is given a gradient far outside the norm's dual ball.
		const far = 0x1p100
		kernel.Scale(negGradient, far, negGradient)
		_, cols := shape(e.tasks[0])
		if shrink := s.norm.Shrink(negGradient, cols); shrink < 1 {
			return e.values[0] / (far * shrink)
		}
		return 0
	}
	excess := negGradient // over what the fixed terms balance
	for i, f := range s.fixed {
		if s.held[i] && (f.Lower > 0 || f.Upper < 0) {
			return math.Inf(1)
		}
		least, most := f.Slopes(0)
		excess[i] = max(negGradient[i]-most, least-negGradient[i], 0)
	}
	value := 0.0
	for _, g := range s.groups {
		value = s.balancing(g, excess, value)
		for _, i := range g.entries {
			excess[i] = 0
		}
	}
	for i, slope := range s.slope {
		if slope > 0 {
			value = max(value, excess[i]/slope)
		}
	}
	return value
}

// balancing is the least value, from the given one up, at which a group's norm balances the excess
// that the l1 terms leave.
func (s *sorted) balancing(g scaledGroup, excess []float64, low float64) float64 {
	short := func(value float64) bool {
		squares := 0.0
		for _, i := range g.entries {
			if left := excess[i] - value*s.slope[i]; left > 0 && s.held[i] {
				squares += left * left
			}
		}
		return math.Sqrt(squares) > max(g.fixed+value*g.slope, 0)
	}
	if !short(low) {
		return low
	}
	// Positive floats rise with their bits, so halving those finds the value exactly, whatever its size.
	below, above := math.Float64bits(low), math.Float64bits(math.Inf(1))
	for above-below > 1 {
		if middle := below + (above-below)/2; short(math.Float64frombits(middle)) {
			below = middle
		} else {
			above = middle
		}
	}
	return math.Float64frombits(above)
}
