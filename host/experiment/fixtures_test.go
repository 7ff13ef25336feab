package experiment

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/loss"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(got, want, tol float64) bool { return math.Abs(got-want) <= tol*math.Abs(want) }

// load reads a file of numbers into memory.
func load(t testing.TB, path string) host.Data {
	if _, err := os.Stat(path); err != nil {
		t.Skipf("%s is absent", path)
	}
	options := config.Default().Data
	rows := must(table.Load(t.Context(), table.Source{Path: path}, options))
	data := host.Data{Y: must(rows.Encode(loss.Numbers, options)).Y}
	switch x := rows.X.(type) {
	case *kernel.Dense:
		data.X = mat.NewDense(x.Rows, x.Cols, x.Data)
	case *kernel.CSR:
		data.Sparse = (*host.Sparse)(x)
	}
	return data
}

const diabetes = "../../examples/data/diabetes.csv"

// made has 60 rows of 6 columns with unlike means and scales, and uneven row weights, some of them 0.
func made(outputs int) host.Data {
	const rows, features = 60, 6
	random := rand.New(rand.NewPCG(7, 7))
	x, data := mat.NewDense(rows, features, nil), host.Data{}
	for i := range rows {
		signal := 0.0
		for j := range features {
			z := random.NormFloat64()
			x.Set(i, j, float64(j)+z*float64(j+1)/2)
			signal += z / float64(j+1)
		}
		for c := range outputs {
			data.Y = append(data.Y, 5+signal*float64(c+1)+random.NormFloat64())
		}
		data.Weights = append(data.Weights, float64(i%4))
	}
	data.X = x
	return data
}

func labelled(classes int) host.Data {
	data := made(1)
	for _, y := range data.Y {
		data.Labels = append(data.Labels, fmt.Sprint("class", min(max(int(y)-4, 0), classes-1)))
	}
	data.Y = nil
	return data
}

func inTasks(data host.Data) host.Data {
	for i := range data.Weights {
		data.Tasks = append(data.Tasks, fmt.Sprint(i%3))
	}
	return data
}

// enlarged adds rows of weight 0, until the folds share the table and do not copy it.
func enlarged(data host.Data) host.Data {
	const extra = 180_000
	data.X = data.X.(*mat.Dense).Grow(extra, 0)
	data.Weights = slices.Concat(data.Weights, make([]float64, extra))
	data.Y, data.Labels, data.Tasks = repeatFirst(data.Y, extra), repeatFirst(data.Labels, extra), repeatFirst(data.Tasks, extra)
	return data
}

func repeatFirst[T any](values []T, count int) []T {
	if values == nil {
		return nil
	}
	return slices.Concat(values, slices.Repeat(values[:1], count))
}

// rowsOf keeps some rows of dense data with one target.
func rowsOf(data host.Data, keep func(row int) bool) (kept host.Data) {
	rows, features := data.X.Dims()
	var values []float64
	for i := range rows {
		if !keep(i) {
			continue
		}
		values, kept.Weights = append(values, mat.Row(nil, i, data.X)...), append(kept.Weights, data.Weights[i])
		if data.Y != nil {
			kept.Y = append(kept.Y, data.Y[i])
		} else {
			kept.Labels = append(kept.Labels, data.Labels[i])
		}
		if data.Tasks != nil {
			kept.Tasks = append(kept.Tasks, data.Tasks[i])
		}
	}
	kept.X = mat.NewDense(len(kept.Weights), features, values)
	return kept
}

// withStrength is an objective whose one parameter has an unconventional name.
func withStrength(define func(strength float64) sdk.Problem) sdk.Objective {
	return sdk.Objective{
		Name: "test", Params: sdk.Params{"strength": sdk.Float(1, "").AtLeast(0)},
		Define: func(in sdk.Input) (sdk.Problem, error) { return define(in.Float("strength")), nil },
	}
}
