package fitting

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/prox"
)

// adviser notes a problem that suits its data badly, though it can be solved.
type adviser struct {
	// scales is the note on columns of very different scales, which only matters under a penalty.
	scales string
	first  atomic.Pointer[Task] // to be defined
}

// measure looks at the data while they are still open.
func (a *adviser) measure(data *table.Table, options table.Options) {
	const tolerated = 100
	if data == nil || options.Standardize {
		return
	}
	if least, most, ratio := data.ScaleGap(); ratio > tolerated {
		a.scales = fmt.Sprintf("the scale of column %q is %.0f times that of %q, so the penalty treats them very differently; data.standardize=true evens that out", most, ratio, least)
	}
}

func (a *adviser) notes() (notes []string) {
	const fewLabels, rowsALabel = 10, 4
	t := a.first.Load()
	if t == nil || t.defined.Loss == nil || t.defined.Signal {
		return nil
	}
	if a.scales != "" && isPenalised(t.defined, t.Schema.Features, t.Data.Outputs) {
		notes = append(notes, a.scales)
	}
	if sample := t.fitter.sample; sample.session.Config.Data.Standardize && !sample.session.objective.KnowsUnits(sample.input()) &&
		constrainsInUnits(t.defined, t.Schema.Features, t.Data.Outputs) {
		notes = append(notes, "data.standardize=true puts the constraints on the standardised weights, so the saved weights, which are in the "+
			"data's units, need not meet them; to constrain those, turn it off, or put the constraint on linop.Diagonal(in.Scale())")
	}
	if s := t.Schema.Encoding.Survival; s != nil && len(t.fitter.sample.session.Config.Data.Positive) == 0 && len(s.Events) == 1 && s.Events[0][0] == '2' {
		notes = append(notes, fmt.Sprintf("%q is coded 1 and 2, so as in R, 2 is an event and 1 is censored; set data.positive=1 if 1 is the event", t.Schema.Targets[1]))
	}
	traits, shown := t.defined.Loss.Traits(), t.fitter.sample.shown
	if labels := shown.Classes; traits.Quadratic && traits.Residual && t.Schema.Encoding.Classes == nil && shown.Outputs == 1 &&
		2 <= labels && labels <= fewLabels && shown.Rows >= rowsALabel*labels {
		better := "softmax"
		if labels == 2 {
			better = "logistic"
		}
		notes = append(notes, fmt.Sprintf("the target has only %d values, all whole numbers, and is fitted by least squares; if they are class labels, use the %s loss", labels, better))
	}
	return notes
}

// isPenalised is false for constraints, and for separable penalties of strength 0.
func isPenalised(p *problem.Problem, features, outputs int) bool {
	penalises := func(f prox.Function, rows int) bool {
		separable, ok := f.(prox.Separable)
		if !ok {
			return f != nil && !f.Traits().Constraint
		}
		for i := range rows * outputs {
			if s := separable.Entry(i, outputs); s.L1 > 0 || s.L2 > 0 {
				return true
			}
		}
		return false
	}
	return penalises(p.H2, features) || slices.ContainsFunc(p.Blocks, func(b problem.Block) bool {
		_, rows := b.A1.Dims()
		return b.F1 != nil || penalises(b.H1, rows)
	})
}

// constrainsInUnits reports whether some constraint depends on the columns' units. One on single weights' signs does not.
func constrainsInUnits(p *problem.Problem, features, outputs int) bool {
	depends := func(f prox.Function, rows int, onSingleWeights func() bool) bool {
		if f == nil || !f.Traits().Constraint {
			return false
		}
		separable, ok := f.(prox.Separable)
		for i := 0; ok && i < rows*outputs; i++ {
			s := separable.Entry(i, outputs)
			ok = (s.Lower == 0 || !kernel.Finite(s.Lower)) && (s.Upper == 0 || !kernel.Finite(s.Upper))
		}
		return !ok || !onSingleWeights()
	}
	return depends(p.H2, features, func() bool { return true }) || slices.ContainsFunc(p.Blocks, func(b problem.Block) bool {
		_, rows := b.A1.Dims()
		return depends(b.H1, rows, func() bool {
			return b.B == nil && b.A2.Entries().Span() <= 1
		})
	})
}
