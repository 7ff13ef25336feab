package solver

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// signalOf has no matrix written out, so that it may be long. Its own objective is signalObjective.
func signalOf(y []float64, cols int, penalties ...prox.Penalty) example {
	return example{loss: loss.Squared(), penalties: penalties, data: Data{Y: y, Outputs: cols}, x: &kernel.Dense{Cols: len(y) / cols}}
}

func (e example) rowWeight(i int) float64 {
	if e.data.Weights == nil {
		return 1 / float64(e.x.Cols)
	}
	return e.data.Weights[i] / kernel.Sum(e.data.Weights)
}

func (e example) signalObjective(x []float64) float64 {
	total := e.penalty(x)
	for i, y := range e.data.Y {
		total += e.rowWeight(i/e.data.Outputs) * (x[i] - y) * (x[i] - y) / 2
	}
	return total
}

// latticeEdges joins each point of a box to the next along each side.
func latticeEdges(sides ...int) (nodes int, edges []linop.Edge) {
	nodes = 1
	for _, side := range sides {
		nodes *= side
	}
	stride := 1
	for _, side := range sides {
		for i := range nodes {
			if i/stride%side+1 < side {
				edges = append(edges, linop.Edge{From: i, To: i + stride, Weight: 1})
			}
		}
		stride *= side
	}
	return nodes, edges
}

// variationOn draws a graph, and one of the ways to write its total variation.
func (d dice) variationOn(mu float64) (nodes int, edges []linop.Edge, penalties []prox.Penalty) {
	a, b, n := 5+d.IntN(16), 5+d.IntN(16), 2+d.IntN(300)
	kind := d.IntN(9)
	switch kind {
	case 0, 1, 2:
		nodes, edges = latticeEdges(n)
		return nodes, edges, [][]prox.Penalty{{prox.TV1D(mu)}, {prox.L1(mu).Of(linop.Chain(n))}, {prox.L1(mu / 2).Of(linop.Scaled(2, linop.Diff(n, 1)))}}[kind]
	case 3:
		nodes, edges = latticeEdges(b, a)
		return nodes, edges, []prox.Penalty{prox.L1(mu).Of(linop.Grid(a, b))}
	case 4: // two terms on the same graph
		nodes, edges = latticeEdges(n)
		if n > 9 {
			return nodes, edges, []prox.Penalty{prox.TV1D(mu / 4), prox.L1(3 * mu / 4).Of(linop.Chain(n))}
		}
	case 5:
		nodes, edges = latticeEdges(a/2, b/2, 4)
	case 6:
		nodes, edges = latticeEdges(n + 1)
		edges = append(edges, linop.Edge{From: n, To: 0, Weight: 1})
	case 7:
		nodes, edges = latticeEdges(n)
	case 8:
		nodes, edges = latticeEdges(a+5, b+5)
	}
	if names := d.Perm(nodes); d.chance(0.5) {
		for k, e := range edges {
			edges[k].From, edges[k].To = names[e.To], names[e.From]
		}
	}
	strengths := slices.Repeat([]float64{1}, len(edges))
	for k := 1; k < len(edges) && kind >= 7; k++ {
		edges[k].Weight, strengths[k] = d.power(-1, 1)*float64(min(d.IntN(40), 1)), d.power(-0.5, 0.5)
	}
	penalty := prox.WeightedL1(mu, strengths).Of(linop.Graph(nodes, edges))
	for k := range edges {
		edges[k].Weight *= strengths[k]
	}
	return nodes, edges, []prox.Penalty{penalty}
}

// plantedSignal chooses the answer and its multipliers, and finds the targets from the optimality conditions.
func plantedSignal(seed uint64) (e example, answer []float64, edges []linop.Edge) {
	d := dice{rand.New(rand.NewPCG(seed, 11))}
	mu, cols := d.power(-4, -1), 1+d.IntN(5)/3*d.IntN(3)
	nodes, edges, penalties := d.variationOn(mu)
	e, answer = signalOf(make([]float64, nodes*cols), cols, penalties...), make([]float64, nodes*cols)
	term, run := prox.Free(), 1+d.IntN(60)
	if d.chance(0.4) {
		term = prox.Scalar{L1: mu, L2: mu * float64(d.IntN(2)), Lower: -1, Upper: 2}
		e.penalties = append(e.penalties, prox.ElasticNet(term.L1, term.L2), prox.Box(term.Lower, term.Upper))
	} else if d.chance(0.5) {
		for range nodes {
			e.data.Weights = append(e.data.Weights, d.power(-1, 0.5))
		}
	}
	force := make([]float64, len(answer))
	for i := range answer {
		if answer[i] = float64(d.IntN(4) - 1); i/cols%run > 0 {
			answer[i] = answer[i-cols]
		}
		least, most := term.Slopes(answer[i])
		force[i] = min(max(mu*d.NormFloat64()/2, least), most)
	}
	for _, edge := range edges {
		for c := range cols {
			from, to, flow := edge.From*cols+c, edge.To*cols+c, 1.6*d.Float64()-0.8
			if answer[from] != answer[to] {
				flow = math.Copysign(1, answer[from]-answer[to])
			}
			force[from], force[to] = force[from]+mu*edge.Weight*flow, force[to]-mu*edge.Weight*flow
		}
	}
	for i := range answer {
		e.data.Y[i] = answer[i] + force[i]/e.rowWeight(i/cols)
	}
	return e, answer, edges
}

// checkMultipliers tests X1, and that the multipliers balance the loss as closely as the gap says.
func checkMultipliers(t *testing.T, e example, got Result) {
	t.Helper()
	x, cols := got.Point.Weights, e.data.Outputs
	slope, part, at := make([]float64, len(x)), make([]float64, len(x)), 0
	for _, b := range e.problem().Blocks {
		rows, _ := b.A2.Dims()
		image, dual := make([]float64, rows*cols), got.Point.Dual[at:][:rows*cols]
		b.A2.Apply(image, x, cols)
		if kernel.Axpy(-1, got.Point.X1[at:][:rows*cols], image); kernel.MaxAbs(image) > 1e-12 {
			t.Errorf("%s: X1 is off by %g", e.name, kernel.MaxAbs(image))
		}
		b.A2.Adjoint(part, dual, cols)
		kernel.Axpy(1, part, slope)
		at += rows * cols
	}
	cost := 0.0
	for i, y := range e.data.Y {
		weight := e.rowWeight(i / cols)
		left := slope[i] + weight*(x[i]-y)
		cost += left * left / (2 * weight)
	}
	if !(cost <= 1e-9*got.Objective) {
		t.Errorf("%s: the multipliers leave %g of an objective of %g", e.name, cost, got.Objective)
	}
}

func TestDenoisingFindsPlantedSignals(t *testing.T) {
	count, others := 5**examples, 0
	for seed := range uint64(count) {
		e, answer, edges := plantedSignal(*firstSeed + seed)
		least := e.signalObjective(answer)
		for _, tol := range []float64{1e-2, 1e-10} {
			got := solve(t, e, Options{Tol: tol, Threads: 1})
			value := e.signalObjective(got.Point.Weights)
			if got.Method != "denoise" {
				others++
			}
			if got.Status != Converged || !got.Bounded || math.Abs(value-got.Objective) > 1e-12*value || value-least > (got.Gap+1e-14)*value {
				t.Fatalf("seed %d by %s: %s at %.15g, reported as %.15g within %g; the optimum is %.15g", seed, got.Detail, got.Status, value, got.Objective, got.Gap, least)
			}
			if tol > 1e-10 {
				continue
			}
			checkMultipliers(t, e, got)
			// Beside separable terms, some planted multipliers lie on their bounds, and leave the pattern open.
			for x, k := got.Point.Weights, 0; k < len(edges)*e.data.Outputs && len(e.penalties) < 3; k++ {
				edge, c := edges[k/e.data.Outputs], k%e.data.Outputs
				i, j := edge.From*e.data.Outputs+c, edge.To*e.data.Outputs+c
				if edge.Weight > 0 && (x[i] == x[j]) != (answer[i] == answer[j]) {
					t.Fatalf("seed %d: entries %d and %d are %v and %v, for %v and %v", seed, i, j, x[i], x[j], answer[i], answer[j])
				}
			}
		}
	}
	if others > count/50 {
		t.Errorf("%d of %d solves ended in the general engine", others, 2*count)
	}
}

func TestL1BesideVariationGivesExactZeros(t *testing.T) {
	// The flat half is pulled up by 0.02, and the l1 term takes 0.1 from both.
	y := slices.Concat(slices.Repeat([]float64{0.01, -0.01}, 25), slices.Repeat([]float64{1}, 50))
	for _, variation := range []prox.Penalty{prox.TV1D(1e-2), prox.L1(1e-3).Of(linop.Grid(10, 10))} {
		x := solve(t, signalOf(y, 1, variation, prox.L1(1e-3)), Options{Tol: 1e-6}).Point.Weights
		if levels := slices.Compact(x); len(levels) != 2 || levels[0] != 0 || math.Abs(levels[1]-0.88) > 1e-12 {
			t.Errorf("the levels are %v", levels)
		}
	}
}

// A row of weight 0 is planted as one whose target has no residual, and is then given another.
func TestDenoisingLeavesOutRowsOfWeightZero(t *testing.T) {
	for _, sides := range [][]int{{400}, {20, 20}} {
		d := dice{rand.New(rand.NewPCG(1, 12))}
		nodes, edges := latticeEdges(sides...)
		const mu = 1e-3
		e := signalOf(make([]float64, nodes), 1, prox.L1(mu).Of(linop.Graph(nodes, edges)))
		answer, force := make([]float64, nodes), make([]float64, nodes)
		for i := range answer {
			answer[i] = float64(i / 100 % 2)
		}
		for _, edge := range edges {
			flow := mu * (answer[edge.From] - answer[edge.To])
			force[edge.From], force[edge.To] = force[edge.From]+flow, force[edge.To]-flow
		}
		e.data.Weights = slices.Repeat([]float64{1}, nodes)
		for i := range answer {
			if force[i] == 0 && d.chance(0.3) {
				e.data.Weights[i], e.data.Y[i] = 0, 5*d.NormFloat64()
			}
		}
		for i, weight := range e.data.Weights {
			if weight > 0 {
				e.data.Y[i] = answer[i] + force[i]/e.rowWeight(i)
			}
		}
		for _, tol := range []float64{1e-1, 1e-8} {
			got, least := solve(t, e, Options{Tol: tol}), e.signalObjective(answer)
			if value := e.signalObjective(got.Point.Weights); got.Method != "denoise" || got.Status != Converged || !got.Bounded || value-least > (got.Gap+1e-14)*value {
				t.Errorf("%v by %s: %s at %.15g within %g; the optimum is %.15g", sides, got.Detail, got.Status, value, got.Gap, least)
			}
		}
	}
}

func TestARowOfWeightZeroLiesHalfwayAcrossAJump(t *testing.T) {
	e := signalOf([]float64{0, 0, 9, 4, 4}, 1, prox.TV1D(0.25))
	e.data.Weights = []float64{1, 1, 0, 1, 1}
	x := solve(t, e, Options{Tol: 1e-9}).Point.Weights
	if kernel.Axpy(-1, []float64{0.5, 0.5, 2, 3.5, 3.5}, x); kernel.MaxAbs(x) > 1e-12 {
		t.Errorf("off by %v", x)
	}
}

func noise(n int) []float64 {
	random, y := rand.New(rand.NewPCG(1, 13)), make([]float64, n)
	for i := range y {
		y[i] = random.NormFloat64()
	}
	return y
}

func TestOnePenaltyOnASignalTakesOneProx(t *testing.T) {
	const rows, cols, mu = 12, 3, 0.05
	falling := []float64{12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1}
	for _, penalties := range [][]prox.Penalty{
		{}, {prox.L1(mu)}, {prox.WeightedL1(mu/6, falling), prox.SquaredL2(mu), prox.NonNegative()}, {prox.L2(mu)}, {prox.LInf(mu)},
		{prox.L21(mu), prox.L1(0)}, {prox.Nuclear(5 * mu)}, {prox.Simplex(1)}, {prox.L1Ball(2)}, {prox.L2Ball(2)},
	} {
		e := signalOf(noise(rows*cols), cols, penalties...)
		got := solve(t, e, Options{Tol: 1e-10})
		if got.Detail != "one prox" || got.Status != Converged || !got.Bounded {
			t.Errorf("%v by %s: %s, bounded %v", penalties, got.Detail, got.Status, got.Bounded)
		}
		if len(penalties) > 0 {
			checkMultipliers(t, e, got)
			e.data.X = linop.Identity(rows).Entries()
			agree(t, penalties[0].Spec().Name, got, solve(t, e, Options{Tol: 1e-9}), 1e-8)
		}
	}
}

func pictureExample(side int) example {
	return signalOf(noise(side*side), 1, prox.L1(0.6/float64(side*side)).Of(linop.Grid(side, side)))
}

func TestDenoisingResumesAndStartsWarm(t *testing.T) {
	e, options := pictureExample(70), Options{Tol: 1e-10, Threads: 2}
	whole, saved := solveSaving(t, e, options)
	if len(saved) < 3 || whole.Method != "denoise" {
		t.Fatalf("%d checkpoints of %s", len(saved), whole.Method)
	}
	for at, from := range saved {
		if got := resume(t, e, options, from); got.Restarted || !sameBits(got.Point, whole.Point) || got.Steps != whole.Steps {
			t.Errorf("from epoch %d: %s after %d steps, not %d", at, got.Status, got.Steps, whole.Steps)
		}
	}
	s := New(e.data, options)
	defer s.Close()
	if warm, err := s.Solve(context.Background(), e.problem(), &whole.Point); err != nil || warm.Status != Converged || warm.Epoch > 1 {
		t.Errorf("from its own answer: %s after %d epochs, %v", warm.Status, warm.Epoch, err)
	}
}

// No bound can meet this tolerance.
func TestAStuckDenoiserGivesWayAndResumes(t *testing.T) {
	for _, e := range []example{pictureExample(8), signalOf(noise(50), 1, prox.TV1D(0.01))} {
		options := Options{Tol: 1e-17, MaxPasses: 16, Threads: 1}
		whole, saved := solveSaving(t, e, options)
		if whole.Method == "denoise" {
			t.Errorf("%s kept on until %s", whole.Detail, whole.Status)
		}
		for at, from := range saved {
			if got := resume(t, e, options, from); got.Restarted || !sameBits(got.Point, whole.Point) || got.Status != whole.Status {
				t.Errorf("from epoch %d: %s at %v, not %s at %v", at, got.Status, got.Objective, whole.Status, whole.Objective)
			}
		}
	}
}

// The targets are made from a line with few knots and multipliers that prove it the optimum.
func TestAPlantedLinearTrendIsFoundByItsKnots(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 7))
		n, mu := 3+r.IntN(600), math.Pow(10, -4*r.Float64())
		times, answer, multipliers, slope := make([]float64, n), make([]float64, n), make([]float64, n-2), 0.0
		for i := 1; i < n; i++ {
			times[i] = times[i-1] + 1 + float64(seed%2)*(r.Float64()-0.7)
			answer[i] = answer[i-1] + slope*(times[i]-times[i-1])
			if bend := r.NormFloat64(); i < n-1 && r.IntN(30) == 0 {
				slope, multipliers[i-1] = slope+bend, math.Copysign(mu, bend)
			} else if i < n-1 {
				multipliers[i-1] = mu * (1.8*r.Float64() - 0.9)
			}
		}
		op := []linop.Operator{linop.Diff(n, 2), linop.DiffAt(times, 2)}[seed%2]
		e := signalOf(make([]float64, n), 1, prox.L1(mu).Of(op))
		for seed%4 > 1 && len(e.data.Weights) < n {
			e.data.Weights = append(e.data.Weights, 0.1+r.Float64())
		}
		op.Adjoint(e.data.Y, multipliers, 1)
		for i, force := range e.data.Y {
			e.data.Y[i] = answer[i] + force/e.rowWeight(i)
		}
		s := New(e.data, Options{Tol: 1e-6, Threads: 1})
		got, err := s.Solve(t.Context(), e.problem(), nil)
		s.Close()
		if err != nil || got.Status != Converged || !got.Bounded || got.Detail != "an active set of knots" {
			t.Fatalf("seed %d: %s by %s, %v", seed, got.Status, got.Detail, err)
		}
		if off := floats.Distance(got.Point.Weights, answer, math.Inf(1)); off > 1e-8*(1+kernel.MaxAbs(answer)) {
			t.Errorf("seed %d: the line is off by %g", seed, off)
		}
	}
}

// A straight edge costs as much wherever it crosses the picture, so the hole adds no cost to the known optimum.
func TestAPictureWithADeepHoleNeedsNoOtherEngine(t *testing.T) {
	const side, hole, bound = 60, 30, 0.1
	y, weights := make([]float64, side*side), make([]float64, side*side)
	for k := range y {
		i, j := k/side-(side-hole)/2, k%side-(side-hole)/2
		if i < 0 || i >= hole || j < 0 || j >= hole {
			y[k], weights[k] = 5+float64(2*(k%side)/side), 1
		}
	}
	seen := float64(side*side - hole*hole)
	e := signalOf(y, 1, prox.L1(bound/seen).Of(linop.Grid(side, side)))
	e.data.Weights = weights
	move := bound * side / (seen / 2) // of each half
	want := move*move/2 + bound/seen*side*(1-2*move)
	options := Options{Tol: 1e-6, Threads: 1}
	got, saved := solveSaving(t, e, options)
	if got.Method != "denoise" || got.Status != Converged || got.Epoch > 8 || math.Abs(got.Objective/want-1) > 1e-6 {
		t.Errorf("%s ended %s after %d epochs at %.9g, want %.9g", got.Method, got.Status, got.Epoch, got.Objective, want)
	}
	if again := resume(t, e, options, saved[len(saved)-1]); again.Restarted || !sameBits(again.Point, got.Point) {
		t.Error("the resumed solve took other steps")
	}
}
