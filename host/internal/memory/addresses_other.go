//go:build !linux

package memory

// SpareAddresses has nothing to do on this system.
func SpareAddresses() {}
