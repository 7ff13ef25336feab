package kernel

import "math"

// TubeBlock is the number of entries that TubeSlopes reads.
const TubeBlock = 32

// TubeSlopes goes on with a running sum of y - origin that has count terms so far. It returns the new sum,
// and the range of slopes of the lines through 0 that stay within bound of all its new values.
// There is no such line if least > most. The entries must be finite.
func TubeSlopes(y []float64, origin, sum, count, bound float64) (total, least, most float64) {
	var out [3]float64
	tubeSlopes(out[:], head(y, TubeBlock), origin, sum, count, bound)
	return out[0], -out[1], out[2]
}

func tubeSlopesGo(out, y []float64, origin, sum, count, bound float64) {
	minusLeast, most := math.Inf(1), math.Inf(1)
	for _, value := range y {
		sum, count = sum+(value-origin), count+1
		inverse := 1 / count
		minusLeast, most = min(minusLeast, (bound-sum)*inverse), min(most, (bound+sum)*inverse)
	}
	out[0], out[1], out[2] = sum, minusLeast, most
}
