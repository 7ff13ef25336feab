package newton

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// plan is how Newton's models are held and solved.
type plan int

const (
	// byCoordinates runs coordinate descent on a working set, inside ADMM if a penalty is split.
	byCoordinates plan = iota
	// byDenseFactor and bySparseFactor run ADMM on every entry.
	byDenseFactor
	bySparseFactor
	// byProducts runs conjugate gradients on every entry, under a ridge alone.
	byProducts
	// byRowFactor runs ADMM on every entry, with a factor that has a line for each row of wide data.
	byRowFactor
)

// planner holds what follows from the problem's shape alone.
type planner struct {
	*engine.Run
	*instance.Penalties
	plan   plan
	sparse *hessian.Sparse // for bySparseFactor
	flat   *kernel.CSR     // the operator of ADMM
	// byGram says that a path has the whole Gram matrix, or is about to find it, and so need not read the data.
	byGram bool
}

// choosePlan reports false where the problem is too large for any.
func (p *planner) choosePlan() bool {
	if p.Linear == nil {
		if p.plan = byDenseFactor; !p.splits() {
			p.plan = byCoordinates
		}
		return p.Size <= mostDiffered
	}
	height, rows := p.Size/p.Cols, p.Fit.Terms()*p.Linear.Width/p.Cols
	block, copyable, entrywise := p.Size/p.denseBlocks(), p.copyable(), !p.MixesWeights()
	fits := p.denseFits(p.Size, block)
	factorFits := fits || p.sharesFactor() && p.denseFits(block, block) && p.HasRoomFor(admmBytes*float64(p.Size))
	wide := p.Linear.IsSignal() || block > fewEntries && (2*rows < block || p.Linear.Stored < 2*rows)
	switch {
	case p.productsBeatFactor(block):
		p.plan = byProducts
	case !fits && p.coupled() && p.Cols > sweptClasses && rows > tall*height && 10*p.Linear.Stored > rows*height:
		return false // a sweep would read the dense rows once for each of many classes
	case !fits && !p.sparsifies() && height <= mostPreconditioned && rows > tall*height && p.coupled():
		return false // with no working set, a sweep would read the rows once for each class
	case !p.splits():
		p.plan = byCoordinates
		return fits || copyable
	case copyable && p.sweepsBeatFactor(wide, rows):
		p.plan = byCoordinates
	case block > fewEntries && p.rowsSuitFactor():
		p.plan = byRowFactor
	case wide && !p.coupled() && p.planSparse():
		p.plan = bySparseFactor
	case factorFits && block <= smallDense:
		p.plan = byDenseFactor
	case p.sparsifies() && entrywise && (fits || copyable), p.sparsifies() && copyable && rows < tall*height:
		// With many rows, a graph's many ADMM steps are cheaper on batches, in the general engine.
		p.plan = byCoordinates
	case factorFits:
		p.plan = byDenseFactor
	case !wide && !p.coupled() && p.planSparse():
		p.plan = bySparseFactor
	default:
		return false
	}
	return true
}

// denseFits reports whether there is room for so many rows of a dense Hessian's blocks, and for their factors.
func (p *planner) denseFits(rows, block int) bool {
	numbers := float64(rows) * float64(block)
	return numbers <= mostDense && p.HasRoomFor(16*numbers) && !p.Linear.IsSignal()
}

// sharesFactor reports whether ADMM needs only one block and one factor for all outputs. A quadratic loss gives them
// the same block, and a penalty on the whole matrix, such as the nuclear norm, adds the same to each.
func (p *planner) sharesFactor() bool {
	uneven := slices.ContainsFunc(p.Split, func(b instance.Penalty) bool { return !b.Identity || b.Terms != nil })
	return p.Cols > 1 && p.Quadratic() && p.Linear.Tasks == nil && p.splits() && !uneven && len(p.Separable) == 1 && p.selector() == nil
}

// productsBeatFactor reports whether a ridge is the only penalty, and a dense Hessian with blocks of the
// given size would cost more than the passes that conjugate gradients need at the least.
func (p *planner) productsBeatFactor(block int) bool {
	const passes = 10
	ridged := p.Split == nil && p.Separable.RidgeOnly() && p.Separable.Ridged()
	if !ridged || p.Linear.IsSignal() || p.Linear.Tasks != nil || p.Loss.Traits().Coupling == loss.Opaque {
		return false
	}
	size := float64(block)
	return block > fewEntries && size*size*min(float64(p.Fit.Terms()), 20*size)/100+hessian.CholeskyWork(block) > passes*p.Fit.Work()
}

// sweepsBeatFactor reports whether ADMM should sweep over columns, where a factor would have to take
// in every row or column of the data.
func (p *planner) sweepsBeatFactor(wide bool, rows int) bool {
	const (
		fewRows = 200  // that a sparse factor takes in at little cost
		sweeps  = 3000 // over every entry, that cost about as much as a solve's factorings
	)
	switch {
	case wide && p.selector() != nil:
		return !p.Linear.IsSignal()
	case !p.Linear.SparseColumns:
		return false
	case !p.MixesWeights() && math.Pow(float64(rows), 3) > sweeps*float64(p.Linear.Stored):
		return true
	}
	return wide && rows >= fewRows && p.separablePrevails()
}

// rowsSuitFactor reports whether the data are wide, and ADMM adds only a positive diagonal to the Hessian.
// A sparse factor would then repeat the same work for each output, and without the dense kernels.
func (p *planner) rowsSuitFactor() bool {
	f := p.Linear
	whole := slices.ContainsFunc(p.Split, func(b instance.Penalty) bool { return b.Identity })
	if !whole || p.MixesWeights() || p.coupled() || f.Cox != nil || f.IsSignal() || f.Tasks != nil || p.Peers() != nil || p.OnDisk() {
		return false
	}
	_, _, numbers := f.PreconditionerCost()
	return 2*f.Count < f.Features && numbers <= 2*p.factorRoom() && (!f.Sparse || f.Width > 1 && f.Count <= smallDense)
}

// byOperator reports whether the Hessian is never formed, and each product with it is a pass.
func (p *planner) byOperator() bool { return p.plan == byProducts || p.plan == byRowFactor }

func (p *planner) planSparse() bool {
	if !p.copyable() || p.Linear.Cox != nil || p.Linear.Stored*p.Linear.Width > mostCopied/4 {
		return false
	}
	p.flat = p.flatten(kernel.RowNumbers(p.Size), !p.Separable.Vanishes())
	sparse, ok := hessian.NewSparse(p.Linear.Columns.Whole(), p.flat, mostSparse)
	if !ok {
		p.flat = nil
		return false
	}
	p.sparse = sparse
	return true
}

// copyable reports whether the data may be copied column by column.
func (p *planner) copyable() bool {
	stored := p.Linear.Stored
	return p.Peers() == nil && !p.OnDisk() && stored <= mostCopied && p.HasRoomFor(24*float64(stored))
}

// factorRoom is the most numbers that factors of the free entries may hold.
func (p *planner) factorRoom() float64 {
	room := float64(mostDense)
	for room > 1e4 && !p.HasRoomFor(32*room) {
		room /= 2
	}
	return room
}

func (p *planner) coupled() bool { return p.Linear != nil && p.Linear.Coupled }

// width is the number of outputs that the Hessian tells apart.
func (p *planner) width() int {
	if p.Linear == nil || p.plan == bySparseFactor || p.byOperator() {
		return 1
	}
	return p.Cols
}

// denseBlocks is the number of blocks along a dense Hessian's diagonal.
func (p *planner) denseBlocks() int {
	if p.coupled() {
		return 1
	}
	return p.width()
}

// room is the size of working set whose Hessian costs about a pass.
func (p *planner) room() int {
	if p.wideDense() {
		return min(p.Size/copiedPerPass, 2*p.Fit.Terms()*p.Cols)
	}
	blocks, margins := float64(p.denseBlocks()), p.Size
	if p.Linear != nil {
		margins = p.Linear.Width
	}
	return min(int(blocks*math.Cbrt(20*p.Fit.Work()/blocks)), p.Fit.Terms()*margins/2)
}

// manyShortColumns reports whether the problem is a plain one on many sparse columns, most of them short.
func (p *planner) manyShortColumns() bool {
	return p.Linear != nil && p.Linear.SparseColumns && p.width() == 1 && !p.splits() && p.copyable()
}

// wideDense reports whether working sets are a small part of dense rows. Picking their columns out of
// the rows then costs far more than reading them, and is done once.
func (p *planner) wideDense() bool {
	return p.Linear != nil && !p.byGram && !p.Linear.Sparse && !p.Linear.IsSignal() && p.Fit.Terms() < 2*p.Linear.Features && p.sparsifies() && p.copyable()
}

// Describe implements engine.Engine.
func (p *planner) Describe() (method, detail string) {
	switch {
	case p.plan == byDenseFactor:
		return "newton", "ADMM on a dense factor of each model"
	case p.plan == bySparseFactor:
		return "newton", "ADMM on a sparse factor of each model"
	case p.plan == byRowFactor:
		return "newton", "ADMM on a factor over the rows"
	case p.plan == byProducts:
		return "newton", "conjugate gradients on each model"
	case p.Groups != nil:
		return "newton", "block coordinate descent on a working set"
	case p.splits():
		return "newton", "ADMM with coordinate descent on a working set"
	}
	return "newton", "coordinate descent on a working set"
}
