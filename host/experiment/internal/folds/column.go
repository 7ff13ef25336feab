package folds

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

// This file makes folds from cv.column.

// column gives the column that cv.split needs, or nil for a shuffle.
func (p *Plan) column() (column *table.Split, err error) {
	if data := p.session.Train.Table; data != nil {
		column = data.Split()
	}
	switch split := cmp.Or(p.session.Config.CV.Split, config.SplitShuffle); {
	case split == config.SplitShuffle && column != nil:
		return nil, fault.Input("cv.column needs cv.split: given if it numbers the folds, group to keep rows with the same value together, or forward if it is a time")
	case split == config.SplitShuffle:
	case column == nil:
		return nil, fault.Input("cv.split=%s needs cv.column, the name of a column of the data (from Go, Data.Split)", split)
	case len(column.Codes) != len(p.Of):
		return nil, fault.Input("cv.column has %d rows, but the objective's sum has %d terms to hold out", len(column.Codes), len(p.Of))
	}
	return column, nil
}

// assign gives each row the fold of its value.
func (p *Plan) assign(column *table.Split, foldOf []int32) {
	for i, code := range column.Codes {
		if code >= 0 {
			p.Of[i] = foldOf[code]
		}
	}
}

// takeGiven makes a fold of each value.
func (p *Plan) takeGiven(column *table.Split, asked int) error {
	foldOf := make([]int32, len(column.Labels))
	for k, value := range column.Values {
		if value == -1 { // as in scikit-learn's PredefinedSplit
			p.Notes = append(p.Notes, "rows of fold -1 are always trained on, and never scored")
			continue
		}
		if value != math.Trunc(value) && !math.IsNaN(value) {
			return fault.Input("cv.split=given needs a column of folds, but cv.column has the fraction %s", column.Labels[k])
		}
		p.Count++
		foldOf[k] = int32(p.Count)
	}
	switch {
	case p.Count < 2:
		return fault.Input("cv.split=given needs two or more folds, but cv.column has only %s", fault.List(column.Labels))
	case asked != 0 && asked != p.Count:
		return fault.Input("cv.folds is %d, but cv.column gives %d folds; leave cv.folds unset, or use cv.split=group to share its values out among the folds", asked, p.Count)
	}
	p.assign(column, foldOf)
	return nil
}

// goForward cuts the distinct times into one block more than the folds, as scikit-learn's
// TimeSeriesSplit cuts rows. The first block is never scored, and takes the remainder.
func (p *Plan) goForward(column *table.Split, asked int) error {
	if err := checkTimes(column); err != nil {
		return err
	}
	times := len(column.Labels)
	if err := p.setCount(asked, times-1, "later times"); err != nil {
		return err
	}
	foldOf, size := make([]int32, times), times/(p.Count+1)
	for k, code := range inTimeOrder(column.Labels)[times-p.Count*size:] {
		foldOf[code] = int32(k/size) + 1
	}
	p.assign(column, foldOf)
	return nil
}

// inTimeOrder lists the places of sorted times. Only offsets from UTC that differ can change their order.
func inTimeOrder(labels []string) []int32 {
	order, instants := kernel.RowNumbers(len(labels)), make([]time.Time, len(labels))
	for k, label := range labels {
		var err error
		if instants[k], err = time.Parse(time.RFC3339, strings.Replace(label, " ", "T", 1)); err != nil {
			return order
		}
	}
	slices.SortStableFunc(order, func(a, b int32) int { return instants[a].Compare(instants[b]) })
	return order
}

// Text rises with time if it starts with the year, and has its digits in the same places throughout.
var (
	yearFirst = regexp.MustCompile(`^\d{4}([-/. ]?[QWM]?\d+)+([T ][\d:.]+ ?(Z|UTC|[-+]\d\d:?\d\d)?)?$`)
	digit     = regexp.MustCompile(`\d`)
)

// checkTimes refuses values whose order as text may not be their order in time.
func checkTimes(column *table.Split) error {
	if !slices.ContainsFunc(column.Values, math.IsNaN) {
		return nil
	}
	longest := slices.MaxFunc(column.Labels, func(a, b string) int { return len(a) - len(b) })
	shape := digit.ReplaceAllString(longest, "0")
	for k, label := range column.Labels {
		own := digit.ReplaceAllString(label, "0")
		rest, alike := strings.CutPrefix(shape, own)                            // midnight may have no time, and a whole second no fraction
		cutShort := strings.HasPrefix(rest, "0") && !strings.Contains(own, ":") // as 2024-01-5 is
		if !math.IsNaN(column.Values[k]) || !yearFirst.MatchString(label) || !alike || cutShort {
			return fault.Input("cv.split=forward cannot place %q in time; cv.column must hold numbers, or dates written alike with the year first, as in 2024-01-31", label)
		}
	}
	return nil
}
