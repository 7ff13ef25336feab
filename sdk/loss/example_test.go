package loss_test

import (
	"fmt"
	"math"

	"github.com/admmhost/admmhost/sdk/loss"
)

func ExampleFormula() {
	l := loss.Formula("s * log(cosh((z - y)/s))", loss.Params{"s": 2})

	value, slope := make([]float64, 2), make([]float64, 2)
	l.Eval(value, slope, []float64{1, 5000}, []float64{0, 0}, 1)
	fmt.Printf("%.3f %.3f\n", value, slope)
	// Output: [0.240 4998.614] [0.462 1.000]
}

func ExampleFormula_refused() {
	fmt.Println(loss.Formula("(z - y)^2").Check([]float64{0}, 1))
	// Output: loss formula "(z - y)^2": ^ is not a power in Go; write pow(a, b)
}

func ExampleNamed() {
	fmt.Println(loss.Named("huber(0.5)").Check(nil, 1))
	fmt.Println(loss.Named("logistc").Check(nil, 1))
	// Output:
	// <nil>
	// unknown loss "logistc"; did you mean "logistic"?
}

func ExampleCustom() {
	pseudoHuber := loss.Custom(loss.Funcs{
		Name: "pseudo-huber",
		Eval: func(value, slope, z, y []float64, outputs int) {
			for i := range z {
				root := math.Hypot(1, z[i]-y[i])
				value[i/outputs] += root - 1
				slope[i] = (z[i] - y[i]) / root
			}
		},
	})

	value := make([]float64, 1)
	pseudoHuber.Eval(value, nil, []float64{0.75}, []float64{0}, 1)
	fmt.Println(value)
	// Output: [0.25]
}

// The mean of the squared distances to some points is least at their centre.
func ExampleCustomSum() {
	points := [][]float64{{0, 0}, {2, 0}, {1, 3}}
	distances := loss.CustomSum(loss.SumFuncs{
		Name: "distances", Terms: len(points), Rows: 2, Lipschitz: 1,
		Eval: func(gradient, w []float64, terms []int) (total float64) {
			for _, i := range terms {
				for j := range w {
					total += (w[j] - points[i][j]) * (w[j] - points[i][j]) / 2
					gradient[j] += w[j] - points[i][j]
				}
			}
			return total
		},
	})

	gradient := make([]float64, 2)
	total := distances.Eval(gradient, []float64{1, 1}, []int32{0, 1, 2})
	fmt.Println(total, gradient)
	// Output: 4 [0 0]
}
