package datafit

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/cox"
	"github.com/admmhost/admmhost/internal/kernel"
)

// Dataset is a design with what has been learnt about it that serves every loss and every solve.
type Dataset struct {
	*matrix.Design
	gram gramCache
	// The targets' means, and the targets without them, or nil where no offset is heavy.
	means, centred []float64
	meansKnown     bool
	riskSets       *cox.RiskSets
}

// gramCache is the Gram matrix of some features, which serves every quadratic loss.
type gramCache struct {
	features []int32
	h        []float64
	single   bool   // it was found in single precision
	floor    *Floor // nil until it is asked for
}

// NewDataset returns one that knows nothing yet.
func NewDataset(d *matrix.Design) *Dataset { return &Dataset{Design: d} }

// heavyMeans returns the targets' means if those would cost the residuals digits, and else nil.
func (d *Dataset) heavyMeans() []float64 {
	if d.meansKnown || d.Source.Class != nil {
		return d.means
	}
	d.meansKnown = true
	means, variances := matrix.MomentsOf(d.Design, &kernel.Dense{Rows: d.Held, Cols: d.Width, Data: d.Source.Y})
	for c, mean := range means {
		if mean*mean > matrix.HeavyOffset*variances[c] {
			d.means = means
		}
	}
	if d.means != nil {
		d.centred = slices.Clone(d.Source.Y)
		for row := range slices.Chunk(d.centred, d.Width) {
			kernel.Axpy(-1, means, row)
		}
	}
	return d.means
}

// byOutput returns entries with one a margin as one vector an output, in the given storage.
func (d *Dataset) byOutput(entries []float64, storage *[]float64) [][]float64 {
	if d.Width == 1 {
		return [][]float64{entries}
	}
	*storage = kernel.Sized(*storage, len(entries))
	outputs := slices.Collect(slices.Chunk(*storage, d.Held))
	d.Pass(nil, func(_ *matrix.Worker, _ []float64, from, to int) {
		for c, output := range outputs {
			for i := from; i < to; i++ {
				output[i] = entries[i*d.Width+c]
			}
		}
	})
	return outputs
}

// firstOutput lists the entries of the variable's first column.
func (d *Dataset) firstOutput() []int32 {
	set := make([]int32, d.Height())
	for j := range set {
		set[j] = int32(j * d.Width)
	}
	return set
}
