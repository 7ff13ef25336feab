package sadmm

import (
	"math"

	"github.com/admmhost/admmhost/host/solver/internal/datafit"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/sdk/method"
	"github.com/admmhost/admmhost/sdk/prox"
)

// This file lets large problems take rough steps while the objective still moves far more than their
// errors would move it. Those errors are in the products with the data, and in thresholding singular values.

const (
	// While every epoch lowers the objective by earlyChange of itself, passes are in 16 bits. Once one changes it by
	// less than settledChange, the next is exact.
	earlyChange, settledChange = 1e-4, 1e-8
	// Thresholding may be off by toleranceFactor times the root of the least change so far, as an error moves the
	// objective by about its square. It is never off by more than mostTolerance.
	toleranceFactor, mostTolerance = 0.1, 2e-2
)

// precision is the part of a stepper that may be rough.
type precision struct {
	exact        datafit.Datafit
	rounded      *datafit.Rounded // nil where the data do not suit it
	tolerance    float64          // of thresholding
	thresholders map[prox.Function]*lowrank.Thresholder
}

// snapshotRoom is the memory that a snapshot may take: well under the data's, unless it is little anyway.
func (s *stepper) snapshotRoom() float64 {
	const little, perEntry = 256 << 20, 1.5
	room := max(little, perEntry*float64(s.Linear.Stored)*float64(s.Linear.Held)/float64(s.Linear.Count))
	for room > 1<<20 && !s.HasRoomFor(room) {
		room *= 0.9
	}
	return room
}

// choosePrecision begins an epoch, which then depends on nothing that a checkpoint lacks. Rounding makes the
// objective jitter, so the coarser choices never return.
func (s *stepper) choosePrecision(history []float64) {
	last, least, early := 1.0, 1.0, !s.Warm
	if s.Warm { // which may be near the optimum already
		least = earlyChange
	}
	for k := 1; k < len(history); k++ {
		fall := (history[k-1] - history[k]) / math.Abs(history[k])
		last, early = math.Abs(fall), early && fall > earlyChange
		if last < least {
			least = last
		}
	}
	for _, w := range s.thresholders {
		w.Forget()
	}
	if s.sum, s.tolerance = s.exact, 0; !(last > settledChange) {
		return
	}
	if s.tolerance = min(toleranceFactor*math.Sqrt(max(least, settledChange)), mostTolerance); s.rounded == nil {
		return
	}
	s.sum, s.rounded.Passes, s.rounded.Corrections = s.rounded, kernel.Single, kernel.Int8
	if _, whitened := s.metric.(*gramMetric); whitened { // which lengthens errors along the data's flat directions
		s.rounded.Corrections = kernel.Int16
	} else if early {
		s.rounded.Passes = kernel.Int16
	}
}

func (s *stepper) isRounded() bool { return s.sum != s.exact }

// prox takes h's in place. An epoch's last keeps its rank, since the answer takes that.
func (s *stepper) prox(h prox.Function, x method.Vector, step float64) {
	if mu := plainL1(h); mu > 0 {
		x.SoftThreshold(x, step*mu)
		return
	}
	warm, ok := h.(lowrank.Penalty)
	if !ok {
		h.Prox(x.Entries(), x.Entries(), s.Cols, step)
		return
	}
	if s.thresholders == nil {
		s.thresholders = map[prox.Function]*lowrank.Thresholder{}
	}
	w := s.thresholders[h]
	if w == nil {
		w = &lowrank.Thresholder{Team: s.Team}
		s.thresholders[h] = w
	}
	w.Tolerance, w.KeepRank = s.tolerance, (s.Steps+1)%s.length == 0
	warm.ProxWith(w, x.Entries(), x.Entries(), s.Cols, step)
}

// plainL1 is μ if h is μ‖x‖₁, whose prox can run with the vector updates, and otherwise 0.
func plainL1(h prox.Function) float64 {
	uniform, ok := h.(interface {
		prox.Separable
		Uniform()
	})
	if !ok {
		return 0
	}
	if term := uniform.Entry(0, 1); term.L2 == 0 && !h.Traits().Constraint {
		return term.L1
	}
	return 0
}
