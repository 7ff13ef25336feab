//go:build !linux

package python

func newPayload(size int) (*payload, error) { return onHeap(size), nil }
