package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/lowrank"
	"github.com/admmhost/admmhost/sdk/loss"
)

func TestMain(m *testing.M) {
	host.ServeChild(nil)
	m.Run()
}

func generated(t *testing.T, s shape) (x *kernel.Dense32, classes []float64) {
	dir := filepath.Join(t.TempDir(), "data")
	if err := write(dir, s); err != nil {
		t.Fatal(err)
	}
	if write(dir, s) == nil {
		t.Error("an existing folder was written over")
	}
	cfg := config.Default()
	cfg.Objective.Plugin, cfg.Params["mu"] = "lasso", "1"
	cfg.Data.Train, cfg.Data.Labels = dir+"/X.npy", dir+"/y.npy"
	session, err := host.Open(t.Context(), cfg, host.Env{Executable: os.Args[0]}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	table := session.Train.Table
	if !table.Mapped {
		t.Fatal("the matrix is not mapped")
	}
	targets, err := table.Encode(loss.Numbers, cfg.Data)
	if err != nil {
		t.Fatal(err)
	}
	return table.X.(*kernel.Dense32), targets.Y
}

func TestRowsDependOnlyOnTheSeed(t *testing.T) {
	s := shape{rows: 300, features: 4096, classes: 30, rank: 20, used: 0.1}
	long, longClasses := generated(t, s)
	s.rows = 5
	short, shortClasses := generated(t, s)
	s.seed++
	other, _ := generated(t, s)
	if !slices.Equal(short.Data, long.Data[:len(short.Data)]) || !slices.Equal(shortClasses, longClasses[:5]) || slices.Equal(short.Data, other.Data) {
		t.Error("the first rows should follow the seed, whatever the number of rows")
	}
}

func TestClassesFollowASparseTruthOfLowRank(t *testing.T) {
	s := shape{rows: 4000, features: 50, classes: 8, rank: 3, used: 0.2, seed: 1}
	weights := newTruth(s).weights().RawMatrix().Data
	used := len(slices.DeleteFunc(slices.Clone(weights), func(w float64) bool { return w == 0 })) / s.classes
	if rank := lowrank.Rank(weights, s.classes); rank != 3 || used != 10 {
		t.Errorf("the truth has rank %d on %d features, want 3 on 10", rank, used)
	}
	x, classes := generated(t, s)
	odds := mat.NewDense(s.rows, s.classes, nil)
	x.Margins(odds.RawMatrix().Data, weights, s.classes, kernel.RowNumbers(s.rows))
	odds.Apply(func(_, _ int, z float64) float64 { return math.Exp(z) }, odds)
	var expected, seen float64
	for i, class := range classes {
		row := odds.RawRowView(i)
		if expected += slices.Max(row) / kernel.Sum(row); row[int(class)] == slices.Max(row) {
			seen++
		}
	}
	if math.Abs(seen-expected) > 130 || seen < 1500 { // four standard deviations; three times chance
		t.Errorf("%v rows have their likeliest class, and softmax expects %.0f", seen, expected)
	}
}

func TestLayerIsNonNegativeAndClustered(t *testing.T) {
	s := shape{rows: 400, features: 300, classes: 4, layer: true, test: 1}
	x, classes := generated(t, s)
	if slices.Min(x.Data) != 0 {
		t.Errorf("the least feature is %v", slices.Min(x.Data))
	}
	centres, scratch := make([][]float64, s.classes), make([]float64, s.features)
	right := 0
	for i, class := range classes { // the first half gives the centres, and the second is put to the nearest
		_, row := x.Row(i, scratch)
		if c := int(class); i < s.rows/2 {
			centres[c] = kernel.Sized(centres[c], s.features)
			kernel.Axpy(2*float64(s.classes)/float64(s.rows), row, centres[c])
		} else if !slices.ContainsFunc(centres, func(other []float64) bool {
			return floats.Distance(row, other, 2) < floats.Distance(row, centres[c], 2)
		}) {
			right++
		}
	}
	if right < 150 {
		t.Errorf("%d of 200 rows are nearest their own class", right)
	}
}
