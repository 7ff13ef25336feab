package hessian

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/host/solver/internal/state"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Dense is a Hessian stored whole, in blocks along the diagonal: one an output, or one for all
// where the loss couples the outputs.
type Dense struct {
	Blocks   []Block
	team     *kernel.Team
	owner    []int32 // each entry's block
	ends     []int
	diagonal []float64
	slope    []float64
	entries  float64
	given    []float64 // storage for Solve
}

// Block is the symmetric part of a Dense for entries From to From+Size.
type Block struct {
	From, Size int
	H          []float64
	// Twin says that H is the previous block's, as it is for the outputs of least squares.
	Twin bool

	factor     []float64
	sameFactor bool // as the previous block's, which alone holds it
}

// NewBlock returns a block with arbitrary contents. It takes the memory of old's block of the given
// number, if there is one.
func NewBlock(from, size int, old Matrix, number int) Block {
	var b Block
	if old, ok := old.(*Dense); ok && number < len(old.Blocks) && !old.Blocks[number].Twin {
		b = old.Blocks[number]
	}
	return Block{From: from, Size: size, H: Square(b.H, size), factor: b.factor}
}

func (b *Block) of(v []float64) []float64 { return v[b.From : b.From+b.Size] }
func (b *Block) row(i int) []float64      { return b.H[i*b.Size : (i+1)*b.Size] }

// NewDense takes blocks that are positive semidefinite up to a relative error of noise, and makes
// them definite.
func NewDense(blocks []Block, noise float64, team *kernel.Team) *Dense {
	size := 0
	for _, b := range blocks {
		size += b.Size
	}
	d := &Dense{Blocks: blocks, team: team, owner: make([]int32, 0, size), diagonal: make([]float64, 0, size), slope: make([]float64, size)}
	for id, b := range blocks {
		d.entries, d.ends = d.entries+float64(len(b.H)), append(d.ends, b.From+b.Size)
		for i := range b.Size {
			d.owner, d.diagonal = append(d.owner, int32(id)), append(d.diagonal, b.H[i*(b.Size+1)])
		}
	}
	ridge := Ridge(d.diagonal, noise)
	for _, b := range blocks {
		for i := 0; i < b.Size && !b.Twin; i++ {
			b.H[i*(b.Size+1)] += ridge[b.From+i]
		}
	}
	kernel.Axpy(1, ridge, d.diagonal)
	return d
}

// Diagonal implements Matrix.
func (d *Dense) Diagonal() []float64 { return d.diagonal }

// runs yields the first of each run of blocks that are alike, and the length of the run.
func (d *Dense) runs(alike func(*Block) bool) iter.Seq2[*Block, int] {
	return func(yield func(*Block, int) bool) {
		for from, to := 0, 1; from < len(d.Blocks); from, to = to, to+1 {
			for to < len(d.Blocks) && alike(&d.Blocks[to]) {
				to++
			}
			if !yield(&d.Blocks[from], to-from) {
				return
			}
		}
	}
}

func isTwin(b *Block) bool { return b.Twin }

// teamFor is nil where a block's products with so many vectors would not pay for threads.
func (d *Dense) teamFor(b *Block, vectors int) *kernel.Team {
	if len(b.H)*(1+vectors/8) < matrix.ThreadWork {
		return nil
	}
	return d.team
}

// Mul implements Matrix.
func (d *Dense) Mul(dst, v []float64) {
	for b, count := range d.runs(isTwin) {
		if count == 1 {
			kernel.RowDots(b.of(dst), b.of(v), b.H, b.Size)
		} else {
			kernel.GemmShared(d.teamFor(b, count), false, false, count, b.Size, b.Size, 1, v[b.From:], b.Size, b.H, b.Size, 0, dst[b.From:], b.Size)
		}
	}
}

// Learn makes the BFGS update after which H·step is change. product is H·step before it, and is overwritten.
func (d *Dense) Learn(step, product, change []float64) {
	for _, b := range d.Blocks {
		product, change := b.of(product), b.of(change)
		if b.Twin {
			kernel.RowDots(product, b.of(step), b.H, b.Size)
		}
		before, after := kernel.Dot(b.of(step), product), kernel.Dot(b.of(step), change)
		if !(before > 0 && after > 1e-3*before && after < 1e3*before) {
			continue
		}
		team := d.teamFor(&b, 1)
		team.Run(func(id int) {
			for i := b.Size * id / team.Size(); i < b.Size*(id+1)/team.Size(); i++ {
				row, old := b.row(i), b.row(i)[i]
				kernel.Combine3(row, 1, row, change[i]/after, change, -product[i]/before, product)
				row[i] = max(row[i], 1e-6*old)
			}
		})
	}
	for _, b := range d.Blocks {
		for i := range b.Size {
			d.diagonal[b.From+i] = b.row(i)[i]
		}
	}
}

// Reset implements Coordinates.
func (d *Dense) Reset() { clear(d.slope) }

// Curvature implements Coordinates.
func (d *Dense) Curvature(i int) float64 { return d.diagonal[i] }

// Slope implements Coordinates.
func (d *Dense) Slope(i int) float64 { return d.slope[i] }

// Move implements Coordinates.
func (d *Dense) Move(i int, by float64) {
	b := &d.Blocks[d.owner[i]]
	kernel.Axpy(by, b.row(i-b.From), b.of(d.slope))
}

// Slopes implements Coordinates.
func (d *Dense) Slopes(dst []float64, entries []int32) {
	for k, i := range entries {
		dst[k] = d.slope[i]
	}
}

// Moves implements Coordinates.
func (d *Dense) Moves(entries []int32, by []float64) {
	for k, i := range entries {
		d.Move(int(i), by[k])
	}
}

// Followed implements Coordinates.
func (d *Dense) Followed() []float64 { return d.slope }

// Inner implements Coordinates.
func (d *Dense) Inner(u, _, ofV []float64) float64 { return kernel.Dot(u, ofV) }

// MoveWork implements Coordinates.
func (d *Dense) MoveWork() float64 { return 30 + d.entries/float64(len(d.slope))/4 }

// Ends implements Coordinates.
func (d *Dense) Ends() []int { return d.ends }

// Gather implements Coordinates.
func (d *Dense) Gather(dst []float64, entries []int32) {
	b := &d.Blocks[d.owner[entries[0]]]
	kernel.GatherUpper(dst, b.H, b.Size, entries, b.From)
}

// Rows implements Coordinates.
func (d *Dense) Rows(dst []float64, rows, entries []int32) {
	for r, i := range rows {
		b, dst := &d.Blocks[d.owner[i]], dst[r*len(entries):]
		for k, j := range entries {
			if dst[k] = 0; j >= 0 {
				dst[k] = b.row(int(i) - b.From)[int(j)-b.From]
			}
		}
	}
}

// GatherWork implements Coordinates.
func (d *Dense) GatherWork(entries int) float64 { return float64(entries*entries) / 2 }

// Save stores the matrix for LoadDense. A twin is stored as an empty block.
func (d *Dense) Save(a *state.Archive) {
	for id, b := range d.Blocks {
		if b.Twin {
			b.H = nil
		}
		a.Vector(fmt.Sprint("hessian.", id), b.H)
	}
}

// LoadDense returns the saved matrix, which has size entries along its diagonal.
func LoadDense(a *state.Archive, size int, team *kernel.Team) *Dense {
	var blocks []Block
	for from := 0; from < size && a.Missing == ""; {
		b, name := Block{From: from}, fmt.Sprint("hessian.", len(blocks))
		a.List(name, &b.H)
		if last := len(blocks) - 1; last >= 0 && (len(b.H) == 0 || slices.Equal(b.H, blocks[last].H)) {
			b.H, b.Twin = blocks[last].H, true
		}
		if b.Size = int(math.Sqrt(float64(len(b.H)))); b.Size == 0 || from+b.Size > size {
			a.Missing = name
		}
		blocks, from = append(blocks, b), from+b.Size
	}
	return NewDense(blocks, 0, team)
}
