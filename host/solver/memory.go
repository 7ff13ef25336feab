package solver

import "github.com/admmhost/admmhost/internal/fault"

// afford refuses an allocation that the machine could not hold.
func (r *run) afford(what string, bytes float64, advice string) error {
	if limit := float64(r.MemoryLimit); limit > 0 && bytes > limit {
		return fault.Input("%s would need %.3g GB of memory, and %.3g GB is available: %s", what, bytes/1e9, limit/1e9, advice)
	}
	return nil
}
