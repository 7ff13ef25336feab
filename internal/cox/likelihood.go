package cox

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// leastExponent keeps every risk above 0, and changes no sum of them.
const leastExponent = -500

// Likelihood is minus the mean log partial likelihood at the last margins that it was given. It is not
// safe for concurrent use; several may share their RiskSets.
//
// A row's risk is its weight times exp(z - shift), where shift is the greatest margin up to the end of
// its block. Every risk set then has a risk of about 1, however far apart the margins are.
type Likelihood struct {
	*RiskSets
	value       float64
	shift, risk []float64
	inverse     []float64 // of the risk in each term's set
	hazard      []float64 // that times the term's share of the mean
	expected    []float64 // each row's events: its risk times the hazards that it is exposed to
	// By block: the risk of the blocks before it, and the hazard of those after, which are earlier in time.
	before, earlier []float64

	contrasts Contrasts
	factored  bool // contrasts belong to these margins
}

// NewLikelihood returns one that has no margins yet.
func NewLikelihood(s *RiskSets) *Likelihood {
	l := &Likelihood{RiskSets: s}
	for _, v := range []*[]float64{&l.shift, &l.risk, &l.inverse, &l.hazard, &l.expected, &l.before, &l.earlier} {
		*v = make([]float64, s.Len())
	}
	return l
}

// Evaluate returns the loss at every row's margin, and writes its derivative in each unless slopes is nil.
func (l *Likelihood) Evaluate(slopes, z []float64) float64 {
	l.factored = false
	l.value = -l.findRisks(z)
	totals := l.inverse
	l.addUpRisks(totals)
	kernel.Log(l.hazard, totals)
	l.value += kernel.Dot(l.term, l.hazard)
	if slopes == nil {
		return l.value
	}
	kernel.Reciprocal(l.inverse, totals, 0)
	kernel.Mul(l.hazard, l.inverse, l.term)
	l.addUpHazards()
	clear(slopes)
	expected, event := l.expected[:len(l.order)], l.event[:len(l.order)]
	for k, i := range l.order {
		slopes[i] = expected[k] - event[k]
	}
	return l.value
}

// findRisks returns the events' share of the mean of the shifted margins.
func (l *Likelihood) findRisks(z []float64) float64 {
	risk, shifts := l.risk[:len(l.order)], l.shift[:len(l.order)]
	shift := math.Inf(-1)
	for k, i := range l.order {
		if risk[k] = z[i]; risk[k] > shift {
			shift = risk[k]
		}
		shifts[k] = shift
	}
	for k, end := range l.end {
		shifts[k] = shifts[end-1]
	}
	kernel.Axpy(-1, shifts, risk)
	ofEvents := kernel.Dot(l.event, risk)
	if kernel.MaxAbs(risk) > -leastExponent {
		for k := range risk {
			risk[k] = max(risk[k], leastExponent)
		}
	}
	kernel.Exp(risk, risk)
	kernel.Mul(risk, risk, l.weight)
	return ofEvents
}

// addUpRisks writes the risk in each term's set.
func (l *Likelihood) addUpRisks(totals []float64) {
	n := len(totals)
	end, shifts, risk, kept := l.end[:n], l.shift[:n], l.risk[:n], l.kept[:n]
	before := 0.0
	for k := 0; k < n; k++ {
		if k > 0 && shifts[k] != shifts[k-1] {
			before *= math.Exp(shifts[k-1] - shifts[k])
		}
		from, own := k, risk[k]
		for k+1 < int(end[from]) {
			k++
			own += risk[k]
		}
		for tied := from + 1; tied <= k; tied++ {
			totals[tied] = before + kept[tied]*own
		}
		l.before[from], totals[from], before = before, before+own, before+own
	}
}

func (l *Likelihood) addUpHazards() {
	n := l.Len()
	start, shifts, hazard, kept, expected := l.start[:n], l.shift[:n], l.hazard[:n], l.kept[:n], l.expected[:n]
	earlier := 0.0
	for k := n - 1; k >= 0; k-- {
		last, all, exposed := k, hazard[k], hazard[k]*kept[k]
		for k > int(start[last]) {
			k--
			all, exposed = all+hazard[k], exposed+hazard[k]*kept[k]
		}
		for tied := k + 1; tied <= last; tied++ {
			expected[tied] = earlier + exposed
		}
		l.earlier[k], expected[k], earlier = earlier, earlier+exposed, earlier+all
		if k > 0 && shifts[k] != shifts[k-1] {
			earlier *= math.Exp(shifts[k-1] - shifts[k])
		}
	}
	kernel.Mul(expected, expected, l.risk)
}

// The methods that follow, and those in the package's other files, need an Evaluate with slopes.

// Expected writes each row's expected events, as a share of the mean. The diagonal matrix of those is
// the Hessian that the loss would have if the baseline hazard were held fixed, and is above the true one.
func (l *Likelihood) Expected(dst []float64) {
	clear(dst)
	for k, i := range l.order {
		dst[i] = l.expected[k]
	}
}
