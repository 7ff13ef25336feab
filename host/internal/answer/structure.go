package answer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/prox"
)

// rounding is the size, relative to what it was computed from, below which a number is rounding error.
const rounding = 1e-12

// term is a penalty with the point that it is taken at.
type term struct {
	prox.Function
	at []float64
	// dual is the multiplier of the operator's rows, or nil.
	dual []float64
	// operator gave the point from the weights. It is nil where no operator alone did.
	operator linop.Operator
}

// terms leaves out callbacks, whose objective may have ended.
func (a *Answer) terms() (terms []term) {
	if h := a.Problem.H2; h != nil && !h.Spec().HasCall() {
		terms = append(terms, term{Function: h, at: a.Point.Weights, operator: linop.Identity(a.Model.Rows)})
	}
	x1, dual := a.Point.X1, a.Point.Dual
	for _, b := range a.Problem.Blocks {
		height, rows := b.A1.Dims()
		size, constraints := rows*a.Model.Outputs, height*a.Model.Outputs
		if size > len(x1) || constraints > len(dual) {
			break
		}
		t := term{Function: b.H1, at: x1[:size], dual: dual[:constraints]}
		if _, plain := linop.Multiple(b.A1); plain && b.B == nil {
			t.operator = b.A2
		}
		if x1, dual = x1[size:], dual[constraints:]; b.H1 != nil && size > 0 && !b.H1.Spec().HasCall() {
			terms = append(terms, t)
		}
	}
	return terms
}

// Structure says what the penalties have made of the weights. Of several of one kind, the first counts.
func (a *Answer) Structure() (s report.Structure) {
	if !kernel.Finite(kernel.MaxAbs(a.Point.Weights)) {
		return s
	}
	for _, t := range slices.Backward(a.terms()) {
		if t.Traits().LowRank {
			s.Spectrum = a.spectrum(t)
		} else if t.operator != nil {
			a.findBreaks(&s, t)
		}
	}
	if IsPrecision(a.Problem) {
		s.Edges = new(a.countEdges())
	}
	if a.Values != nil {
		s.Fit = a.fit()
	}
	return s
}

// negligible is the size up to which one of the numbers that a norm adds up costs less than the
// solve's own error. A solver need not bring those to 0, so they count as 0. Under a weak penalty
// all of them may cost that little, so they must also be tiny beside the largest.
func (a *Answer) negligible(t term, numbers []float64) float64 {
	const tiny = 1e-4
	if value := t.Value(t.at, a.Model.Outputs); value > 0 {
		return min(a.Slack*kernel.SumAbs(numbers)/value, tiny*kernel.MaxAbs(numbers))
	}
	return 0
}

func (a *Answer) spectrum(t term) *report.Spectrum {
	values := lowrank.Values(t.at, a.Model.Outputs)
	most := min(a.Model.Outputs, len(t.at)/a.Model.Outputs)
	floor := rounding * kernel.MaxAbs(values)
	if len(values) == most && values[most-1] > floor { // the solver has lowered none to 0
		floor = a.negligible(t, values)
	}
	s := &report.Spectrum{Most: most, SingularValues: []report.Float{}}
	for _, value := range values {
		if value > floor {
			s.Rank, s.SingularValues = s.Rank+1, append(s.SingularValues, report.Float(value))
		}
	}
	return s
}

func (a *Answer) countEdges() (edges int) {
	for k, w := range a.Model.Weights {
		if w != 0 && k/a.Model.Outputs < k%a.Model.Outputs {
			edges++
		}
	}
	return edges
}

// fit takes a cell as matched where the estimate is within a thousandth of the data's spread.
func (a *Answer) fit() *report.Fit {
	observed := slices.DeleteFunc(slices.Clone(a.Values), math.IsNaN)
	tolerance := 1e-3*stat.PopStdDev(observed, nil) + rounding*kernel.MaxAbs(observed)
	residuals := slices.DeleteFunc(a.Residuals(), math.IsNaN)
	f := &report.Fit{Observed: len(observed), Missing: len(a.Values) - len(observed)}
	f.RMS = report.Float(floats.Norm(residuals, 2) / math.Sqrt(float64(len(residuals))))
	for _, r := range residuals {
		if math.Abs(r) > tolerance {
			f.Unmatched++
		}
	}
	return f
}
