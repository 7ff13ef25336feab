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
	total       []float64 // the risk in each term's set
	hazard      []float64 // each term's share of the mean, over that
	expected    []float64 // each row's events: its risk times the hazards that it is exposed to
	// By block: the risk of the blocks before it, and the hazard of those after, which are earlier in time.
	before, earlier []float64

	contrasts Contrasts
	factored  bool // contrasts belong to these margins
}

// NewLikelihood returns one that has no margins yet.
func NewLikelihood(s *RiskSets) *Likelihood {
	l := &Likelihood{RiskSets: s}
	for _, v := range []*[]float64{&l.shift, &l.risk, &l.total, &l.hazard, &l.expected, &l.before, &l.earlier} {
		*v = make([]float64, s.Len())
	}
	return l
}

// Evaluate returns the loss at every row's margin, and writes its derivative in each unless slopes is nil.
func (l *Likelihood) Evaluate(slopes, z []float64) float64 {
	l.factored = false
	l.value = -l.findRisks(z)
	l.addUpRisks()
	kernel.Log(l.hazard, l.total)
	l.value += kernel.Dot(l.term, l.hazard)
	if slopes == nil {
		return l.value
	}
	kernel.Reciprocal(l.hazard, l.total, 0)
	kernel.Mul(l.hazard, l.hazard, l.term)
	l.addUpHazards()
	clear(slopes)
	for k, i := range l.order {
		slopes[i] = l.expected[k] - l.event[k]
	}
	return l.value
}

// findRisks returns the events' share of the mean of the shifted margins.
func (l *Likelihood) findRisks(z []float64) float64 {
	shift := math.Inf(-1)
	for k, i := range l.order {
		if l.risk[k] = z[i]; z[i] > shift {
			shift = z[i]
		}
		l.shift[k] = shift
	}
	for k, end := range l.end {
		l.shift[k] = l.shift[end-1]
	}
	kernel.Axpy(-1, l.shift, l.risk)
	ofEvents := kernel.Dot(l.event, l.risk)
	for k, exponent := range l.risk {
		if exponent < leastExponent {
			l.risk[k] = leastExponent
		}
	}
	kernel.Exp(l.risk, l.risk)
	kernel.Mul(l.risk, l.risk, l.weight)
	return ofEvents
}

// rescaling takes a risk from the shift before a place to that at it, and a hazard back.
func (l *Likelihood) rescaling(place int) float64 { return math.Exp(l.shift[place-1] - l.shift[place]) }

func (l *Likelihood) shiftsAt(place int) bool { return place > 0 && l.shift[place] != l.shift[place-1] }

func (l *Likelihood) addUpRisks() {
	before := 0.0
	for from, to := 0, 0; from < len(l.end); from = to {
		if l.shiftsAt(from) {
			before *= l.rescaling(from)
		}
		own := l.risk[from]
		if to = from + 1; int(l.end[from]) > to {
			to = int(l.end[from])
			own = sum(l.risk[from:to])
		}
		for k := from; k < to; k++ {
			l.total[k] = before + l.kept[k]*own
		}
		l.before[from] = before
		before += own
	}
}

func (l *Likelihood) addUpHazards() {
	earlier := 0.0
	for to := len(l.start); to > 0; {
		from, all, exposed := to-1, l.hazard[to-1], l.hazard[to-1]*l.kept[to-1]
		for from > int(l.start[to-1]) {
			from--
			all, exposed = all+l.hazard[from], exposed+l.hazard[from]*l.kept[from]
		}
		for k := from; k < to; k++ {
			l.expected[k] = l.risk[k] * (earlier + exposed)
		}
		l.earlier[from] = earlier
		if earlier += all; l.shiftsAt(from) {
			earlier *= l.rescaling(from)
		}
		to = from
	}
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
