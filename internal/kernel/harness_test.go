package kernel

import (
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"testing"
)

var isaNames = [...]string{portable: "go", avx2: "avx2", avx512: "avx512", neon: "neon"}

func available(set instructionSet) bool {
	return set == portable || set == detect() || set == avx2 && detect() == avx512
}

// eachISA runs a test on every version of the kernels that this processor has, twins included.
func eachISA(t *testing.T, test func(t *testing.T, g *guarded)) {
	defer func() { active = detect() }()
	for active = portable; active <= detect(); active++ {
		if !available(active) {
			continue
		}
		t.Run(isaNames[active], func(t *testing.T) {
			g := newGuarded()
			test(t, g)
			g.check(t)
		})
	}
}

// guarded makes random vectors at shifting alignments between guard cells. The guards are NaNs, so
// that reading one spoils a result, with a payload, so that writing one shows.
type guarded struct {
	*rand.Rand
	guards [][]float64
}

const guardBits = 0x7ff8_dead_beef_0001

func newGuarded() *guarded { return &guarded{Rand: rand.New(rand.NewPCG(1, 2))} }

func (g *guarded) vector(n int) []float64 {
	before := 8 + g.IntN(8)
	cells := make([]float64, before+n+16)
	for i := range cells {
		cells[i] = math.Float64frombits(guardBits)
	}
	for i := range n {
		cells[before+i] = 2*g.Float64() - 1
	}
	g.guards = append(g.guards, cells[:before], cells[before+n:])
	return cells[before : before+n : before+n]
}

func (g *guarded) clone(x []float64) []float64 {
	y := g.vector(len(x))
	copy(y, x)
	return y
}

// singles returns a random vector in both precisions.
func (g *guarded) singles(n int) ([]float32, []float64) {
	narrow, wide := slices.Repeat([]float32{float32(math.NaN())}, n+19), g.vector(n)
	for i := range wide {
		narrow[3+i] = float32(wide[i])
		wide[i] = float64(narrow[3+i])
	}
	return narrow[3 : 3+n], wide
}

func (g *guarded) check(t *testing.T) {
	t.Helper()
	for _, guard := range g.guards {
		if slices.ContainsFunc(guard, func(x float64) bool { return math.Float64bits(x) != guardBits }) {
			t.Fatal("a guard cell was overwritten")
		}
	}
}

func near(t *testing.T, got, want []float64, tolerance float64, what ...any) {
	t.Helper()
	for i := range want {
		if got[i] != want[i] && !(math.Abs(got[i]-want[i]) <= tolerance) && (!math.IsNaN(got[i]) || !math.IsNaN(want[i])) {
			t.Fatalf("%v: element %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}

// naive is Gemm by its definition.
func naive(transA, transB bool, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	ai, ak, bk, bj := lda, 1, ldb, 1
	if transA {
		ai, ak = 1, lda
	}
	if transB {
		bk, bj = 1, ldb
	}
	for i := range m {
		for j := range n {
			total := 0.0
			for p := range k {
				total += a[i*ai+p*ak] * b[p*bk+j*bj]
			}
			c[i*ldc+j] = alpha*total + beta*c[i*ldc+j]
		}
	}
}

// The register allocator does not know that AVX2 has only sixteen registers.
func TestAVX2FileNeedsNothingNewer(t *testing.T) {
	text, err := os.ReadFile("avx2_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	if found := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b|AVX512|BMI`).Find(text); found != nil {
		t.Fatalf("the AVX2 kernels use %s", found)
	}
}
