// Package sdktest gives the checks of admmhost check to go test: gradients against differences,
// operators against their adjoints, proxes against their values, convexity, smoothness and stated
// bounds, all at seeded random points. Each function fails the test with one sentence a fault.
package sdktest

import (
	"cmp"
	"context"
	"testing"

	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/internal/verify"
	"github.com/admmhost/admmhost/internal/wire"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// Shape describes the data that a problem is meant for.
type Shape struct {
	// Rows counts the rows of the weights: the features, or the length of a signal. A Sum gives its own.
	Rows int
	// Outputs counts the columns of the weights. It is 1 when left at 0.
	Outputs int
	// Targets holds sample rows of targets, as the loss takes them. If it is nil, some are made up.
	Targets []float64
}

// Problem checks every piece of p, and that the pieces fit together.
func Problem(t testing.TB, p sdk.Problem, shape Shape) {
	t.Helper()
	rows, cols := shape.Rows, cmp.Or(shape.Outputs, 1)
	if p.Sum != nil {
		_, rows, cols = p.Sum.Shape()
	}
	lowered, err := lower(p, rows, cols)
	if err != nil {
		t.Error(err)
		return
	}
	report(t, lowered, verify.Shape{Rows: rows, Cols: cols, Targets: shape.Targets})
}

// lower takes p the way that the host does. A graph that the host would estimate gets no edges.
func lower(p sdk.Problem, rows, cols int) (*problem.Problem, error) {
	objective := sdk.Objective{Define: func(sdk.Input) (sdk.Problem, error) { return p, nil }}
	described, err := objective.Lower().Define(wire.Input{})
	if err != nil {
		return nil, err
	}
	uncorrelated := func(context.Context) ([]float64, error) { return make([]float64, rows*rows), nil }
	lowered, err := described.Build(context.Background(), rows, rows, &linop.Host{Correlation: uncorrelated})
	if err != nil {
		return nil, err
	}
	return lowered, lowered.Check(rows, cols)
}

// Loss checks l on sample targets, with the given number a row. If targets is nil, some are made up.
func Loss(t testing.TB, l loss.Loss, targets []float64, outputs int) {
	t.Helper()
	report(t, &problem.Problem{Loss: l}, verify.Shape{Targets: targets, Outputs: outputs})
}

// Sum checks some of the terms of s, and that they add up.
func Sum(t testing.TB, s loss.Sum) {
	t.Helper()
	report(t, &problem.Problem{Sum: s}, verify.Shape{})
}

// Smooth checks s on a rows × cols variable.
func Smooth(t testing.TB, s loss.Smooth, rows, cols int) {
	t.Helper()
	report(t, &problem.Problem{Blocks: []problem.Block{{F1: s}}}, verify.Shape{Rows: rows, Cols: cols})
}

// Prox checks p, and its operator if it has one, on rows × cols weights.
func Prox(t testing.TB, p prox.Penalty, rows, cols int) {
	t.Helper()
	report(t, &problem.Problem{Blocks: []problem.Block{{H1: p.Function, A2: p.Operator}}}, verify.Shape{Rows: rows, Cols: cols})
}

// Operator checks that op is linear, and its adjoint and norm.
func Operator(t testing.TB, op linop.Operator) {
	t.Helper()
	report(t, &problem.Problem{Blocks: []problem.Block{{A2: op}}}, verify.Shape{})
}

func report(t testing.TB, p *problem.Problem, shape verify.Shape) {
	t.Helper()
	for _, finding := range verify.Problem(p, shape, verify.Thorough) {
		t.Error(finding)
	}
}
