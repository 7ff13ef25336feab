package matrix

import (
	"slices"

	"github.com/admmhost/admmhost/internal/kernel"
)

// roundedRows are some rows as a Rounded's products read them.
type roundedRows struct {
	plain kernel.Factor
	sizes []float64
	// Only rows that are kept have these. Others write their transpose over plain.
	list       []int32
	transposed *kernel.Factor
}

// roundRows sets r.rows. Rounding takes over a third of a pass in 8 bits, so those rows are kept while there is room.
func (r *Rounded) roundRows(precision kernel.Precision, list []int32) {
	r.rows = &r.passing
	if precision == kernel.Int8 && len(list) > 0 {
		kept, bytes := r.kept[list[0]], 2*float64(len(list)*r.d.Features*precision.Available().Bytes())
		if kept != nil && slices.Equal(kept.list, list) {
			r.rows = kept
			return
		}
		if kept == nil && bytes <= r.Room {
			r.rows, r.Room = &roundedRows{list: slices.Clone(list)}, r.Room-bytes
			r.kept[list[0]] = r.rows
		}
	}
	r.rows.plain.Left(r.Team, precision, r.standardized(list, nil), len(list), r.d.Features)
	r.rows.sizes = kernel.Sized(r.rows.sizes, len(list))
	for i := range list {
		r.rows.sizes[i] = max(r.rows.plain.Size(i), 1e-10)
	}
}

// transposedRows is the transpose of r.rows, each divided by its size.
func (r *Rounded) transposedRows(precision kernel.Precision, list []int32, seed uint64) *kernel.Factor {
	factor := &r.passing.plain
	if r.rows.list != nil && precision == kernel.Int8 {
		if r.rows.transposed != nil {
			return r.rows.transposed
		}
		factor = new(kernel.Factor)
		r.rows.transposed = factor
	}
	factor.LeftTransposed(r.Team, precision, r.standardized(list, r.rows.sizes), len(list), r.d.Features, seed)
	return factor
}

// standardized reads the listed rows, each divided by its size unless those are nil.
func (r *Rounded) standardized(rows []int32, sizes []float64) kernel.Source {
	const ahead = 1024 // entries; the processor cannot foresee the next row
	return func(dst []float32, i, from int) {
		factor := 1.0
		if sizes != nil {
			factor = 1 / sizes[i]
		}
		kernel.Prefetch32(r.x.Data[int(rows[min(i+ahead/len(dst)+1, len(rows)-1)])*r.x.Cols+from:][:len(dst)])
		kernel.StandardizeSingles(dst, factor, r.x.Data[int(rows[i])*r.x.Cols+from:], r.mean[from:], r.unit[from:])
	}
}
