package verify

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/loss"
)

func (c *checker) loss(l loss.Loss, targets []float64, outputs int) {
	targets = c.targetsOr(targets, l.Traits().Targets, outputs)
	if l.Traits().Targets == loss.Survival { // the checks below are of one row at a time
		c.piece("loss", l.Spec(), func() error { return l.Check(targets, outputs) }, func(int) *Finding { return nil })
		return
	}
	rows := c.depth.choose(8, 32)
	c.piece("loss", l.Spec(), func() error { return l.Check(targets, outputs) }, func(round int) *Finding {
		if kinked, ok := l.(loss.Kinked); ok { // which is solved through its rounded forms
			l = kinked.Rounded(1)
		}
		y := c.pickRows(targets, rows, outputs)
		f := lossField(l, y, outputs)
		z := c.gaussian(len(y), scale(round))
		if found := cmp.Or(f.defined(make([]float64, len(y))), f.defined(z), rowsApart(l, f, z, y)); found != nil {
			return found
		}
		// Half of the rows go near their targets, if the loss is lower there, as a fit's margins will.
		start, fit, regression := f.sample(z), f.sample(y), true
		for i := 0; i < rows; i += 2 {
			if fit.value[i] <= start.value[i] {
				kernel.Axpy(1, f.row(y, i), f.row(z, i))
			} else {
				regression = regression && kernel.MaxAbs(f.row(y, i)) < covered
			}
		}
		found := cmp.Or(c.differentiable(f, z, scale(round)), curvatureFits(l, f, z, y, round%outputs), lossConjugate(l, f, z, y))
		// Its residuals may be as large as the targets' spread, and reach other branches.
		if spread := (slices.Max(y) - slices.Min(y)) / 4; found == nil && regression && spread > covered {
			size := spread * scale(round)
			found = c.differentiable(f, combine(1, y, 1, c.gaussian(len(y), size)), size)
		}
		return found
	})
}

func lossField(l loss.Loss, y []float64, outputs int) field {
	return field{
		width: outputs, cheap: true, lipschitz: l.Traits().Lipschitz, gradient: "slope",
		eval: func(value, slope, z []float64) { l.Eval(value, slope, z, slices.Clone(y), outputs) },
		at: func(i int, z []float64) string {
			return fmt.Sprintf("z = %s, y = %s", brief(z), brief(y[i*outputs:][:outputs]))
		},
	}
}

// targetsOr makes up targets if there are none. Numbers are positive, which suits most losses.
func (c *checker) targetsOr(targets []float64, kind loss.Targets, outputs int) []float64 {
	if len(targets) >= outputs {
		return targets
	}
	const rows = 32
	targets = make([]float64, rows*outputs)
	for i := range targets {
		switch kind {
		case loss.TwoClasses:
			targets[i] = float64(2*c.random.IntN(2) - 1)
		case loss.Classes:
			targets[i] = float64(spec.Flag(i%outputs == i/outputs%outputs))
		default:
			targets[i] = 1 - c.random.Float64()
		}
	}
	return targets
}

func (c *checker) pickRows(targets []float64, rows, outputs int) (y []float64) {
	for range rows {
		y = append(y, targets[c.random.IntN(len(targets)/outputs)*outputs:][:outputs]...)
	}
	return y
}

// rowsApart requires that a row gives the same alone as in a batch.
func rowsApart(l loss.Loss, f field, z, y []float64) *Finding {
	last := len(z)/f.width - 1
	batch, alone := f.sample(z), lossField(l, f.row(y, last), f.width).sample(f.row(z, last))
	if floats.EqualApprox(batch.value[last:], alone.value, 1e-9) && floats.EqualApprox(f.row(batch.gradient, last), alone.gradient, 1e-9) {
		return nil
	}
	return failed("values", "at %s the value and slope are %.6g and %s alone, but %.6g and %s in a batch; "+
		"write each row's own, without adding or averaging over the batch", f.at(last, f.row(z, last)),
		alone.value[0], brief(alone.gradient), batch.value[last], brief(f.row(batch.gradient, last)))
}

// curvatureFits compares one output's second derivative with differences of its slope.
func curvatureFits(l loss.Loss, f field, z, y []float64, output int) *Finding {
	moved := slices.Clone(z)
	for i := output; i < len(z); i += f.width {
		moved[i] += nearby
	}
	a, b := f.sample(z), f.sample(moved)
	before, after := diagonal(l, z, y, f.width), diagonal(l, moved, y, f.width)
	misses := 0
	for _, s := range f.segments(a, b) {
		i := s.row*f.width + output
		measured := (s.last - s.first) / s.length
		allowed := 1e-2*math.Abs(measured) + 10*s.gradientNoise/s.length + math.Abs(after[i]-before[i])/2
		// One row may straddle a rounded corner that is narrower than the step.
		if misses += spec.Flag(!(math.Abs(measured-(before[i]+after[i])/2) <= allowed)); misses > 1 {
			return failed("curvature", "Curvature is not the derivative of the slope: at %s it is %.6g, but differences of the slope give %.6g%s",
				f.at(s.row, s.from), before[i], measured, likelyCause(before[i]/measured))
		}
	}
	return nil
}

// diagonal is that of each row's Hessian.
func diagonal(l loss.Loss, z, y []float64, outputs int) []float64 {
	c := make([]float64, len(z))
	l.Curvature(c, slices.Clone(z), slices.Clone(y), outputs)
	if l.Traits().Coupling == loss.Simplex {
		for i := range c {
			c[i] *= 1 - c[i]
		}
	}
	return c
}
