package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestQuantizedProductIsWithinItsErrors(t *testing.T) {
	team := NewTeam(2)
	defer team.Close()
	eachISA(t, func(t *testing.T, g *guarded) {
		for _, shape := range [][2]int{{1, 128}, {7, 129}, {50, 400}} {
			rows, cols := shape[0], shape[1]
			a := &Dense{Rows: rows, Cols: cols, Data: g.vector(rows * cols)}
			for i := range rows { // a constant column, one far from 0, a tiny one, and an outlier
				row := a.Data[i*cols:]
				row[0], row[1], row[2] = 3, 100+row[1], 1e-310*row[2]
			}
			a.Data[3] = 1e6
			weights, origin := g.vector(rows), rows/2
			q, sums, seconds := Quantize(a, team, origin, weights)
			deviations := make([]float64, 2*cols)
			a.Deviations(deviations, deviations[cols:], a.Data[origin*cols:], weights, RowNumbers(rows))
			for j, got := range slices.Concat(sums, seconds) {
				near(t, []float64{got}, deviations[j:j+1], 1e-12*(1+math.Abs(got)), shape, j)
			}
			r, got, want := g.vector(rows), g.vector(cols), make([]float64, cols)
			q.SumRows(got, r, team)
			a.Accumulate(want, r, 1, RowNumbers(rows))
			for j := range want {
				near(t, got[j:], want[j:j+1], q.Errors[j]*Norm(r)+1e-13, shape, j)
			}
			// Unit vectors give the copy itself.
			squares, row := make([]float64, cols), g.vector(cols)
			for i := range rows {
				unit := make([]float64, rows)
				unit[i] = 1
				q.SumRows(row, unit, team)
				for j, x := range a.Data[i*cols:][:cols] {
					squares[j] += (x - row[j]) * (x - row[j])
				}
			}
			for j, square := range squares {
				distance := math.Sqrt(square)
				if !(distance <= q.Errors[j]+1e-13) || j != 2 && !(q.Errors[j] <= distance*(1+1e-6)+1.01*q.step[j]*sumRounding(rows)) || j > 3 && distance > math.Sqrt(float64(rows))/254 {
					t.Fatalf("%v: column %d is off by %g, and its error is given as %g", shape, j, distance, q.Errors[j])
				}
			}
		}
	})
}

func TestMarks(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		for _, n := range []int{1, 63, 64, 200} {
			x, y, weights := g.vector(n), g.vector(n), make([]float64, n)
			x[n/2], weights[n/3] = math.NaN(), -5e-324
			var want []int
			for i := range x {
				if i == n/2 || i == n/3 || math.Abs(x[i])+y[i]/2 >= 0.8 {
					want = append(want, i)
				}
			}
			marks := Marks{1 << 62}.Cleared(n)
			marks.Reaching(x, 0.5, y, 0.8)
			marks.Nonzero(weights)
			if got := slices.Collect(marks.All()); !slices.Equal(got, want) {
				t.Fatalf("of %d entries %v are marked, want %v", n, got, want)
			}
		}
	})
}

func TestSumRowsAgreesWithAccumulate(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		const rows, cols, cut = 9, 600, 301
		for _, width := range []int{1, 2, 7} {
			a, r := &Dense{Rows: rows, Cols: cols, Data: g.vector(rows * cols)}, g.vector(rows*width)
			got, want := g.vector(cols*width), make([]float64, cols*width)
			a.Accumulate(want, r, width, RowNumbers(rows))
			a.SumRows(got, r, width, cut, cols)
			a.SumRows(got, r, width, 0, cut)
			near(t, got, want, 1e-13, width)
		}
	})
}
