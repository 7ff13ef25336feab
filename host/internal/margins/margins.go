// Package margins multiplies rows of data by a model's weights. It is all that prediction needs.
package margins

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
)

// threadWork is the least number of products that pays for starting a thread.
const threadWork = 2e5

// chunkRows keeps a chunk's margins in cache until their intercepts are added.
const chunkRows = 1024

// Weights are a linear model.
type Weights struct {
	// Values are row-major: a row a feature, and a column an output.
	Values  []float64
	Outputs int
	// Scale multiplies each feature, and Intercept has one number an output. Either may be nil.
	Scale, Intercept []float64
}

// Unscaled gives the values as they apply to the features before Scale. It may use storage.
func (w Weights) Unscaled(storage []float64) []float64 {
	if w.Scale == nil {
		return w.Values
	}
	scaled := kernel.Sized(storage, len(w.Values))
	if w.Outputs == 1 {
		kernel.Mul(scaled, w.Values, w.Scale)
		return scaled
	}
	for j, factor := range w.Scale {
		kernel.Scale(scaled[j*w.Outputs:][:w.Outputs], factor, w.Values[j*w.Outputs:])
	}
	return scaled
}

// Rows are some of a matrix's rows, ready for any number of products. They are safe for concurrent use.
type Rows struct {
	x      kernel.Matrix
	listed []int32
	task   []int32    // of each listed row, or nil
	byTask []taskRows // or nil
}

// taskRows are the rows of one task, and their places in the list.
type taskRows struct{ rows, places []int32 }

// New prepares every row of x. Task gives each row's one output, or is nil where every row has all of them.
func New(x kernel.Matrix, task []int32) *Rows {
	rows, _ := x.Dims()
	return Some(x, kernel.RowNumbers(rows), task)
}

// Some is New for the listed rows, which rise. Task has an entry for each of those.
func Some(x kernel.Matrix, rows, task []int32) *Rows {
	if task == nil {
		return &Rows{x: x, listed: rows}
	}
	if columns, ok := x.(*kernel.CSC); ok { // scattered rows would each search every column
		x = columns.Transposed().Transpose()
	}
	r := &Rows{x: x, listed: rows, task: task, byTask: make([]taskRows, slices.Max(task)+1)}
	for k, own := range task {
		t := &r.byTask[own]
		t.rows, t.places = append(t.rows, rows[k]), append(t.places, int32(k))
	}
	return r
}

// Margins writes z: row-major with a margin an output, or one a row with tasks. It uses at most that
// many threads, or all cores for 0, and their number does not change a bit.
func (r *Rows) Margins(z []float64, w Weights, threads int) {
	w.Values, w.Scale = w.Unscaled(nil), nil
	width := w.Outputs
	if r.task != nil {
		width = 1
	}
	threads = min(cmp.Or(threads, runtime.GOMAXPROCS(0)), 1+r.x.Stored()*width/threadWork)
	var team *kernel.Team
	if threads > 1 {
		team = kernel.NewTeam(threads)
		defer team.Close()
	}
	if r.task == nil {
		r.allOutputs(z, w, team)
		return
	}
	if sparse, ok := r.x.(*kernel.CSR); ok && len(w.Values) > sparse.Stored() {
		r.rowByRow(z, sparse, w, team)
	} else {
		r.taskByTask(z, w, team)
	}
	for i := 0; w.Intercept != nil && i < len(r.task); i++ {
		z[i] += w.Intercept[r.task[i]]
	}
}

func (r *Rows) allOutputs(z []float64, w Weights, team *kernel.Team) {
	width := w.Outputs
	if x, ok := r.x.(*kernel.CSC); ok && len(r.listed) < x.Rows { // all rows cost less than scattered ones
		all := scratch.Get(x.Rows * width)
		defer all.Release()
		New(x, nil).allOutputs(all.Data, w, team)
		for k, i := range r.listed {
			copy(z[k*width:][:width], all.Data[int(i)*width:])
		}
		return
	}
	inChunks(team, r.x, r.listed, func(from int, rows []int32) {
		own := z[from*width:][:len(rows)*width]
		r.x.Margins(own, w.Values, width, rows)
		for c, intercept := range w.Intercept {
			for i := c; i < len(own); i += width {
				own[i] += intercept
			}
		}
	})
}

// rowByRow serves tasks whose rows touch few of their weights.
func (r *Rows) rowByRow(z []float64, x *kernel.CSR, w Weights, team *kernel.Team) {
	inChunks(team, x, r.listed, func(place int, rows []int32) {
		for _, i := range rows {
			index, values := x.Row(int(i), nil)
			z[place] = 0
			for k, j := range index {
				z[place] += values[k] * w.Values[int(j)*w.Outputs+int(r.task[place])]
			}
			place++
		}
	})
}

// taskByTask copies out each task's weights, so that the vector kernels can read them.
func (r *Rows) taskByTask(z []float64, w Weights, team *kernel.Team) {
	column, packed := scratch.Get(len(w.Values)/w.Outputs), scratch.Get(len(z))
	defer column.Release()
	defer packed.Release()
	for task, t := range r.byTask {
		for j := range column.Data {
			column.Data[j] = w.Values[j*w.Outputs+task]
		}
		inChunks(team, r.x, t.rows, func(from int, rows []int32) {
			own := packed.Data[from:][:len(rows)]
			r.x.Margins(own, column.Data, 1, rows)
			for k, place := range t.places[from:][:len(rows)] {
				z[place] = own[k]
			}
		})
	}
}

// inChunks gives each thread a run of whole chunks, so that no chunk depends on their number.
func inChunks(team *kernel.Team, x kernel.Matrix, rows []int32, visit func(from int, rows []int32)) {
	chunks, threads := (len(rows)+chunkRows-1)/chunkRows, team.Size()
	_, byColumns := x.(*kernel.CSC)
	team.Run(func(id int) {
		from, end := chunks*id/threads*chunkRows, min(chunks*(id+1)/threads*chunkRows, len(rows))
		step := chunkRows
		if byColumns { // each call searches every column
			step = end - from
		}
		for ; from < end; from += step {
			visit(from, rows[from:min(from+step, end)])
		}
	})
}

// AddOffsets adds each row's offset to all its margins in z. The offsets may be nil.
func AddOffsets(z, offsets []float64) {
	for i, offset := range offsets {
		width := len(z) / len(offsets)
		for c := range width {
			z[i*width+c] += offset
		}
	}
}
