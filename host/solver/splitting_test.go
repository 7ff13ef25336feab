package solver

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// composite is a sum of terms, with a signal's loss or with none.
type composite struct {
	name       string
	rows, cols int
	terms      []prox.Penalty
	loss       loss.Loss
	data       Data
	// optimum is the objective at x, where the subgradients so far add up to force.
	optimum  float64
	x, force []float64
}

func (c *composite) problem() *problem.Problem {
	p := &problem.Problem{Loss: c.loss, Signal: c.loss != nil && c.data.X == nil}
	if c.loss == nil {
		p.Sum = problem.NoLoss(c.rows, c.cols)
	}
	for _, t := range c.terms {
		if t.Operator == nil {
			t.Operator = linop.Identity(c.rows)
		}
		height, _ := t.Operator.Dims()
		p.Blocks = append(p.Blocks, problem.Block{H1: t.Function, A1: linop.Scaled(-1, linop.Identity(height)), A2: t.Operator, B: t.Offset})
	}
	return p
}

func (c *composite) solve(t *testing.T, options Options, from *Checkpoint) Result {
	t.Helper()
	options.Threads = 1
	s := New(c.data, options)
	defer s.Close()
	var start *Point
	if from != nil {
		start = &from.Point
	}
	result, err := s.solve(context.Background(), c.problem(), start, from)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func (d dice) scaledNormals(count int, size float64) []float64 {
	v := d.normals(count)
	kernel.Scale(v, size, v)
	return v
}

// operatorOn is nil for the identity.
func (d dice) operatorOn(rows int) linop.Operator {
	switch height := 1 + d.IntN(2*rows); d.IntN(8) {
	case 0, 1:
		entries, scales := d.normals(height*rows), d.scaledNormals(rows, d.Float64())
		for i := range entries {
			entries[i] *= math.Exp(scales[i%rows])
		}
		return linop.Scaled(d.power(-1, 1), linop.Dense(height, rows, entries))
	case 2:
		return linop.Dense(height, rows, d.normals(height*rows))
	case 3:
		return linop.Diff(rows, 1+d.IntN(2))
	}
	return nil
}

// functionOn draws a function of a height × cols matrix, whose slopes are about mu where its entries are about size.
func (d dice) functionOn(height, cols int, mu, size float64) prox.Penalty {
	weights, marked := make([]float64, height), make([]bool, height*cols)
	for i := range marked {
		weights[i/cols], marked[i] = float64(d.IntN(4)), d.chance(0.4)
	}
	l1 := prox.L1(mu)
	all := []prox.Penalty{
		l1, prox.WeightedL1(mu, weights), prox.SquaredL2(mu / size), prox.ElasticNet(mu, mu/size), prox.L2(mu), prox.LInf(mu), prox.L21(mu),
		prox.NonNegative(), prox.Box(-size, size), prox.Simplex(size), prox.L1Ball(size), prox.L2Ball(size),
		prox.EqualWhere(marked, make([]float64, height*cols)), prox.Custom(prox.Funcs{Value: l1.Value, Prox: l1.Prox}),
	}
	if cols > 1 {
		all = append(all, prox.Nuclear(mu), prox.Nuclear(2*mu))
	}
	if cols == height {
		all = append(all, prox.PSD(), prox.PSD(), prox.NegLogDet(mu*size), prox.NegLogDet(mu*size))
	}
	return all[d.IntN(len(all))]
}

// plantTerm shifts h so that its argument at x is a prox output, which comes with a subgradient.
func (c *composite) plantTerm(h prox.Penalty, op linop.Operator, v []float64, step float64) {
	z, offset, adjoint := make([]float64, len(v)), make([]float64, len(v)), make([]float64, len(c.x))
	h.Prox(z, v, c.cols, step)
	kernel.Axpy(-1, z, v)
	if op == nil {
		copy(offset, c.x)
		copy(adjoint, v)
	} else {
		op.Apply(offset, c.x, c.cols)
		op.Adjoint(adjoint, v, c.cols)
		h = h.Of(op)
	}
	kernel.Axpy(1/step, adjoint, c.force)
	if kernel.Axpy(-1, z, offset); kernel.MaxAbs(offset) > 0 {
		h = h.Minus(offset)
	}
	c.name += " " + h.Function.Spec().Name + strings.Repeat("(A)", min(len(specOf(op)), 1))
	c.terms, c.optimum = append(c.terms, h), c.optimum+h.Value(z, c.cols)
}

func specOf(op linop.Operator) string {
	if op == nil {
		return ""
	}
	return op.Spec().Name
}

// plantedComposite builds a problem around a chosen minimiser. Its last term cancels the others' subgradients.
func plantedComposite(seed uint64) *composite {
	d := dice{rand.New(rand.NewPCG(seed, 17))}
	c := &composite{name: fmt.Sprint("seed ", seed, ":"), rows: 3 + d.IntN(25), cols: 1}
	if d.chance(0.4) {
		c.rows = 3 + d.IntN(6)
		c.cols = []int{c.rows, 2 + d.IntN(4)}[d.IntN(2)]
	}
	n, size, mu := c.rows*c.cols, d.power(-3, 3), d.power(-3, 3)
	closing := d.IntN(6)
	if closing == 5 {
		mu = d.power(-1, 0) / float64(c.rows) // as large as the slopes of a kinked loss
	}
	c.x, c.force = d.scaledNormals(n, size), make([]float64, n)
	for k := range 1 + d.IntN(3) {
		op, height := d.operatorOn(c.rows), c.rows
		if op != nil {
			height, _ = op.Dims()
		}
		h, v := d.functionOn(height, c.cols, mu*d.power(-0.5, 0.5), size), d.scaledNormals(height*c.cols, 1.5*size)
		if k == 0 && op == nil { // a term with no offset, whose pattern the weights must have
			h.Prox(c.x, v, c.cols, size/mu)
		}
		c.plantTerm(h, op, v, size/mu)
	}
	c.close(d, closing, size, mu)
	return c
}

func (c *composite) close(d dice, kind int, size, mu float64) {
	beyond := func(by float64) []float64 {
		y := slices.Clone(c.x)
		kernel.Axpy(by, c.force, y)
		return y
	}
	switch length := kernel.Norm(c.force); kind {
	case 0, 1:
		c.name, c.optimum = c.name+" squares", c.optimum+length*length*size/mu/2
		c.terms = append(c.terms, prox.SquaredL2(mu/size).Minus(beyond(size/mu)))
	case 2:
		c.name, c.optimum = c.name+" distance", c.optimum+length*length*size/mu
		c.terms = append(c.terms, prox.L2(length).Minus(beyond(size/mu)))
	case 3:
		rows := float64(c.rows)
		c.name, c.optimum = c.name+" signal", c.optimum+rows*length*length/2
		c.loss, c.data = loss.Squared(), Data{Y: beyond(rows), Outputs: c.cols}
	case 5:
		c.plantQuantileLoss(d, size)
		fallthrough
	default:
		c.name, c.optimum = c.name+" linear", c.optimum-kernel.Dot(c.force, c.x)
		c.terms = append(c.terms, prox.Linear(-1, c.force))
	}
}

// plantQuantileLoss has gaps, and targets on x, above it and below it.
func (c *composite) plantQuantileLoss(d dice, size float64) {
	const tau = 0.3
	c.name, c.loss, c.data = c.name+" quantile", problem.Mask(loss.Named("quantile(0.3)")), Data{Y: slices.Clone(c.x), Outputs: c.cols}
	for i := range c.x {
		side := d.IntN(4)
		slope, residual := []float64{1 - tau, -tau, d.Float64() - tau, 0}[side], []float64{size, -size, 0, 0}[side]
		if c.data.Y[i] -= residual; side == 3 && c.cols > 1 {
			c.data.Y[i] = math.NaN()
		}
		c.force[i] += slope / float64(c.rows)
		c.optimum += slope * residual / float64(c.rows)
	}
}

// plantedSparse has many columns, of which a working set needs few, or for some seeds too many.
func plantedSparse(seed uint64) *composite {
	const rows, height = 500, 200
	d := dice{rand.New(rand.NewPCG(seed, 18))}
	c := &composite{name: fmt.Sprint("sparse seed ", seed, ":"), rows: rows, cols: 1, x: make([]float64, rows), force: make([]float64, rows)}
	h, v := []prox.Penalty{prox.L1(2), prox.Simplex(5), prox.L1Ball(5), prox.ElasticNet(0.5, 1), prox.NonNegative()}[seed%5], d.normals(rows)
	if seed%5 == 4 {
		floats.AddConst(-2, v)
	}
	h.Prox(c.x, v, 1, 1)
	c.plantTerm(h, nil, v, 1)
	c.plantTerm([]prox.Penalty{prox.SquaredL2(1), prox.L2(1)}[seed%2], linop.Dense(height, rows, d.scaledNormals(height*rows, 0.1)), d.normals(height), 1)
	c.close(d, 4, 1, 1)
	return c
}

func TestTrendsAtUnevenTimesReachPlantedOptima(t *testing.T) {
	for seed := range uint64(*examples / 10) {
		d := dice{rand.New(rand.NewPCG(*firstSeed+seed, 19))}
		n, order, mu := 10+d.IntN(300), 2+d.IntN(3), d.power(-3, 1)
		times, x, weights := make([]float64, n), make([]float64, n), make([]float64, n)
		for i, place := range d.Perm(n) {
			times[i], weights[i] = float64(place)+0.8*d.Float64(), 1+float64(seed%2)*d.Float64()
		}
		// A sum of truncated powers has few knots, and the multipliers at the others are free.
		for range 3 {
			knot, height := float64(d.IntN(n)), d.NormFloat64()
			for i, time := range times {
				x[i] += height * math.Pow(max(time-knot, 0)/float64(n), float64(order-1))
			}
		}
		op, dual, y := linop.DiffAt(times, order), make([]float64, n-order), make([]float64, n)
		op.Apply(dual, x, 1)
		optimum, largest := mu*kernel.SumAbs(dual), kernel.MaxAbs(dual)
		for i, difference := range dual {
			if dual[i] = math.Copysign(mu, difference); math.Abs(difference) < 1e-6*largest {
				dual[i] = mu * (2*d.Float64() - 1)
			}
		}
		op.Adjoint(y, dual, 1)
		for i, force := range y {
			share := weights[i] / kernel.Sum(weights)
			y[i], optimum = x[i]+force/share, optimum+force*force/share/2
		}
		c := &composite{rows: n, cols: 1, terms: []prox.Penalty{prox.L1(mu).Of(op)}, loss: loss.Squared(), data: Data{Y: y, Outputs: 1, Weights: weights}}
		got := c.solve(t, Options{Tol: 1e-8}, nil)
		if got.Status != Converged || !got.Bounded || got.Method != "denoise" || math.Abs(got.Objective-optimum) > 1e-8*optimum {
			t.Errorf("seed %d: %s by %s at %.12g, and the optimum is %.12g", *firstSeed+seed, got.Status, got.Detail, got.Objective, optimum)
		}
	}
}

func TestSplittingFindsPlantedOptima(t *testing.T) {
	const tol = 1e-6
	proven, known := 0, 0
	for seed := range uint64(*examples) {
		c := plantedComposite(*firstSeed + seed)
		if seed%20 == 19 {
			c = plantedSparse(*firstSeed + seed/20)
		}
		rounding := 1e-12 * (math.Abs(c.optimum) + kernel.DotAbs(c.force, c.x))
		if strings.HasSuffix(c.name, "linear") && math.Abs(c.optimum) <= rounding {
			continue // the slope is on the very edge of being unbounded
		}
		result := c.solve(t, Options{Tol: tol, MaxPasses: 100, Observe: func(p Progress) {
			if *examples == 1 {
				t.Logf("%d steps: objective %.12g, gap %.2g (%v), violation %.2g", p.Steps, p.Objective, p.Gap, p.Bounded, p.Violation)
			}
			if lower := p.Objective - p.Gap*math.Abs(p.Objective); p.Bounded && lower > c.optimum+rounding && c.optimum != 0 {
				t.Errorf("%s: epoch %d proves a bound of %.15g, above the optimum %.15g", c.name, p.Epoch, lower, c.optimum)
			}
		}}, nil)
		// Within the violation that is allowed, a point may lie a little below the optimum.
		excess, allowed := result.Objective-c.optimum, tol*math.Abs(result.Objective)+rounding
		if c.optimum == 0 {
			allowed = max(allowed, 1e-12)
		}
		if result.Status != Converged || !(excess <= allowed && -excess <= 10*allowed) {
			t.Errorf("%s: %s at %.12g after %d steps of %s, and the optimum is %.12g", c.name, result.Status, result.Objective, result.Steps, result.Detail, c.optimum)
		}
		if !strings.Contains(c.name, "custom") && !strings.Contains(c.name, "linear") {
			if known++; result.Bounded {
				proven++
			}
		}
	}
	if t.Logf("%d of %d gaps are proven", proven, known); 10*proven < 9*known {
		t.Error("too few")
	}
}

// pictureComposite is isotropic total variation, which takes accelerated steps. A strong one gives way to ADMM.
func pictureComposite(mu float64) *composite {
	const side = 24
	y := dice{rand.New(rand.NewPCG(1, 17))}.scaledNormals(side*side, 0.1)
	for i := range y {
		y[i] += float64(min(i/side, i%side) / 9)
	}
	return &composite{name: "a picture", rows: side * side, cols: 1, terms: []prox.Penalty{prox.SquaredL2(1).Minus(y), prox.IsotropicTV(mu, side, side)}}
}

// pursuitComposite is basis pursuit with too few rows to recover anything, on which ADMM is slow.
func pursuitComposite() *composite {
	d := dice{rand.New(rand.NewPCG(2, 17))}
	return &composite{name: "a linear program", rows: 90, cols: 1, terms: []prox.Penalty{prox.L1(1), prox.Equal(d.normals(30)).Of(linop.Dense(30, 90, d.normals(30*90)))}}
}

func TestSplittingResumesOnTheSameBits(t *testing.T) {
	all := []*composite{pictureComposite(0.1), pictureComposite(1), pursuitComposite(), plantedSparse(0), plantedSparse(3)}
	all = append(all, plantedComposite(294)) // whose ADMM gives way by the work that it has counted
	for seed := range uint64(*examples / 5) {
		all = append(all, plantedComposite(*firstSeed+seed))
	}
	details := map[string]bool{}
	for _, c := range all {
		var saved []*Checkpoint
		options := Options{Tol: 1e-9, MaxPasses: 35}
		saving := options
		saving.Observe = func(p Progress) {
			if p.Checkpoint != nil {
				saved = append(saved, p.Checkpoint())
			}
		}
		whole := c.solve(t, saving, nil)
		details[whole.Detail] = true
		for _, at := range []int{0, len(saved) / 2, len(saved) - 1} {
			if at < 0 || at >= len(saved) {
				continue
			}
			if got := c.solve(t, options, saved[at]); got.Restarted || !sameBits(got.Point, whole.Point) || got.Passes != whole.Passes {
				t.Errorf("%s (%s) from epoch %d: %v after %v passes, not %v after %v", c.name, whole.Detail, at, got.Objective, got.Passes, whole.Objective, whole.Passes)
			}
		}
	}
	if !details["ADMM, then an interior-point method"] || !details["ADMM on a working set"] {
		t.Errorf("only these were tried: %v", details)
	}
}

func TestSplittingSavesThePattern(t *testing.T) {
	result := pursuitComposite().solve(t, Options{Tol: 1e-6}, nil)
	if result.Status != Converged || !result.Bounded || result.Nonzeros != 30 {
		t.Errorf("basis pursuit on 30 rows: %s, proven %v, with %d nonzeros", result.Status, result.Bounded, result.Nonzeros)
	}
	result = pictureComposite(0.3).solve(t, Options{Tol: 1e-6}, nil)
	levels := len(slices.Compact(slices.Sorted(slices.Values(result.Point.Weights))))
	if result.Status != Converged || !result.Bounded || !strings.HasPrefix(result.Detail, "accelerated") || levels > 24*24/2 {
		t.Errorf("a picture: %s by %s, proven %v, with %d levels", result.Status, result.Detail, result.Bounded, levels)
	}
}

func TestSplittingNamesFailures(t *testing.T) {
	const n = 2000 // too large for the fallback
	ones, rising := slices.Repeat([]float64{1}, n), make([]float64, n)
	for i := range rising {
		rising[i] = float64(i) / n
	}
	sum := linop.Dense(1, n, ones)
	for name, c := range map[string]struct {
		terms []prox.Penalty
		want  Status
	}{
		"a negative sum":      {[]prox.Penalty{prox.L1(1), prox.NonNegative(), prox.Equal([]float64{-1}).Of(sum)}, Infeasible},
		"balls apart":         {[]prox.Penalty{prox.L2Ball(1), prox.L2Ball(1).Minus(ones)}, Infeasible},
		"a slope and a floor": {[]prox.Penalty{prox.Linear(-1, ones), prox.NonNegative()}, Unbounded},
		"short sales":         {[]prox.Penalty{prox.Linear(-1, rising), prox.Equal([]float64{1}).Of(sum)}, Unbounded},
		"a weak penalty":      {[]prox.Penalty{prox.Linear(-1, rising), prox.L1(0.5)}, Unbounded},
		"only constraints":    {[]prox.Penalty{prox.Box(0, 1), prox.Equal([]float64{7}).Of(sum)}, Converged},
		"an exact fit":        {[]prox.Penalty{prox.L2(1).Of(sum).Minus([]float64{7}), prox.NonNegative()}, Converged},
		"only squares":        {[]prox.Penalty{prox.SquaredL2(1).Of(sum).Minus([]float64{7})}, Converged},
		"a lone term":         {[]prox.Penalty{prox.L1(1e-3).Minus(rising)}, Converged},
		"nothing":             {[]prox.Penalty{prox.L1(0)}, Converged},
	} {
		if result := (&composite{rows: n, cols: 1, terms: c.terms}).solve(t, Options{Tol: 1e-6, MaxPasses: 60}, nil); result.Status != c.want || c.want == Converged && result.Objective > 1e-12 {
			t.Errorf("%s: %s at %v after %d steps, want %s", name, result.Status, result.Objective, result.Steps, c.want)
		}
	}
}

// A variable that never varies has no finite precision.
func TestAGraphicalLassoOfAConstantIsUnbounded(t *testing.T) {
	s := []float64{2, 0, 1, 0, 0, 0, 1, 0, 3}
	c := &composite{rows: 3, cols: 3, terms: []prox.Penalty{prox.NegLogDet(1), prox.Linear(1, s), prox.OffDiagonalL1(0.1, 3)}}
	if result := c.solve(t, Options{Tol: 1e-6}, nil); result.Status != Unbounded || !slices.Equal(result.Culprits, []int{1}) {
		t.Errorf("%s, with the culprits %v", result.Status, result.Culprits)
	}
}

// Without a penalty the answer is S⁻¹, at log det S + n.
func TestAGraphicalLassoTakesColumnsInAnyUnits(t *testing.T) {
	units, s := []float64{1e-3, 1, 1e3}, []float64{2, 1, 0, 1, 2, 1, 0, 1, 2}
	for i := range s {
		s[i] *= units[i/3] * units[i%3]
	}
	c := &composite{rows: 3, cols: 3, terms: []prox.Penalty{prox.NegLogDet(1), prox.Linear(1, s), prox.OffDiagonalL1(1e-15, 3)}}
	if got, want := c.solve(t, Options{Tol: 1e-8, MaxPasses: 10}, nil), math.Log(4)+3; got.Status != Converged || math.Abs(got.Objective-want) > 1e-8*want {
		t.Errorf("%s at %.10g, want %.10g", got.Status, got.Objective, want)
	}
}

// Both programs give the least eigenvalue of a second difference, 2 - 2·cos(π/(n + 1)).
func TestSemidefiniteProgramsOnAColumnOfEntries(t *testing.T) {
	const n = 12
	c, identity, least := make([]float64, n*n), make([]float64, n*n), 2-2*math.Cos(math.Pi/(n+1))
	for i := range c {
		if apart := i/n - i%n; apart == 0 {
			c[i], identity[i] = 2, 1
		} else if apart*apart == 1 {
			c[i] = -1
		}
	}
	negated := floats.ScaleTo(make([]float64, n*n), -1, c)
	for name, p := range map[string]*composite{
		"least tr(CX) with tr X = 1": {rows: n * n, optimum: least, terms: []prox.Penalty{prox.Linear(1, c), prox.Equal([]float64{1}).Of(linop.Dense(1, n*n, identity)), prox.PSD()}},
		"least t with tI + C in PSD": {rows: 1, optimum: -least, terms: []prox.Penalty{prox.Linear(1, []float64{1}), prox.PSD().Of(linop.Dense(n*n, 1, identity)).Minus(negated)}},
	} {
		p.cols = 1
		if got := p.solve(t, Options{Tol: 1e-6}, nil); got.Status != Converged || math.Abs(got.Objective-p.optimum) > 1e-6*least {
			t.Errorf("%s: %s at %.10g, want %.10g", name, got.Status, got.Objective, p.optimum)
		}
	}
}

// The same terms beside a model of features go to Newton's method.
func TestNewtonTakesLinearTermsOffsetsAndCones(t *testing.T) {
	for seed := range uint64(*examples / 2) {
		c := plantedComposite(*firstSeed + seed)
		if !strings.HasSuffix(c.name, "signal") || strings.Contains(c.name, "custom") {
			continue
		}
		// Half of the squares' slope becomes a linear term.
		for i, force := range c.force {
			c.data.Y[i] -= float64(c.rows) * force / 2
			c.optimum -= 3*float64(c.rows)*force*force/8 + force*c.x[i]/2
		}
		c.terms, c.data.X = append(c.terms, prox.Linear(-0.5, c.force)), linop.Identity(c.rows).Entries()
		if got := c.solve(t, Options{Tol: 1e-6}, nil); got.Status != Converged || math.Abs(got.Objective-c.optimum) > 1e-5*math.Abs(c.optimum)+1e-12 {
			t.Errorf("%s: %s by %s at %.10g, and the optimum is %.10g", c.name, got.Status, got.Detail, got.Objective, c.optimum)
		}
	}
}
