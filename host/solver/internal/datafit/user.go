package datafit

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/explicit"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
	"github.com/admmhost/admmhost/internal/kernel"
)

// This file leads from the centred columns and targets back to the user's.

// Shifted reports whether the intercept is counted from the targets' means, or the offsets'.
func (f *Linear) Shifted() bool { return f.origin != nil }

// AtMeans is the mean loss with every margin at its target's mean. It reports false unless that
// takes a heavy offset out of the residuals.
func (f *Linear) AtMeans() (value float64, ok bool) {
	if !f.Loss.Traits().Residual || f.Shifted() || f.heavyMeans() == nil {
		return 0, false
	}
	values := make([]float64, f.Held)
	f.Loss.Eval(values, nil, make([]float64, len(f.y)), f.centred, f.Width)
	f.Weigh(values, f.All)
	return f.OverPeers(kernel.Sum(values)) / float64(f.Count), true
}

// MoveIntercept changes the intercept that goes with the weights from that of the user's columns and
// targets to that of the centred ones (sign 1), or back (sign -1).
func (f *Linear) MoveIntercept(intercept, weights []float64, sign float64) {
	for c := 0; c < len(intercept) && f.Shifted(); c++ {
		intercept[c] -= sign * f.origin[c%f.Width]
	}
	if f.Intercept {
		removed, shift := kernel.Dense{Rows: 1, Cols: f.Features, Data: f.Removed}, make([]float64, f.Width)
		removed.Margins(shift, weights, f.Width, []int32{0})
		kernel.Axpy(sign, shift, intercept)
	}
}

// Moved bounds the terms that MoveIntercept adds to an intercept, whose rounding the user's has.
func (f *Linear) Moved(x []float64) float64 {
	return kernel.MaxAbs(f.origin) + matrix.SumScaledRows(x[:len(f.Removed)*f.Width], f.Removed)
}

// WriteOut makes the loss the problem's next term, with every peer's rows as the user gave them:
// centring or scaling would round them. Entry i of the variable, in the user's units, is column
// place[i]. Rows of weight 0 are left out.
func (f *Linear) WriteOut(p *explicit.Problem, place []int32) {
	x, scale := f.Source.X, f.Source.Scale
	if f.Tasks != nil {
		x, scale = f.Rows(), nil
	}
	// Each row travels as its share, its targets, its length, and its columns and values.
	var packed []float64
	x, scratch := matrix.ByRows(x), make([]float64, f.Features)
	for i := range f.Held {
		if weight := f.WeightOf(i); weight > 0 {
			index, values := x.Row(i, scratch)
			packed = append(append(packed, weight/float64(f.Count)), f.Source.Targets(i, i+1)...)
			packed = append(packed, float64(len(values)))
			for k, value := range values {
				packed = append(packed, float64(matrix.ColumnAt(index, k)), value)
			}
		}
	}
	term := explicit.Term{Loss: f.Loss, Cols: f.Width}
	for packed = f.Join(packed); len(packed) > 0; {
		term.Share, term.Y = append(term.Share, packed[0]), append(term.Y, packed[1:1+f.Width]...)
		entries := packed[2+f.Width:][:2*int(packed[1+f.Width])]
		for c := range f.Width {
			if f.Intercept {
				p.A.Put(int(place[f.Features*f.Width+c]), 1)
			}
			for entry := range slices.Chunk(entries, 2) {
				if j := int(entry[0]); scale == nil || scale[j] != 0 {
					p.A.Put(int(place[j*f.Width+c]), entry[1])
				}
			}
			p.A.EndRow()
		}
		packed = packed[2+f.Width+len(entries):]
	}
	offsets := f.negatedOffsets()
	if f.Loss.Traits().Residual { // which the image then has to the last digit
		offsets, term.Y = term.Y, make([]float64, len(term.Y))
	}
	p.Append(term, offsets)
}

// Term is the loss on this peer's rows.
func (f *Linear) Term() *explicit.Term {
	term := &explicit.Term{To: f.Held * f.Width, Cols: f.Width, Loss: f.Loss, Y: f.Targets(), Share: slices.Repeat([]float64{1 / float64(f.Count)}, f.Held)}
	f.Weigh(term.Share, f.All)
	return term
}
