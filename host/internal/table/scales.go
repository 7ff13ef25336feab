package table

import "math"

// ScaleGap names the features whose values vary the least and the most, and gives the ratio of their
// scales, or 0. It looks at a few rows, evenly spread. A scale is the standard deviation, raised for a
// column that is mostly zeros to what its other values have, so that a rare level is not a small one.
func (t *Table) ScaleGap() (least, most string, ratio float64) {
	const entries, fewestRows, fewestValues, widest = 1 << 15, 40, 10, 1 << 14
	features := t.Schema.Features
	if features < 2 || features > widest {
		return "", "", 0
	}
	count := min(t.Rows, max(fewestRows, entries/features))
	sums, scratch := make([]scaleSums, features), make([]float64, features)
	rows := 0.0
	for k := range count {
		i := k * t.Rows / count
		if t.weight(i) == 0 {
			continue
		}
		rows++
		index, values := t.X.Row(i, scratch)
		for j, v := range values {
			if index != nil {
				j = int(index[j])
			}
			sums[j].add(v)
		}
	}
	low, high, lowest, highest := 0, 0, math.Inf(1), 0.0
	for j, s := range sums {
		// Less than this is the rounding of a constant column.
		if scale := s.scale(rows); s.values >= min(fewestValues, rows/2) && scale > 1e-6*math.Abs(s.mean) {
			if scale < lowest {
				low, lowest = j, scale
			}
			if scale > highest {
				high, highest = j, scale
			}
		}
	}
	name := t.Schema.FeatureNamer()
	return name(low), name(high), highest / lowest
}

// scaleSums describes a column's values other than 0, by Welford's updates.
type scaleSums struct{ values, mean, squares float64 }

func (s *scaleSums) add(v float64) {
	if v != 0 {
		s.values++
		step := v - s.mean
		s.mean += step / s.values
		s.squares += step * (v - s.mean)
	}
}

func (s scaleSums) scale(rows float64) float64 {
	return math.Sqrt(s.squares/s.values + s.mean*s.mean*(1-s.values/rows))
}
