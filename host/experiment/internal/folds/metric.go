package folds

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/solution"
	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/sdk/loss"
)

// Metric is one of config.Metrics.
type Metric string

// Sign is 1 if a lower score is better, and else -1.
func (m Metric) Sign() float64 {
	if m == "r2" || m == "accuracy" || m == "auc" {
		return -1
	}
	return 1
}

func (m Metric) of(p *model.Prediction, rowLoss loss.Loss) float64 {
	switch m {
	case "loss":
		return p.MeanLoss(rowLoss)
	case "error":
		return p.ErrorRate()
	case "accuracy":
		return 1 - p.ErrorRate()
	case "log_loss":
		return p.LogLoss()
	case "auc":
		return p.AUC()
	}
	value := func(x *float64) float64 {
		if x == nil {
			return math.NaN()
		}
		return *x
	}
	switch all := p.Measure(); m {
	case "mse":
		return value(all.RMSE) * value(all.RMSE)
	case "rmse":
		return value(all.RMSE)
	default:
		return value(all.R2)
	}
}

// Scoring is a metric, and what each fold counts for under it: 0 where it is undefined.
type Scoring struct {
	Metric  Metric
	Weights []float64
}

// Score settles the metric before anything is solved. The name may be empty. The objective's own
// loss is no common measure where a varied parameter changes it.
func (p *Plan) Score(name string, lossVaries bool) (Scoring, error) {
	fitting := p.fittingMetrics()
	if lossVaries {
		fitting = fitting[1:]
	}
	switch {
	case len(fitting) == 0:
		return Scoring{}, fault.Input("a varied parameter changes the sum's terms, so their values cannot be compared across the grid")
	case name == "":
		name = fitting[0]
	case name == "loss" && lossVaries:
		return Scoring{}, fault.Input("cv.metric=loss cannot compare values of a parameter that changes the loss; use %s", strings.Join(fitting, ", "))
	case !slices.Contains(fitting, name):
		return Scoring{}, fault.Input("cv.metric=%s does not apply to this problem; use %s", name, strings.Join(fitting, ", "))
	}
	s := Scoring{Metric: Metric(name), Weights: make([]float64, p.Count)}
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
		return s, fault.Input(why+"; lower cv.folds, or change cv.metric", name, undefined, p.Count)
	} else if undefined > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf(why+"; they are left out", name, undefined, p.Count))
	}
	return s, nil
}

// fittingMetrics starts with loss.
func (p *Plan) fittingMetrics() []string {
	if p.targets == nil {
		return []string{"loss"}
	}
	classes := len(p.targets.Schema.Encoding.Classes)
	link := p.emptyModel().Link
	return slices.DeleteFunc(config.Metrics(), func(name string) bool {
		switch name {
		case "mse", "rmse", "r2":
			return classes > 0
		case "error", "accuracy":
			return classes == 0
		case "log_loss":
			return classes == 0 || !link.GivesProbabilities()
		}
		return name == "auc" && classes != 2
	})
}

func (p *Plan) emptyModel() *model.Model {
	return solution.Model("", p.task.Problem, p.task.Schema, nil, &solver.Result{})
}

// defines tries the two metrics that need targets to differ, on margins of 0.
func (p *Plan) defines(metric Metric, h *heldOut) bool {
	if metric != "r2" && metric != "auc" {
		return true
	}
	prediction := h.blank
	prediction.Model = p.emptyModel()
	return !math.IsNaN(metric.of(&prediction, nil))
}
