//go:build !linux

package kernel

var threadClock = wallClock
