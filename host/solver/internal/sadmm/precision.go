package sadmm

import (
	"math"

	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/sdk/method"
	"github.com/admmhost/admmhost/sdk/prox"
)

// This file lets large problems take rough steps while the objective still moves far more than their
// errors: products in single precision, and thresholding to lowrank.Tolerance.

// settledChange is the relative change over an epoch below which the next one is exact.
const settledChange = 1e-8

// precision is the part of a stepper that may be rough.
type precision struct {
	rough, single bool
	thresholders  map[prox.Function]*lowrank.Thresholder
}

// warmProx is a prox that thresholds singular values.
type warmProx interface {
	ProxWith(w *lowrank.Thresholder, dst, v []float64, cols int, step float64)
}

// snapshotRoom is the memory that a snapshot's slopes may take: well under the data's, unless it is little anyway.
func (s *stepper) snapshotRoom() float64 {
	const little, perEntry = 256 << 20, 1.5
	room := max(little, perEntry*float64(s.Linear.Stored)*float64(s.Linear.Held)/float64(s.Linear.Count))
	for room > 1<<20 && !s.HasRoomFor(room) {
		room *= 0.9
	}
	return room
}

// choosePrecision begins an epoch, which then depends on nothing that a checkpoint lacks.
func (s *stepper) choosePrecision(history []float64) {
	last := len(history) - 1
	s.setRough(last < 1 || math.Abs(history[last]-history[last-1]) > settledChange*math.Abs(history[last]))
	for _, w := range s.thresholders {
		w.Forget()
	}
}

func (s *stepper) setRough(rough bool) {
	s.rough, s.single = rough, s.linear != nil && s.linear.UseSingle(rough)
}

// prox takes h's in place. An epoch's last is exact, since the answer takes its rank from that.
func (s *stepper) prox(h prox.Function, x method.Vector, step float64) {
	warm, ok := h.(warmProx)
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
	w.Rough = s.rough && (s.Steps+1)%s.length != 0
	warm.ProxWith(w, x.Entries(), x.Entries(), s.Cols, step)
}
