package datafit

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/loss"
)

// Form is what a loss changes in the way that the data are laid out.
type Form struct {
	// offsetsInTargets takes the offsets from the targets, so that a loss of the residual sees none.
	offsetsInTargets bool
	shiftFree        bool
	calledBack       bool
}

// FormFor is the form of the data that suits the loss.
func FormFor(l loss.Loss, data *matrix.Data) Form {
	return Form{offsetsInTargets: data.Offsets != nil && l.Traits().Residual, shiftFree: l.Traits().Targets == loss.Survival, calledBack: l.Spec().HasCall()}
}

// Dataset lays the data out in this form.
func (form Form) Dataset(data matrix.Data, team *kernel.Team) *Dataset {
	if form.offsetsInTargets {
		y := repeatEach(data.Offsets, len(data.Y)/len(data.Offsets))
		kernel.Combine(y, 1, data.Y, -1, y)
		data.Y, data.Offsets = y, nil
	}
	if form.shiftFree {
		data.Intercept, data.ShiftFree = false, true
	}
	data.CalledBack = form.calledBack
	return NewDataset(matrix.New(data, team))
}

func repeatEach(values []float64, times int) []float64 {
	repeated := make([]float64, len(values)*times)
	for i := range repeated {
		repeated[i] = values[i/times]
	}
	return repeated
}

// takeOffsets spreads the rows' offsets over their margins. An intercept takes their mean, so that
// margins start near 0 whatever unit an exposure is counted in.
func (f *Linear) takeOffsets() {
	given := f.Source.Offsets
	f.Offsets = repeatEach(given, f.Width)
	if f.Source.Intercept {
		mean, _ := matrix.MomentsOf(f.Design, &kernel.Dense{Rows: f.Held, Cols: 1, Data: given})
		f.origin = slices.Repeat([]float64{-mean[0]}, f.Width)
		for i := range f.Offsets {
			f.Offsets[i] -= mean[0]
		}
	}
}

// startMargins writes the margins of weights of 0, output by output.
func (f *Linear) startMargins(margins []float64) {
	if f.Offsets == nil {
		clear(margins)
	} else {
		kernel.Transpose(margins, f.Offsets, f.Held, f.Width)
	}
}

// addOffsets completes the margins of rows from to to.
func (f *Linear) addOffsets(z []float64, from, to int) {
	if f.Offsets != nil {
		kernel.Axpy(1, f.Span(f.Offsets, from, to), z)
	}
}

// addOffsetsOf is addOffsets for a list of rows. It overwrites spare, which is as long as z.
func (f *Linear) addOffsetsOf(z []float64, rows []int32, spare []float64) {
	if f.Offsets != nil {
		gatherRows(spare, f.Offsets, rows, f.Width)
		kernel.Axpy(1, spare, z)
	}
}

// offsetShare is what the offsets take from the conjugate at u, the weighted slopes of rows from to to.
func (f *Linear) offsetShare(u []float64, from, to int) float64 {
	if f.Offsets == nil {
		return 0
	}
	return kernel.Dot(u, f.Span(f.Offsets, from, to))
}

// negatedOffsets gives the offsets, as the user gave them, of all peers' rows that count: one a
// margin, with their sign changed. It is nil without offsets.
func (f *Linear) negatedOffsets() []float64 {
	if f.Offsets == nil {
		return nil
	}
	var kept []float64
	for i, offset := range f.Source.Offsets {
		if f.WeightOf(i) > 0 {
			kept = append(kept, -offset)
		}
	}
	return repeatEach(f.Join(kept), f.Width)
}
