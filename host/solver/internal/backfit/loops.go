package backfit

// This file has the loops over the rows. Each looks numbers up by code, which vector gathers and
// scatters do no faster.

// together is the number of factors that share one reading of the rows' own numbers.
const together = 4

// addEffects adds some factors' effects to the margins of the rows from first on.
func addEffects(z []float64, group []factor, bySlot []float64, first int) {
	if len(group) < together {
		for _, f := range group {
			shift(z, nil, f.codes[first:], f.of(bySlot))
		}
		return
	}
	n := len(z)
	a, b, c, d := group[0].codes[first:][:n], group[1].codes[first:][:n], group[2].codes[first:][:n], group[3].codes[first:][:n]
	ofA, ofB, ofC, ofD := group[0].of(bySlot), group[1].of(bySlot), group[2].of(bySlot), group[3].of(bySlot)
	for i := range z {
		z[i] += (ofA[a[i]] + ofB[b[i]]) + (ofC[c[i]] + ofD[d[i]])
	}
}

// addToSums adds the numbers of the rows from first on to their slots in some factors.
func addToSums(bySlot []float64, group []factor, v []float64, first int) {
	if len(group) < together {
		for _, f := range group {
			addByCode(f.of(bySlot), f.codes[first:], v)
		}
		return
	}
	n := len(v)
	a, b, c, d := group[0].codes[first:][:n], group[1].codes[first:][:n], group[2].codes[first:][:n], group[3].codes[first:][:n]
	ofA, ofB, ofC, ofD := group[0].of(bySlot), group[1].of(bySlot), group[2].of(bySlot), group[3].of(bySlot)
	for i, entry := range v {
		ofA[a[i]] += entry
		ofB[b[i]] += entry
		ofC[c[i]] += entry
		ofD[d[i]] += entry
	}
}

func addByCode(sums []float64, codes []uint16, v []float64) {
	for i, code := range codes[:len(v)] {
		sums[code] += v[i]
	}
}

// shift adds to each slope its code's move, times its curvature unless that is nil.
func shift(slopes, curvature []float64, codes []uint16, moves []float64) {
	codes = codes[:len(slopes)]
	if curvature == nil {
		for i, code := range codes {
			slopes[i] += moves[code]
		}
		return
	}
	for i, c := range curvature[:len(slopes)] {
		slopes[i] += c * moves[codes[i]]
	}
}

// shiftAndAdd is shift, and then addByCode with the next factor's codes, in one reading of the slopes.
func shiftAndAdd(slopes, curvature []float64, codes []uint16, moves, sums []float64, next []uint16) {
	codes, next = codes[:len(slopes)], next[:len(slopes)]
	if curvature == nil {
		for i, slope := range slopes {
			slope += moves[codes[i]]
			slopes[i] = slope
			sums[next[i]] += slope
		}
		return
	}
	for i, c := range curvature[:len(slopes)] {
		slope := slopes[i] + c*moves[codes[i]]
		slopes[i] = slope
		sums[next[i]] += slope
	}
}
