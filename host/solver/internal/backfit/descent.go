package backfit

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/host/solver/internal/subproblem"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/prox"
)

// andersonDepth is the number of sweeps that are extrapolated from.
const andersonDepth = 4

// descent minimises a quadratic model of the loss under separable penalties, a factor at a time.
// Its memory serves one model, and one solve, after another.
type descent struct {
	*table
	terms []prox.Scalar
	scale []float64
	norms []float64 // the weight of a group lasso on each factor, or 0

	// The model's curvature in each row, its inverse, and its sums by slot and in the other columns.
	curvature, inverse, ofSlots, ofOthers []float64
	even                                  float64 // the rows' curvature if all have the same, and else 0

	// centres are the other columns' means under that curvature, where a column is moved with the intercept, or 0.
	centres []float64

	// state holds x and then slopes, the model's in each row's margin. Both follow a change linearly.
	state, x, slopes []float64
	// steps has the last sweep's move in each slot and other column, times the root of its curvature.
	steps, roots []float64
	anderson     *subproblem.Anderson

	sums, moves, next, trial, weighted []float64 // storage
}

func newDescent(t *table) *descent {
	d := &descent{table: t, terms: make([]prox.Scalar, t.Features), scale: make([]float64, t.Features), state: make([]float64, t.Size()+t.Held)}
	for j := range d.scale {
		d.scale[j] = t.ScaleOf(j)
	}
	d.x, d.slopes, d.trial = d.state[:t.Size()], d.state[t.Size():], slices.Clone(d.state)
	d.norms = make([]float64, len(t.factors))
	d.centres = make([]float64, len(t.others))
	d.steps, d.roots = make([]float64, t.slots+len(t.others)), make([]float64, t.slots+len(t.others))
	d.sums, d.moves, d.next = make([]float64, t.slots), make([]float64, t.slots), make([]float64, t.Features)
	d.ofSlots, d.ofOthers, d.inverse, d.weighted = make([]float64, t.slots), make([]float64, len(t.others)), make([]float64, t.Held), make([]float64, t.Held)
	return d
}

// setCurvature takes the rows', which it keeps.
func (d *descent) setCurvature(curvature []float64) {
	if d.curvature, d.even = curvature, curvature[0]; slices.ContainsFunc(curvature, func(c float64) bool { return c != d.even }) {
		d.even = 0
	}
	kernel.Reciprocal(d.inverse, curvature, 0x1p-1000) // a slope is 0 where its curvature is
	d.addUp(d.ofSlots, curvature)
	for k, h := range d.ofSlots {
		d.roots[k] = math.Sqrt(h)
	}
	total := kernel.Sum(curvature)
	for k, j := range d.others {
		c := d.Columns.Of(j)
		if d.ofOthers[k] = c.Weigh(d.weighted[:len(c.Value)], curvature); d.shifts() && 2*len(c.Value) > d.Held {
			d.centres[k] = c.Dot(curvature) / total
		}
		const clearOfRounding = 1 - 1e-10
		d.roots[d.slots+k] = math.Sqrt(d.ofOthers[k] - clearOfRounding*total*d.centres[k]*d.centres[k])
	}
}

// shifts reports whether all margins may move together: by the intercept, or because the loss cannot see that.
func (d *descent) shifts() bool { return d.Intercept || d.Source.ShiftFree }

// begin starts on the model with these slopes at x.
func (d *descent) begin(x, slopes []float64) {
	copy(d.x, x)
	copy(d.slopes, slopes)
	d.anderson = d.anderson.Resized(len(d.state), len(d.steps), andersonDepth)
}

// sweep minimises over each other column, and then over each factor with the intercept.
func (d *descent) sweep() {
	shifted := -d.centring(d.x)
	for k := range d.others {
		shifted += d.moveOther(k)
	}
	var last *factor
	for k := range d.factors {
		f := &d.factors[k]
		d.readSlopes(last, f)
		shifted += d.minimise(f, d.norms[k])
		last = f
	}
	d.readSlopes(last, nil)
	if d.Intercept {
		d.x[d.Features] += shifted + d.centring(d.x)
	}
	kernel.Mul(d.steps, d.steps, d.roots)
}

// moveOther minimises over a column that is in no factor, and returns the intercept's move.
func (d *descent) moveOther(k int) (shift float64) {
	j, centre, h := d.others[k], d.centres[k], d.roots[d.slots+k]*d.roots[d.slots+k]
	c := d.Columns.Of(j)
	slope := c.Dot(d.slopes)
	if centre != 0 {
		slope -= centre * kernel.Sum(d.slopes)
	}
	next := d.terms[j].Minimize(h, h*d.x[j]-slope)
	move := next - d.x[j]
	if d.x[j], d.steps[d.slots+k] = next, move; move == 0 {
		return 0
	}
	weighted := matrix.Column{Index: c.Index, Value: d.weighted[:len(c.Value)]}
	c.Weigh(weighted.Value, d.curvature)
	if weighted.AddTo(move, d.slopes); centre != 0 {
		kernel.Axpy(-move*centre, d.curvature, d.slopes)
	}
	return -move * centre
}

// readSlopes makes the moves of the last factor, and adds up the slopes for the next. One may be nil.
func (d *descent) readSlopes(last, next *factor) {
	var sums []float64
	if next != nil {
		sums = next.of(d.sums)
	}
	d.Divide(d.Held, sums, func(_ *matrix.Worker, sums []float64, from, to int) {
		slopes, curvature := d.slopes[from:to], d.curvature[from:to]
		if d.even > 0 {
			curvature = nil
		}
		switch {
		case last == nil:
			addByCode(sums, next.codes[from:], slopes)
		case next == nil:
			shift(slopes, curvature, last.codes[from:], last.of(d.moves))
		default:
			shiftAndAdd(slopes, curvature, last.codes[from:], last.of(d.moves), sums, next.codes[from:])
		}
	})
}

// minimise moves a factor's weights, leaves the margins' moves for readSlopes, and returns the intercept's.
func (d *descent) minimise(f *factor, norm float64) (shift float64) {
	b := block{
		slopes: f.of(d.sums), curvatures: f.of(d.ofSlots), moves: f.of(d.moves),
		x: d.x[f.from:f.to], next: d.next[f.from:f.to], scale: d.scale[f.from:f.to], terms: d.terms[f.from:f.to], shifts: d.shifts(),
	}
	if norm > 0 {
		shift = b.minimiseUnderNorm(norm)
	} else {
		shift = b.minimise()
	}
	copy(b.x, b.next)
	if copy(f.of(d.steps), b.moves); d.even > 0 {
		kernel.Scale(b.moves, d.even, b.moves)
	}
	return shift
}

// extrapolate moves to the mix of the last sweeps' points that Anderson's method gives, if that is lower.
func (d *descent) extrapolate() {
	if d.anderson.Record(d.state, d.steps); !d.anderson.Extrapolate(d.trial) {
		return
	}
	slopes, change := d.trial[len(d.x):], d.weighted
	kernel.Combine(change, 1, slopes, -1, d.slopes)
	rise := (kernel.Dot3(change, d.inverse, slopes) + kernel.Dot3(change, d.inverse, d.slopes)) / 2
	for j := range d.terms {
		term, from, to := &d.terms[j], d.x[j], d.trial[j]
		if to < term.Lower || to > term.Upper {
			return
		}
		rise += term.L1*(math.Abs(to)-math.Abs(from)) + term.L2*(to-from)*(to+from)/2
	}
	for k, f := range d.factors {
		if d.norms[k] > 0 {
			rise += d.norms[k] * (kernel.Norm(d.trial[f.from:f.to]) - kernel.Norm(d.x[f.from:f.to]))
		}
	}
	if rise < 0 {
		copy(d.state, d.trial)
	}
}

// gap is about what a bound would have shown before the last sweep. Each move mended a violation of the
// optimality conditions. Under a ridge those cost their squares; otherwise every weight pays for the worst.
func (d *descent) gap() float64 {
	var worst, size, smooth float64
	add := func(j int, violation float64) {
		if l2 := d.terms[j].L2; l2 > 0 {
			smooth += violation * violation / (2 * l2)
		} else if size += math.Abs(d.x[j]); math.Abs(violation) > worst {
			worst = math.Abs(violation)
		}
	}
	var worstShare, norms float64 // the same for groups
	for k, f := range d.factors {
		squares := 0.0
		for j, slot := f.from, f.slot+1; j < f.to; j, slot = j+1, slot+1 {
			if violation := d.scale[j] * d.roots[slot] * d.steps[slot]; d.norms[k] > 0 && d.terms[j].L2 == 0 {
				squares += violation * violation
			} else {
				add(j, violation)
			}
		}
		if squares > 0 {
			worstShare, norms = max(worstShare, math.Sqrt(squares)/d.norms[k]), norms+d.norms[k]*kernel.Norm(d.x[f.from:f.to])
		}
	}
	for k, j := range d.others {
		add(int(j), d.roots[d.slots+k]*d.steps[d.slots+k])
	}
	return worst*size + worstShare*norms + smooth
}

// energy is the squared length of the last sweep's steps.
func (d *descent) energy() float64 { return kernel.Dot(d.steps, d.steps) }

// marginMove is the root mean square of the last sweep's changes in the margins, as if they were independent.
func (d *descent) marginMove() float64 {
	return math.Sqrt(d.energy() / kernel.Sum(d.factors[0].of(d.ofSlots)))
}
