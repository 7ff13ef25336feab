package matrix

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/internal/kernel"
)

func near(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: length %d, want %d", what, len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= 1e-8*(1+math.Abs(want[i]))) {
			t.Fatalf("%s[%d] = %v, want %v", what, i, got[i], want[i])
		}
	}
}

func normals(random *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = float64(float32(random.NormFloat64()))
	}
	return v
}

// table has a heavy offset in column 0, a constant column 1 and an empty column 2.
func table(random *rand.Rand, rows, cols int, density float64) []float64 {
	x := normals(random, rows*cols)
	for row := range slices.Chunk(x, cols) {
		for j := range row {
			if random.Float64() > density {
				row[j] = 0
			}
		}
		row[0], row[1], row[2] = float64(float32(1000+random.Float64())), 2, 0
	}
	return x
}

func stored(format string, x []float64, cols int) kernel.Matrix {
	rows, sparse, single := len(x)/cols, kernel.NewCSR(cols, 0), make([]float32, len(x))
	for k, value := range x {
		if single[k] = float32(value); value != 0 {
			sparse.Put(k%cols, value)
		}
		if (k+1)%cols == 0 {
			sparse.EndRow()
		}
	}
	switch format {
	case "f32":
		return &kernel.Dense32{Rows: rows, Cols: cols, Data: single}
	case "csr":
		return sparse
	case "csc":
		c := sparse.Transpose()
		return &kernel.CSC{Rows: rows, Cols: cols, Start: c.Start, Index: c.Index, Value: c.Value}
	}
	return &kernel.Dense{Rows: rows, Cols: cols, Data: slices.Clone(x)}
}

// denseView is the matrix that a design stands for, and each row's share of a mean.
func denseView(data Data, x []float64) (view [][]float64, share []float64) {
	rows, cols := data.X.Dims()
	share = slices.Repeat([]float64{1 / float64(rows)}, rows)
	if data.Weights != nil {
		kernel.Scale(share, 1/kernel.Sum(data.Weights), data.Weights)
	}
	view = slices.Collect(slices.Chunk(slices.Clone(x), cols))
	_, csr := data.X.(*kernel.CSR)
	_, csc := data.X.(*kernel.CSC)
	for j := range cols {
		var mean, square float64
		for i, row := range view {
			mean, square = mean+share[i]*row[j], square+share[i]*row[j]*row[j]
		}
		if !data.Intercept || (csr || csc) && cols > fewFeatures && 2*mean*mean < square {
			mean = 0
		}
		for _, row := range view {
			if row[j] -= mean; data.Scale != nil {
				row[j] *= data.Scale[j]
			}
		}
	}
	for i := 0; i < rows && data.Intercept; i++ {
		view[i] = append(view[i], 1)
	}
	return view, share
}

func times(view [][]float64, x []float64, width int) []float64 {
	z := make([]float64, len(view)*width)
	for i, row := range view {
		for k, weight := range x {
			z[i*width+k%width] += row[k/width] * weight
		}
	}
	return z
}

func checkProducts(t *testing.T, random *rand.Rand, d *Design, view [][]float64) {
	t.Helper()
	p, lone := NewProducts(d), make([]float64, d.Size())
	lone[3] = 2
	slope, want := normals(random, d.Held*d.Width), make([]float64, d.Size())
	for i, row := range view {
		for k := range want {
			want[k] += row[k/d.Width] * slope[i*d.Width+k%d.Width] / 2
		}
	}
	for _, x := range [][]float64{normals(random, d.Size()), lone, make([]float64, d.Size())} {
		margins := times(view, x, d.Width)
		near(t, "AllMargins", p.AllMargins(x), margins)
		z, gradient := make([]float64, len(slope)), make([]float64, len(x))
		p.FoldForPass(x)
		d.Pass(gradient, func(w *Worker, total []float64, from, to int) {
			chunk := p.Chunk(w, from, to)
			p.Margins(chunk, d.Span(z, from, to), d.All[from:to])
			p.Accumulate(chunk, total, d.Span(slope, from, to), d.All[from:to])
		})
		p.Unfold(gradient, gradient, 0.5)
		near(t, "margins in a pass", z, margins)
		near(t, "transposed product", gradient, want)
	}
}

func checkColumns(t *testing.T, random *rand.Rand, d *Design, view [][]float64) {
	t.Helper()
	for _, set := range [][]int32{{0, 4, int32(d.Size() - 1)}, kernel.RowNumbers(d.Size())} {
		d.Columns.Hold(set)
		entries := 0
		for _, entry := range set {
			c, got, want := d.Columns.Of(entry), make([]float64, d.Held), make([]float64, d.Held)
			for k, i := range c.Index {
				got[i] = c.Value[k]
			}
			for i, row := range view {
				want[i] = row[int(entry)/d.Width]
			}
			near(t, fmt.Sprint("column ", entry), got, want)
			for i := range want { // rows of weight 0 have no part in a peak
				if d.WeightOf(i) == 0 {
					want[i] = 0
				}
			}
			near(t, "output and peak", []float64{float64(c.Output), d.Columns.Peak(entry)}, []float64{float64(int(entry) % d.Width), kernel.MaxAbs(want)})
			entries += len(c.Index)
		}
		work := float64(entries)
		if _, dense := d.x.(kernel.DenseMatrix); dense {
			work *= CachedShare
		}
		near(t, "Work", []float64{d.Columns.Work(set)}, []float64{work})
	}
	if !d.IsSignal() {
		x, z := normals(random, d.Size()), make([]float64, d.Held*d.Width)
		d.Columns.Whole().Multiply(z, x, 1)
		near(t, "Whole", z, times(view, x, d.Width))
	}
}

func TestColumnsOfEmptyAndLongRows(t *testing.T) {
	const cols = 5000
	random := rand.New(rand.NewPCG(5, 6))
	var x []float64
	for _, length := range []int{0, 0, 2048, 0, 1, cols, 0, 0, 63, 1, 64, 1015, 3, 0} {
		x = slices.Concat(x, normals(random, length), make([]float64, cols-length))
	}
	data := Data{X: stored("csr", x, cols), Outputs: 1}
	view, _ := denseView(data, x)
	checkColumns(t, random, New(data, nil), view)
}

func TestViewsMatchTheirDenseForm(t *testing.T) {
	team := kernel.NewTeam(3)
	defer team.Close()
	// The shapes are small, long enough for threads and ordered rows, and wide enough to stay sparse.
	for _, shape := range [][2]int{{37, 6}, {2100, 50}, {24, fewFeatures + 20}} {
		rows, cols := shape[0], shape[1]
		x := table(rand.New(rand.NewPCG(1, 2)), rows, cols, 0.3)
		for _, format := range []string{"f64", "f32", "csr", "csc"} {
			for options := range 8 {
				intercept, scaled, width := options&1 != 0, options&2 != 0, 1+options/4*2
				t.Run(fmt.Sprintf("%s %dx%d intercept=%v scaled=%v width=%d", format, rows, cols, intercept, scaled, width), func(t *testing.T) {
					random := rand.New(rand.NewPCG(3, uint64(options)))
					data := Data{X: stored(format, x, cols), Outputs: width, Intercept: intercept}
					for j := 0; j < cols && scaled; j++ {
						data.Scale = append(data.Scale, 0.5+random.Float64())
					}
					for i := 0; i < rows && scaled; i++ {
						data.Weights = append(data.Weights, float64(i%4))
					}
					view, share := denseView(data, x)
					d := New(data, team)
					checkProducts(t, random, d, view)
					checkColumns(t, random, d, view)
					squares, peaks := make([]float64, d.Height()), d.Sizes.Peaks()
					for i, row := range view {
						for j, value := range row {
							if squares[j] += share[i] * value * value; float64(rows)*share[i]*value*value > peaks[j]*(1+1e-8)+1e-8 {
								t.Fatalf("entry %d, %d is %v, past the peak %v", i, j, value, peaks[j])
							}
						}
					}
					near(t, "Squares", d.Sizes.Squares(), squares)
					for i := range rows {
						got := make([]float64, cols)
						index, values := data.X.Row(i, make([]float64, cols))
						for k, value := range values {
							got[ColumnAt(index, k)] = value
						}
						near(t, "the caller's row", got, x[i*cols:][:cols])
					}
				})
			}
		}
	}
}

func TestTasksSignalsAndPadding(t *testing.T) {
	const rows, cols, tasks = 12, 4, 3
	random := rand.New(rand.NewPCG(5, 6))
	x, scale := table(random, rows, cols, 0.7), []float64{1, 2, 3, 4}
	var task []int32
	var spread, identity, padded [][]float64
	for i := range rows {
		task = append(task, int32(i%tasks))
		spread, identity, padded = append(spread, make([]float64, (cols+1)*tasks)), append(identity, make([]float64, rows)), append(padded, make([]float64, cols+2))
		spread[i][cols*tasks+i%tasks], identity[i][i] = 1, 1
		for j, by := range scale {
			spread[i][j*tasks+i%tasks], padded[i][j] = by*x[i*cols+j], by*x[i*cols+j]
		}
	}
	check := func(d *Design, view [][]float64) {
		t.Helper()
		checkProducts(t, random, d, view)
		checkColumns(t, random, d, view)
	}
	check(New(Data{Y: make([]float64, 2*rows), Outputs: 2}, nil), identity)
	for _, format := range []string{"f64", "f32", "csr", "csc"} {
		check(New(Data{X: stored(format, x, cols), Outputs: tasks, Task: task, Scale: scale, Intercept: true}, nil), spread)
		check(New(Data{X: stored(format, x, cols), Outputs: 1, Scale: scale}, nil).Padded(2), padded)
	}
	if New(Data{X: stored("f64", x, cols), Outputs: 1, OnDisk: true}, nil).Padded(1) != nil {
		t.Error("dense data on disk were copied for padding")
	}
}

func TestCentreGradientMatchesCentredColumns(t *testing.T) {
	const rows, outputs = 24, 3
	for _, c := range []struct {
		format string
		cols   int
		tasks  bool
	}{{"f64", 6, false}, {"csr", fewFeatures + 20, false}, {"csc", fewFeatures + 20, false}, {"f64", 6, true}, {"csr", 6, true}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			random := rand.New(rand.NewPCG(7, 8))
			x := table(random, rows, c.cols, 0.3)
			data := Data{X: stored(c.format, x, c.cols), Outputs: outputs, Intercept: true}
			for range c.cols {
				data.Scale = append(data.Scale, 0.5+random.Float64())
			}
			for i := range rows {
				if data.Weights = append(data.Weights, float64(i%4)); c.tasks {
					data.Task = append(data.Task, int32(i%outputs))
				}
			}
			d := New(data, nil)
			slope, got, want := normals(random, rows*d.Width), make([]float64, d.Size()), make([]float64, d.Size())
			p := NewProducts(d)
			d.Pass(got, func(w *Worker, total []float64, from, to int) {
				p.Accumulate(p.Chunk(w, from, to), total, d.Span(slope, from, to), d.All[from:to])
			})
			p.Unfold(got, got, 1)
			d.CentreGradient(got)
			for k := range want {
				j, output := k/outputs, k%outputs
				var product, slopes, sum, weight float64
				for i, w := range data.Weights {
					if c.tasks && i%outputs != output {
						continue
					}
					s, value := slope[i*d.Width+output%d.Width], 1.0
					if j < c.cols {
						value = x[i*c.cols+j] * data.Scale[j]
						sum += w * value
					}
					product, slopes, weight = product+s*value, slopes+s, weight+w
				}
				want[k] = product - sum/weight*slopes
			}
			near(t, "gradient", got, want)
		})
	}
}
