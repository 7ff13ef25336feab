package model

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// risingOrder lists the places of values from the least up. It is a radix sort, since a path ranks
// its test rows at every value, and sorting by comparison would take longer than the solves.
func risingOrder(values []float64) []int32 {
	const digitBits, digits = 11, 6
	var counts [digits][1 << digitBits]int32
	digit := func(key uint64, d int) uint64 { return key >> (d * digitBits) % (1 << digitBits) }
	keys := make([]uint64, len(values))
	for i, v := range values {
		bits := math.Float64bits(v)
		keys[i] = bits ^ (uint64(int64(bits)>>63) | 1<<63) // rises as v does
		for d := range digits {
			counts[d][digit(keys[i], d)]++
		}
	}
	order, spare := kernel.RowNumbers(len(values)), make([]int32, len(values))
	for d := range digits {
		next, start := &counts[d], int32(0)
		for k, count := range next {
			next[k], start = start, start+count
		}
		for _, i := range order {
			at := &next[digit(keys[i], d)]
			spare[*at] = i
			*at++
		}
		order, spare = spare, order
	}
	return order
}
