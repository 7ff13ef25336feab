package kernel

import (
	"slices"
	"testing"
)

// randomCSR has rows of about the given lengths.
func randomCSR(g *guarded, rows, cols int, length func() int) *CSR {
	a := &CSR{Rows: rows, Cols: cols, Start: []int{0}}
	for range rows {
		n := min(length(), cols)
		for k := range n {
			lo, hi := k*cols/n, (k+1)*cols/n
			a.Index = append(a.Index, int32(lo+g.IntN(hi-lo)))
		}
		a.Start = append(a.Start, len(a.Index))
	}
	a.Value = g.vector(len(a.Index))
	return a
}

func randomRows(g *guarded, count, limit int) []int32 {
	rows := make([]int32, count)
	for i := range rows {
		rows[i] = int32(g.IntN(limit))
	}
	return rows
}

// gathered returns the listed rows as a dense matrix.
func gathered(a Matrix, rows []int32) []float64 {
	_, cols := a.Dims()
	dense := make([]float64, len(rows)*cols)
	for i, row := range rows {
		index, values := a.Row(int(row), make([]float64, cols))
		for k, v := range values {
			if index != nil {
				k = int(index[k])
			}
			dense[i*cols+k] = v
		}
	}
	return dense
}

func checkProducts(t *testing.T, g *guarded, a Matrix, batch []int32, width int) {
	t.Helper()
	_, cols := a.Dims()
	x, n := gathered(a, batch), len(batch)
	w, z, want := g.vector(cols*width), g.vector(n*width), make([]float64, n*width)
	a.Margins(z, w, width, batch)
	naive(false, false, n, width, cols, 1, x, cols, w, width, 0, want, width)
	near(t, z, want, 1e-11, "Margins", n, cols, width)
	want = slices.Clone(w)
	a.Accumulate(w, z, width, batch)
	naive(true, false, cols, width, n, 1, x, cols, z, width, 1, want, width)
	near(t, w, want, 1e-10, "Accumulate", n, cols, width)
}

func TestMarginsAndAccumulate(t *testing.T) {
	widths := []int{1, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 33, 105}
	eachISA(t, func(t *testing.T, g *guarded) {
		for _, shape := range [][2]int{{3, 0}, {1, 1}, {9, 3}, {30, 21}, {13, 54}, {300, 9}, {7, 1100}} {
			rows, cols := shape[0], shape[1]
			narrow, wide := g.singles(rows * cols)
			sparse := randomCSR(g, rows, cols, func() int { return g.IntN(20) })
			for _, a := range []Matrix{&Dense{rows, cols, wide}, &Dense32{rows, cols, narrow}, sparse} {
				for _, width := range widths {
					checkProducts(t, g, a, RowNumbers(rows)[g.IntN(rows/4+1):], width)
					checkProducts(t, g, a, randomRows(g, g.IntN(2*rows), rows), width)
				}
			}
		}
		narrow, wide := g.singles(40 * 300)
		checkProducts(t, g, &Dense32{40, 300, narrow}, randomRows(g, 270, 40), 130)
		checkProducts(t, g, &Dense{40, 300, wide}, randomRows(g, 270, 40), 130)
	})
}

func TestSparseVectors(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		const m = 40
		for n := range m {
			a := randomCSR(g, 1, m, func() int { return n })
			v, y, factors, h := gathered(a, []int32{0}), g.vector(m), g.vector(m), g.vector(m*m)
			near(t, []float64{SparseDot(a.Index, a.Value, y)}, []float64{dotGo(v, y)}, 1e-14, "dot", n)
			squares := make([]float64, m)
			mulGo(squares, v, v)
			scaled := g.vector(len(a.Index))
			near(t, []float64{SparseScale(scaled, a.Index, a.Value, factors)}, []float64{dotGo(squares, factors)}, 1e-14, "squares", n)
			checkSelection(t, g, a)
			want, wantH := slices.Clone(y), slices.Clone(h)
			for i := range m {
				want[i] += 2*v[i] + 3*v[i]*factors[i]
				axpyGo(5*v[i], v[i:], wantH[i*m+i:])
			}
			SparseAxpy(2, a.Index, a.Value, y)
			SparseAxpy(3, a.Index, scaled, y)
			SparseOuter(h, m, a.Index, a.Value, 5)
			near(t, y, want, 1e-14, "axpy", n)
			near(t, h, wantH, 1e-14, "outer", n)
		}
	})
}

// checkSelection picks a random half of a row's entries, by flags and by a threshold.
func checkSelection(t *testing.T, g *guarded, a *CSR) {
	const least = 0.5
	x, flags := g.vector(a.Cols), make([]uint8, a.Cols)
	for j := range x {
		if x[j] = float64(g.IntN(4)) / 3; x[j] > least {
			flags[j] = 1
		}
	}
	var wantPlaces, wantIndex []int32
	var wantValues []float64
	for k, j := range a.Index {
		if flags[j] == 1 {
			wantPlaces, wantIndex, wantValues = append(wantPlaces, int32(k)), append(wantIndex, j), append(wantValues, a.Value[k])
		}
	}
	index, values := make([]int32, len(a.Index)), g.vector(len(a.Index))
	if places := index[:Pick(index, a.Index, flags)]; !slices.Equal(places, wantPlaces) {
		t.Fatalf("picked %v, want %v", places, wantPlaces)
	}
	scaled := g.vector(len(a.Index))
	SparseScale(scaled, a.Index, a.Value, x)
	if kept := SparseKeep(index, values, a.Index, a.Value, scaled, least); !slices.Equal(index[:kept], wantIndex) || !slices.Equal(values[:kept], wantValues) {
		t.Fatalf("kept %v, want %v", index[:kept], wantIndex)
	}
}

func TestTransposeSelectAndMultiply(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		const rows, cols = 23, 11
		a := randomCSR(g, rows, cols, func() int { return g.IntN(7) })
		dense := gathered(a, RowNumbers(rows))
		for _, width := range []int{1, 3} {
			x, got, want := g.vector(rows*width), g.vector(cols*width), make([]float64, cols*width)
			a.Transpose().Multiply(got, x, width)
			naive(true, false, cols, width, rows, 1, dense, cols, x, width, 0, want, width)
			near(t, got, want, 1e-14, "transpose", width)
		}
	})
}

func TestStepsDoNotAllocate(t *testing.T) {
	g := newGuarded()
	narrow, wide := g.singles(100 * 100)
	matrices := []Matrix{&Dense{100, 100, wide}, &Dense32{100, 100, narrow}, randomCSR(g, 100, 100, func() int { return 9 })}
	batch, w, z, h := randomRows(g, 50, 100), g.vector(1000), g.vector(500), make([]float64, 100*100)
	team := NewTeam(2)
	defer team.Close()
	if allocations := testing.AllocsPerRun(5, func() {
		for _, a := range matrices {
			for _, width := range []int{1, 10} {
				a.Margins(z, w, width, batch)
				Softmax(nil, z, z, 10)
				a.Accumulate(w, z, width, batch)
			}
		}
		RoundedGram(h, 100, 100, 100, Rows32(narrow, 100))
		Gram(h, 100, wide, 100)
		Cholesky(h, 100, nil)
		CholeskySolve(h, 100, z, 5)
		team.Run(func(int) {})
	}); allocations > 0 {
		t.Fatalf("%v allocations a step", allocations)
	}
}

func TestDenseDeviationsAndColumns(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		for _, shape := range [][2]int{{1, 1}, {9, 3}, {30, 21}, {13, 54}, {7, 1100}} {
			rows, cols := shape[0], shape[1]
			narrow, wide := g.singles(rows * cols)
			for _, a := range []DenseMatrix{&Dense{rows, cols, wide}, &Dense32{rows, cols, narrow}} {
				batch := randomRows(g, 11, rows)
				origin, weights, sums, squares := g.vector(cols), g.vector(len(batch)), g.vector(cols), g.vector(cols)
				wantSums, wantSquares := slices.Clone(sums), slices.Clone(squares)
				for i, value := range gathered(a, batch) {
					deviation := value - origin[i%cols]
					wantSums[i%cols] += weights[i/cols] * deviation
					wantSquares[i%cols] += weights[i/cols] * deviation * deviation
				}
				a.Deviations(sums, squares, origin, weights, batch)
				near(t, sums, wantSums, 1e-11, "Deviations", rows, cols)
				near(t, squares, wantSquares, 1e-11, "Deviations' squares", rows, cols)

				columns, _ := Lines(nil, 2, rows, 0)
				a.Columns(columns, []int32{0, int32(cols - 1)}, 0, rows)
				for i := range rows {
					if columns[0][i] != wide[i*cols] || columns[1][i] != wide[(i+1)*cols-1] {
						t.Errorf("Columns of %d × %d differ in row %d", rows, cols, i)
					}
				}
			}
		}
	})
}

func TestDotsAndAddVectors(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		for threads, shape := range [][2]int{{7, 29}, {70, 3}, {5, 2*vectorStretch + 9}, {0, 5}, {3, 0}, {4, 64}} {
			count, length := shape[0], shape[1]
			team := NewTeam(1 + threads%3)
			defer team.Close()
			w, r, z, sum := g.vector(length), g.vector(count), g.vector(count), g.vector(length)
			vectors, wantZ, wantSum := make([][]float64, count), make([]float64, count), slices.Clone(sum)
			for k := range vectors {
				vectors[k] = g.vector(length)
				for i, entry := range vectors[k] {
					wantZ[k] += entry * w[i]
					wantSum[i] += entry * r[k]
				}
			}
			Dots(team, z, w, vectors)
			near(t, z, wantZ, 1e-10, "Dots", shape)
			AddVectors(team, sum, r, vectors)
			near(t, sum, wantSum, 1e-12, "AddVectors", shape)
		}
	})
}

func TestGramColumnsAndStandardize32(t *testing.T) {
	eachISA(t, func(t *testing.T, g *guarded) {
		for threads, size := range []int{7, 37, 1, 130} {
			const depth = 19
			team := NewTeam(1 + threads)
			defer team.Close()
			panel, h := g.vector(size*depth), g.vector(size*size)
			want := slices.Clone(h)
			naive(false, true, size, size, depth, -2, panel, depth, panel, depth, 1, want, size)
			GramColumns(team, h, size, size, -2, panel, depth)
			for i := range size {
				near(t, h[i*size:][i:size], want[i*size:][i:size], 1e-11, "GramColumns", size, i)
			}

			x, centre, unit, singles := g.vector(size), g.vector(size), g.vector(size), make([]float32, size+1)
			Standardize32(singles[:size], 3, x, centre, unit)
			standardizeGo(x, 3, x, centre, unit)
			widen(unit, singles[:size])
			if near(t, unit, x, 1e-5, "Standardize32", size); singles[size] != 0 {
				t.Errorf("Standardize32 wrote past %d entries", size)
			}
		}
	})
}
