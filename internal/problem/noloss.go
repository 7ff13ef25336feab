package problem

import (
	"cmp"
	"math"

	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/loss"
)

const noLossName = "no-loss"

// NoLoss is the Sum of a problem that has only blocks. It is 0, and gives the weights their shape.
func NoLoss(rows, cols int) loss.Sum { return noLoss{rows, cols} }

// HasNoLoss reports whether the Sum is NoLoss.
func (p *Problem) HasNoLoss() bool {
	_, ok := p.Sum.(noLoss)
	return ok
}

type noLoss struct{ rows, cols int }

func (s noLoss) Shape() (terms, rows, cols int) { return 1, s.rows, s.cols }
func (s noLoss) Lipschitz() float64             { return 0 }
func (s noLoss) Spec() spec.Atom                { return spec.Sizes(noLossName, s.rows, s.cols) }

func (s noLoss) Eval(gradient, _ []float64, _ []int32) float64 {
	clear(gradient[:s.rows*s.cols])
	return 0
}

func (s noLoss) Check() error {
	const name = "sdk.MinimizeTerms"
	return cmp.Or(spec.InRange(name, "rows", 1, math.MaxInt32, s.rows), spec.InRange(name, "cols", 1, math.MaxInt32/max(s.rows, 1), s.cols))
}

func decodeSum(atom spec.Atom) (loss.Sum, error) {
	if atom.Name != noLossName {
		return loss.DecodeSum(atom)
	}
	r := &spec.Reader{Atom: atom}
	s := NoLoss(r.Size(0), r.Size(1))
	return s, r.Err("sum")
}
