package solver

import (
	"math"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/host/solver/internal/engine"
	"github.com/admmhost/admmhost/host/solver/internal/pursuit"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// These tests run the engines of large problems on small ones, whose optima are CVXPY's, by Clarabel.

const waveRows, waveFeatures, waveClasses = 600, 12, 3

// waves has three classes, each of which raises one row of a 3 × 4 grid of features.
func waves() (data Data, edges linop.Operator) {
	x := &kernel.Dense{Rows: waveRows, Cols: waveFeatures}
	for i := range waveRows {
		class := i * 7 % 11 % waveClasses
		data.Class = append(data.Class, int32(class))
		for j := range waveFeatures {
			value := math.Sin(float64((i+1)*(j+2))*0.37+float64(i*i)*0.01) + 0.5
			if j/4 == class {
				value += 0.4
			}
			x.Data = append(x.Data, value)
		}
	}
	var rows []float64
	for _, step := range []int{1, 4} {
		for a := 0; a+step < waveFeatures; a++ {
			if k, row := len(rows)/waveFeatures, make([]float64, waveFeatures); step == 4 || a%4 != 3 {
				row[a] = float64((1 - k%2*2) * (1 + k%3))
				row[a+step] = -row[a]
				rows = append(rows, row...)
			}
		}
	}
	data.X, data.Outputs = x, waveClasses
	return data, linop.Dense(len(rows)/waveFeatures, waveFeatures, rows)
}

func onWaves(l loss.Loss, penalties ...prox.Penalty) *problem.Problem {
	p := &problem.Problem{Loss: l}
	for _, h := range penalties {
		if h.Operator == nil {
			h.Operator = linop.Identity(waveFeatures)
		}
		rows, _ := h.Operator.Dims()
		p.Blocks = append(p.Blocks, problem.Block{H1: h.Function, A1: linop.Scaled(-1, linop.Identity(rows)), A2: h.Operator})
	}
	return p
}

func checkProof(t *testing.T, name string, status Status, at Progress, optimum, tol float64) {
	t.Helper()
	const reference = 1e-9 // the optimum's own error
	if excess := at.Objective/optimum - 1; status != Converged || !at.Bounded || at.Gap > tol || excess > at.Gap+reference || excess < -reference {
		t.Errorf("%s: %s with a gap of %g (proven %v), and %g above the optimum", name, status, at.Gap, at.Bounded, excess)
	}
}

func TestCutPursuit(t *testing.T) {
	classes, edges := waves()
	tv, numbers, signs := prox.L1(0.004).Of(edges), classes, Data{X: classes.X, Outputs: 1, Intercept: true}
	numbers.Y, numbers.Class, classes.Intercept = classes.FirstTargets(waveRows), nil, true
	for i := range waveRows {
		signs.Y = append(signs.Y, 2*numbers.Y[i*waveClasses]-1)
	}
	for name, c := range map[string]struct {
		p       *problem.Problem
		data    Data
		optimum float64
	}{
		"softmax":  {onWaves(loss.Softmax(), tv, prox.L1(0.01)), classes, 0.8868650901667092},
		"ridge":    {onWaves(loss.Squared(), tv, prox.ElasticNet(0, 0.1)), numbers, 0.2808613978171066},
		"logistic": {onWaves(loss.Logistic(), tv), signs, 0.5217314678301826},
	} {
		var saved *Checkpoint
		run := func(from *Checkpoint) *driver {
			s := New(c.data, Options{Threads: 1})
			defer s.Close()
			r := &engine.Run{Instance: s.bind(c.p), Tol: 1e-8, Stopped: func() bool { return false }}
			d := &driver{Run: r, stopper: &stopper{ctx: t.Context()}, engine: pursuit.New(r, r.NewIterate()), best: engine.Verdict{Point: r.NewIterate()}, watch: watchdog{Run: r}}
			d.resumed = from != nil && d.restore(from)
			d.observe = func(at Progress) {
				if at.Epoch == 1 && at.Checkpoint != nil {
					saved = at.Checkpoint()
				}
			}
			status := d.drive()
			checkProof(t, name, status, d.progress(&d.best), c.optimum, r.Tol)
			if method, _ := d.engine.Describe(); method != "cut-pursuit" {
				t.Errorf("%s: ended by %s", name, method)
			}
			return d
		}
		if whole := run(nil); saved == nil || !slices.Equal(whole.best.Point.X2, run(saved).best.Point.X2) {
			t.Errorf("%s: the resumed run differs", name)
		}
	}
}

// Repeating the rows keeps the optimum, and makes a table of the margins too large for Newton's method to keep.
func TestNewtonFindsManyMarginsAgain(t *testing.T) {
	const repeats = 600
	data, _ := waves()
	data.X = &kernel.Dense{Rows: repeats * waveRows, Cols: waveFeatures, Data: slices.Repeat(data.X.(*kernel.Dense).Data, repeats)}
	data.Class, data.Intercept = slices.Repeat(data.Class, repeats), true
	s := New(data, Options{Tol: 1e-6})
	defer s.Close()
	result, err := s.Solve(t.Context(), onWaves(loss.Softmax(), prox.L1(0.005), prox.Nuclear(0.03)), nil)
	if err != nil || result.Method != "newton" {
		t.Fatal(result.Method, err)
	}
	checkProof(t, "softmax", result.Status, result.Progress, 0.8539562366407054, 1e-6)
}

func TestSoftmaxIsProvenWithNoRoomForItsMargins(t *testing.T) {
	data, _ := waves()
	for intercept, optimum := range map[bool]float64{false: 0.8592009255067259, true: 0.8539562366407054} {
		data.Intercept = intercept
		s := New(data, Options{Tol: 1e-6, MemoryLimit: 16 * waveRows * waveClasses})
		result, err := s.Solve(t.Context(), onWaves(loss.Softmax(), prox.L1(0.005), prox.Nuclear(0.03)), nil)
		if s.Close(); err != nil || result.Method != "adaptive-sadmm" {
			t.Fatal(result.Method, err)
		}
		checkProof(t, "softmax", result.Status, result.Progress, optimum, 1e-6)
	}
}
