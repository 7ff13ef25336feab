//go:build !linux

package python

func allocate(size int) ([]byte, error) { return bytesOf(make([]float64, size/8)), nil }

func free([]byte) {}
