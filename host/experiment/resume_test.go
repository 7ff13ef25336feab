package experiment

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/checkpoint"
	"github.com/admmhost/admmhost/host/internal/fitting"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/plugins/lasso"
	"github.com/admmhost/admmhost/sdk"
)

// interruptedAt opens a lasso whose context ends when it has been defined so many times, or never for 0.
func interruptedAt(t *testing.T, definitions int64, data host.Data, settings string) (context.Context, *fitting.Session) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	objective := lasso.Objective()
	var count atomic.Int64
	define := objective.Define
	objective.Define = func(in sdk.Input) (sdk.Problem, error) {
		if count.Add(1) == definitions {
			cancel()
		}
		return define(in)
	}
	session := must(openInMemory(ctx, objective, data, strings.Fields("data.standardize=true solver.tol=1e-11 "+settings), cvPaths))
	t.Cleanup(session.Close)
	return ctx, session
}

func TestResumedPathIsTheUnbrokenOne(t *testing.T) {
	out := t.TempDir()
	follow := func(definitions int64, data host.Data, settings string, from *checkpoint.Checkpoint) (*PathResult, error) {
		ctx, session := interruptedAt(t, definitions, data, "path.count=120 "+settings)
		return followPath(ctx, session, host.Env{}, out, from)
	}
	want := must(follow(0, made(2), "", nil))
	first := must(follow(80, made(2), "", nil))
	second := must(follow(115, made(2), "", must(checkpoint.Load(out))))
	if len(first.Points) != 50 || len(second.Points) != 100 || second.Status != solver.Interrupted {
		t.Fatalf("stopped after %d and %d points", len(first.Points), len(second.Points))
	}
	saved := must(checkpoint.Load(out))
	if _, err := follow(0, made(1), "", saved); !host.IsInputError(err) || !strings.Contains(err.Error(), "other content in data.train") {
		t.Errorf("other data gave %v", err)
	}
	if _, err := follow(0, made(2), "path.count=121", saved); !host.IsInputError(err) || !strings.Contains(err.Error(), "path.count 120 (now 121)") {
		t.Errorf("another count gave %v", err)
	}
	got := must(follow(0, made(2), "", saved))
	if got.Status != solver.Converged || len(got.Points) != 120 {
		t.Fatalf("%s with %d points", got.Status, len(got.Points))
	}
	for i, p := range got.Points {
		if i < 50 && (p.Seconds != first.Points[i].Seconds || !reflect.DeepEqual(p.Model(), first.Points[i].Model())) {
			t.Errorf("point %d was %+v, and came back as %+v", i, first.Points[i], p)
		}
		if w := want.Points[i]; !near(float64(p.Objective), float64(w.Objective), 1e-10) || p.Nonzeros != w.Nonzeros {
			t.Errorf("point %d is %+v, want %+v", i, p, w)
		}
	}
	if _, err := checkpoint.Load(out); err == nil {
		t.Error("a finished path kept its checkpoint")
	}
}

func TestResumedCVIsTheUnbrokenOne(t *testing.T) {
	out := t.TempDir()
	validate := func(definitions int64, from *checkpoint.Checkpoint) *CVResult {
		ctx, session := interruptedAt(t, definitions, made(1), "path.count=20 cv.param2=l2 cv.values2=[1,0.1,0.01,0] cv.folds=3 cv.at_once=1")
		return must(crossValidate(ctx, session, host.Env{}, out, from))
	}
	// It stops within a row of the second fold's grid.
	if first := validate(155, nil); first.Fits[solver.Converged] != 80+50 {
		t.Fatalf("stopped after %v", first.Fits)
	}
	// Making all 240 fits again would be interrupted.
	got, want := validate(200, must(checkpoint.Load(out))), validate(0, nil)
	if got.Status != solver.Converged || got.Best.index != want.Best.index || !reflect.DeepEqual(got.Refit.Model.Weights, want.Refit.Model.Weights) {
		t.Fatalf("%s with %+v, want %+v", got.Status, got.Best, want.Best)
	}
	for i, p := range got.Points {
		if !near(float64(p.Score), float64(want.Points[i].Score), 1e-5) {
			t.Errorf("point %d scores %v, want %v", i, p.Score, want.Points[i].Score)
		}
	}
	if _, err := os.Stat(filepath.Join(out, "model.json")); err != nil {
		t.Error(err)
	}
}
