package compare

import (
	"os"
	"path/filepath"
	"testing"
)

// A step scaled by the averaging weight is 0.13 off here.
func TestOptADMMNearsTheOptimumOfTheFusedLassoOnA9a(t *testing.T) {
	const byCVXPY = 0.3305883331285274
	data, _ := filepath.Abs("../../../../../shared/data")
	if _, err := os.Stat(data); err != nil {
		t.Skipf("the shared data are absent: %v", err)
	}
	f := newFolder(t, `
objective.plugin: fusedlasso
params: {loss: logistic, mu: 1e-5}
data: {normalize: rows, intercept: false}
solver: {name: opt-admm, lipschitz: 0.1, sigma: 1e-6, beta: 1e-4, batch: 100, max_passes: 39.9} # the epoch ends at 40
compare: {seeds: 3, ergodic: false}
`)
	f.run("data.train="+filepath.Join(data, "a9a.gz"), "params.graph="+filepath.Join(data, "a9a.edges"))
	for _, run := range f.rows(runsFile) {
		gap := run.number("objective")/byCVXPY - 1
		if t.Logf("%.2g after %.1f passes", gap, run.number("passes")); !(gap > 0 && gap <= 6e-3) || run.number("passes") > 40 {
			t.Error("want at most 6e-3, after 40")
		}
	}
}
