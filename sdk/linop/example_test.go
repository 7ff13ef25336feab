package linop_test

import (
	"fmt"

	"github.com/admmhost/admmhost/sdk/linop"
)

func ExampleGraph() {
	graph := linop.Graph(3, []linop.Edge{{From: 0, To: 1, Weight: 1}, {From: 0, To: 2, Weight: 0.5}})

	gaps := make([]float64, 2)
	graph.Apply(gaps, []float64{5, 4, 1}, 1)
	fmt.Println(gaps)
	// Output: [1 2]
}

func ExampleStack() {
	fmt.Println(linop.Stack(linop.Grid(8, 8), linop.Identity(64)).Dims())
	// Output: 176 64
}

func ExampleCustom() {
	const n = 4
	runningSum := linop.Custom(linop.Funcs{
		Name: "running-sum", Rows: n, Cols: n,
		Apply: func(dst, x []float64) {
			total := 0.0
			for i := range n {
				total += x[i]
				dst[i] = total
			}
		},
		Adjoint: func(dst, y []float64) {
			total := 0.0
			for i := n - 1; i >= 0; i-- {
				total += y[i]
				dst[i] = total
			}
		},
	})

	sums := make([]float64, n)
	runningSum.Apply(sums, []float64{1, 2, 3, 4}, 1)
	fmt.Printf("%v %.1f\n", sums, runningSum.Norm())
	// Output: [1 3 6 10] 2.9
}
