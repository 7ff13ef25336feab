package prox

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
	"github.com/admmhost/admmhost/internal/spec"
)

// SortedL1 is mu·Σ weights[k]·(the k-th greatest |x|), known as SLOPE or OWL. It takes one weight
// an entry, and they must not rise.
func SortedL1(mu float64, weights []float64) Penalty {
	const name = "prox.SortedL1"
	weights = slices.Clone(weights)
	err := cmp.Or(spec.NonNegative(name, "mu", mu), spec.NonNegative(name, "weights", weights...))
	for k := 1; err == nil && k < len(weights); k++ {
		if weights[k] > weights[k-1] {
			err = fault.Input("%s: weights must not rise, but weights[%d] = %v follows %v", name, k, weights[k], weights[k-1])
		}
	}
	b := base{spec.Atom{Name: "sorted-l1", Floats: [][]float64{{mu}, weights}}, err, Traits{Ties: true, Selects: mu > 0, ZeroRows: true}}
	return Penalty{Function: &sortedL1{norm{b}, mu, weights}}
}

type sortedL1 struct {
	norm
	mu      float64
	weights []float64
}

func (f *sortedL1) Check(rows, cols int) error {
	return cmp.Or(f.err, spec.Length("prox.SortedL1", "weights", len(f.weights), rows*cols))
}

// falling borrows the absolute values of x that are over floor, the greatest first.
func falling(x []float64, floor float64) *scratch.Vector {
	sizes := scratch.Get(len(x))
	sizes.Data = sizes.Data[:0]
	for _, v := range x {
		if size := math.Abs(v); !(size <= floor) {
			sizes.Data = append(sizes.Data, size)
		}
	}
	sortFalling(sizes.Data)
	return sizes
}

// sortFalling sorts magnitudes. It deals many into buckets by their bits, which rise with them, and leaves
// each bucket's few to a comparison sort.
func sortFalling(sizes []float64) {
	const few = 64
	if len(sizes) <= few {
		slices.Sort(sizes)
		slices.Reverse(sizes)
		return
	}
	least, most := uint64(math.MaxUint64), uint64(0)
	for _, size := range sizes {
		least, most = min(least, math.Float64bits(size)), max(most, math.Float64bits(size))
	}
	shift := max(bits.Len64(most-least)-bits.Len(uint(len(sizes))), 0)
	next, given := make([]int32, (most-least)>>shift+2), scratch.Get(len(sizes))
	defer given.Release()
	copy(given.Data, sizes)
	for _, size := range given.Data {
		next[(most-math.Float64bits(size))>>shift+1]++
	}
	for k := 1; k < len(next); k++ {
		next[k] += next[k-1]
	}
	for _, size := range given.Data {
		at := &next[(most-math.Float64bits(size))>>shift]
		sizes[*at] = size
		*at++
	}
	from := int32(0)
	for _, to := range next {
		if to-from > 1 {
			slices.Sort(sizes[from:to])
			slices.Reverse(sizes[from:to])
		}
		from = to
	}
}

// floor is a magnitude up to which entries of x need no sorting, since each is below its weight times
// scale: the count of those over any floor gives the next, until that hardly falls.
func (f *sortedL1) floor(x []float64, scale float64) (floor float64) {
	for last := math.MaxInt; ; {
		over := 0
		for _, v := range x {
			if !(math.Abs(v) <= floor) {
				over++
			}
		}
		if over == 0 || over >= last-last/4 {
			return floor
		}
		floor, last = scale*f.weights[over-1], over
	}
}

func (f *sortedL1) Value(x []float64, _ int) float64 {
	sizes := falling(x, 0)
	defer sizes.Release()
	return f.mu * kernel.Dot(sizes.Data, f.weights)
}

func (f *sortedL1) Shrink(u []float64, _ int) float64 {
	sizes := falling(u, f.floor(u, f.mu))
	defer sizes.Release()
	t, total, limit := 1.0, 0.0, 0.0
	for k, size := range sizes.Data {
		total, limit = total+size, limit+f.mu*f.weights[k]
		t = min(t, within(total, limit))
	}
	return t
}

// Prox lowers the sorted magnitudes by their weights, and pools neighbours that are then out of order.
func (f *sortedL1) Prox(dst, v []float64, _ int, step float64) {
	floor := f.floor(v, step*f.mu)
	sizes := falling(v, floor)
	pools := scratch.Get(2 * len(sizes.Data))
	defer sizes.Release()
	defer pools.Release()
	// Pool p has a level and a count, and least[p] is the smallest magnitude in it.
	level, count, least, n := pools.Data[:len(sizes.Data)], pools.Data[len(sizes.Data):], sizes.Data, 0
	for k, size := range sizes.Data {
		mean, members := size-step*f.mu*f.weights[k], 1.0
		for ; n > 0 && level[n-1] <= mean; n-- {
			mean += (level[n-1] - mean) * count[n-1] / (count[n-1] + members)
			members += count[n-1]
		}
		level[n], count[n], least[n] = mean, members, size
		n++
	}
	for ; n > 0 && level[n-1] <= 0; n-- {
		if floor = math.MaxFloat64; n > 1 {
			floor = math.Nextafter(least[n-2], 0)
		}
	}
	for i, value := range v {
		size := math.Abs(value)
		if size <= floor {
			size = 0
		} else if p := poolOf(least[:n], size); p < n {
			size = level[p]
		}
		dst[i] = math.Copysign(size, value) + 0 // adding 0 turns -0 into 0
	}
}

// poolOf is the first pool whose least magnitude is not above size. The search has no branch to mispredict.
func poolOf(least []float64, size float64) (p int) {
	for n := len(least); n > 0; n /= 2 {
		above := 0
		if !(least[p+n/2] <= size) {
			above = n - n/2
		}
		p += above
	}
	return p
}

// Program has a sum of the largest magnitudes for each drop in the weights.
func (f *sortedL1) Program(size, _ int) *cone.Program {
	const mostDrops = 16 // each brings two hinges an entry, and past this the prox is the cheaper form
	p, next := &cone.Program{}, 0.0
	for k, weight := range slices.Backward(f.weights) {
		if p.AddLargest(k+1, size, f.mu*(weight-next)); len(p.Costs) > mostDrops {
			return nil
		}
		next = weight
	}
	return p
}
