package denoise

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/spline"
	"github.com/admmhost/admmhost/sdk/prox"
)

// trendOf gives the signal's penalty if that is an l1 norm of a linear map, such as a higher difference, and else nil.
func trendOf(s *signal) *instance.Penalty {
	if len(s.penalties.Split) != 1 || !s.penalties.Separable.Vanishes() || s.Cols > 1 || slices.Contains(s.weights, 0) {
		return nil
	}
	b := &s.penalties.Split[0]
	isOther := func(term prox.Scalar) bool { l1 := term.L1; term.L1 = 0; return l1 <= 0 || term != prox.Free() }
	if b.Terms == nil || b.B != nil || b.Dual.Len() > s.Size || slices.ContainsFunc(b.Terms, isOther) {
		return nil
	}
	return b
}

// fitLine solves a trend whose rows are the changes of slope, and reports false for any other.
func (s *signal) fitLine(it instance.Iterate) bool {
	times, factors := s.slopeChanges()
	if times == nil {
		return false
	}
	line := spline.Trend{Y: s.y, Times: times, Weights: s.weights, Bounds: make([]float64, max(len(s.trend.Terms), len(factors)))}
	factor := func(i int) float64 { return factors[min(i, len(factors)-1)] }
	for i := range line.Bounds {
		line.Bounds[i] = s.rows * s.trend.Terms.At(i).L1 * math.Abs(factor(i))
	}
	dual := s.trend.Dual.Of(it.Dual)
	line.Solve(it.X2, dual, s.Stopped)
	for i := range dual {
		dual[i] /= s.rows * factor(i)
	}
	return true
}

// slopeChanges finds times at which row i of the trend is factors[i] times the change of slope at entry i+1.
// One factor stands for all. Both are nil if there are no such times.
func (s *signal) slopeChanges() (times, factors []float64) {
	if s.trend.Dual.Len() != s.Size-2 || s.Size < 3 {
		return nil, nil
	}
	times = make([]float64, s.Size)
	if d, ok := s.trend.A2.(spline.Differences); ok && d.Order() == 2 {
		for i := range times {
			times[i] = float64(i)
		}
		return times, []float64{1}
	}
	d, gap := s.trend.A2.Entries(), 1.0
	if d == nil || len(d.Value) != 3*d.Rows {
		return nil, nil
	}
	times[1], factors = gap, make([]float64, d.Rows)
	for i := range factors {
		row := d.Value[3*i:][:3]
		factors[i], gap = row[0]*gap, gap*row[0]/row[2]
		times[i+2] = times[i+1] + gap
		inPlace := d.Start[i] == 3*i && int(d.Index[3*i]) == i && int(d.Index[3*i+2]) == i+2
		if !inPlace || !(times[i+2] > times[i+1]) || !(math.Abs(row[0]+row[1]+row[2]) <= rounding*math.Abs(row[1])) {
			return nil, nil
		}
	}
	return times, factors
}

// trendMagnitude is |λ|ᵀ|D||x|, or a bound on it: what rounding in the trend's penalty is a share of.
func (s *signal) trendMagnitude(dual, x []float64) float64 {
	if d, ok := s.trend.A2.(spline.Differences); ok {
		return math.Ldexp(kernel.MaxAbs(x), d.Order()) * kernel.SumAbs(dual)
	}
	return kernel.DotAbs(dual, s.trend.A2.Entries().Magnitudes(x, 1))
}
