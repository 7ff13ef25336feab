package hessian

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
)

const testRows, testFeatures = 30, 5

func near(t *testing.T, what string, got, want []float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= 1e-6*(1+math.Abs(want[i]))) {
			t.Fatalf("%s[%d] = %v, want %v", what, i, got[i], want[i])
		}
	}
}

// example is a Hessian of some outputs, with entries listed output by output.
type example struct {
	x         *kernel.CSR
	columns   []matrix.Column
	curvature [][]float64
	root      []float64
	h         [][]float64
}

func newExample(outputs int, even, coupled bool) example {
	random, size := rand.New(rand.NewPCG(1, 2)), outputs*testFeatures
	e := example{
		x: kernel.NewCSR(testFeatures, 0), h: slices.Collect(slices.Chunk(make([]float64, size*size), size)),
		curvature: slices.Collect(slices.Chunk(make([]float64, outputs*testRows), testRows)),
	}
	for i := range testRows {
		row, weight := make([]float64, testFeatures), 1+random.Float64()
		for j := range row {
			if random.IntN(3) > 0 {
				row[j] = random.NormFloat64()
				e.x.Put(j, row[j])
			}
		}
		e.x.EndRow()
		for _, c := range e.curvature {
			if c[i] = weight * random.Float64() / float64(outputs); even {
				c[i] = 0.25
			}
		}
		if coupled {
			e.root = append(e.root, 1/math.Sqrt(weight))
		}
		for a := range size {
			for b := range size {
				ca, cb, product := e.curvature[a/testFeatures][i], e.curvature[b/testFeatures][i], row[a%testFeatures]*row[b%testFeatures]
				if a/testFeatures == b/testFeatures {
					e.h[a][b] += ca * product
				}
				if coupled {
					e.h[a][b] -= ca * cb / weight * product
				}
			}
		}
	}
	for a := range size {
		index, values := e.x.Transpose().Row(a%testFeatures, nil)
		e.columns = append(e.columns, matrix.Column{Index: index, Value: values, Output: a / testFeatures})
	}
	return e
}

func (e example) dense(blockSize int) *Dense {
	var blocks []Block
	for from := 0; from < len(e.h); from += blockSize {
		b := NewBlock(from, blockSize, nil, 0)
		for i := range blockSize {
			copy(b.H[i*blockSize:], e.h[from+i][from:from+blockSize])
		}
		blocks = append(blocks, b)
	}
	return NewDense(blocks, 1e-13, nil)
}

func (e example) times(v []float64) []float64 {
	product := make([]float64, len(v))
	for i, row := range e.h {
		for j, entry := range row {
			product[i] += entry * v[j]
		}
	}
	return product
}

func wave(size int) []float64 {
	v := make([]float64, size)
	for i := range v {
		v[i] = math.Sin(float64(1 + 2*i))
	}
	return v
}

func (e example) checkMatrix(t *testing.T, h Matrix) {
	t.Helper()
	v, got := wave(len(e.h)), make([]float64, len(e.h))
	h.Mul(got, v)
	near(t, "Mul", got, e.times(v))
	for i, row := range e.h {
		near(t, "Diagonal", h.Diagonal()[i:], row[i:i+1])
	}
}

func (e example) checkCoordinates(t *testing.T, h Coordinates, blockSize int) {
	t.Helper()
	e.checkMatrix(t, h)
	v := wave(len(e.h))
	want := e.times(v)
	h.Reset()
	for i, by := range v {
		h.Move(i, 2*by)
		h.Move(i, -by)
	}
	for i := range v {
		near(t, "Slope and Curvature", []float64{h.Slope(i), h.Curvature(i)}, []float64{want[i], e.h[i][i]})
	}
	near(t, "Inner", []float64{h.Inner(v, h.Followed(), h.Followed())}, []float64{kernel.Dot(v, want)})
	if len(h.Ends()) != len(v)/blockSize {
		t.Fatalf("Ends = %v, want blocks of %d", h.Ends(), blockSize)
	}
	for _, end := range h.Ends() {
		from := end - blockSize
		entries, upper := []int32{int32(from), int32(from + 2), int32(end - 1)}, wave(9)
		h.Gather(upper, entries)
		for _, count := range []int{1, 4} {
			rows, got := kernel.RowNumbers(end)[from+1:][:count], wave(4*count)
			h.Rows(got, rows, slices.Insert(slices.Clone(entries), 1, -1))
			for r, i := range rows {
				near(t, "Rows", got[4*r:], []float64{e.h[i][entries[0]], 0, e.h[i][entries[1]], e.h[i][entries[2]]})
			}
		}
		for a, i := range entries {
			for b := a; b < 3; b++ {
				near(t, "Gather", upper[3*a+b:], []float64{e.h[i][entries[b]]})
			}
		}
	}
}

func TestCoordinatesMatchANaiveMatrix(t *testing.T) {
	var old Matrix
	for _, c := range []struct {
		outputs, blockSize int
		even, coupled      bool
	}{{3, 15, false, true}, {1, 5, true, false}, {2, 5, false, false}, {1, 5, false, false}, {2, 10, false, true}} {
		e := newExample(c.outputs, c.even, c.coupled)
		t.Run(fmt.Sprint("dense ", c), func(t *testing.T) { e.checkCoordinates(t, e.dense(c.blockSize), c.blockSize) })
		t.Run(fmt.Sprint("columns ", c), func(t *testing.T) {
			h := NewColumns(e.columns, e.curvature, e.root, nil, old)
			old = h
			e.checkCoordinates(t, h, c.blockSize)
		})
		t.Run(fmt.Sprint("full columns ", c), func(t *testing.T) {
			full := slices.Clone(e.columns)
			for k, column := range e.columns {
				full[k].Index, full[k].Value = kernel.RowNumbers(testRows), make([]float64, testRows)
				column.AddTo(1, full[k].Value)
			}
			e.checkCoordinates(t, NewColumns(full, e.curvature, e.root, nil, nil), c.blockSize)
		})
	}
}

func TestFactorsSolveThePenalisedSystem(t *testing.T) {
	e, c, chain := newExample(1, false, false), []float64{1, 0, 3, 40}, kernel.NewCSR(testFeatures, 0)
	for i := range c {
		chain.AppendRow([]int32{int32(i), int32(i + 1)}, []float64{-1, 1})
	}
	diagonal := example{h: slices.Collect(slices.Chunk(make([]float64, testFeatures*testFeatures), testFeatures))}
	for i, row := range diagonal.h {
		row[i] = e.curvature[0][i]
	}
	sparse := func(x *kernel.CSR, curvature []float64) *Sparse {
		s, ok := NewSparse(x, chain, 1<<20)
		if !ok {
			t.Fatal("no room for the factor")
		}
		s.SetCurvature(curvature)
		return s
	}
	for h, e := range map[Factorable]example{e.dense(testFeatures): e, sparse(e.x, e.curvature[0]): e, sparse(nil, e.curvature[0][:testFeatures]): diagonal} {
		e.checkMatrix(t, h)
		v := wave(testFeatures)
		b := e.times(v)
		for i, weight := range c {
			b[i] -= weight * (v[i+1] - v[i])
			b[i+1] += weight * (v[i+1] - v[i])
		}
		if !h.Factor(chain, c) {
			t.Fatalf("%T was not definite", h)
		}
		h.Solve(b)
		near(t, fmt.Sprintf("%T.Solve", h), b, v)
	}
}

func TestLearnMeetsTheSecantCondition(t *testing.T) {
	e := newExample(2, false, false)
	d, step := e.dense(testFeatures), wave(len(e.h))
	change, got := e.times(step), make([]float64, len(step))
	kernel.Axpy(0.5, step, change)
	d.Learn(step, e.times(step), change)
	d.Mul(got, step)
	near(t, "H·step", got, change)
}

func TestDenseRoundTrip(t *testing.T) {
	e, a := newExample(2, false, false), &state.Archive{Arrays: map[string][]float64{}}
	e.dense(testFeatures).Save(a)
	a.Loading = true
	if e.checkMatrix(t, LoadDense(a, len(e.h), nil)); a.Missing != "" {
		t.Errorf("%s is missing", a.Missing)
	}
	if LoadDense(a, len(e.h)+1, nil); a.Missing == "" {
		t.Error("a matrix of another size was loaded")
	}
}
