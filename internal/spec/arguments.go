package spec

import (
	"cmp"
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Finite reports the first of the values that is infinite or NaN, as an argument of atom.
func Finite(atom, argument string, values ...float64) error {
	if kernel.Finite(kernel.MaxAbs(values)) { // which is quick on a large matrix
		return nil
	}
	return require(atom, argument, "finite", values, func(v float64) bool { return math.Abs(v) <= math.MaxFloat64 })
}

// NonNegative reports the first of the values that is not a finite number from 0 up.
func NonNegative(atom, argument string, values ...float64) error {
	if !slices.ContainsFunc(values, func(v float64) bool { return !(v >= 0 && v <= math.MaxFloat64) }) {
		return nil // quickly, since a path checks a long list at every point
	}
	return cmp.Or(Finite(atom, argument, values...),
		require(atom, argument, "0 or more", values, func(v float64) bool { return v >= 0 }))
}

// Positive reports the first of the values that is not a finite number above 0.
func Positive(atom, argument string, values ...float64) error {
	return cmp.Or(Finite(atom, argument, values...),
		require(atom, argument, "above 0", values, func(v float64) bool { return v > 0 }))
}

func require(atom, argument, what string, values []float64, ok func(float64) bool) error {
	for i, v := range values {
		if ok(v) {
			continue
		}
		if len(values) > 1 {
			return fault.Input("%s: %s[%d] must be %s, not %v", atom, argument, i, what, v)
		}
		return fault.Input("%s: %s must be %s, not %v", atom, argument, what, v)
	}
	return nil
}

// InRange reports the first of the values that lies outside [least, most].
func InRange(atom, argument string, least, most int, values ...int) error {
	for _, v := range values {
		if v < least || v > most {
			return fault.Input("%s: %s must be from %d to %d, not %d", atom, argument, least, most, v)
		}
	}
	return nil
}

// Count reports a size that is negative or too large to index.
func Count(atom, argument string, n int) error { return InRange(atom, argument, 0, math.MaxInt32, n) }

// Length reports a list that does not have the length that it needs.
func Length(atom, argument string, got, want int) error {
	if got != want {
		return fault.Input("%s: %s has %d entries where %d are needed", atom, argument, got, want)
	}
	return nil
}

// Given reports a callback's function that its author left out.
func Given(atom, field string, given bool) error {
	if !given {
		return fault.Input("%s: %s is missing", atom, field)
	}
	return nil
}

// Flag is 1 for true and 0 for false.
func Flag(set bool) int {
	if set {
		return 1
	}
	return 0
}
