package solver

import (
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/loss"
)

// checkCox refuses what the partial likelihood cannot do: each of its terms reads all the rows at risk.
func (s *Solver) checkCox(p *problem.Problem) error {
	if p.Loss == nil || p.Loss.Traits().Targets != loss.Survival {
		return nil
	}
	const why = "the cox loss compares each event with all the rows at risk, so "
	switch m := Find(s.options.Name); {
	case m.Name != "" && m.Name != auto && !m.FullBatch:
		return fault.Input(why+"it is not a sum over the rows, which solver.name=%s needs; use auto or ladmm", m.Name)
	case s.data.Peers != nil:
		return fault.Input(why + "they cannot be divided among MPI ranks; run it in one process")
	case s.data.OnDisk:
		return fault.Input(why + "the data must fit in memory")
	case p.Signal || s.data.X == nil:
		return fault.Input("the cox loss needs a model of features, not a signal")
	}
	return nil
}
