//go:build !linux

package kernel

// Populate does nothing where the system cannot provide a vector's pages ahead of their use.
func Populate(*Team, []float64) {}
