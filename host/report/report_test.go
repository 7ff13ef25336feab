package report

import (
	"math"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/host/model"
	"github.com/admmhost/admmhost/host/solver"
)

func TestTextCannotBecomeAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+A1": "'+A1", "-2+3": "'-2+3", "@SUM(1)": "'@SUM(1)", " =1": "' =1", "\t1": "'\t1", "-inf": "'-inf",
		"a;=1": "a;'=1", "a\t=1": "a\t'=1", "=1; +2;@b": "'=1;' +2;'@b", `a;"=1"`: `a;'"=1"`, "a\n-b\r=c": "a\n'-b\r'=c", "a;b;": "a;b;",
		"-1": "-1", "+1": "+1", "-1e-3": "-1e-3", "a=b": "a=b", "": "",
	} {
		if got := inert(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestCSVKeepsEveryBit(t *testing.T) {
	var out strings.Builder
	table := NewCSV(&out, "=a", "b,c")
	table.Number(math.Nextafter(0.3, 1), 1234567, math.Inf(1), -1e-300)
	table.EndRow()
	if err := table.Close(); err != nil || out.String() != "'=a,\"b,c\"\n0.30000000000000004,1234567,,-1e-300\n" {
		t.Errorf("wrote %q, %v", out.String(), err)
	}
}

func TestJSONHasNoNaN(t *testing.T) {
	var out strings.Builder
	s := Summary{Objective: Float(math.NaN()), Violation: Float(math.Inf(1)), Intercept: []Float{Float(math.Inf(-1)), 1}}
	s.SetGap(math.Inf(1), true)
	err := JSON(&out, s)
	if text := out.String(); err != nil || !strings.Contains(text, `"objective":null,"intercept":[null,1],"violation":null`) {
		t.Errorf("wrote %s, %v", text, err)
	}
}

func TestLongTraceIsThinnedEvenly(t *testing.T) {
	const last = 3*maxTrace + 2
	var trace Trace
	for epoch := range last + 1 {
		trace.Add(solver.Progress{Epoch: epoch})
	}
	n := len(trace.Epochs)
	if n > maxTrace || trace.Epochs[n-1].Epoch != last {
		t.Fatalf("%d epochs, ending with %+v", n, trace.Epochs[n-1])
	}
	for i, e := range trace.Epochs[:n-1] {
		if e.Epoch != 4*i {
			t.Fatalf("row %d is epoch %d", i, e.Epoch)
		}
	}
}

func TestQuickWorkPrintsOnlyItsLastLine(t *testing.T) {
	var out strings.Builder
	meter := NewMeter(&out)
	meter.Waiting("reading")
	observe := meter.Solving(solver.Options{Tol: 1e-6})
	for pass := range 100 {
		observe(solver.Progress{Passes: float64(pass), Seconds: 0.5, Objective: 2, Gap: 1e-3})
	}
	meter.Close()
	if !strings.HasSuffix(out.String(), "500 ms  pass 99  objective 2  gap 1.0e-03\n") || strings.Count(out.String(), "\n") > 2 {
		t.Errorf("printed %q", out.String())
	}
}

func TestFractionDone(t *testing.T) {
	options := solver.Options{Tol: 1e-6, MaxPasses: 100}
	for _, c := range []struct{ gap, passes, want float64 }{{1e-3, 10, 0.5}, {math.Inf(1), 10, 0.1}, {0, 1, 1}, {math.NaN(), 0, 0}} {
		if got := fractionDone(solver.Progress{Gap: c.gap, Passes: c.passes}, options); !(math.Abs(got-c.want) < 1e-12) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestSummaryOfAFailureClaimsNoGap(t *testing.T) {
	for _, c := range []struct {
		summary Summary
		want    string
	}{
		{Summary{Status: solver.Infeasible, Objective: 2, GapBound: new(Float(1e14))}, "objective  2\n"},
		{Summary{Status: solver.Diverged, Objective: Float(math.Inf(1))}, "rescale the data"},
		{Summary{Status: solver.Diverged, Objective: 2}, "solver.lipschitz"},
	} {
		var out strings.Builder
		c.summary.Model = &model.Model{Kind: model.Sum}
		if err := c.summary.WriteText(&out); err != nil || !strings.Contains(out.String(), c.want) {
			t.Errorf("wrote %s, %v; want %q", out.String(), err, c.want)
		}
	}
}

func TestCSVHasNoBlankLine(t *testing.T) {
	var out strings.Builder
	table := NewCSV(&out, "prediction")
	table.Number(math.Inf(1))
	table.EndRow()
	if err := table.Close(); err != nil || out.String() != "prediction\nNaN\n" {
		t.Errorf("wrote %q, %v", out.String(), err)
	}
}

func TestAGraphWithoutEdgesIsNoEmptyFile(t *testing.T) {
	var out strings.Builder
	if err := Edges(&out, nil); err != nil || !strings.HasPrefix(out.String(), "#") {
		t.Errorf("wrote %q, %v", out.String(), err)
	}
}
