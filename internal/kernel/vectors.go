package kernel

// This file multiplies many vectors that lie apart in memory. Reading four at once keeps more loads in flight than a
// Dot or an Axpy for each would.

// vectorStretch entries of the one vector that meets all the others stay in the second cache.
const vectorStretch = 1 << 14

// Dots sets each z[k] to the product of vectors[k] with w. The bits do not depend on the team.
func Dots(team *Team, z, w []float64, vectors [][]float64) {
	z = head(z, len(checkVectors(vectors, len(w))))
	team.Run(func(id int) {
		const group = 64
		var sums [group]float64
		for k, end := len(z)*id/team.Size(), len(z)*(id+1)/team.Size(); k < end; k += group {
			z := z[k:min(k+group, end)]
			clear(z)
			for from := 0; from < len(w); from += vectorStretch {
				vectorDots(sums[:len(z)], w[from:min(from+vectorStretch, len(w))], vectors[k:], from)
				Axpy(1, sums[:len(z)], z)
			}
		}
	})
}

// AddVectors adds each vectors[k], times r[k], to g.
func AddVectors(team *Team, g, r []float64, vectors [][]float64) {
	r = head(r, len(checkVectors(vectors, len(g))))
	team.Run(func(id int) {
		for from, end := len(g)*id/team.Size(), len(g)*(id+1)/team.Size(); from < end; from += vectorStretch {
			vectorSums(g[from:min(from+vectorStretch, end)], r, vectors, from)
		}
	})
}

func checkVectors(vectors [][]float64, length int) [][]float64 {
	for _, v := range vectors {
		head(v, length)
	}
	return vectors
}

func vectorDotsGo(z, w []float64, vectors [][]float64, from int) {
	for k := range z {
		z[k] = dot(w, vectors[k][from:])
	}
}

func vectorSumsGo(g, r []float64, vectors [][]float64, from int) {
	for k, a := range r {
		axpy(a, vectors[k][from:][:len(g)], g)
	}
}
