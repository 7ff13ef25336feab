// Package grid chooses the parameters that a path or a cross-validation varies, and their values.
package grid

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/wire"
)

// Basis says where an axis's first value came from.
type Basis string

// The ways to a first value.
const (
	Given   Basis = "given"   // by the user
	Formula Basis = "formula" // the least value that zeroes the model, from the gradient there
	Search  Basis = "search"  // the least from which the solution stops changing, by trial solves
	Below   Basis = "below"   // short of either, for a second parameter, whose values are too few to waste one
	Around  Basis = "around"  // a multiple of the parameter's own value, where neither applies
)

// Axis is a parameter and its values, from the largest down.
type Axis struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
	Basis  Basis     `json:"start"`
	// Penalty says that a penalty grows with the parameter, so that larger values are simpler.
	Penalty bool `json:"-"`
	// Loss says that the parameter changes the loss, whose values then cannot be compared.
	Loss bool `json:"-"`
}

// Grid is every combination of the values of one or two axes.
type Grid struct {
	Axes []Axis
	// Params has a path over the first axis for each value of the second.
	Params []fitting.Params
	// Task is the problem on all the rows at some value, to read its shape from.
	Task *fitting.Task
	// Start solves the first point, or is nil.
	Start *solver.Point
	Notes []string
}

var defaultCounts = [...]int{100, 5}

// planner holds the other parameter still while it works on one.
type planner struct {
	ctx     context.Context
	session *fitting.Session
	fitter  *fitting.Fitter
	threads int
	held    map[string]string
}

// Plan lays out the grid for one or two paths. Its trial solves use the given number of threads,
// and none of the user's other solver settings but the time limit.
func Plan(ctx context.Context, session *fitting.Session, threads int, paths ...config.Path) (*Grid, error) {
	p := &planner{ctx: ctx, session: session, threads: threads}
	p.held = Supply(session.Config, paths...)(session.Describe())
	p.fitter = p.newFitter(1e-6, 0)
	defer p.fitter.Close()
	params, err := p.choose(paths)
	if err != nil {
		return nil, err
	}
	if len(paths) == 2 {
		second, err := p.probe(params[1])
		if err != nil {
			return nil, err
		}
		p.held[params[1].Name] = text(second.weakest(paths[1]))
	}
	g := &Grid{}
	for i, path := range paths {
		axis, err := p.lay(g, params[i], path, cmp.Or(path.Count, defaultCounts[i]))
		if err != nil {
			return nil, err
		}
		g.Axes = append(g.Axes, axis)
		p.held[axis.Name] = text(slices.Min(axis.Values))
	}
	return g, p.fill(g)
}

func (p *planner) newFitter(tol, maxPasses float64) *fitting.Fitter {
	return p.session.Train.Untraced(solver.Options{
		Name: "auto", Tol: tol, MaxPasses: maxPasses, MaxTime: p.session.Config.Solver.MaxTime, Threads: p.threads,
	})
}

func (p *planner) lay(g *Grid, param wire.Param, path config.Path, count int) (Axis, error) {
	e, err := p.probe(param)
	if err != nil {
		return Axis{}, err
	}
	g.Task = e.tasks[0]
	axis := Axis{Name: param.Name, Basis: Given, Penalty: e.penalty, Loss: e.loss}
	if own, given := p.session.Config.Params[param.Name]; given {
		g.Notes = append(g.Notes, fmt.Sprintf("params.%s=%s is ignored, because %[1]s is varied", param.Name, own))
	}
	values := slices.Clone(path.Values)
	if len(values) == 0 {
		first := top{value: path.Max, basis: Given, smooth: !e.kinked}
		if path.Max == 0 {
			if first, err = p.findTop(e); err != nil {
				return axis, err
			}
		}
		if first.idle {
			g.Notes = append(g.Notes, fmt.Sprintf("no value of %s that was tried changes the penalised quantity, because the other terms decide the solution", param.Name))
		}
		if len(g.Axes) > 0 && first.inner > 0 {
			first = top{value: first.inner, basis: Below, smooth: first.smooth}
		}
		axis.Basis, g.Start = first.basis, first.start
		values = spaced(param, first.value, cmp.Or(path.Ratio, e.defaultRatio(first)), count)
	}
	slices.Sort(values)
	slices.Reverse(values)
	axis.Values = slices.Compact(values)
	return axis, nil
}

// spaced falls evenly in the logarithm, and stays inside the parameter's range.
func spaced(param wire.Param, first, ratio float64, count int) []float64 {
	first = clamp(param, first)
	last := clamp(param, first*ratio)
	values := []float64{first}
	for i := 1; i < count; i++ {
		value := first * math.Pow(last/first, float64(i)/float64(count-1))
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 13, 64), 64) // 0.1, not 0.09999999999999999
		values = append(values, clamp(param, value))
	}
	return values
}

// fill checks every point's params.
func (p *planner) fill(g *Grid) error {
	first, rows := g.Axes[0], 1
	if len(g.Axes) == 2 {
		g.Start, rows = nil, len(g.Axes[1].Values)
	}
	if size := rows * len(first.Values); size > config.MaxValues {
		return fault.Input("the grid has %d points; the limit is %d", size, config.MaxValues)
	}
	for row := range rows {
		if len(g.Axes) == 2 {
			p.held[g.Axes[1].Name] = text(g.Axes[1].Values[row])
		}
		for _, value := range first.Values {
			params, err := p.with(first.Name, value)
			if err != nil {
				return err
			}
			g.Params = append(g.Params, params)
		}
	}
	return nil
}

func (p *planner) with(name string, value float64) (fitting.Params, error) {
	replaced := maps.Clone(p.held)
	replaced[name] = text(value)
	return p.session.Params(replaced)
}

// define gives the problem at each of the values.
func (p *planner) define(param wire.Param, values ...float64) ([]*fitting.Task, error) {
	batch := make([]fitting.Params, len(values))
	for i, value := range values {
		var err error
		if batch[i], err = p.with(param.Name, value); err != nil {
			return nil, err
		}
	}
	return p.fitter.DefineAll(p.ctx, batch)
}

func text(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }
