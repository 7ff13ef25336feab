package model

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/sdk/loss"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// predict gives what the weights, with no intercept, say of their own training data.
func predict(rowLoss loss.Loss, data table.Memory, weights ...float64) *Prediction {
	rows := must(table.FromMemory(data, nil))
	schema := must(rows.Encode(rowLoss.Traits().Targets, table.Options{})).Schema
	m := &Model{Kind: Linear, Link: Link(rowLoss.Traits().Link), Schema: schema, Rows: schema.Features, Outputs: schema.Outputs(), Weights: weights}
	m.Link, m.Intercept = cmp.Or(m.Link, Identity), make([]float64, m.Outputs)
	return must(m.Predict(rows, 1))
}

func column(values ...float64) *mat.Dense { return mat.NewDense(len(values), 1, values) }

func near(t *testing.T, got []float64, want ...float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestValuesAndTheirMetrics(t *testing.T) {
	p := predict(loss.Squared(), table.Memory{X: column(1, 2, 3, 9), Y: []float64{1, 4, 7, -99}, Weights: []float64{1, 2, 1, 0}}, 2)
	near(t, p.Values, 2, 4, 6, 18)
	near(t, []float64{*p.Metrics.RMSE, *p.Metrics.R2, p.MeanLoss(loss.Squared())}, math.Sqrt(0.5), 1-2.0/18, 0.25)

	p = predict(loss.Poisson(), table.Memory{X: column(0, 1), Y: []float64{2, 2}}, math.Log(3))
	if near(t, p.Values, 1, 3); p.Metrics.R2 != nil {
		t.Errorf("constant targets have the R² %v", *p.Metrics.R2)
	}
}

func TestTwoClasses(t *testing.T) {
	data := table.Memory{X: column(-1, 1, 1, 2), Labels: []string{"no", "no", "yes", "yes"}}
	p := predict(loss.Logistic(), data, math.Log(3))
	near(t, p.Probabilities, 0.25, 0.75, 0.75, 0.9)
	logLoss := -math.Log(0.75*0.25*0.75*0.9) / 4
	near(t, []float64{*p.Metrics.Accuracy, *p.Metrics.AUC, *p.Metrics.LogLoss, p.MeanLoss(loss.Logistic())}, 0.75, 3.5/4, logLoss, logLoss)
	if want := []string{"no", "yes", "yes", "yes"}; !slices.Equal(p.Labels, want) {
		t.Errorf("labels %v, want %v", p.Labels, want)
	}
	if p := predict(loss.SquaredHinge(), data, 1); p.Probabilities != nil || p.Metrics.LogLoss != nil || *p.Metrics.AUC != 3.5/4 {
		t.Errorf("a hinge gave the probabilities %v and %+v", p.Probabilities, p.Metrics)
	}
	// A probability that rounds to 0 must still give the true log loss.
	near(t, []float64{*predict(loss.Logistic(), data, 4000).Metrics.LogLoss}, 1000)
}

func TestSeveralClasses(t *testing.T) {
	data := table.Memory{X: column(1, -1, 1), Labels: []string{"c", "a", "b"}}
	p := predict(loss.Softmax(), data, 0, math.Log(2), math.Log(4))
	near(t, p.Probabilities[:6], 1.0/7, 2.0/7, 4.0/7, 4.0/7, 2.0/7, 1.0/7)
	near(t, []float64{*p.Metrics.Accuracy, *p.Metrics.LogLoss}, 2.0/3, p.MeanLoss(loss.Softmax()))
}

func TestEachRowUsesItsOwnTask(t *testing.T) {
	p := predict(loss.Squared(), table.Memory{X: column(1, 1, 2), Y: []float64{0, 1, 2}, Tasks: []string{"b", "a", "b"}}, 10, 20)
	near(t, p.Values, 20, 10, 40)
}

// The fixture is a model as version 1 of the format saved it. It must never be written again.
const fixture = "testdata/v1"

func TestVersion1StillLoadsAndPredicts(t *testing.T) {
	m := must(Load(fixture))
	rows := must(table.FromMemory(table.Memory{X: mat.NewDense(2, 2, []float64{3, 4, -4, 3})}, &m.Schema))
	p := must(m.Predict(rows, 1))
	near(t, p.Margins, 0.6*2-0.8*0.5+0.25, -0.8*2-0.6*0.5+0.25)
	if !slices.Equal(p.Labels, []string{"yes", "no"}) {
		t.Errorf("labels %v", p.Labels)
	}
	for _, m.X1 = range [][]float64{m.X1, nil} {
		dir := t.TempDir()
		if err := m.Save(dir); err != nil {
			t.Fatal(err)
		}
		if again := must(Load(filepath.Join(dir, headerFile))); !reflect.DeepEqual(again, m) {
			t.Errorf("saved %+v, and loaded %+v", m, again)
		}
	}
}

// This fixture has levels, means and an offset, and must never be written again either.
func TestVersion2StillLoadsAndPredicts(t *testing.T) {
	m := must(Load("testdata/v2"))
	rows := table.Memory{
		X: mat.NewDense(3, 2, []float64{1, 0, math.NaN(), 1, 1, 2}), Levels: map[int][]string{1: {"b", "a", "new"}}, Offsets: []float64{0, 10, 0},
	}
	p := must(m.Predict(must(table.FromMemory(rows, &m.Schema)), 1))
	// The training rows have y = offset + 2x + 1 for a, and 3 more for b. Their mean x is 2.
	if !floats.EqualApprox(p.Values[:2], []float64{6, 15}, 1e-6) || len(p.Notes) != 2 {
		t.Errorf("predicted %v, with the notes %q", p.Values, p.Notes)
	}
	near(t, p.Values[2:], m.Weights[0]+m.Intercept[0])
}

func TestDamagedAndNewerModelsAreRefused(t *testing.T) {
	for _, c := range []struct{ file, old, with, want string }{
		{headerFile, `"format_version": 1`, `"format_version": 3, "rows": "many"`, "format version 3, which is newer"},
		{headerFile, `admmhost model`, `other`, "not an admmhost model"},
		{headerFile, `"outputs": 1`, `"outputs": 0`, "sizes disagree"},
		{headerFile, `0.25`, `null`, "intercept[0] is null"},
		{headerFile, `"number": 3`, `"number": null`, "data.other_columns[0].number is null"},
		{headerFile, `}`, ``, "damaged"},
		{weightsFile, `(2, 1)`, `(9, 1)`, "weights.npy is damaged"},
		{weightsFile, `(2, 1)`, `(1, 1)`, "has 1 rows"},
		{weightsFile, `<f8`, `<i8`, "float64"},
		{weightsFile, `'shape'`, `'shope'`, "weights.npy is damaged"},
		{weightsFile, "\n", " ", "weights.npy is damaged"},
		{dualFile, `NUMPY`, `JUMPY`, "dual.npy is damaged"},
	} {
		dir := t.TempDir()
		for _, name := range FileNames() {
			text := string(must(os.ReadFile(filepath.Join(fixture, name))))
			if name == c.file {
				text = strings.Replace(text, c.old, c.with, 1)
			}
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := Load(dir); !fault.IsInput(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestSavedArraysAreAligned(t *testing.T) {
	dir := t.TempDir()
	m := &Model{Outputs: 10, Weights: make([]float64, 1230)}
	if err := m.Save(dir); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{weightsFile, x1File} {
		if start := slices.Index(must(os.ReadFile(filepath.Join(dir, name))), '\n') + 1; start%64 != 0 {
			t.Errorf("the items of %s start at byte %d", name, start)
		}
	}
}

func TestUndefinedMetricsAreLeftOut(t *testing.T) {
	p := predict(loss.Squared(), table.Memory{X: column(9, 1, 2, 3), Y: []float64{5, 0.1, 0.1, 0.1}, Weights: []float64{0, 1, 1, 1}}, 1)
	if p.Metrics.R2 != nil {
		t.Errorf("targets that are all 0.1 have the R² %v", *p.Metrics.R2)
	}
	p = predict(loss.Logistic(), table.Memory{X: column(3, 2, 1), Y: []float64{1, -1, 1}}, 1)
	p.Margins[1] = math.NaN() // as when two terms overflow
	if p.Complete(); p.Metrics.AUC != nil {
		t.Errorf("a margin of NaN gave the AUC %v", *p.Metrics.AUC)
	}
}
