package problem

import (
	"cmp"
	"fmt"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spec"
)

// Check reports bad arguments, and pieces that do not fit weights of the given shape. It leaves
// out Loss.Check, which needs the targets.
func (p *Problem) Check(rows, cols int) error {
	if err := p.checkLoss(); err != nil {
		return err
	}
	if p.Sum != nil {
		if _, r, c := p.Sum.Shape(); r != rows || c != cols {
			return fault.Input("the sum is over %d × %d weights, not %d × %d", r, c, rows, cols)
		}
	}
	if p.HasNoLoss() && p.H2 == nil && len(p.Blocks) == 0 {
		return fault.Input("the problem has neither a loss nor any other term")
	}
	if p.H2 != nil {
		if err := p.H2.Check(rows, cols); err != nil {
			return fault.Input("H2: %w", err)
		}
	}
	for i, b := range p.Blocks {
		if err := b.check(rows, cols, p.rowMeaning()); err != nil {
			return fault.Input("%s: %w", p.blockName(i), err)
		}
	}
	return nil
}

func (p *Problem) checkLoss() error {
	switch {
	case p.Loss == nil && p.Sum == nil:
		return fault.Input("the problem has no loss; return one from sdk.Minimize, set Loss or Sum, or give the weights' shape with sdk.MinimizeTerms")
	case p.Loss != nil && p.Sum != nil:
		return fault.Input("the problem has both Loss and Sum; set only one")
	case p.Sum != nil && p.Signal:
		return fault.Input("a signal takes a Loss, not a Sum")
	case p.Sum != nil:
		return p.Sum.Check()
	}
	return nil
}

func (p *Problem) blockName(i int) string {
	if p.HasNoLoss() {
		return fmt.Sprintf("term %d", i+1)
	}
	return fmt.Sprintf("term %d after the loss", i+1)
}

func (p *Problem) rowMeaning() string {
	switch {
	case p.HasNoLoss():
		return "as the problem says"
	case p.Sum != nil:
		return "as the sum says"
	case p.Signal:
		return "one a data row"
	}
	return "one a feature"
}

func (b Block) check(rows, cols int, rowMeaning string) error {
	if b.A1 == nil || b.A2 == nil {
		return fault.Input("an operator is missing")
	}
	if err := cmp.Or(b.A1.Check(), b.A2.Check()); err != nil {
		return err
	}
	height, width := b.A2.Dims()
	firstHeight, firstRows := b.A1.Dims()
	switch {
	case width != rows:
		return fault.Input("the %s has %d columns, but the weights have %d rows, %s",
			b.A2.Spec().Label("operator"), width, rows, rowMeaning)
	case firstHeight != height:
		return fault.Input("A1 has %d rows and A2 has %d; each needs one for every constraint", firstHeight, height)
	case b.B != nil && len(b.B) != height*cols:
		return fault.Input("B has %d entries, but A·w, from which it is taken, has %d rows and %d columns", len(b.B), height, cols)
	}
	err := spec.Finite("the constraint", "B", b.B...)
	if b.H1 != nil {
		err = cmp.Or(err, b.H1.Check(firstRows, cols))
	}
	if b.F1 != nil {
		err = cmp.Or(err, b.F1.Check(firstRows, cols))
	}
	return err
}
