// Package verify tests the mathematics of an objective's pieces at seeded random points: gradients
// against differences, adjoints, proxes against their values, convexity, and stated bounds.
package verify

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/internal/spec"
)

// Depth says how much is checked.
type Depth int

const (
	// Quick makes at most some dozens of calls to each callback, and passes over the built-in atoms.
	Quick Depth = iota
	// Thorough checks every piece, at many points and scales.
	Thorough
)

// choose picks the count that goes with the depth.
func (e Depth) choose(quick, thorough int) int {
	if e == Quick {
		return quick
	}
	return thorough
}

// Shape describes the variables that a problem's pieces are tried on.
type Shape struct {
	// Rows and Cols are the shape of the weights.
	Rows, Cols int
	// Targets holds some or all of the data's rows of targets, as the loss takes them.
	// If it is empty, targets are made up.
	Targets []float64
	// Outputs counts the targets a row. It is Cols when left at 0.
	Outputs int
}

// Finding is a fault in one piece of an objective.
type Finding struct {
	Piece string // such as: loss "cauchy"
	// Check is one of arguments, values, gradient, convexity, smoothness, curvature, prox, conjugate, adjoint and norm.
	Check string
	// Explanation is a sentence on what is wrong and where.
	Explanation string
}

func (f Finding) String() string { return f.Piece + ": " + f.Explanation }

func failed(check, format string, args ...any) *Finding {
	return &Finding{Check: check, Explanation: fmt.Sprintf(format, args...)}
}

// Problem returns the first fault of each piece that has one, and nothing for a sound problem.
// A block's A1 may be nil for -I, and its A2 for I.
func Problem(p *problem.Problem, shape Shape, depth Depth) []Finding {
	c := newChecker(depth)
	if p.Loss != nil {
		c.loss(p.Loss, shape.Targets, max(cmp.Or(shape.Outputs, shape.Cols), 1))
	}
	if p.Sum != nil {
		c.sum(p.Sum)
	}
	c.prox(p.H2, shape.Rows, shape.Cols)
	for _, b := range p.Blocks {
		rows := shape.Rows
		if b.A2 != nil {
			rows, _ = b.A2.Dims()
		}
		if b.A1 != nil {
			_, rows = b.A1.Dims()
		}
		c.operator(b.A1)
		c.operator(b.A2)
		c.prox(b.H1, rows, shape.Cols)
		c.smooth(b.F1, rows, shape.Cols)
	}
	return c.findings
}

// Answer quickly tries each callback prox at the size of a solution, where it may have a branch that
// points of size 1 never reach. x1 holds the blocks one after another.
func Answer(p *problem.Problem, weights, x1 []float64, cols int) []Finding {
	c := newChecker(Quick)
	c.proxNear(p.H2, weights, cols)
	for _, b := range p.Blocks {
		_, rows := b.A1.Dims()
		own := x1[:min(rows*cols, len(x1))]
		c.proxNear(b.H1, own, cols)
		x1 = x1[len(own):]
	}
	return c.findings
}

func newChecker(depth Depth) *checker {
	return &checker{depth: depth, random: rand.New(rand.NewPCG(1, 2))}
}

type checker struct {
	depth    Depth
	random   *rand.Rand
	findings []Finding
}

// piece checks an atom's arguments, and then runs the trial for a number of rounds.
func (c *checker) piece(kind string, atom spec.Atom, arguments func() error, trial func(round int) *Finding) {
	if c.depth == Quick && !atom.HasCall() {
		return
	}
	var found *Finding
	if err := arguments(); err != nil {
		found = failed("arguments", "%v", err)
	}
	for round := 0; found == nil && round < c.depth.choose(1, 12); round++ {
		found = trial(round)
	}
	if found == nil {
		return
	}
	// An operator built around a callback goes by the callback's name.
	for atom.Call == nil && atom.HasCall() {
		atom = atom.Parts[slices.IndexFunc(atom.Parts, spec.Atom.HasCall)]
	}
	found.Piece = atom.Label(kind)
	found.Explanation = strings.TrimPrefix(found.Explanation, found.Piece+": ")
	if !slices.Contains(c.findings, *found) {
		c.findings = append(c.findings, *found)
	}
}

// covered is about the greatest entry of a point in the quick check.
const covered = 4

// scale is the size of a round's random points.
func scale(round int) float64 { return [...]float64{1, 0.1, 4}[round%3] }

func (c *checker) gaussian(n int, scale float64) []float64 {
	x := make([]float64, n)
	c.fillGaussian(x, scale)
	return x
}

func (c *checker) fillGaussian(x []float64, scale float64) {
	for i := range x {
		x[i] = scale * c.random.NormFloat64()
	}
}

// combine returns a·x + b·y.
func combine(a float64, x []float64, b float64, y []float64) []float64 {
	result := make([]float64, len(x))
	kernel.Combine(result, a, x, b, y)
	return result
}

func length(x []float64) float64 { return math.Sqrt(kernel.Dot(x, x)) }

func finite(values ...float64) bool { return kernel.MaxAbs(values) <= math.MaxFloat64 }

// brief prints a vector's first entries.
func brief(x []float64) string {
	switch {
	case len(x) == 1:
		return fmt.Sprintf("%.6g", x[0])
	case len(x) > 4:
		return strings.TrimSuffix(fmt.Sprintf("%.4g", x[:4]), "]") + " ...]"
	}
	return fmt.Sprintf("%.4g", x)
}
