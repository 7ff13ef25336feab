//go:build !linux

package kernel

// spinLimit is short, since a spinning thread keeps its core here.
const spinLimit = 2 * plainSpin

func yield() {}
