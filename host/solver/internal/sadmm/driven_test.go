package sadmm_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/host/solver/internal/sadmm"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/method"
)

func TestMethodsReachTheOraclesOptima(t *testing.T) {
	for name, o := range sadmm.OracleProblems(t) {
		for method, tol := range map[string]float64{"auto": 1e-7, sadmm.Adaptive: 1e-7, "acc-sadmm": 1e-3, "svrg-admm": 1e-5, "sag-admm": 1e-4, "ladmm": 1e-5} {
			s := solver.New(solver.Data(o.Data), solver.Options{Name: method, Tol: tol, Threads: 1})
			got, err := s.Solve(t.Context(), o.Problem, nil)
			s.Close()
			if err != nil || got.Status != solver.Converged || !(math.Abs(got.Objective-o.Optimum) <= tol*math.Abs(o.Optimum)) {
				t.Errorf("%s by %s: %s at %.12g (%v), want %.12g", name, method, got.Status, got.Objective, err, o.Optimum)
			}
		}
	}
}

// register gives the method a name that no other has, even where a test is repeated.
func register(t *testing.T, m method.Method) string {
	m.Name = fmt.Sprint("mine", len(solver.Names()))
	if err := solver.Register(m); err != nil {
		t.Fatal(err)
	}
	return m.Name
}

// stepping is plain stochastic ADMM, with something else to do before each step.
func stepping(before func(r *method.Run, k float64)) method.Method {
	return method.Method{Start: func(r *method.Run) (method.Funcs, error) {
		return method.Funcs{Step: func(k float64) {
			r.Gradient(r.G, r.X.X2, r.Draw(r.Batch))
			before(r, k)
			r.Alternate(r.X, r.G, r.Lipschitz)
		}}, nil
	}}
}

func solve(ctx context.Context, options solver.Options, from *solver.Checkpoint) (solver.Result, error) {
	p, data := sadmm.TallExample()
	s := solver.New(solver.Data(data), options)
	defer s.Close()
	if from != nil {
		return s.Resume(ctx, p, from)
	}
	return s.Solve(ctx, p, nil)
}

// page keeps a vector, a point and a number, tosses coins, and gives its own vector to the step.
var page = method.Method{
	Params: method.Params{"chance": method.Float(0.02, "of a full gradient").Above(0).AtMost(1)},
	Start: func(r *method.Run) (method.Funcs, error) {
		estimate, previous, chance, full := r.NewVector(r.G.Len()), r.NewPoint(), r.Param("chance"), 1.0
		r.Carry(&full)
		return method.Funcs{Step: func(float64) {
			if full == 1 {
				r.Snapshot(estimate, r.X.X2)
			} else {
				batch := r.Draw(r.Batch)
				r.Gradient(r.G, r.X.X2, batch)
				estimate.Add(1, r.G)
				r.Gradient(r.G, previous.X2, batch)
				estimate.Add(-1, r.G)
			}
			previous.Set(r.X)
			r.Alternate(r.X, estimate, r.Lipschitz)
			full = math.Floor(r.Random.Float64() + chance)
		}}, nil
	},
}

func TestTheDriverStopsAndCheckpointsAnOwnMethod(t *testing.T) {
	var saved []*solver.Checkpoint
	options := solver.Options{Name: register(t, page), Tol: 1e-2, Threads: 1, Params: map[string]float64{"chance": 0.25}, EpochLength: 50}
	options.Observe = func(p solver.Progress) {
		if p.Checkpoint != nil {
			saved = append(saved, p.Checkpoint())
		}
	}
	whole, err := solve(t.Context(), options, nil)
	best, _ := solve(t.Context(), solver.Options{Tol: 1e-9}, nil)
	if err != nil || whole.Status != solver.Converged || whole.Objective > best.Objective*(1+1e-2) || !strings.HasSuffix(whole.Detail, "chance 0.25") {
		t.Fatalf("%s at %v against %v, with %s (%v)", whole.Status, whole.Objective, best.Objective, whole.Detail, err)
	}
	options.Observe = nil
	for _, from := range saved[len(saved)-4:] {
		got, err := solve(t.Context(), options, from)
		if err != nil || got.Restarted || !slices.Equal(got.Point.Weights, whole.Point.Weights) || got.Passes != whole.Passes {
			t.Errorf("resumed, it ends at %v after %v passes, not %v after %v (%v)", got.Objective, got.Passes, whole.Objective, whole.Passes, err)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	name := register(t, stepping(func(_ *method.Run, k float64) {
		if k == 7 {
			cancel()
		}
	}))
	if got, _ := solve(ctx, solver.Options{Name: name, Tol: 1e-6}, nil); got.Status != solver.Interrupted || got.Steps != 7 {
		t.Errorf("cancelled in step 7, it is %s after %d", got.Status, got.Steps)
	}
}

func TestAMistakeInAStepIsExplained(t *testing.T) {
	var none []int
	for want, mistake := range map[string]func(r *method.Run){
		`panicked after 129 steps, at \S+driven_test.go:\d+: .*index out of range`: func(r *method.Run) { _ = none[r.Batch] },
		`driven_test.go:\d+: a vector of length 60 was given where 61 is needed`:   func(r *method.Run) { r.G.Add(1, r.Lambda) },
		`Param\("typo"\) is not declared`:                                          func(r *method.Run) { r.Param("typo") },
		"NewVector is for Start only":                                              func(r *method.Run) { r.NewVector(1) },
		"term 6000, and the terms are 0 to 5999":                                   func(r *method.Run) { r.Gradient(r.G, r.X.X2, []int32{6000}) },
		"term -1":                                                                  func(r *method.Run) { r.Gradient(r.G, r.X.X2, []int32{-1}) },
		"given no terms":                                                           func(r *method.Run) { r.Gradient(r.G, r.X.X2, r.Draw(0)) },
		"cannot write over its own x2":                                             func(r *method.Run) { r.Snapshot(r.G, r.G) },
		"X2's length, 61, and was given 61 and 60":                                 func(r *method.Run) { r.Snapshot(r.G, r.X.X1) },
		"Correction needs a Snapshot":                                              func(r *method.Run) { r.Correction(r.G, r.X.X2, r.Draw(1)) },
		"Lambda's length, 60, and not 61":                                          func(r *method.Run) { r.Step1(r.X, r.X, r.G, 1) },
		"assigned to Run.X or Run.Lambda; copy into":                               func(r *method.Run) { r.X = new(*r.X) },
	} {
		name := register(t, stepping(func(r *method.Run, k float64) {
			if k == 130 { // in the second epoch
				mistake(r)
			}
		}))
		got, err := solve(t.Context(), solver.Options{Name: name, MaxPasses: 10}, nil)
		if err != nil || got.Status != solver.Failed || !regexp.MustCompile(want).MatchString(got.Failure.Error()) {
			t.Errorf("%s with %v (%v), want %s", got.Status, got.Failure, err, want)
		}
		if !(got.Objective < math.Ln2) {
			t.Errorf("%s: the first epoch's point was lost, for one of %v", want, got.Objective)
		}
	}
}

func TestAMethodThatCannotRunIsRefused(t *testing.T) {
	type start = func(*method.Run) (method.Funcs, error)
	idle := func(float64) {}
	giving := func(f method.Funcs, err error) start {
		return func(*method.Run) (method.Funcs, error) { return f, err }
	}
	for want, start := range map[string]start{
		"panicked in Start, at":    func(*method.Run) (method.Funcs, error) { panic("oops") },
		": too few rows":           giving(method.Funcs{}, errors.New("too few rows")),
		"has no Step":              giving(method.Funcs{}, nil),
		"is not from NewPoint":     giving(method.Funcs{Step: idle, Answer: &method.Point{}}, nil),
		"read no data in an epoch": giving(method.Funcs{Step: idle}, nil),
	} {
		got, err := solve(t.Context(), solver.Options{Name: register(t, method.Method{Start: start}), MaxPasses: 10}, nil)
		if err = errors.Join(err, got.Failure); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	name := register(t, page)
	for want, params := range map[string]map[string]float64{"has no parameter chanse": {"chanse": 1}, "solver.chance must be above 0 and at most 1": {"chance": 2}} {
		if _, err := solve(t.Context(), solver.Options{Name: name, MaxPasses: 10, Params: params}, nil); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestNaNEndsTheRunAtOnceWithItsStep(t *testing.T) {
	name := register(t, stepping(func(r *method.Run, _ float64) { r.G.Entries()[5] = math.NaN() }))
	got, err := solve(t.Context(), solver.Options{Name: name, MaxPasses: 10}, nil)
	if err != nil || got.Status != solver.Diverged || got.Epoch != 1 || !strings.Contains(got.Note, "NaN or infinite by step 1;") || math.Abs(got.Objective-math.Ln2) > 1e-12 {
		t.Errorf("%s at %v in epoch %d: %s (%v)", got.Status, got.Objective, got.Epoch, got.Note, err)
	}
}

func TestOnlyAMethodOnSubgradientsTakesAKink(t *testing.T) {
	p, data := sadmm.TallExample()
	p.Loss = loss.Hinge()
	for name, takes := range map[string]bool{"stoc-admm": true, "opt-admm": true, "svrg-admm": false, "acc-sadmm": false, register(t, page): false} {
		s := solver.New(solver.Data(data), solver.Options{Name: name, MaxPasses: 4, Lipschitz: 1})
		got, err := s.Solve(t.Context(), p, nil)
		s.Close()
		if takes && (err != nil || !(got.Objective < 0.5)) || !takes && (!fault.IsInput(err) || !strings.Contains(err.Error(), "has a kink")) {
			t.Errorf("%s: %v (%v)", name, got.Objective, err)
		}
	}
}
