package host_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/plugins/fusedlasso"
	"github.com/admmhost/admmhost/plugins/lasso"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// summarised gives a summary, and its text with single spaces.
func summarised(t *testing.T, o sdk.Objective, data host.Data, settings ...string) (report.Summary, string) {
	t.Helper()
	summary := must(host.Solve(t.Context(), o, data, settings...)).Summary()
	var text strings.Builder
	if err := summary.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	return summary, strings.Join(strings.Fields(text.String()), " ")
}

func TestTheSummaryGivesTheRankOfANuclearNorm(t *testing.T) {
	y := withGaps(12, 8, 0.3)
	var svd mat.SVD
	svd.Factorize(softImpute(y, 12*0.05), mat.SVDNone)
	want := svd.Values(nil)[:svd.Rank(1e-9)]
	s, text := summarised(t, defining(sdk.Denoise(loss.Squared(), prox.Nuclear(0.05))), host.Data{X: y}, "data.matrix=true")
	near := func(got report.Float, want float64) bool { return math.Abs(float64(got)-want) < 0.02 }
	if !slices.EqualFunc(s.SingularValues, want, near) || !strings.Contains(text, "rank 2 of at most 8") || !strings.Contains(text, "a matrix of 12 × 8") {
		t.Errorf("want the singular values %v in: %s", want, text)
	}
}

func TestTheSummaryPlacesKnotsAtUnevenTimesInAnyOrder(t *testing.T) {
	times := []float64{9, 0, 0.5, 2, 2.25, 4, 7, 7.5, 12, 13, 13.5, 20}
	y := make([]float64, len(times))
	for i, time := range times {
		y[i] = math.Abs(time-4) - 2*max(time-12, 0)
	}
	trend := defining(sdk.Denoise(loss.Squared(), prox.L1(1e-3).Of(linop.DiffAt(times, 2))))
	data := host.Data{X: mat.NewDense(len(times), 1, times), Names: []string{"day"}, Y: y}
	if _, text := summarised(t, trend, data); !strings.Contains(text, "knots 3, at day 4, 12, 13 ") { // as Clarabel finds at a gap of 1e-13
		t.Error(text)
	}
	ridge := defining(sdk.Denoise(loss.Squared(), prox.SquaredL2(1).Of(linop.DiffAt(times, 2))))
	if s, text := summarised(t, ridge, data); s.Knots != nil {
		t.Error("a ridge penalty makes no knots: " + text)
	}
}

func TestTheSummaryCountsPieces(t *testing.T) {
	steps := host.Data{Y: []float64{1, 1.1, 0.9, 5, 5.1, 4.9, 5, 1, 1.1}}
	for _, penalty := range []prox.Penalty{prox.TV1D(0.05), prox.L1(0.05).Of(linop.Chain(9)), prox.L1(0.05).Of(linop.Diff(9, 1))} {
		if _, text := summarised(t, defining(sdk.Denoise(loss.Squared(), penalty)), steps); !strings.Contains(text, "pieces 3, with jumps at row 4, 8") {
			t.Error(text)
		}
	}
	twoSpots := mat.NewDense(3, 5, []float64{9, 9, 0, 0, 0, 9, 9, 0, 9, 9, 0, 0, 0, 9, 9})
	_, text := summarised(t, fusedlasso.Objective(), host.Data{X: twoSpots}, "data.matrix=true", "params.graph=grid", "params.mu=0", "params.fusion=0.01")
	if !strings.Contains(text, "pieces 3,") {
		t.Error(text)
	}
}

func TestASignalThatIgnoresItsTableSaysSo(t *testing.T) {
	x, y := regression(20)
	if _, text := summarised(t, defining(sdk.Denoise(loss.Squared(), prox.Nuclear(0.1))), host.Data{X: x, Y: y}); !strings.Contains(text, "3 other columns are unused") {
		t.Error(text)
	}
}

func TestTheSummaryNamesTheLargestWeights(t *testing.T) {
	x, y := regression(50)
	s, text := summarised(t, lasso.Objective(), host.Data{X: x, Y: y, Names: []string{"dose", "age", "noise"}}, "params.mu=0.1")
	want := []report.Weight{{Feature: "dose", Value: report.Float(s.Model.Weights[0])}, {Feature: "age", Value: report.Float(s.Model.Weights[1])}}
	if !slices.Equal(s.Largest, want) || !strings.Contains(text, "largest dose 1.") || !strings.Contains(text, "age -0.") {
		t.Error(text)
	}
}
