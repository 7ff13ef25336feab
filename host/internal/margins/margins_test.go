package margins

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/internal/kernel"
)

func TestEveryStorageAgreesWithTheDefinition(t *testing.T) {
	checkStorages(t, 5*chunkRows+7, 130)
	checkStorages(t, 4, 50) // more weights than stored entries
}

func checkStorages(t *testing.T, rows, cols int) {
	const outputs = 3
	random := rand.New(rand.NewPCG(1, 1))
	numbers := func(n int) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = float64(float32(random.NormFloat64()))
		}
		return x
	}
	dense := &kernel.Dense{Rows: rows, Cols: cols, Data: numbers(rows * cols)}
	single, sparse := &kernel.Dense32{Rows: rows, Cols: cols}, &kernel.CSR{Rows: rows, Cols: cols, Start: []int{0}}
	tasks := make([]int32, rows)
	for i := range rows {
		tasks[i] = int32(2 * random.IntN(2)) // task 1 has no rows
		for j := range cols {
			if v := &dense.Data[i*cols+j]; *v > 0 {
				sparse.Index, sparse.Value = append(sparse.Index, int32(j)), append(sparse.Value, *v)
			} else {
				*v = 0
			}
			single.Data = append(single.Data, float32(dense.Data[i*cols+j]))
		}
		sparse.Start = append(sparse.Start, len(sparse.Index))
	}
	transposed := sparse.Transpose()
	byColumns := &kernel.CSC{Rows: rows, Cols: cols, Start: transposed.Start, Index: transposed.Index, Value: transposed.Value}
	w := Weights{Values: numbers(cols * outputs), Outputs: outputs, Scale: numbers(cols), Intercept: numbers(outputs)}

	for _, task := range [][]int32{nil, tasks} {
		var want []float64
		for k := range rows * outputs {
			i, c := k/outputs, k%outputs
			if task != nil && int(task[i]) != c {
				continue
			}
			z := w.Intercept[c]
			for j := range cols {
				z += dense.Data[i*cols+j] * w.Scale[j] * w.Values[j*outputs+c]
			}
			want = append(want, z)
		}
		for _, x := range []kernel.Matrix{dense, single, sparse, byColumns} {
			alone, threaded := make([]float64, len(want)), make([]float64, len(want))
			New(x, task).Margins(alone, w, 1)
			New(x, task).Margins(threaded, w, 4)
			if !slices.EqualFunc(alone, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
				t.Errorf("%T, tasks %t: the margins are wrong", x, task != nil)
			}
			last, width := int32(rows-1), len(want)/rows
			some := make([]float64, 2*width)
			Some(x, []int32{1, last}, table.Pick(task, 1, []int32{1, last})).Margins(some, w, 1)
			if !floats.EqualApprox(some, table.Pick(want, width, []int32{1, last}), 1e-12) {
				t.Errorf("%T, tasks %t: the margins of some rows are wrong", x, task != nil)
			}
			if !slices.Equal(alone, threaded) {
				t.Errorf("%T, tasks %t: threads change the margins", x, task != nil)
			}
		}
	}
}
