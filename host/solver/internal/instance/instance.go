// Package instance binds a problem to its data, with every variable laid out in flat vectors. It
// evaluates points, and gives them the pattern of their prox outputs.
package instance

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/prox"
)

// Instance is a problem on its data. Its Blocks stand for the Problem's.
type Instance struct {
	*problem.Problem
	Fit    datafit.Datafit
	Linear *datafit.Linear // the same, or nil where it is not a linear model
	Blocks []Block
	Lift   *Lift // set where this is another instance, rewritten

	// AtZero is |F(0)|, or 0 while it is unknown.
	AtZero float64

	Cols             int // of every variable
	Weights          int // length of x2 without the intercept
	Size             int // length of x2
	X1Size, DualSize int

	added    int // entries at the end of x1 and of the dual that the caller's problem lacks
	diagonal []float64
}

// Block is a problem.Block with its place in x1 and in the dual.
type Block struct {
	problem.Block
	X1, Dual Span
	// Penalty says that A1 is -I, so that x1 is A2·x2 - b.
	Penalty bool
	// Identity says that the block is a penalty on the weights themselves.
	Identity bool
	// Entries is A2's matrix, once the penalties have been sorted.
	Entries *kernel.CSR
}

// Constrains reports whether some weights fail to meet the block.
func (b *Block) Constrains() bool {
	return !b.Penalty || b.H1 != nil && b.H1.Traits().Constraint
}

// Span is a part of a vector.
type Span struct{ From, To int }

// Of cuts the part out.
func (s Span) Of(v []float64) []float64 { return v[s.From:s.To] }

// Len is its length.
func (s Span) Len() int { return s.To - s.From }

// Iterate is a method's current point. Its X1 holds prox outputs, which carry the pattern.
type Iterate struct{ X1, X2, Dual []float64 }

// Set copies another.
func (it Iterate) Set(from Iterate) {
	copy(it.X1, from.X1)
	copy(it.X2, from.X2)
	copy(it.Dual, from.Dual)
}

// Fill is Set for an iterate that is still zero. It does not write leading zeros, since untouched memory costs nothing.
func (it Iterate) Fill(from Iterate) {
	for _, part := range [...][2][]float64{{it.X1, from.X1}, {it.X2, from.X2}, {it.Dual, from.Dual}} {
		if first := slices.IndexFunc(part[1], func(x float64) bool { return x != 0 }); first >= 0 {
			copy(part[0][first:], part[1][first:])
		}
	}
}

// New binds the problem to the data, which a problem with a sum of its own does without.
func New(p *problem.Problem, data *datafit.Dataset) *Instance {
	in := &Instance{Problem: p}
	if p.Sum != nil {
		_, rows, cols := p.Sum.Shape()
		in.Fit, in.Cols, in.Weights, in.Size = datafit.NewGeneral(p.Sum), cols, rows*cols, rows*cols
	} else {
		in.Linear = datafit.NewLinear(data, p.Loss)
		in.Fit, in.Cols, in.Size = in.Linear, data.Outputs(), data.Size()
		if in.Weights = in.Size; data.Source.Intercept {
			in.Weights -= in.Cols
		}
	}
	in.layOutBlocks()
	return in
}

func (in *Instance) layOutBlocks() {
	in.Blocks, in.X1Size, in.DualSize = nil, 0, 0
	for _, b := range in.Problem.Blocks {
		rows, cols := b.A1.Dims()
		a1, multiple1 := linop.Multiple(b.A1)
		a2, multiple2 := linop.Multiple(b.A2)
		penalty := multiple1 && a1 == -1
		in.Blocks = append(in.Blocks, Block{
			Block:    b,
			X1:       Span{in.X1Size, in.X1Size + cols*in.Cols},
			Dual:     Span{in.DualSize, in.DualSize + rows*in.Cols},
			Penalty:  penalty,
			Identity: penalty && multiple2 && a2 == 1 && b.B == nil,
		})
		in.X1Size += cols * in.Cols
		in.DualSize += rows * in.Cols
	}
}

// WithH2AsBlock returns the same problem with h2 moved into a last block, for steps in a metric
// in which h2 has no prox.
func (in *Instance) WithH2AsBlock() *Instance {
	if in.H2 == nil {
		return in
	}
	p, identity := *in.Problem, linop.Identity(in.Weights/in.Cols)
	p.H2 = nil
	p.Blocks = append(slices.Clip(p.Blocks), problem.Block{H1: in.H2, A1: linop.Scaled(-1, identity), A2: identity})
	moved := *in
	moved.Problem, moved.added = &p, in.Weights
	moved.layOutBlocks()
	return &moved
}

// NewIterate returns zeros.
func (in *Instance) NewIterate() Iterate {
	return Iterate{make([]float64, in.X1Size), make([]float64, in.Size), make([]float64, in.DualSize)}
}

// NewIterateIn is NewIterate in the memory of one that is no longer used, if that has the right sizes.
func (in *Instance) NewIterateIn(it Iterate) Iterate {
	if it.X2 == nil || len(it.X1) != in.X1Size || len(it.X2) != in.Size || len(it.Dual) != in.DualSize {
		return in.NewIterate()
	}
	clear(it.X1)
	clear(it.X2)
	clear(it.Dual)
	return it
}

// Peers are the processes among which the rows are divided, or nil.
func (in *Instance) Peers() matrix.Peers {
	if in.Linear == nil {
		return nil
	}
	return in.Linear.Peers
}

// OnDisk reports whether the data do not fit in memory.
func (in *Instance) OnDisk() bool { return in.Linear != nil && in.Linear.Source.OnDisk }

// Quadratic reports whether this is a linear model whose Hessian is constant.
func (in *Instance) Quadratic() bool { return in.Linear != nil && in.Loss.Traits().Quadratic }

// Constrained reports whether some weights are infeasible.
func (in *Instance) Constrained() bool {
	return in.H2 != nil && in.H2.Traits().Constraint || slices.ContainsFunc(in.Blocks, func(b Block) bool { return b.Constrains() })
}

// MadeOfAtoms reports whether the loss and every block have a known conjugate.
func (in *Instance) MadeOfAtoms() bool {
	return in.Linear != nil && in.Linear.HasConjugate() && !slices.ContainsFunc(in.Blocks, func(b Block) bool {
		_, known := b.H1.(prox.Dual)
		return b.F1 != nil || b.H1 != nil && !known
	})
}

// Diagonal is the Fit's, found once.
func (in *Instance) Diagonal() []float64 {
	switch {
	case in.diagonal != nil:
	case in.HasNoLoss():
		in.diagonal = slices.Repeat([]float64{1}, in.Size)
	default:
		in.diagonal = in.Fit.Diagonal()
	}
	return in.diagonal
}
