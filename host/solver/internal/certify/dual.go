package certify

import (
	"cmp"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// Point is a point of a linear model under penalties, at which the loss has just been expanded.
type Point struct {
	*engine.Run
	*instance.Penalties
	Verdict *engine.Verdict
	// Residual is minus the gradient of the loss and of the split penalties. Scratch is as long.
	Gradient, Residual, Scratch []float64
	// Slack bounds the error in each entry of those, or is nil. It is 0 where the weight is not, or has no threshold.
	Slack []float64
	// Spare has room for a split term's multiplier, or is nil.
	Spare []float64
	// Gain is about what moving single entries could still gain.
	Gain float64
}

func (p *Point) x() []float64 { return p.Verdict.Point.X2 }

// goal is the gap that is worth a pass to prove.
func (p *Point) goal() float64 { return p.Goal(p.Verdict.Objective) }

func (p *Point) loss() float64 { return p.Verdict.Objective - p.Verdict.Penalties }

func (p *Point) dualOf(s instance.Penalty) []float64 { return s.Dual.Of(p.Verdict.Point.Dual) }

// budget is the work that a Hessian may cost: as much as the solve has, and a few passes.
func (p *Point) budget() float64 {
	const passes, negligible = 10, 1e7
	return passes*p.Fit.Work() + negligible + p.Spent()
}

// Outcome says how an attempt at a bound ended.
type Outcome int

// The outcomes of an attempt.
const (
	// Open is a gap that is still too large, or has been bounded.
	Open Outcome = iota
	// Unavailable is a problem for which this attempt is the wrong kind, or too costly.
	Unavailable
	// NearlyFlat is a direction too flat for a Gram matrix, and not flat enough to ignore.
	NearlyFlat
	// Running is a Newton step that stays long, as where there is no minimiser.
	Running
)

// Attempt is what the multipliers at a point say about the optimum.
type Attempt struct {
	Bound
	Outcome Outcome
	// Forecast is about the gap that a proof would show, or +Inf.
	Forecast float64
	// Direction is the one that is NearlyFlat or Running.
	Direction []float64
	Passes    float64
}

// dualPoint is a guess at the multipliers, before it is scaled into the conjugates' domains.
type dualPoint struct {
	*Point
	separable []float64   // the separable penalty's multiplier, which balances all the others
	split     [][]float64 // each split term's
	// Scaling cannot bring some entries' residual into the separable penalty's domain. The taken ones
	// hand it to the split term taker; that of the free ones must vanish, and counts as 0 until it has.
	taken     []instance.Span
	free      []int32
	taker     int
	leftover  float64 // the cost of what remains of that residual
	unchanged bool    // it was small enough to remain whole
}

// Bound tries to bound the optimum from below, if the gap is about to close.
func (p *Point) Bound() Attempt {
	a := Attempt{Bound: noBound(), Forecast: math.Inf(1)}
	opaque := p.Linear.Loss.Traits().Coupling == loss.Opaque // whose Hessian is known only on its diagonal
	if opaque || slices.ContainsFunc(p.Split, func(s instance.Penalty) bool { _, ok := s.H1.(prox.Dual); return !ok }) {
		a.Outcome = Unavailable
		return a
	}
	d := p.guessDual()
	if !d.widen() {
		return a
	}
	if a.Proven = p.Linear.HasConjugate(); p.NearZero(p.Verdict.Objective) {
		if a.Lower = d.value(0, nil); p.Verdict.Objective-a.Lower <= p.goal() { // 0 is a dual point too
			return a
		}
	}
	ignored := 0.0
	for _, i := range d.free {
		ignored += p.Residual[i] * p.x()[i]
	}
	t := d.shrink(ignored)
	var change []float64
	if d.forecast(t, ignored) <= p.goal() && len(d.free) > 0 && !d.balanced() {
		if p.Gain > p.goal()*float64(len(p.x())) { // some entry alone could gain more than the goal
			return a
		}
		if change = d.balance(&a); change == nil && !d.unchanged || change != nil && !d.widen() {
			return a
		}
		t = d.shrink(ignored)
	}
	if t == 0 {
		a.Outcome = Unavailable
	}
	// The forecast does not see the change in the slopes, which cancels that in the multipliers.
	if a.Forecast = d.forecast(t, ignored); a.Forecast <= p.goal() || change != nil {
		if lower := d.value(t, change); lower > a.Lower {
			a.Lower = lower
		}
	}
	return a
}

// guessDual takes the multipliers as they stand.
func (p *Point) guessDual() *dualPoint {
	d := &dualPoint{Point: p, separable: p.Residual, taker: -1}
	for _, s := range p.Split {
		d.split = append(d.split, p.dualOf(s))
	}
	scalable := false // every weight's residual can be scaled into its domain
	if least, most := p.Separable[0].Domain(); len(p.Separable) == 1 && least < 0 && most > 0 {
		scalable = true
	} else {
		d.taker = slices.IndexFunc(p.Split, func(s instance.Penalty) bool { return s.Identity && (p.Groups != nil || takesAny(s, p.Cols)) })
	}
	if !scalable || p.Size > p.Weights || p.Slack != nil {
		d.separable = p.Scratch
		copy(d.separable, p.Residual)
	}
	switch {
	case d.taker >= 0 && p.Separable.Vanishes():
		d.takeAll()
	case !scalable:
		d.sortWeights()
	}
	for i := p.Weights; i < p.Size; i++ {
		d.free = append(d.free, int32(i))
	}
	for _, i := range d.free {
		d.separable[i] = 0
	}
	if d.taken != nil {
		d.split[d.taker] = append(p.Spare[:0], d.split[d.taker]...)
		d.handOver()
	}
	return d
}

// widen moves each multiplier that is only an estimate as far from 0 as it could be. Its conjugate is then at least
// the true one's. It reports false where bounds may make the other direction the worse.
func (d *dualPoint) widen() bool {
	if d.Slack == nil {
		return true
	}
	for i := range d.Near(d.separable, d.Slack, 1).All() {
		term, u := d.TermOf(i), &d.separable[i]
		if d.Slack[i] == 0 {
			continue
		}
		if *u += math.Copysign(d.Slack[i], *u); math.IsNaN(*u) || term.L1 == 0 ||
			term.Lower != -term.Upper && !(math.Abs(*u-d.Residual[i]) <= term.L1+math.Abs(d.Residual[i]) && *u*d.Residual[i] > 0) {
			return false
		}
	}
	return true
}

// outsideTaker lists the weights on which the taker's multiplier must stay 0.
func (p *Point) outsideTaker() []int32 {
	if p.Groups == nil {
		return nil
	}
	return p.Groups.Outside[:len(p.Groups.Outside)-(p.Size-p.Weights)]
}

// takeAll is sortWeights where no weight has a separable term.
func (d *dualPoint) takeAll() {
	from := 0
	for _, i := range d.outsideTaker() {
		d.take(from, int(i))
		d.free, from = append(d.free, i), int(i)+1
	}
	d.take(from, d.Weights)
}

// sortWeights finds the weights that are taken or free.
func (d *dualPoint) sortWeights() {
	outside, signed := d.outsideTaker(), d.signsHold()
	for _, entry := range d.Unthresholded() {
		_, untaken := slices.BinarySearch(outside, entry)
		i, x, takes := int(entry), d.x()[entry], d.taker >= 0 && !untaken
		term, residual := d.Separable.At(i), d.Residual[i]
		switch least, most := term.Domain(); {
		case least < 0 && most > 0, x == term.Lower && residual < 0, x == term.Upper && residual > 0:
		case signed && least < residual && residual < most:
		case takes:
			d.take(i, i+1)
		default:
			d.free = append(d.free, int32(i))
		}
	}
}

func (d *dualPoint) take(from, to int) {
	if last := len(d.taken) - 1; last >= 0 && d.taken[last].To == from {
		d.taken[last].To = to
	} else if from < to {
		d.taken = append(d.taken, instance.Span{From: from, To: to})
	}
}

// signsHold reports whether every weight that is off its one bound has a residual of the sign that
// this allows, and further from 0 than rounding or the intercepts' step could take it. Such a residual
// needs no balancing.
func (p *Point) signsHold() bool {
	if p.Split != nil {
		return false
	}
	var slopes float64
	for _, entry := range p.Unthresholded() {
		i := int(entry)
		term, x := p.Separable.At(i), p.x()[i]
		least, most := term.Domain()
		if least == most || least < 0 && most > 0 || x == term.Lower || x == term.Upper {
			continue
		}
		if slopes == 0 {
			_, slopes = p.Linear.Point.Conjugate(1, nil)
		}
		const clearance = 1e3
		noise := (clearance*rounding*slopes + kernel.SumAbs(p.Residual[p.Weights:])) * p.Linear.Sizes.Magnitudes()[i/p.Linear.Width]
		if !(least < p.Residual[i]-noise && p.Residual[i]+noise < most) {
			return false
		}
	}
	return slopes > 0
}

// takesAny reports whether every small enough multiplier suits the term.
func takesAny(s instance.Penalty, cols int) bool {
	return s.H1.(prox.Dual).Shrink(slices.Repeat([]float64{1}, s.Dual.Len()), cols) > 0
}

func (d *dualPoint) handOver() {
	for _, span := range d.taken {
		kernel.Axpy(1, span.Of(d.separable), span.Of(d.split[d.taker]))
		clear(span.Of(d.separable))
	}
}

// shrink returns the largest t up to 1 at which every conjugate is finite at t times its multiplier.
// It takes the smaller one that does without the idle bounds, if that promises a smaller gap.
func (d *dualPoint) shrink(ignored float64) float64 {
	t, relaxed := 1.0, 1.0
	into := func(term prox.Scalar, u float64) float64 {
		if least, most := term.Domain(); u > most || u < least {
			return min(max(u, least), most) / u
		}
		return 1
	}
	if least, most := d.Separable[0].Domain(); len(d.Separable) == 1 && least == -most && !d.Separable.Bounded() {
		if largest := kernel.MaxAbs(d.separable[:d.Weights]); largest > most {
			t = most / largest
		}
	} else {
		for i := range d.Near(d.separable, nil, 1).All() {
			term, u := d.TermOf(i), d.separable[i]
			t, relaxed = min(t, into(term, u)), min(relaxed, into(subproblem.Relaxed(term, d.x()[i]), u))
		}
	}
	for j, s := range d.Split {
		t = min(t, s.H1.(prox.Dual).Shrink(d.split[j], d.Cols))
	}
	if relaxed < t && d.forecast(relaxed, ignored) < d.forecast(t, ignored) {
		return relaxed
	}
	return t
}

// forecast is about the gap at t times the multipliers, without a look at the rows. ignored is
// what the residual on the free entries adds to it.
func (d *dualPoint) forecast(t, ignored float64) float64 {
	return d.Verdict.Penalties + t*(kernel.Dot(d.Gradient, d.x())+ignored) + d.conjugates(t) + (1-t)*(1-t)*math.Abs(d.loss())/10
}

// value is the dual objective at t times the multipliers, with the rows' slopes changed, less what
// rounding may have added to it or taken from the objective.
func (d *dualPoint) value(t float64, change []float64) float64 {
	ofLoss, slopes := d.Linear.Point.Conjugate(t, change)
	conjugates := d.conjugates(t)
	size := math.Abs(ofLoss) + math.Abs(conjugates) + math.Abs(d.loss()) + d.Verdict.Penalties
	for j, s := range d.Split {
		if s.Identity {
			size += t * kernel.DotAbs(d.split[j], d.x())
		} else {
			size += t * kernel.DotAbs(d.split[j], s.Entries.Magnitudes(d.x(), d.Cols))
		}
	}
	// Each product of a column with the slopes, or with its weight, is off by a share of its terms.
	products := slopes * d.Linear.Sizes.Largest() * kernel.SumAbs(d.x())
	if !(rounding*products <= d.goal()/100) {
		products = slopes * d.termSizes()
	}
	shift := rounding * d.Linear.Moved(d.x()) // in the intercept, as it is saved
	curvature := cmp.Or(d.Linear.Loss.Traits().Lipschitz, math.Abs(d.loss())+slopes)
	shifted := shift * (kernel.SumAbs(d.Residual[d.Weights:]) + shift*curvature*float64(d.Cols))
	return -ofLoss - conjugates - t*d.leftover - rounding*(size+products) - shifted
}

// termSizes adds up each weight's magnitude times its column's.
func (p *Point) termSizes() float64 { return matrix.SumScaledRows(p.x(), p.Linear.Sizes.Magnitudes()) }

// conjugates sums the penalties' conjugates at t times their multipliers.
func (d *dualPoint) conjugates(t float64) (total float64) {
	total = d.SeparableConjugate(t, d.separable[:d.Weights])
	for j, s := range d.Split {
		if s.B != nil {
			total += t * kernel.Dot(d.split[j], s.B)
		}
		if d.Groups == nil { // whose conjugate is 0
			scaled := scratch.Get(len(d.split[j]))
			kernel.Scale(scaled.Data, t, d.split[j])
			total += s.H1.(prox.Dual).Conjugate(scaled.Data, d.Cols)
			scaled.Release()
		}
	}
	return total
}
