// Package state saves and restores a solver's variables by name, through one function for both.
package state

import (
	"math"
	"slices"
)

// Archive copies variables into its arrays or, when Loading, out of them.
type Archive struct {
	Arrays  map[string][]float64
	Loading bool
	// Missing is the first name that Loading did not find with a length that fits.
	Missing string
}

func (a *Archive) find(name string, length int) ([]float64, bool) {
	saved, ok := a.Arrays[name]
	if ok = ok && (length < 0 || len(saved) == length); !ok && a.Missing == "" {
		a.Missing = name
	}
	return saved, ok
}

// Vector copies a vector of fixed length.
func (a *Archive) Vector(name string, v []float64) {
	if !a.Loading {
		// At the start most vectors are 0, and memory that is left untouched costs nothing.
		a.Arrays[name] = make([]float64, len(v))
		if first := slices.IndexFunc(v, func(entry float64) bool { return math.Float64bits(entry) != 0 }); first >= 0 {
			copy(a.Arrays[name][first:], v[first:])
		}
	} else if saved, ok := a.find(name, len(v)); ok {
		copy(v, saved)
	}
}

// List copies a vector of any length. An empty one comes back as nil.
func (a *Archive) List(name string, v *[]float64) {
	if !a.Loading {
		a.Vector(name, *v)
	} else if saved, ok := a.find(name, -1); ok {
		*v = append([]float64(nil), saved...)
	}
}

// Indices copies a list of indices, each of which must be below limit.
func (a *Archive) Indices(name string, v *[]int32, limit int) {
	var list []float64
	for _, index := range *v {
		list = append(list, float64(index))
	}
	if a.List(name, &list); !a.Loading {
		return
	}
	*v = nil
	for _, index := range list {
		if !(index >= 0 && index < float64(limit)) {
			a.Missing, *v = name, nil
			return
		}
		*v = append(*v, int32(index))
	}
}

// Mark copies a flag that is false in a checkpoint without it.
func (a *Archive) Mark(name string, set *bool) {
	if a.Loading {
		_, *set = a.Arrays[name]
	} else if *set {
		a.Arrays[name] = nil
	}
}

// Floats copies some numbers.
func (a *Archive) Floats(name string, values ...*float64) {
	scalars(a, name, values, func(v float64) float64 { return v }, func(v float64) float64 { return v })
}

// Ints copies some counts.
func (a *Archive) Ints(name string, values ...*int) {
	scalars(a, name, values, func(v int) float64 { return float64(v) }, func(v float64) int { return int(v) })
}

// Flags copies some flags.
func (a *Archive) Flags(name string, values ...*bool) {
	scalars(a, name, values, func(set bool) float64 {
		if set {
			return 1
		}
		return 0
	}, func(v float64) bool { return v != 0 })
}

func scalars[T any](a *Archive, name string, values []*T, encode func(T) float64, decode func(float64) T) {
	list := make([]float64, len(values))
	for i, v := range values {
		list[i] = encode(*v)
	}
	// Later versions add numbers at the end, which an older checkpoint leaves as they are.
	if saved := a.Arrays[name]; a.Loading && len(saved) > 0 && len(saved) < len(list) {
		copy(list, saved)
	} else {
		a.Vector(name, list)
	}
	for i, v := range values {
		*v = decode(list[i])
	}
}
