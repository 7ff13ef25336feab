package kernel

import (
	"slices"
	"testing"
)

func TestSingleProducts(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		for _, shape := range [][4]int{{9, 1, 1, 4}, {30, 70, 17, 0}, {20, 530, 67, 13}, {40, 21, 290, 523}, {5, blockRows + 9, 3, 7}, {9, 5, 20, blockRows + 9}} {
			height, cols, width, count := shape[0], shape[1], shape[2], shape[3]
			data, _ := g.singles(height * cols)
			a, rows := &Dense32{height, cols, data}, RowNumbers(height)[2:]
			if count > 0 {
				rows = make([]int32, count)
				for i := range rows {
					rows[i] = int32(g.IntN(height))
				}
			}
			w, z, want := g.vector(cols*width), g.vector(len(rows)*width), make([]float64, len(rows)*width)
			var packed Packed
			packed.Pack(w, width)
			a.MarginsSingle(z, &packed, rows)
			a.Margins(want, w, width, rows)
			near(t, z, want, 1e-4, "MarginsSingle", shape)

			total := slices.Clone(w)
			a.AccumulateSingle(w, z, width, rows)
			a.Accumulate(total, z, width, rows)
			near(t, w, total, 1e-5*MaxAbs(total), "AccumulateSingle", shape)
		}
	})
}

// Random updates of parts that overlap in every way must give the bits of running each in turn.
func TestQueueKeepsTheOrder(t *testing.T) {
	const period, parts = 2*stretch + 5, 6
	g, team := newGuarded(), NewTeam(3)
	defer team.Close()
	got, q := g.vector(parts*period), NewQueue(team, period)
	want := slices.Clone(got)
	q.Hold()
	for round := range 300 {
		length, op := []int{period, 2*period + 3, 7}[g.IntN(3)], Operation(1+g.IntN(int(OpCombine3)))
		var at [4]int
		for i := range at {
			at[i] = period*g.IntN(parts-3) + g.IntN(8)/7*g.IntN(period)
		}
		on := func(v []float64) Update {
			return Update{op, v[at[0]:][:length], v[at[1]:][:length], v[at[2]:][:length], v[at[3]:][:length], 0.9, -0.5, 0.3}
		}
		q.Add(on(got))
		direct := on(want)
		if direct.run(); round%20 == 19 {
			if q.Flush(); !slices.Equal(got, want) {
				t.Fatalf("the vectors differ after %d updates", round+1)
			}
		}
	}
}
