package model

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/cox"
)

// IsSurvival reports whether it is a Cox model, whose predictions are relative risks.
func (m *Model) IsSurvival() bool { return m.Schema.Encoding.Survival != nil }

// ComparesWithTargets reports whether its predictions are numbers on the targets' own scale.
func (m *Model) ComparesWithTargets() bool {
	return m.Kind != Sum && m.Schema.Encoding.Classes == nil && !m.IsSurvival() && m.Link != Unknown
}

func (p *Prediction) riskSets() *cox.RiskSets {
	return cox.NewRiskSets(p.Targets.Y, p.RowWeights, cox.Efron)
}

// CIndex gives Harrell's concordance. Of the pairs of rows in which one is known to have had its event
// first, it is the share in which that one has the higher risk; equal risks count half. It is NaN
// unless the model is one of survival and there is such a pair.
func (p *Prediction) CIndex() float64 {
	if !p.Model.IsSurvival() || floats.HasNaN(p.Margins) {
		return math.NaN()
	}
	order, ranks := risingOrder(p.Margins), make([]int32, p.Rows)
	for k := 1; k < len(order); k++ {
		if ranks[order[k]] = ranks[order[k-1]]; p.Margins[order[k]] != p.Margins[order[k-1]] {
			ranks[order[k]]++
		}
	}
	return p.riskSets().Concordance(ranks)
}
