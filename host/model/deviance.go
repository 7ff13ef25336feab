package model

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/sdk/loss"
)

// LeastLoss gives the MeanLoss of a perfect fit, the saturated model. Twice the excess over it is the
// deviance. It depends on the targets alone. A row whose loss has no least value that can be found counts 0.
func (p *Prediction) LeastLoss(rowLoss loss.Loss) float64 {
	if rowLoss.Traits().Targets == loss.Survival {
		return p.riskSets().Least
	}
	y, values := p.Targets.Y, make([]float64, p.Rows)
	if dual, known := rowLoss.(loss.Dual); known { // the conjugate at 0 is minus the infimum
		dual.Conjugate(values, make([]float64, len(y)), y, p.Width)
		for i := range values {
			values[i] = -values[i]
		}
	} else if p.Width == 1 || rowLoss.Traits().Coupling == loss.Entrywise {
		rowLoss.Eval(values, nil, bestMargins(rowLoss, y, p.Width), y, p.Width)
	}
	return p.mean(len(values), func(i int) float64 {
		if defined(values[i]) == nil {
			return 0
		}
		return values[i]
	})
}

// bestMargins minimises the loss in each margin, by bisection on its slope. It leaves at 0 a margin
// whose loss falls without end.
func bestMargins(rowLoss loss.Loss, y []float64, width int) []float64 {
	const (
		doublings = 64
		halvings  = 52
		level     = 1e-13 // a fall so small over a doubling ends the search, before a margin can overflow
	)
	near, far := make([]float64, len(y)), make([]float64, len(y)) // the least lies between
	slope := make([]float64, len(y))
	rowLoss.Eval(nil, slope, near, y, width)
	for i := range far {
		far[i] = math.Copysign(1, -slope[i])
	}
	falls := func(i int) bool { return slope[i]*far[i] < -level }
	for step, moved := 0, true; moved && step <= doublings; step++ {
		rowLoss.Eval(nil, slope, far, y, width)
		moved = false
		for i := range far {
			if falls(i) && step == doublings || math.IsNaN(slope[i]) {
				near[i], far[i] = 0, 0
			} else if falls(i) {
				near[i], far[i], moved = far[i], 2*far[i], true
			}
		}
	}
	middle := slices.Clone(near)
	for range halvings {
		for i := range middle {
			middle[i] = (near[i] + far[i]) / 2
		}
		rowLoss.Eval(nil, slope, middle, y, width)
		for i := range middle {
			if slope[i]*far[i] < 0 {
				near[i] = middle[i]
			} else {
				far[i] = middle[i]
			}
		}
	}
	return near
}
