package certify

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/explicit"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// far is how many times its own size a point is moved, to read a slope's limit.
const far = 1e12

// Recession adds up how the terms behave far along a direction. The objective has no minimiser if
// it falls there at a steady rate, or if no term rises and some row's loss falls for ever.
type Recession struct {
	// Rate is the sum of the limits of the terms' slopes, and Size that of their magnitudes.
	Rate, Size float64
	// Fading counts the terms that fall for ever towards an asymptote.
	Fading float64
}

// Proves reports whether the objective has no minimiser.
func (r Recession) Proves() bool {
	return r.Rate < -certificateError*r.Size || r.Size == 0 && r.Fading > 0
}

func (r *Recession) add(rate float64) { r.Rate, r.Size = r.Rate+rate, r.Size+math.Abs(rate) }

// AddFit takes a linear model's loss, with the point and the direction.
func (r *Recession) AddFit(fit *datafit.Linear, x, direction []float64) {
	if fit.Cox != nil {
		r.addCox(fit, direction)
		return
	}
	t, move := fit.Term(), fit.Margins(direction)
	relativeToOwnClass(t, move)
	sizes := slices.Clone(move)
	t.Weigh(sizes)
	typical := []float64{kernel.SumAbs(sizes)}
	if fit.Reduce(typical); typical[0] == 0 {
		return
	}
	var own Recession
	own.addRows(t, fit.Margins(x), move, typical[0])
	all := []float64{own.Rate, own.Size, own.Fading}
	fit.Reduce(all)
	r.Rate, r.Size, r.Fading = r.Rate+all[0], r.Size+all[1], r.Fading+all[2]
}

// addRows takes the margins, their move, and the size of a typical move.
func (r *Recession) addRows(t *explicit.Term, z, move []float64, typical float64) {
	observed := slices.DeleteFunc(slices.Clone(t.Y), math.IsNaN) // a matrix may have gaps
	distance := far * (1 + kernel.MaxAbs(z) + kernel.MaxAbs(observed)) / typical
	moved, slopes := make([]float64, len(z)), make([]float64, len(z))
	for i, side := range Asymptotes(t) {
		if math.Abs(move[i]) <= certificateError*typical {
			move[i] = 0
		}
		if moved[i] = z[i] + distance*move[i]; side*move[i] > 0 && t.Share[i/t.Cols] > 0 {
			r.Fading++
		}
	}
	t.Loss.Eval(nil, slopes, moved, t.Y, t.Cols)
	for i, slope := range slopes {
		if share := t.Share[i/t.Cols]; move[i] != 0 && share > 0 {
			r.add(share * slope * move[i])
		}
	}
}

// AddPenalty takes the move of the penalty's argument, and the magnitudes that each entry of that
// is the sum of.
func (r *Recession) AddPenalty(h prox.Function, cols int, move, magnitudes []float64) {
	free := make([]float64, len(move))
	if size := kernel.Norm(move); h.Traits().Barrier && size > 0 {
		h.Prox(free, move, cols, instance.ProjectionStep)
		if kernel.Axpy(-1, move, free); kernel.Norm(free) <= certificateError*size {
			r.Fading++
		} else {
			r.add(math.Inf(1))
		}
		return
	}
	ProjectOnRecession(h, free, move, cols)
	for i := range move {
		if math.Abs(move[i]-free[i]) <= certificateError*magnitudes[i] {
			continue
		}
		if h.Traits().Constraint {
			r.add(math.Inf(1))
			return
		}
		distance := 0x1p100 / kernel.MaxAbs(move)
		kernel.Scale(free, distance, move)
		r.add(h.Value(free, cols) / distance)
		return
	}
}

// AddSmooth takes a function known by its gradient, with its argument and that's move.
func (r *Recession) AddSmooth(f func(gradient, a []float64) float64, a, move []float64) {
	slopeAt := func(distance float64) float64 {
		moved, gradient := make([]float64, len(a)), make([]float64, len(a))
		kernel.Combine(moved, 1, a, distance*(1+kernel.MaxAbs(a))/kernel.MaxAbs(move), move)
		f(gradient, moved)
		return kernel.Dot(gradient, move)
	}
	if kernel.MaxAbs(move) == 0 {
		return
	}
	if r.add(slopeAt(far)); isFading(slopeAt(0), slopeAt(1)) {
		r.Fading++
	}
}

// isFading reports whether a slope has shrunk as an exponential does, without reaching 0.
func isFading(nearer, further float64) bool { return further < 0 && further > 1e-3*nearer }

// relativeToOwnClass takes from the moves of class scores the shift that the loss cannot see.
func relativeToOwnClass(t *explicit.Term, move []float64) {
	for row := 0; row < len(move) && t.Loss.Traits().Targets == loss.Classes; row += t.Cols {
		own := move[row+OwnClass(t, row)]
		for c := range t.Cols {
			move[row+c] -= own
		}
	}
}

// OwnClass is the output with the greatest target, in the row that starts at the given entry.
func OwnClass(t *explicit.Term, row int) int {
	y := t.Y[row:][:t.Cols]
	return slices.Index(y, slices.Max(y))
}

// Asymptotes gives, for each margin of a loss, the sign of the way in which the loss falls for
// ever, as the logistic does, or 0 if there is none.
func Asymptotes(t *explicit.Term) []float64 {
	sides, traits := make([]float64, len(t.Y)), t.Loss.Traits()
	if traits.Quadratic {
		return sides
	}
	way, z := make([]float64, len(t.Y)), make([]float64, len(t.Y))
	slopesAt := func(margin float64) []float64 {
		slopes := make([]float64, len(z))
		kernel.Scale(z, margin, way)
		t.Loss.Eval(nil, slopes, z, t.Y, t.Cols)
		kernel.Mul(slopes, slopes, way)
		return slopes
	}
	for _, sign := range []float64{-1, 1} {
		for i, y := range t.Y {
			if way[i] = sign; traits.Targets == loss.Classes && y > 0 {
				way[i] = -sign
			}
		}
		nearer, further := slopesAt(15), slopesAt(30) // at which exp(-z) still counts beside 1
		for i := range sides {
			if isFading(nearer[i], further[i]) {
				sides[i] = way[i]
			}
		}
	}
	return sides
}

// HasAsymptote reports whether the loss would fall for ever in some row, or with a target of 0.
func HasAsymptote(t *explicit.Term) bool {
	zeros := explicit.Term{Loss: t.Loss, Cols: t.Cols, Y: make([]float64, t.Cols)}
	return kernel.MaxAbs(Asymptotes(t)) > 0 || t.Loss.Traits().Targets == loss.Numbers && kernel.MaxAbs(Asymptotes(&zeros)) > 0
}

// ProjectOnRecession writes the nearest direction to v along which h never rises. A very long
// step of the prox leads to h's minimisers, and from very far away those look like that cone.
func ProjectOnRecession(h prox.Function, dst, v []float64, cols int) {
	const distance, step, bounded = 0x1p150, 0x1p400, 0x1p75
	size := kernel.MaxAbs(v)
	if size == 0 {
		clear(dst)
		return
	}
	_, exponent := math.Frexp(size)
	by := math.Ldexp(distance, -exponent) // a power of two, which rounds nothing
	kernel.Scale(dst, by, v)
	h.Prox(dst, dst, cols, step)
	for i, entry := range dst {
		if dst[i] = entry / by; math.Abs(entry) < bounded {
			dst[i] = 0
		}
	}
}

// RowsMovedBy cleans a direction of x2 of its noise, and lists the user's rows of the weights that it moves.
func RowsMovedBy(in *instance.Instance, direction []float64) []int {
	const noise = 1e-6 // beside the largest entry, in the columns' units
	sizes := make([]float64, in.Size)
	for i, square := range in.Diagonal() {
		sizes[i] = math.Abs(direction[i]) * math.Sqrt(square)
	}
	var moving []int
	for i, largest := 0, slices.Max(sizes); i < in.Size; i++ {
		if sizes[i] > noise*largest {
			moving = append(moving, i)
		} else {
			direction[i] = 0
		}
	}
	return in.RowsOf(moving)
}

// EndIfUnbounded checks whether a direction of x2 proves, from the verdict's point, that the objective
// has no minimiser. If so it ends the verdict, with the weights that run away. The point must be feasible.
func EndIfUnbounded(in *instance.Instance, v *engine.Verdict, direction []float64) bool {
	cleaned := slices.Clone(direction)
	culprits := RowsMovedBy(in, cleaned)
	if culprits == nil || !kernel.Finite(kernel.Sum(direction)) || !isRecession(in, v.Point, cleaned) && !isRecession(in, v.Point, direction) {
		return false
	}
	if main := mainPart(in, cleaned); main != nil && isRecession(in, v.Point, main) {
		culprits = RowsMovedBy(in, main)
	}
	v.Ended, v.Culprits = engine.Unbounded, culprits
	return true
}

// mainPart keeps the entries of a direction that move some margin far, or is nil for a problem without columns.
// Where columns are dependent, as the levels of a factor are, the rest may be a move that no row sees.
func mainPart(in *instance.Instance, direction []float64) []float64 {
	const share = 0.03 // of the furthest move
	if in.Linear == nil || in.Linear.IsSignal() || in.Linear.Tasks != nil || in.Lift != nil {
		return nil
	}
	main, moves := slices.Clone(direction), make([]float64, in.Weights)
	matrix.ScaleRows(moves, direction[:in.Weights], in.Linear.Sizes.Greatest()[:in.Linear.Features])
	least := share * kernel.MaxAbs(moves)
	for i, move := range moves {
		if math.Abs(move) < least {
			main[i] = 0
		}
	}
	if in.Size > in.Weights { // the intercept undoes the centring of what is left
		clear(main[in.Weights:])
		for j, removed := range in.Linear.Removed {
			kernel.Axpy(removed, main[j*in.Cols:][:in.Cols], main[in.Weights:])
		}
	}
	return main
}

func isRecession(r *instance.Instance, from instance.Iterate, direction []float64) bool {
	var total Recession
	for _, b := range r.WithH2AsBlock().Blocks {
		if !b.Penalty { // its x1 would have to follow
			return false
		}
		argument, move := make([]float64, b.Dual.Len()), make([]float64, b.Dual.Len())
		b.A2.Apply(move, direction[:r.Weights], r.Cols)
		magnitudes := slices.Repeat([]float64{kernel.MaxAbs(move)}, len(move))
		if entries := b.A2.Entries(); entries != nil {
			magnitudes = entries.Magnitudes(direction, r.Cols)
		}
		if b.H1 != nil {
			total.AddPenalty(b.H1, r.Cols, move, magnitudes)
		}
		if r.Image(argument, &b, from.X2); b.F1 != nil {
			total.AddSmooth(func(gradient, a []float64) float64 { return b.F1.Eval(gradient, a, r.Cols) }, argument, move)
		}
	}
	if r.Linear == nil {
		total.AddSmooth(r.Fit.(*datafit.General).Mean, from.X2, direction)
	} else {
		total.AddFit(r.Linear, from.X2, direction)
	}
	return total.Proves()
}

// MayFade reports whether the sum could fall for ever towards an asymptote.
func MayFade(in *instance.Instance) bool {
	if in.Linear == nil || in.Linear.Cox != nil {
		return !in.HasNoLoss()
	}
	found := []float64{kernel.MaxAbs(Asymptotes(in.Linear.Term()))}
	in.Linear.Reduce(found)
	return found[0] > 0
}
