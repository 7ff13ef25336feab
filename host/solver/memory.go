package solver

import (
	"fmt"

	"github.com/admmhost/admmhost/internal/fault"
)

// afford refuses an allocation that the machine could not hold.
func (r *run) afford(what string, bytes float64, advice string) error {
	if limit := float64(r.MemoryLimit); limit > 0 && bytes > limit {
		return fault.Input("%s would need %.3g GB of memory, and %.3g GB is available: %s", what, bytes/1e9, limit/1e9, advice)
	}
	return nil
}

// affordVectors refuses a problem whose variables and per-row numbers would not fit, before any
// of them is made. The multiples are about those that the methods keep.
func (r *run) affordVectors() error {
	numbers := 10 * float64(r.size+r.x1Size+r.dualSize)
	if r.linear != nil {
		numbers += 3 * float64(r.linear.Held()) * float64(r.linear.Width())
	}
	return r.afford(fmt.Sprintf("a solve with %d weights", r.weights), 8*numbers, "use fewer features or outputs")
}

// hasRoomFor reports whether a structure that a method can do without may take this many bytes.
func (r *run) hasRoomFor(bytes float64) bool {
	return r.MemoryLimit == 0 || bytes <= float64(r.MemoryLimit)/2
}
