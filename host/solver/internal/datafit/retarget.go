package datafit

import (
	"github.com/admmhost/admmhost/sdk/loss"
)

// Targets are those that the loss is given, one a margin. They must not be changed.
func (f *Linear) Targets() []float64 { return f.y }

// Retargeted is another loss on the same rows and variable, with y in place of the Targets.
func (f *Linear) Retargeted(l loss.Loss, y []float64) *Linear {
	g := NewLinear(f.Dataset, l)
	g.y, g.origin = y, f.origin
	return g
}
