package spline

import "math"

// violator is an entry whose multiplier is past its bound, and that bound with the multiplier's sign.
type violator struct {
	at    int
	bound float64
}

// scan writes the line and its multipliers, and returns its objective and the entries that should become knots.
func (p *polyline) scan(x, multipliers []float64) (objective float64, violators []violator) {
	last := len(p.knots) - 1
	for k := range last {
		var loss float64
		loss, violators = p.scanSegment(k, x, multipliers, violators)
		objective += loss + p.knots[k].bend
	}
	end := p.knots[last].at
	x[end] = p.Y[0] + p.knots[last].value
	return objective + p.weight(end)*(p.Y[end]-x[end])*(p.Y[end]-x[end])/2, violators
}

// scanSegment covers the entries from knot k up to the next. The multipliers' change of slope is the weighted residual,
// so they are its running sums, taken twice. Their first slope is the one with which they arrive at the next knot's.
func (p *polyline) scanSegment(k int, x, multipliers []float64, violators []violator) (loss float64, _ []violator) {
	from, to := p.knots[k], p.knots[k+1]
	span, slope, s := p.span(k), p.slope(k), from.sums
	residuals, moments := s.wy-from.value*s.w-slope*s.wu, s.wuy-from.value*s.wu-slope*s.wuu
	multiplier, rise := from.multiplier, (to.multiplier-from.multiplier+moments)/span-residuals

	origin, start, value, weights, bounds := p.Y[0], p.Times[from.at], from.value, p.Weights, p.Bounds
	y := p.Y[from.at:to.at]
	times, line, before := p.Times[from.at:][:len(y)], x[from.at:][:len(y)], start
	worst := 0.0 // the greatest share of a bound in the run of violators that the last entry is in, with its sign
	for j, target := range y {
		i, time := from.at+j, times[j]
		fitted := value + slope*(time-start)
		residual := (target - origin) - fitted
		weighted := residual
		if weights != nil {
			weighted *= weights[i]
		}
		multiplier += rise * (time - before)
		line[j], loss, rise, before = origin+fitted, loss+weighted*residual, rise+weighted, time
		if i == 0 {
			continue
		}
		multipliers[i-1] = multiplier
		bound := bounds[min(i, len(bounds))-1]
		if limit := bound * (1 + slack); multiplier <= limit && multiplier >= -limit {
			worst = 0
			continue
		}
		share := multiplier / bound
		if !(share*worst > 0) {
			violators = append(violators, violator{})
		} else if share*share <= worst*worst {
			continue
		}
		worst, violators[len(violators)-1] = share, violator{i, math.Copysign(bound, share)}
	}
	return loss / 2, violators
}
