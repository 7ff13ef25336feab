package folds

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/admmhost/admmhost/host/internal/solution"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/fault"
)

// Metric is one of config.Metrics.
type Metric struct {
	Name string
	// lossFactor, unless it is 0, makes the score that multiple of the loss's excess over a perfect fit's.
	lossFactor float64
	of         func(*model.Prediction) float64
	applies    func(*model.Model) bool
	higher     bool // is better
	// needsVariety says that it can be undefined where the targets are all alike.
	needsVariety bool
}

// allMetrics lists the scores for models like the given one. The first that applies is the default.
func allMetrics(like *model.Model) []Metric {
	classes := func(m *model.Model) int { return len(m.Schema.Encoding.Classes) }
	always := func(*model.Model) bool { return true }
	numbers := (*model.Model).ComparesWithTargets
	labels := func(m *model.Model) bool { return classes(m) > 0 }
	rmse := func(p *model.Prediction) float64 { return orNaN(p.Measure().RMSE) }
	return []Metric{
		{Name: "loss", lossFactor: 1, applies: always},
		{Name: "deviance", lossFactor: 2, applies: func(m *model.Model) bool { return m.Kind != model.Sum }},
		{Name: "mse", applies: numbers, of: func(p *model.Prediction) float64 { return math.Pow(rmse(p), 2) }},
		{Name: "rmse", applies: numbers, of: rmse},
		{Name: "mae", applies: numbers, of: func(p *model.Prediction) float64 { return 2 * p.Pinball(0.5) }},
		{Name: "r2", applies: numbers, higher: true, needsVariety: true, of: func(p *model.Prediction) float64 { return orNaN(p.Measure().R2) }},
		{Name: "pinball", applies: numbers, of: func(p *model.Prediction) float64 { return p.Pinball(cmp.Or(like.Quantile, 0.5)) }},
		{Name: "error", applies: labels, of: (*model.Prediction).ErrorRate},
		{Name: "accuracy", applies: labels, higher: true, of: func(p *model.Prediction) float64 { return 1 - p.ErrorRate() }},
		{Name: "log_loss", applies: func(m *model.Model) bool { return labels(m) && m.Link.GivesProbabilities() }, of: (*model.Prediction).LogLoss},
		{Name: "auc", applies: func(m *model.Model) bool { return classes(m) == 2 }, higher: true, needsVariety: true, of: (*model.Prediction).AUC},
		{Name: "f1", applies: labels, higher: true, needsVariety: true, of: (*model.Prediction).F1},
		{Name: "c_index", applies: (*model.Model).IsSurvival, higher: true, needsVariety: true, of: (*model.Prediction).CIndex},
	}
}

func orNaN(x *float64) float64 {
	if x == nil {
		return math.NaN()
	}
	return *x
}

// Sign is 1 if a lower score is better, and else -1.
func (m Metric) Sign() float64 {
	if m.higher {
		return -1
	}
	return 1
}

// Scoring is a metric, and what each fold counts for under it: 0 where it is undefined.
type Scoring struct {
	Metric  Metric
	Weights []float64
}

// Score settles the metric before anything is solved. The name may be empty. The objective's own
// loss is no common measure where a varied parameter changes it.
func (p *Plan) Score(name string, lossVaries bool) (Scoring, error) {
	metric, err := p.findMetric(name, lossVaries)
	if err != nil {
		return Scoring{}, err
	}
	s := Scoring{Metric: metric, Weights: make([]float64, p.Count)}
	undefined := 0
	for fold := range p.Count {
		if h := p.holdOut(p.heldRows(fold)); p.defines(s.Metric, h) {
			s.Weights[fold] = h.weight()
		} else {
			undefined++
		}
	}
	const why = "%s is undefined in %d of the %d folds, whose targets are all alike"
	if p.Count-undefined < 2 {
		return s, fault.Input(why+"; lower cv.folds, or change cv.metric", metric.Name, undefined, p.Count)
	} else if undefined > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf(why+"; they are left out", metric.Name, undefined, p.Count))
	}
	return s, nil
}

func (p *Plan) findMetric(name string, lossVaries bool) (Metric, error) {
	empty := p.emptyModel()
	var names []string
	for _, m := range allMetrics(empty) {
		if !m.applies(empty) || lossVaries && m.lossFactor > 0 {
			continue
		}
		if names = append(names, m.Name); name == "" || name == m.Name {
			return m, nil
		}
	}
	switch {
	case names == nil:
		return Metric{}, fault.Input("a varied parameter changes the sum's terms, so their values cannot be compared across the grid")
	case lossVaries && (name == "loss" || name == "deviance"):
		return Metric{}, fault.Input("cv.metric=%s cannot compare values of a parameter that changes the loss; use %s", name, strings.Join(names, ", "))
	}
	return Metric{}, fault.Input("cv.metric=%s does not apply to this problem; use %s", name, strings.Join(names, ", "))
}

func (p *Plan) emptyModel() *model.Model {
	return solution.Model("", p.task.Problem, p.task.Schema, nil, &solver.Result{})
}

// defines tries a metric that needs the targets to differ, on margins of 0.
func (p *Plan) defines(metric Metric, h *heldOut) bool {
	if !metric.needsVariety {
		return true
	}
	prediction := h.blank
	prediction.Model = p.emptyModel()
	return !math.IsNaN(metric.of(&prediction))
}
