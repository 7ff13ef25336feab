package formula

import (
	"fmt"
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Examine looks along z, at the target y, for a point where the formula is undefined, has a jump
// or a kink, or is not convex, and says what it finds.
func (f *Formula) Examine(y float64) error {
	p := f.profile(probes(y), y)
	for _, check := range []func(profile) error{defined, f.smooth, convex} {
		if err := check(p); err != nil {
			return fmt.Errorf("at y = %.6g, %w", y, err)
		}
	}
	return nil
}

// probes are rising points that crowd around 0 and around y.
func probes(y float64) []float64 {
	z := []float64{0, y}
	for k := 1; k <= 40; k++ {
		near, far := float64(k)/8, math.Pow(10, float64(k)/4-5)
		z = append(z, near, -near, far, -far, y+near, y-near, y+far, y-far)
	}
	slices.Sort(z)
	return slices.Compact(z)
}

// profile is the formula along z at one target.
type profile struct {
	y                          float64
	z, value, slope, curvature []float64
}

func (f *Formula) profile(z []float64, y float64) profile {
	n := len(z)
	p := profile{y, z, make([]float64, n), make([]float64, n), make([]float64, n)}
	f.Eval(p.value, p.slope, z, p.targets())
	f.Curvature(p.curvature, z, p.targets())

	// Far out, an exponential may overflow: keep the points around the least value that come before.
	overflows := func(i int) bool {
		if finite(p.value[i]) {
			return p.value[i] > 1e100
		}
		return math.Abs(z[i]) > 100
	}
	first := 0
	for i, v := range p.value {
		if math.Abs(v) < math.Abs(p.value[first]) || math.IsNaN(p.value[first]) {
			first = i
		}
	}
	end := first + 1
	for first > 0 && !overflows(first-1) {
		first--
	}
	for end < n && !overflows(end) {
		end++
	}
	return profile{y, z[first:end], p.value[first:end], p.slope[first:end], p.curvature[first:end]}
}

func (p profile) targets() []float64 { return slices.Repeat([]float64{p.y}, len(p.z)) }

// nearest is the index of the point closest to 0 that is faulty, or -1.
func (p profile) nearest(faulty func(i int) bool) int {
	found := -1
	for i, z := range p.z {
		if faulty(i) && (found < 0 || math.Abs(z) < math.Abs(p.z[found])) {
			found = i
		}
	}
	return found
}

func defined(p profile) error {
	if i := p.nearest(func(i int) bool { return !finite(p.value[i]) }); i >= 0 {
		return fmt.Errorf("it is %v at z = %.6g; a loss must be defined for every z", p.value[i], p.z[i])
	}
	if i := p.nearest(func(i int) bool { return !finite(p.slope[i]) || !finite(p.curvature[i]) }); i >= 0 {
		return fmt.Errorf("it is not smooth: its slope or curvature is not finite at z = %.6g", p.z[i])
	}
	return nil
}

// noise is the rounding error to allow between two of the values, which may have been the
// difference of terms as large as those near z = 0.
func (p profile) noise(values []float64, a, b float64) float64 {
	centre, _ := slices.BinarySearch(p.z, 0)
	typical := kernel.MaxAbs(values[max(centre-30, 0):min(centre+30, len(values))])
	return 1e-8*(math.Abs(a)+math.Abs(b)) + 1e-10*typical
}

func convex(p profile) error {
	if i := p.nearest(func(i int) bool {
		return i > 0 && p.slope[i] < p.slope[i-1]-p.noise(p.slope, p.slope[i-1], p.slope[i])
	}); i >= 0 {
		return fmt.Errorf("it is not convex: its slope falls between z = %.6g and z = %.6g", p.z[i-1], p.z[i])
	}
	return nil
}

// smooth finds each point at which the formula changes branch, and compares its two sides.
func (f *Formula) smooth(p profile) error {
	signs := make([]float64, len(p.z))
	for _, n := range f.graph.nodes {
		if n.op != opSide {
			continue
		}
		test := compile(n.a)
		test.run(p.z, p.targets(), signs)
		for i := 1; i < len(signs); i++ {
			if (signs[i-1] > 0) == (signs[i] > 0) && signs[i] != 0 {
				continue
			}
			if err := f.meets(p, crossing(test, p.z[i-1], p.z[i], p.y, signs[i-1] > 0)); err != nil {
				return err
			}
		}
	}
	return nil
}

// crossing is where the test stops being as it is at low.
func crossing(test *program, low, high, y float64, positive bool) float64 {
	z, target, sign := []float64{0}, []float64{y}, []float64{0}
	for high-low > 1e-14*(1+math.Abs(high)) {
		z[0] = (low + high) / 2
		if test.run(z, target, sign); (sign[0] > 0) == positive {
			low = z[0]
		} else {
			high = z[0]
		}
	}
	return high
}

// meets checks that the value and the slope are continuous at z.
func (f *Formula) meets(p profile, z float64) error {
	gap := 1e-13 * (1 + math.Abs(z))
	sides := f.profile([]float64{z - gap, z + gap}, p.y)
	if len(sides.z) < 2 {
		return nil
	}
	jumps := func(all, pair, rates []float64) bool {
		return math.Abs(pair[1]-pair[0]) > 4*gap*kernel.MaxAbs(rates)+p.noise(all, pair[0], pair[1])
	}
	if jumps(p.value, sides.value, sides.slope) {
		return fmt.Errorf("it is not smooth: its value jumps from %.6g to %.6g at z = %.6g", sides.value[0], sides.value[1], z)
	}
	if jumps(p.slope, sides.slope, sides.curvature) {
		return fmt.Errorf("it is not smooth: its slope jumps from %.6g to %.6g at z = %.6g; "+
			"use the loss absolute, hinge or quantile, or round the corner off", sides.slope[0], sides.slope[1], z)
	}
	return nil
}
