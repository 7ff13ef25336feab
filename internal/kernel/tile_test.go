package kernel

import (
	"slices"
	"testing"
)

func widened(x []float32) []float64 {
	wide := make([]float64, len(x))
	widenGo(wide, x)
	return wide
}

// Each number of columns has its own code or mask. The cells between the rows of c must stay as they are.
func TestTilesOfEveryShapeMatchTheirTwins(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		for rows := 1; rows <= tileRows; rows++ {
			for cols := 1; cols <= 2*tileCols(); cols++ {
				depth, ld := 1+g.IntN(9), cols+g.IntN(3)
				a32, a := g.singles(rows * depth)
				b32, b := g.singles((depth-1)*ld + cols)
				c32, c := g.singles((rows-1)*ld + cols)
				want32, want := slices.Clone(c32), slices.Clone(c)
				tile32(c32, ld, a32, 1, rows, b32, ld, rows, cols, depth, c, ld)
				tile32Go(want32, ld, a32, 1, rows, b32, ld, rows, cols, depth, c, ld)
				near(t, widened(c32), widened(want32), 1e-5, "tile32", rows, cols)
				if cols <= tileCols() {
					tile(c, ld, a, depth, 1, b, ld, rows, cols, depth, 3, -2, a)
					tileGo(want, ld, a, depth, 1, b, ld, rows, cols, depth, 3, -2, a)
					near(t, c, want, 1e-13, "tile", rows, cols)
				}
			}
		}
	})
}

func TestARowsProductDoesNotDependOnItsPlace(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		for cols := 1; cols < 40; cols++ {
			narrow, wide := g.singles(cols)
			w, z := g.vector(cols), g.vector(7)
			for _, a := range []Matrix{&Dense{1, cols, wide}, &Dense32{1, cols, narrow}} {
				a.Margins(z, w, 1, make([]int32, len(z)))
				near(t, z, slices.Repeat(z[:1], len(z)), 0, cols)
			}
		}
	})
}
