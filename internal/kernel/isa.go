package kernel

//go:generate go run ./gen -out avx2_amd64.s
//go:generate go run ./gen -out avx512_amd64.s -avx512 -dispatch

// instructionSet names one version of the inner loops.
type instructionSet int

const (
	portable instructionSet = iota
	avx2
	avx512
	neon
)

// active is the version in use. Only tests change it.
var active = detect()

// lanes returns how many doubles a vector register holds. The twins are tiled as AVX2 is, and so
// is NEON, whose registers are half as wide and twice as many.
func lanes() int {
	if active == avx512 {
		return 8
	}
	return 4
}
