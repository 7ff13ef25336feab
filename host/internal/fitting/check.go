package fitting

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/internal/objective"
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/internal/verify"
	"github.com/admmhost/admmhost/internal/wire"
	"github.com/admmhost/admmhost/sdk/linop"
)

// What Check uses in place of what it is not given.
const (
	madeUpRows, madeUpFeatures = 40, 12
	madeUpNumber               = "0.5"
)

// Check tests the mathematics of the config's objective at random points: gradients, adjoints,
// proxes, convexity and stated bounds. It makes up the data and required numbers that are not given.
func Check(ctx context.Context, cfg config.Config, env Env) (report.Check, error) {
	var checked report.Check
	madeUp := map[string]string{}
	session, err := Open(ctx, cfg, env, func(d objective.Description) map[string]string {
		for _, p := range d.Params {
			if _, given := cfg.Params[p.Name]; p.Required && !given && p.Default.Kind == wire.Float {
				madeUp[p.Name] = madeUpNumber
				checked.Notes = append(checked.Notes, fmt.Sprintf("params.%s is not given, so %s is used", p.Name, madeUpNumber))
			}
		}
		return madeUp
	})
	if err != nil {
		return checked, err
	}
	defer session.Close()
	params, err := session.Params(madeUp)
	if err != nil {
		return checked, err
	}
	task, err := session.taskToCheck(ctx, params)
	if err != nil {
		return checked, err
	}
	if cfg.Data.Train == "" && task.Problem.Sum == nil {
		checked.Notes = append(checked.Notes, madeUpNote())
		task.shape.Targets = nil // verify makes better ones, once it knows the loss
	}
	findings, err := task.verify(ctx, verify.Thorough)
	checked.Name, checked.Pieces, checked.Passed = session.name, task.pieces(), len(findings) == 0
	for _, f := range findings {
		checked.Faults = append(checked.Faults, report.Fault(f))
	}
	return checked, err
}

func madeUpNote() string {
	return fmt.Sprintf("the data are made up, %d rows × %d features; give --data to check on your own", madeUpRows, madeUpFeatures)
}

func (s *Session) taskToCheck(ctx context.Context, params Params) (*Task, error) {
	isMadeUp := s.Train.Table == nil
	if isMadeUp {
		if err := s.take(fromMemory(madeUpData(s.Config.Data.Matrix), s.Config.Data)); err != nil {
			return nil, err
		}
	}
	task, err := s.Train.Fitter(s.Config.Solver.Options()).Define(ctx, params)
	if isMadeUp && fault.IsInput(err) {
		err = fmt.Errorf("%w (%s)", err, madeUpNote())
	}
	return task, err
}

// madeUpData has the targets 0 and 1, which every kind of loss takes.
func madeUpData(matrix bool) table.Memory {
	random := rand.New(rand.NewPCG(1, 1))
	x, y := make([]float64, madeUpRows*madeUpFeatures), make([]float64, madeUpRows)
	for i := range x {
		x[i] = random.NormFloat64()
	}
	for i := range y {
		y[i] = float64(i % 2)
	}
	if matrix {
		y = nil
	}
	return table.Memory{X: mat.NewDense(madeUpRows, madeUpFeatures, x), Y: y}
}

// pieces names the problem's loss, penalties and operators.
func (t *Task) pieces() []string {
	var names []string
	add := func(role string, piece interface{ Spec() spec.Atom }) {
		if piece == nil {
			return
		}
		if name := piece.Spec().Label(role); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	p := t.defined
	add("loss", p.Loss)
	if !p.HasNoLoss() {
		add("sum", p.Sum)
	}
	add("penalty", p.H2)
	for _, block := range p.Blocks {
		add("penalty", block.H1)
		add("smooth term", block.F1)
		for _, operator := range []linop.Operator{block.A1, block.A2} {
			if _, plain := linop.Multiple(operator); !plain {
				add("operator", operator)
			}
		}
	}
	return names
}
