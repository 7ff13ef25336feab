package table

import (
	"math"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/internal/kernel"
)

// twoValued has columns that take one value in a share q of the weight and another in the rest, so
// that the deviation is their distance times √(q(1-q)). Its last row has no weight.
func twoValued() (m Memory, scale []float64) {
	const rows, unix = 12, 1.7e9
	x := mat.NewDense(rows+1, 7, nil)
	for i := range rows {
		odd := float64(i % 2)
		x.SetRow(i, []float64{
			[]float64{0.3, 0.30000000000000004}[i%2],
			[]float64{-1e-20, -1.00000000000001e-20}[i/6], // each share of the rows may see one value
			unix + odd,
			unix + float64(i/6)/1024,
			1e-20 * odd,
			0.3 * odd,
			unix,
		})
		m.Weights, m.Y = append(m.Weights, 1), append(m.Y, odd)
	}
	x.SetRow(rows, []float64{1, 2, 3, 4, 5, 6, 7})
	m.X, m.Weights, m.Y = x, append(m.Weights, 0), append(m.Y, 0)
	return m, []float64{1, 1, 2, 2048, 2e20, 2 / 0.3, 1}
}

func TestRoundingIsNoSpread(t *testing.T) {
	m, want := twoValued()
	table := mustMake(t, m)
	wantClose(t, "dense", scaleOf(table), want, 1e-12)

	rows, cols := m.X.Dims()
	sparse := &kernel.CSR{Rows: rows, Cols: cols, Start: []int{0}}
	for i := range rows {
		for j, value := range mat.Row(nil, i, m.X) {
			if value != 0 {
				sparse.Index, sparse.Value = append(sparse.Index, int32(j)), append(sparse.Value, value)
			}
		}
		sparse.Start = append(sparse.Start, len(sparse.Value))
	}
	table.X = sparse
	wantClose(t, "sparse", scaleOf(table), want, 1e-12)

	file := write(t, "data.csv", asCSV(m))
	var group sync.WaitGroup
	for rank, sum := range allReduce(3) {
		share := mustLoad(t, Source{Path: file, Share: Share{Rank: rank, Ranks: 3, Sum: sum}}, Options{Weights: "8"})
		group.Go(func() { wantClose(t, "a share", scaleOf(share), want, 1e-12) })
	}
	group.Wait()
}

func TestRoundingIsNoSpreadInSinglePrecision(t *testing.T) {
	table := mustMake(t, Memory{X: mat.NewDense(2, 2, nil)})
	table.X = &kernel.Dense32{Rows: 2, Cols: 2, Data: []float32{0.3, 1e6, math.Nextafter32(0.3, 1), 1e6 + 1}}
	wantClose(t, "scale", scaleOf(table), []float64{1, 2}, 1e-12)
}

func TestOneLightRowApartIsASpread(t *testing.T) {
	const light = 1e-12
	table := mustMake(t, Memory{X: mat.NewDense(2, 1, []float64{1.7e9, 1.7e9 + 1}), Weights: []float64{1, light}})
	wantClose(t, "scale", scaleOf(table), []float64{1 / math.Sqrt(light)}, 1e-9)
}

func scaleOf(t *Table) []float64 {
	_, variance := t.Moments(1)
	return Scale(variance)
}
