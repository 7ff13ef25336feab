//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func detect() instructionSet {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return portable
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL && x.HasBMI2:
		return avx512
	}
	return avx2
}

// coarsest is the quickest Precision of the active version. Without VNNI, AVX-512 gains nothing from integers.
func coarsest() Precision {
	switch {
	case active == avx512 && cpu.X86.HasAVX512VNNI:
		return Int8
	case active == avx2:
		return Int16
	}
	return Single
}
