package datafit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/host/solver/internal/hessian"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
)

// Few is the loss's exact Hessian on a few entries, such as the unpenalised weights. It works on copies
// of their columns, and so reads no other part of a row.
type Few struct {
	f       *Linear
	entries []int32
	columns []matrix.Column
	// Passes is the cost of its Hessian and a product.
	Passes float64
}

// Few is nil where passes would cost less, or the columns cannot be copied or do not give the Hessian.
func (f *Linear) Few(entries []int32) *Few {
	if f.Width > 1 || f.Tasks != nil || !f.RowByRow() || f.IsSignal() || f.Peers != nil || f.Source.OnDisk {
		return nil
	}
	const passesSpared = 2.5 // for the Hessian, a product and the margins
	count := float64(len(entries))
	few := &Few{f: f, entries: entries, Passes: (count/2 + 2) * (f.Columns.Work(entries) + 2*matrix.CachedShare*float64(f.Held)) / 2 / f.Work()}
	if few.Passes > passesSpared {
		return nil
	}
	f.Columns.Hold(entries)
	for _, entry := range entries {
		few.columns = append(few.columns, f.Columns.Of(entry))
	}
	return few
}

// curvatures is Curvature.Weighted. A quadratic loss needs no margins for it, and may have made no pass.
func (w *Few) curvatures(dst []float64) {
	f := w.f
	if traits := f.Loss.Traits(); traits.Quadratic {
		clear(dst)
		floats.AddConst(traits.Lipschitz/float64(f.Count), dst)
		f.Weigh(dst, f.All)
	} else {
		f.Curvature.Weighted(dst, 0)
	}
}

// Multiply writes the Hessian times v, on the entries alone.
func (w *Few) Multiply(product, v []float64) {
	curvature, slopes := scratch.Get(w.f.Held), scratch.Get(w.f.Held)
	defer curvature.Release()
	defer slopes.Release()
	w.curvatures(curvature.Data)
	w.Margins(slopes.Data, v)
	kernel.Mul(slopes.Data, slopes.Data, curvature.Data)
	for at, entry := range w.entries {
		product[entry] = w.columns[at].Dot(slopes.Data)
	}
}

// Hessian is on the entries, in their order.
func (w *Few) Hessian() hessian.Factorable {
	size, curvature, weighted := len(w.columns), scratch.Get(w.f.Held), scratch.Get(w.f.Held)
	defer curvature.Release()
	defer weighted.Release()
	w.curvatures(curvature.Data)
	h := make([]float64, size*size)
	for a := range w.columns {
		clear(weighted.Data)
		w.columns[a].AddTo(1, weighted.Data)
		kernel.Mul(weighted.Data, weighted.Data, curvature.Data)
		for b := a; b < size; b++ {
			h[a*size+b] = w.columns[b].Dot(weighted.Data)
		}
	}
	kernel.Mirror(h, size)
	return hessian.NewDense([]hessian.Block{{Size: size, H: h}}, noise64, nil)
}

// Margins writes the change in every margin that a step in the entries makes.
func (w *Few) Margins(dst, step []float64) {
	clear(dst)
	for at, entry := range w.entries {
		w.columns[at].AddTo(step[entry], dst)
	}
}

// Shift is Curvature.Multiply for a step in the entries, and takes the product from the residual on
// them alone. By Cauchy and Schwarz, that on another is at most size times its column's root mean square.
func (w *Few) Shift(residual, step []float64) (change []float64, size float64) {
	f, lent := w.f, scratch.Get(w.f.Held)
	defer lent.Release()
	change, slopes := f.Curvature.damped(0), lent.Data
	f.Curvature.known = false
	w.Margins(slopes, step)
	kernel.Mul(change, change, slopes)
	kernel.Scale(slopes, 1/float64(f.Count), change)
	f.Weigh(slopes, f.All)
	for at, entry := range w.entries {
		residual[entry] -= w.columns[at].Dot(slopes)
	}
	return change, math.Sqrt(kernel.Dot(slopes, change))
}
