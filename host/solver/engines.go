package solver

import (
	"github.com/admmhost/admmhost/host/solver/internal/backfit"
	"github.com/admmhost/admmhost/host/solver/internal/denoise"
	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/fallback"
	"github.com/admmhost/admmhost/host/solver/internal/newton"
	"github.com/admmhost/admmhost/host/solver/internal/pursuit"
	"github.com/admmhost/admmhost/host/solver/internal/quasinewton"
	"github.com/admmhost/admmhost/host/solver/internal/sadmm"
	"github.com/admmhost/admmhost/host/solver/internal/splitting"
)

// candidate is an engine that auto may choose, and all that the driver needs to know of it.
type candidate struct {
	// start returns nil where the problem lacks what the engine needs, or a later one would cost less.
	start func(c *choice) engine.Engine
	// prefix begins the names of its arrays. If it is set, a checkpoint without them is left to a later engine.
	prefix string
	// Once the verdict of one that givesWay is Doubtful, a later one that takesOver goes on from the best point.
	givesWay, takesOver bool
	// kept says that the next solve may take over its work.
	kept bool
	// lends says that its last point needs no copy, which may cost as much as its solve.
	lends bool
}

// candidates are tried in this order. Adaptive SADMM takes what is left.
var candidates = []candidate{
	{start: startDenoiser, prefix: "denoise.", givesWay: true, lends: true},
	{start: startSplitting, prefix: "splitting."},
	{start: startBackfitting, prefix: "backfit.", givesWay: true, kept: true},
	{start: startKinked, takesOver: true, kept: true},
	{start: startOnManyClasses, prefix: quasinewton.Prefix, givesWay: true, kept: true},
	{start: startNewton, takesOver: true, kept: true},
	{start: startQuasiNewton, prefix: quasinewton.Prefix, givesWay: true, kept: true},
	{start: startPursuit, prefix: "pursuit.", takesOver: true, givesWay: true},
}

// orNil keeps a nil pointer from becoming an Engine that is not nil.
func orNil[T any, P interface {
	*T
	engine.Engine
}](e P) engine.Engine {
	if e == nil {
		return nil
	}
	return e
}

func startDenoiser(c *choice) engine.Engine { return orNil(denoise.New(c.Run, c.point())) }

func startSplitting(c *choice) engine.Engine {
	s := splitting.New(c.Run, c.iterate())
	if s != nil && s.SuitsBarrier() {
		fallback.Plan(c.Run)
	}
	return orNil(s)
}

func startBackfitting(c *choice) engine.Engine {
	if c.levels == nil {
		return nil
	}
	last, _ := c.last.(*backfit.Engine)
	return orNil(c.levels.New(c.Run, c.iterate(), last))
}

// startNewton plans the fallback for the engines after it too.
func startNewton(c *choice) engine.Engine {
	if !c.HoldsMargins() && c.Linear.Coupled {
		return nil
	}
	fallback.Plan(c.Run)
	last, _ := c.last.(*newton.Newton)
	if n := newton.New(c.Run, c.iterate(), last); n != nil {
		return n
	}
	return orNil(newton.NewOnLift(c.Run, c.iterate()))
}

func startOnManyClasses(c *choice) engine.Engine {
	if !quasinewton.BeatsNewton(c.Run) {
		return nil
	}
	return startQuasiNewton(c)
}

func startQuasiNewton(c *choice) engine.Engine {
	last, _ := c.last.(*quasinewton.Engine)
	return orNil(quasinewton.New(c.Run, c.iterate(), last))
}

func startPursuit(c *choice) engine.Engine { return orNil(pursuit.New(c.Run, c.iterate())) }

func startAdaptive(c *choice) (engine.Engine, error) {
	parameters := c.parameters
	if c.Linear != nil && !c.Linear.RowByRow() { // so there are no smaller batches
		parameters.Batch = c.Fit.Terms()
	}
	return sadmm.New(sadmm.Adaptive, c.Run, c.iterate(), parameters, nil)
}
