//go:build (!amd64 && !arm64) || purego

package kernel

func detect() instructionSet { return portable }

func coarsest() Precision { return Single }
