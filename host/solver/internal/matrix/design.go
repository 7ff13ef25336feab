// Package matrix shows the data to the solvers as one matrix, whatever its format: scaled, centred,
// with its intercept and its tasks, and divided among threads and processes. It knows no loss.
package matrix

import (
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Data is the rows that a loss is averaged over. Solvers never change it.
type Data struct {
	X kernel.Matrix // nil for a signal
	// Y holds the targets as the loss takes them, row-major, Outputs a row; one a row with Task.
	Y       []float64
	Outputs int
	// Class gives each row's one output whose target is 1, in place of Y. It is only for softmax on features.
	Class []int32
	// Weights are the row weights, which count only relative to each other, or nil for equal ones.
	Weights []float64
	// Offsets has a number for each row that is added to its margins, or is nil.
	Offsets []float64
	// Task gives the one output that each row belongs to, or is nil when rows have every output.
	Task []int32
	// Scale multiplies each column of X as it is read, or is nil.
	Scale []float64
	// Mean and Variance are those of X's columns if they are known, which spares a pass.
	Mean, Variance []float64
	// Quantized is X's copy if there is one, which spares another.
	Quantized *kernel.Quantized
	Intercept bool
	// ShiftFree says that the loss cannot see a shift of all the margins. The solver sets it.
	ShiftFree bool
	// CalledBack says that each chunk of rows costs a call to another process. The solver sets it.
	CalledBack bool
	// Peers is set when these are one share of the rows, and every peer makes the same calls.
	Peers Peers
	// OnDisk says that X does not fit in memory: it is then never copied, and is read in long runs.
	OnDisk bool
}

// Targets returns Y for the rows from to to.
func (d *Data) Targets(from, to int) []float64 {
	width := d.Outputs
	if d.Task != nil {
		width = 1
	}
	if d.Class == nil {
		return d.Y[from*width : to*width]
	}
	y := make([]float64, (to-from)*width)
	for i, class := range d.Class[from:to] {
		y[i*width+int(class)] = 1
	}
	return y
}

// Design maps a variable to margins. The variable has a row of Width entries for each feature, and
// a last one for the intercept.
//
// Column j is read as scale[j]·(x[j] - centre[j]). Centring changes only the meaning of the
// intercept, and takes the columns' offsets out of every method's condition number.
type Design struct {
	Passes
	Source Data
	// Held counts this peer's rows. Over all peers there are Count, with Stored entries, and Before
	// of them come before this peer's.
	Held, Count, Stored, Before int
	// Width is the number of margins in a row. Tasks are spread over the columns, for a Width of 1.
	Features, Width int
	Intercept       bool
	Tasks           [][]int32 // each task's rows, or nil
	// Sparse says that rows come with their indices. With SparseColumns, the columns of the view
	// are as sparse as they are stored, and there are many.
	Sparse, SparseColumns bool

	// Removed is what centring has taken from each of the caller's scaled columns, or nil.
	Removed []float64
	Sizes   *Sizes
	Columns *Columns

	x             kernel.Matrix
	byRows        kernel.Matrix     // x, or a copy of it that is made when a row is first asked for
	quantized     *kernel.Quantized // x's copy, once it is asked for
	weight        []float64         // with mean 1, or nil
	absent        []int32           // the rows of weight 0
	scale, centre []float64         // nil for ones and for zeros
	order         []int32           // of the rows within each chunk, or nil
}

// New lays the rows out for passes on the team's threads.
func New(data Data, team *kernel.Team) *Design {
	if data.X == nil {
		data.X, data.Intercept, data.Scale = signal(len(data.Y)/data.Outputs), false, nil
	}
	d := &Design{Source: data, x: data.X, Width: data.Outputs, Intercept: data.Intercept, scale: data.Scale}
	if data.Task != nil {
		d.Tasks = make([][]int32, data.Outputs)
		for i, task := range data.Task {
			d.Tasks[task] = append(d.Tasks[task], int32(i))
		}
		d.x, d.Width, d.Intercept, d.scale = spreadByTask(data), 1, false, nil
	}
	switch d.x.(type) {
	case *kernel.CSR, *kernel.CSC:
		d.Sparse = true
	}
	d.Held, d.Features = d.x.Dims()
	d.Peers, d.All, d.SparseColumns = data.Peers, kernel.RowNumbers(d.Held), d.Sparse && d.Features > fewFeatures
	d.Count, d.Before = d.place(d.Held)
	d.Stored, d.Sizes, d.Columns = int(d.OverPeers(float64(d.x.Stored()))), &Sizes{d: d}, &Columns{d: d}
	if data.Weights != nil {
		d.weight = make([]float64, d.Held)
		kernel.Scale(d.weight, float64(d.Count)/d.OverPeers(kernel.Sum(data.Weights)), data.Weights)
		for i, weight := range d.weight {
			if weight == 0 {
				d.absent = append(d.absent, int32(i))
			}
		}
	}
	if d.Work() <= ThreadWork || d.SparseColumns && d.Work() <= sparseThreadWork {
		team = nil
	}
	if !d.SparseColumns {
		d.x = ByRows(d.x)
	}
	d.plan(d.x, d.Width, team, data.CalledBack)
	d.order = orderByLength(d)
	if d.Intercept {
		centre(d)
	} else if data.ShiftFree {
		ignoreMeans(d)
	}
	return d
}

// Padded returns the design with more columns, all of zeros. It is nil where that would need a
// copy of data that does not fit in memory.
func (d *Design) Padded(columns int) *Design {
	data := d.Source
	if columns == 0 {
		return d
	}
	if _, sparse := data.X.(*kernel.CSR); !sparse && data.OnDisk {
		return nil
	}
	wider := *sparseRows(data.X)
	wider.Cols += columns
	if data.X, data.Mean, data.Variance = &wider, nil, nil; data.Scale != nil {
		data.Scale = append(slices.Clip(data.Scale), make([]float64, columns)...)
	}
	return New(data, d.Team)
}

// Height is the number of rows in the variable.
func (d *Design) Height() int {
	if d.Intercept {
		return d.Features + 1
	}
	return d.Features
}

// Size is the length of the variable.
func (d *Design) Size() int { return d.Height() * d.Width }

// Outputs is the number of columns in the weights. It is the Width, unless rows belong to tasks.
func (d *Design) Outputs() int { return d.Source.Outputs }

// Work estimates the multiplications in one pass, with the loss counted as a few a margin.
func (d *Design) Work() float64 {
	stored := float64(d.Stored)
	if _, dense := d.x.(kernel.DenseMatrix); dense {
		stored *= DenseShare
	}
	return 2*stored*(1+float64(d.Width-1)/4) + 8*float64(d.Count)*float64(d.Width)
}

// IsSignal reports whether each row's margins are its own row of the weights.
func (d *Design) IsSignal() bool {
	_, ok := d.x.(signal)
	return ok
}

// ScaleOf is what column j is multiplied by.
func (d *Design) ScaleOf(j int) float64 {
	if d.scale == nil || j == d.Features {
		return 1
	}
	return d.scale[j]
}

// CentreOf treats the intercept as a column of zeros with centre -1.
func (d *Design) CentreOf(j int) float64 {
	switch {
	case j == d.Features:
		return -1
	case d.centre == nil:
		return 0
	}
	return d.centre[j]
}

// Centres returns those of all the features.
func (d *Design) Centres() []float64 {
	if d.centre == nil {
		return make([]float64, d.Features)
	}
	return d.centre
}

// Rows returns the stored matrix in a form that is read quickly by rows. The first call may copy
// it, and must not be made during a pass.
func (d *Design) Rows() kernel.Matrix {
	if d.byRows == nil {
		d.byRows = ByRows(d.x)
	}
	return d.byRows
}

// Quantizes reports whether a quantized copy of the stored matrix would pay.
func (d *Design) Quantizes() bool { return kernel.WorthQuantizing(d.x) }

// Quantized returns that copy, or nil. The first call may make it.
func (d *Design) Quantized() *kernel.Quantized {
	switch {
	case d.quantized != nil || !d.Quantizes():
	case d.Source.Quantized != nil && d.x == d.Source.Quantized.Of:
		d.quantized = d.Source.Quantized
	default:
		d.quantized, _, _ = kernel.Quantize(d.x.(*kernel.Dense), d.Team, 0, nil)
	}
	return d.quantized
}

// Row returns row i of Rows.
func (d *Design) Row(w *Worker, i int) (index []int32, values []float64) {
	w.row = kernel.Sized(w.row, d.Features)
	return d.Rows().Row(i, w.row)
}

// Span cuts rows from to to out of an array with an entry a margin.
func (d *Design) Span(entries []float64, from, to int) []float64 {
	return entries[from*d.Width : to*d.Width]
}

// WeightOf is row i's weight, of which the mean is 1.
func (d *Design) WeightOf(i int) float64 {
	if d.weight == nil {
		return 1
	}
	return d.weight[i]
}

// Weigh multiplies each listed row's entries by its weight. A row of weight 0 is absent even
// where its loss overflows.
func (d *Design) Weigh(entries []float64, rows []int32) {
	if d.weight == nil {
		return
	}
	width := len(entries) / len(rows)
	if from := int(rows[0]); width == 1 && &rows[0] == &d.All[from] { // a run of rows, as in a pass
		kernel.Mul(entries, entries, d.weight[from:])
		d.clearAbsent(entries, from, from+len(rows), 1)
		return
	}
	for i, row := range rows {
		weight := d.weight[row]
		for c := i * width; c < (i+1)*width; c++ {
			if entries[c] *= weight; weight == 0 {
				entries[c] = 0
			}
		}
	}
}

// ClearAbsent only zeroes the entries of those of the rows from to to that have weight 0.
func (d *Design) ClearAbsent(entries []float64, from, to int) {
	d.clearAbsent(entries, from, to, d.Width)
}

func (d *Design) clearAbsent(entries []float64, from, to, width int) {
	first, _ := slices.BinarySearch(d.absent, int32(from))
	end, _ := slices.BinarySearch(d.absent, int32(to))
	for _, row := range d.absent[first:end] {
		if i := int(row) - from; width == 1 {
			entries[i] = 0
		} else {
			clear(entries[i*width:][:width])
		}
	}
}
