package solver

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// example is a problem with its data, and the matrix written out for checks that share no code
// with the solver's passes.
type example struct {
	name      string
	loss      loss.Loss
	penalties []prox.Penalty
	data      Data
	x         *kernel.Dense
}

func (e example) problem() *problem.Problem {
	p := &problem.Problem{Loss: e.loss}
	for _, penalty := range e.penalties {
		op := penalty.Operator
		if op == nil {
			op = linop.Identity(e.x.Cols)
		}
		rows, _ := op.Dims()
		p.Blocks = append(p.Blocks, problem.Block{H1: penalty.Function, A1: linop.Scaled(-1, linop.Identity(rows)), A2: op})
	}
	return p
}

// objective evaluates the example at a point, row by row.
func (e example) objective(p Point) float64 {
	k, total, weights := e.data.Outputs, 0.0, 0.0
	z, value := make([]float64, k), make([]float64, 1)
	for i := range e.x.Rows {
		copy(z, p.Intercept)
		for j := range e.x.Cols {
			for c := range z {
				z[c] += e.x.Data[i*e.x.Cols+j] * p.Weights[j*k+c]
			}
		}
		for c := 0; c < k && e.data.Offsets != nil; c++ {
			z[c] += e.data.Offsets[i]
		}
		weight := 1.0
		if e.data.Weights != nil {
			weight = e.data.Weights[i]
		}
		if weight > 0 {
			e.loss.Eval(value, nil, z, e.data.Y[i*k:(i+1)*k], k)
			total, weights = total+weight*value[0], weights+weight
		}
	}
	return total/weights + e.penalty(p.Weights)
}

// penalty is the sum of the penalties at some weights.
func (e example) penalty(weights []float64) (total float64) {
	k := e.data.Outputs
	for _, b := range e.problem().Blocks {
		rows, _ := b.A2.Dims()
		argument := make([]float64, rows*k)
		b.A2.Apply(argument, weights, k)
		total += b.H1.Value(argument, k)
	}
	return total
}

type dice struct{ *rand.Rand }

func (d dice) power(low, high float64) float64 { return math.Pow(10, low+(high-low)*d.Float64()) }
func (d dice) chance(p float64) bool           { return d.Float64() < p }

// randomExample draws a shape, a scaling, a loss and penalties.
func randomExample(seed uint64) example {
	d := dice{rand.New(rand.NewPCG(seed, 7))}
	n, features := 4+int(d.power(0.5, 2.7)), 2+int(d.power(0.3, 1.8))
	e := example{x: d.matrix(n, features), data: Data{Outputs: 1, Intercept: d.chance(0.6)}}
	lossName, size := d.targets(&e)
	scaling := d.spoil(&e)
	penaltyName := d.penalties(&e, size)
	e.data.X = e.x
	if d.chance(0.4) {
		e.data.X = linop.Dense(n, features, e.x.Data).Entries()
	}
	if d.chance(0.2) {
		e.data.Weights = make([]float64, n)
		for i := range n {
			if e.data.Weights[i] = d.power(-1, 1); i >= 4 && d.chance(0.1) {
				e.data.Weights[i] = 0
			}
		}
	}
	e.name = fmt.Sprintf("seed %d: %d×%d×%d %s %s %s intercept=%v", seed, n, features, e.data.Outputs, lossName, penaltyName, scaling, e.data.Intercept)
	return e
}

func (d dice) matrix(n, features int) *kernel.Dense {
	x := &kernel.Dense{Rows: n, Cols: features, Data: make([]float64, n*features)}
	common, density := d.power(-1, 1), min(d.power(-1, 0.5), 1)
	for row := range slices.Chunk(x.Data, features) {
		shared := common * d.NormFloat64()
		for j := range row {
			if d.chance(density) {
				row[j] = (d.NormFloat64() + shared) / math.Hypot(1, common)
			}
		}
	}
	return x
}

// targets chooses a loss, and returns its name and the size of its slopes.
func (d dice) targets(e *example) (name string, size float64) {
	names := []string{"squared", "squared", "logistic", "logistic", "softmax", "huber", "squared-hinge", "poisson", "log(cosh(z-y))"}
	name, size = names[d.IntN(len(names))], 1
	e.loss = loss.Named(name)
	if name == "softmax" || name == "squared" && d.chance(0.4) {
		e.data.Outputs = 2 + d.IntN(3)
	}
	scale := 1.0
	switch name {
	case "squared":
		scale = d.power(-5, 5)
		size = scale
	case "huber":
		scale = d.power(-1, 2)
	}
	d.label(e, scale, d.power(-2, 0.3), 3)
	return name, size
}

// label makes targets of the given scale from a sparse truth of the given strength, with noise.
func (d dice) label(e *example, scale, noise, strength float64) {
	k := e.data.Outputs
	truth := make([]float64, e.x.Cols*k)
	for i := range truth {
		if d.chance(0.4) {
			truth[i] = strength * d.NormFloat64() / math.Sqrt(float64(e.x.Cols))
		}
	}
	e.data.Y = make([]float64, e.x.Rows*k)
	e.x.Margins(e.data.Y, truth, k, kernel.RowNumbers(e.x.Rows))
	for i := range e.x.Rows {
		y := e.data.Y[i*k : (i+1)*k]
		for c := range y {
			y[c] = scale * (y[c] + noise*d.NormFloat64() + 0.3)
		}
		switch {
		case e.loss.Spec().Name == loss.Poisson().Spec().Name:
			y[0] = math.Ceil(math.Exp(min(y[0], 5)))
		case e.loss.Traits().Targets == loss.TwoClasses:
			if y[0] = math.Copysign(1, y[0]); i < 2 { // every class occurs
				y[0] = float64(2*i - 1)
			}
		case e.loss.Traits().Targets == loss.Classes:
			class := slices.Index(y, slices.Max(y))
			if clear(y); i < k {
				class = i
			}
			y[class] = 1
		}
	}
}

// spoil gives the columns the faults that real tables have.
func (d dice) spoil(e *example) string {
	kind := []string{"plain", "plain", "unscaled", "offset", "duplicate", "collinear", "constant"}[d.IntN(7)]
	for j := range e.x.Cols {
		scale, offset, spoilt := d.power(-3, 3), d.power(0, 2), j > 0 && d.chance(0.3)
		if e.data.Intercept {
			offset = d.power(0, 6)
		}
		for row := range slices.Chunk(e.x.Data, e.x.Cols) {
			switch {
			case kind == "unscaled":
				row[j] *= scale
			case kind == "offset":
				row[j] += offset
			case kind == "duplicate" && spoilt:
				row[j] = row[j-1]
			case kind == "collinear" && spoilt:
				row[j] = row[0] - 2*row[j-1] + 1e-3*row[j]
			case kind == "constant" && spoilt:
				row[j] = float64(j % 3)
			}
		}
	}
	return kind
}

func (d dice) penalties(e *example, size float64) string {
	features := e.x.Cols
	mu := func() float64 { return size * d.power(-4, -0.5) }
	reach := size * d.power(-1, 0.5)
	weights, ones := make([]float64, features), slices.Repeat([]float64{1}, features)
	for j := range weights {
		if weights[j] = mu(); j == 0 && e.loss.Traits().Targets == loss.Numbers {
			weights[j] = 0
		}
	}
	chain := linop.Chain(features)
	choices := []struct {
		name      string
		penalties []prox.Penalty
	}{
		{"l1", []prox.Penalty{prox.L1(mu())}},
		{"l1", []prox.Penalty{prox.L1(mu())}},
		{"elastic", []prox.Penalty{prox.L1(mu()), prox.SquaredL2(mu() / size)}},
		{"weighted", []prox.Penalty{prox.WeightedL1(1, weights)}},
		{"fused", []prox.Penalty{prox.L1(mu()), prox.L1(mu()).Of(chain)}},
		{"fused", []prox.Penalty{prox.L1(mu()), prox.L1(mu()).Of(chain)}},
		{"trend", []prox.Penalty{prox.SquaredL2(mu() / size), prox.L1(mu()).Of(linop.Diff(features, 2))}},
		{"nuclear", []prox.Penalty{prox.L1(mu()), prox.Nuclear(mu())}},
		{"l21", []prox.Penalty{prox.L21(mu())}},
		{"box", []prox.Penalty{prox.Box(-reach, reach)}},
		{"ball", []prox.Penalty{prox.L1Ball(reach)}},
		{"sum", []prox.Penalty{prox.NonNegative(), prox.Equal(slices.Repeat([]float64{reach}, e.data.Outputs)).Of(linop.Dense(1, features, ones))}},
	}
	choice := choices[d.IntN(len(choices))]
	e.penalties = choice.penalties
	return choice.name
}
