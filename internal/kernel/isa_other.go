//go:build !amd64 || purego

package kernel

func detect() instructionSet { return portable }
