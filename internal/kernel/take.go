package kernel

import "unsafe"

// Take sets dst[k] to src[index[k]], for a rising index. It prefetches the same entries of later.
func Take(dst, src, later []float64, index []int32) {
	if len(index) > 0 {
		_, _ = src[index[0]], src[index[len(index)-1]]
		take(head(dst, len(index)), src, later, index)
	}
}

func takeGo(dst, src, _ []float64, index []int32) {
	for k, j := range index {
		dst[k] = src[j]
	}
}

// Prefetch asks for row i.
func (a *CSR) Prefetch(i int) {
	if index, values := a.Row(i, nil); len(index) > 0 {
		prefetch(values)
		prefetch32(unsafe.Slice((*float32)(unsafe.Pointer(&index[0])), len(index)))
	}
}
