package sadmm

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/method"
)

// hosted runs a method of package sdk/method. It keeps what they all share: an iterate, a multiplier,
// the mean of all iterates, and a penalty that grows by epoch as min(10, ρˢβ).
type hosted struct {
	*services
	run      *method.Run
	funcs    method.Funcs
	mean     *method.Point // nil unless it was asked for
	guard    *safeguard    // nil where L2 is the user's, or holds everywhere
	balancer *balancer
	back     bool // the guard has moved x back
	lostBy   int  // the step by which x was seen not to be finite, or 0
}

func newHosted(s *stepper, m method.Method, from instance.Iterate) (*hosted, error) {
	if m.FullBatch {
		s.useEveryTerm()
		s.EpochLength = cmp.Or(s.EpochLength, 3)
	}
	s.choose(from.X2)
	if s.Beta == 0 {
		// ACC-SADMM's penalty grows from 2β with every epoch; a fixed one must start where that gets to.
		kernel.Scale(s.beta, 10, s.beta)
	}
	h := &hosted{services: newServices(s, m, from)}
	if s.Ergodic {
		h.mean = s.newPoint()
	}
	if s.Lipschitz == 0 && !curvatureIsBounded(s) && !isKinked(s) {
		h.guard = newSafeguard(s, watched{h.x, s.vector(s.Size), h.lambda, h.restart})
	}
	if h.balancer = newBalancer(s, h.x, h.lambda); m.PlainGradients {
		h.balancer.onlyRaise()
	}
	return h, h.start()
}

func (h *hosted) start() (err error) {
	defer h.explainPanic(&err, func() string { return "in Start" })
	h.run = h.newRun()
	h.funcs, err = h.method.Start(h.run)
	switch h.started = true; {
	case err != nil:
		return fault.Input("%s: %w", h.method.Name, err)
	case h.funcs.Step == nil:
		return fmt.Errorf("the method %s has no Step", h.method.Name)
	case h.funcs.Answer != nil && !h.isPoint(h.funcs.Answer):
		return fmt.Errorf("the Answer of the method %s is not from NewPoint", h.method.Name)
	}
	return nil
}

// restart forgets the iterates that went astray.
func (h *hosted) restart(from *method.Point, multiplier method.Vector) {
	h.x.Set(from)
	h.lambda.Set(multiplier)
	if h.mean != nil {
		h.mean.Set(from)
	}
	h.back = true
}

// review sets the parameters that the user left open. The guard costs a pass.
func (h *hosted) review() {
	h.back, h.hasSnapshot = false, false
	before := h.lipschitz
	if h.guard != nil {
		h.guard.review(h.takeSnapshot(h.guard.full, h.x.X2), float64(h.Epoch-1))
	}
	if h.run.Lipschitz = h.lipschitz; h.guard != nil && h.lipschitz != before && h.funcs.Revised != nil {
		h.funcs.Revised(h.back)
	}
	h.balancer.review(h.x, h.lambda)
}

func (h *hosted) epoch() (out outputs) {
	defer h.explainPanic(&out.failure, func() string { return fmt.Sprint("after ", h.Steps, " steps") })
	h.review()
	epoch, passes := float64(h.Steps/h.length), h.Passes
	if h.lostBy = 0; h.funcs.BeginEpoch != nil {
		h.funcs.BeginEpoch(epoch)
	}
	for i := 1; i <= h.length; i++ {
		if h.Stopped() {
			return out
		}
		h.step()
		// Looking ever less often costs little, and tells a slip at the first step from a slow divergence.
		if h.lostBy == 0 && i&(i-1) == 0 && !h.x.X2.Finite() {
			h.lostBy = h.Steps
		}
	}
	if h.funcs.EndEpoch != nil {
		h.funcs.EndEpoch(epoch)
	}
	if len(h.beta) > 0 {
		h.growth = min(h.growth*cmp.Or(h.Rho, 1), max(1, 10/slices.Max(h.beta)))
	}
	return h.outputs(h.Passes > passes)
}

func (h *hosted) step() {
	k := float64(h.Steps + 1)
	h.funcs.Step(k)
	if h.Steps++; h.mean != nil {
		h.mean.Combine(1-1/k, h.mean, 1/k, h.x)
	}
}

// outputs also checks that the method has kept the rules.
func (h *hosted) outputs(readData bool) outputs {
	out := outputs{point: cmp.Or(h.funcs.Answer, h.x), pattern: h.x, dual: h.lambda, mean: h.mean}
	switch {
	case h.run.X != h.x || !same(h.run.Lambda, h.lambda):
		out.failure = fmt.Errorf("the method %s assigned to Run.X or Run.Lambda; copy into them with Set", h.method.Name)
	case !readData: // so no budget of passes would end it
		out.failure = fmt.Errorf("the method %s read no data in an epoch; it must call Gradient, Snapshot or Correction", h.method.Name)
	case !out.point.X2.Finite():
		out.lostBy, out.lostForGood = cmp.Or(h.lostBy, h.Steps), h.guard == nil
	}
	return out
}

// String gives the values of the method's own parameters.
func (h *hosted) String() string {
	text := h.chosen.String()
	for _, name := range h.method.Params.Names() {
		if x := h.Param(name); !math.IsNaN(x) {
			text += fmt.Sprintf(", %s %v", name, x)
		}
	}
	return text
}
