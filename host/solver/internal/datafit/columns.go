package datafit

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// columnStorage serves one Hessian by columns after another.
type columnStorage struct {
	weighted, byOutput, scaled []float64
	columns                    []matrix.Column
	columnGram                 hessian.ColumnGram
	kept                       matrix.Column // all the columns that have lost their flat rows
}

// ByColumns returns the Hessian on the requested entries, as columns of the data.
func (h *Hessians) ByColumns(r Request) Estimate { return h.f.sum.byColumns(r) }

func (by rowSum) byColumns(r Request) Estimate {
	f, h := by.f, by.f.Hessians
	curvature := h.holdColumns(r)
	exact := r.SampleSize == 0 || f.Loss.Traits().Quadratic || !h.dropFlatRows(curvature, flatShare/r.SampleSize)
	var root []float64
	if f.Coupled {
		root = make([]float64, f.Held)
		for i := range root {
			if weight := f.WeightOf(i); weight > 0 {
				root[i] = math.Sqrt(float64(f.Held) / weight)
			}
		}
	}
	return Estimate{H: hessian.NewColumns(h.columns, curvature, root, f.Team, r.Old), Exact: exact}
}

// dropFlatRows leaves out of each long column the rows whose curvature is below a share of its mean.
// Once most rows are well fitted, that is most of the entries and almost none of the Hessian. It
// reports false, and does nothing, until a third are. Dense columns are read faster whole.
func (h *Hessians) dropFlatRows(curvature [][]float64, share float64) bool {
	flat, least := 0, share*kernel.Sum(h.weighted)/float64(len(h.weighted))
	for _, c := range h.weighted {
		if c < least {
			flat++
		}
	}
	if 3*flat < len(h.weighted) || !h.f.Sparse {
		return false
	}
	h.kept.Index, h.kept.Value = kernel.Sized(h.kept.Index, h.f.Stored), kernel.Sized(h.kept.Value, h.f.Stored)
	index, value := h.kept.Index, h.kept.Value
	for at, c := range h.columns {
		if len(c.Index) > shortColumn && len(c.Index) <= len(index) {
			h.scaled = kernel.Sized(h.scaled, len(c.Index))
			mean := kernel.SparseScale(h.scaled, c.Index, c.Value, curvature[c.Output]) / kernel.Dot(c.Value, c.Value)
			kept := kernel.SparseKeep(index, value, c.Index, c.Value, h.scaled, share*mean)
			h.columns[at].Index, h.columns[at].Value, index, value = index[:kept], value[:kept], index[kept:], value[kept:]
		}
	}
	return true
}

// columnWork is the cost of blocksFromColumns.
func (h *Hessians) columnWork(set []int32) float64 {
	f := h.f
	size, stored := len(set)/f.Width+1, f.Columns.Work(set)/float64(f.Width)
	if !f.Sparse {
		stored /= matrix.CachedShare
	}
	return float64(f.Width) * hessian.GramWork(stored, size, f.Held)
}

// blocksFromColumns writes out the exact Hessian of outputs that are not coupled, without reading the
// columns outside the set.
func (h *Hessians) blocksFromColumns(r Request, groups []group) (blocks []hessian.Block) {
	curvature := h.holdColumns(r)
	for _, g := range groups {
		b := hessian.NewBlock(g[0].from, g.size(), r.Old, len(blocks))
		clear(b.H)
		h.columnGram.Add(h.f.Team, b.H, h.columns[b.From:][:b.Size], curvature[g[0].output])
		kernel.Mirror(b.H, b.Size)
		blocks = append(blocks, b)
	}
	return blocks
}

// holdColumns lists the requested columns, and returns each output's weighted curvature by row.
func (h *Hessians) holdColumns(r Request) (curvature [][]float64) {
	f := h.f
	f.Columns.Hold(r.Set)
	if h.columns = f.Columns.List(h.columns, r.Set); r.Curvature != nil {
		return [][]float64{r.Curvature}
	}
	h.weighted = f.Curvature.Weighted(h.weighted, r.Damping)
	return f.byOutput(h.weighted, &h.byOutput)
}
