//go:build !purego

package kernel

// detect has nothing to ask: every arm64 processor that Go supports has NEON.
func detect() instructionSet { return neon }

func coarsest() Precision { return Single }
