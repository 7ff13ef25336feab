//go:build !linux && !darwin && !windows

package memory

// machineMemory does not read this system's.
func machineMemory() int { return unknown }
