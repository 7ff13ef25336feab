package experiment_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/experiment"
	"github.com/admmhost/admmhost/plugins/lasso"
)

func ExamplePath() {
	data := host.Data{
		X: mat.NewDense(4, 2, []float64{1, 1, 2, -1, 3, -1, 4, 1}),
		Y: []float64{13, 13, 15, 19},
	}
	path, err := experiment.Path(context.Background(), lasso.Objective(), data, "path.count=3", "path.ratio=0.04")
	if err != nil {
		log.Fatal(err)
	}
	for _, point := range path.Points {
		fmt.Printf("mu %.2f: %.2f\n", point.Value, point.Model().Weights)
	}
	// Output:
	// mu 2.50: [0.00 0.00]
	// mu 0.50: [1.60 0.50]
	// mu 0.10: [1.92 0.90]
}

func ExampleCV() {
	// The target is three times the first of five features, plus noise.
	data := host.Data{X: mat.NewDense(200, 5, nil)}
	for i := range 200 {
		for j := range 5 {
			data.X.(*mat.Dense).Set(i, j, math.Sin(float64(i*(j+1))))
		}
		data.Y = append(data.Y, 3*data.X.At(i, 0)+math.Cos(float64(i*i)))
	}
	cv, err := experiment.CV(context.Background(), lasso.Objective(), data, "cv.folds=5", "cv.choose=1se")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %.0f\n", cv.Status, cv.Refit.Model.Weights)
	// Output: converged [3 0 0 0 0]
}
