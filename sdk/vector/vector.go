// Package vector applies exp and log to whole slices with the processor's vector instructions, for
// callbacks. It is several times faster than a loop over package math, and agrees with that up to rounding.
//
// Each function writes its results to dst, which may be x itself, and panics if their lengths differ.
package vector

import (
	"fmt"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Exp sets dst to the exponential of x.
func Exp(dst, x []float64) { kernel.Exp(matching("Exp", dst, x), x) }

// Log sets dst to the natural logarithm of x.
func Log(dst, x []float64) { kernel.Log(matching("Log", dst, x), x) }

// Log1p sets dst to log(1 + x), accurately for small x.
func Log1p(dst, x []float64) { kernel.Log1p(matching("Log1p", dst, x), x) }

func matching(function string, dst, x []float64) []float64 {
	if len(dst) != len(x) {
		panic(fmt.Sprintf("vector.%s: dst has %d entries, and x has %d", function, len(dst), len(x)))
	}
	return dst
}
