package experiment

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/admmhost/admmhost/host/report"
)

// CVPoint is how one point of the grid did over the folds.
type CVPoint struct {
	Params map[string]float64 `json:"params"`
	// Score is the mean over the folds, each counting for its rows' weight. It is NaN if a fold's
	// fit has none: a mean without its hardest fold would flatter the point.
	Score         report.Float `json:"score"`
	StandardError report.Float `json:"standard_error"`
	// Nonzeros is a mean too.
	Nonzeros report.Float `json:"nonzeros"`
	// Unsolved counts the folds whose fit did not converge.
	Unsolved int `json:"unsolved"`

	index int
	size  float64
}

func (p *CVPoint) isScored() bool { return math.Abs(float64(p.Score)) < math.Inf(1) }

// summarise averages the folds that were finished, and chooses.
func (r *CVResult) summarise() {
	var whole []int
	finished := 0
	for fold, fits := range r.fits {
		for _, fit := range fits {
			r.count(fit.Status)
		}
		if len(fits) == len(r.grid.Params) {
			if finished++; r.scoring.Weights[fold] > 0 {
				whole = append(whole, fold)
			}
		}
	}
	if finished < r.Folds {
		r.Notes = append(r.Notes, fmt.Sprintf("%d of the %d folds were finished, and the scores are of those alone; no model was refitted", finished, r.Folds))
	}
	for i := range r.grid.Params {
		r.Points = append(r.Points, r.average(i, whole))
	}
	if r.choose(); len(whole) > 0 {
		r.remark()
	}
}

func (r *CVResult) average(i int, folds []int) CVPoint {
	p := CVPoint{Params: map[string]float64{}, index: i}
	for k, value := range r.valuesAt(i) {
		p.Params[r.Axes[k].Name] = value
	}
	var scores, weights []float64
	nonzeros := 0
	for _, fold := range folds {
		fit := r.fits[fold][i]
		scores, weights = append(scores, fit.Score), append(weights, r.scoring.Weights[fold])
		nonzeros, p.size = nonzeros+fit.Nonzeros, p.size+fit.Size
		if !isSolved(fit.Status) {
			p.Unsolved++
		}
	}
	count := float64(len(folds))
	mean := stat.Mean(scores, weights)
	p.Score, p.Nonzeros = report.Float(mean), report.Float(float64(nonzeros)/count)
	p.StandardError = report.Float(math.Sqrt(stat.MomentAbout(2, scores, mean, weights) / (count - 1)))
	return p
}

// choose moves only the first parameter from Best to OneSE, since two have no order of simplicity.
func (r *CVResult) choose() {
	sign := report.Float(r.scoring.Metric.Sign())
	for i := range r.Points {
		if p := &r.Points[i]; p.isScored() && (r.Best == nil || sign*p.Score < sign*r.Best.Score) {
			r.Best = p
		}
	}
	if r.OneSE = r.Best; r.Best == nil {
		return
	}
	row := r.rowOf(r.Best)
	for i := range row {
		p := &row[i]
		simpler := p.size < r.OneSE.size
		if r.Axes[0].Penalty {
			simpler = p.index < r.OneSE.index
		}
		if simpler && p.isScored() && sign*p.Score <= sign*r.Best.Score+r.Best.StandardError {
			r.OneSE = p
		}
	}
}

// rowOf gives the points that share p's value of the second parameter.
func (r *CVResult) rowOf(p *CVPoint) []CVPoint {
	width := len(r.Axes[0].Values)
	return r.Points[p.index/width*width:][:width]
}

// remark notes what could make the choice a poor one.
func (r *CVResult) remark() {
	note := func(format string, count int) {
		if count > 0 {
			r.Notes = append(r.Notes, fmt.Sprintf(format, count, len(r.Points)))
		}
	}
	unscored, short := 0, 0
	for _, p := range r.Points {
		if !p.isScored() {
			unscored++
		} else if p.Unsolved > 0 {
			short++
		}
	}
	note("%d of the %d points have no finite score in some fold, and cannot be chosen", unscored)
	note("%d of the %d points are scored with fits that stopped short of solver.tol", short)
	if r.Best == nil {
		if isSolved(r.Status) {
			r.Status = unscoredStatus
		}
		return
	}
	for k, value := range r.valuesAt(r.Best.index) {
		axis := r.Axes[k]
		switch last := len(axis.Values) - 1; {
		case last == 0:
		case value == axis.Values[last] && value > 0:
			r.Notes = append(r.Notes, fmt.Sprintf("the best %s is the smallest that was tried; a smaller one may be better", axis.Name))
		case value == axis.Values[0] && r.Best.Nonzeros >= 1:
			r.Notes = append(r.Notes, fmt.Sprintf("the best %s is the largest that was tried", axis.Name))
		}
	}
}

// unscoredStatus ends a cross-validation whose fits converged, but left nothing to choose from.
const unscoredStatus = "unscored"
