package objective_test

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/host/internal/objective"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/plugins"
)

// defineBundled takes a plugin's name and its settings, such as "lasso mu=1".
func defineBundled(t *testing.T, input *objective.Input, command string) (*problem.Problem, error) {
	words, dir := strings.Fields(command), t.TempDir()
	for name, text := range map[string]string{
		"edges": "a d 2\n2 3\n", "factors": "feature,factor\na,3\nb,inf\n", "groups": "feature,group\na,1\nb,1\nc,1\n", "lower": "d,2\n",
		"reference": "site=a,inf\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	bundled, _ := plugins.Find(words[0])
	o, settings := objective.InProcess(context.Background(), bundled), map[string]objective.Setting{}
	for _, word := range words[1:] {
		name, text, _ := strings.Cut(word, "=")
		settings[name] = objective.Setting{Text: text, Dir: dir}
	}
	params, err := o.Resolve(settings)
	if err != nil {
		return nil, err
	}
	return o.Define(context.Background(), input, params)
}

func ofTable() *objective.Input {
	return &objective.Input{
		Rows: 9, Features: 4, Outputs: 1, Columns: func() []string { return []string{"a", "b", "c", "d"} },
		Correlation: func(context.Context) ([]float64, error) {
			return []float64{1, 0, .5, 0, 0, 1, 0, 0, .5, 0, 1, 0, 0, 0, 0, 1}, nil
		},
	}
}

func ofLevels() *objective.Input {
	input := ofTable()
	input.Columns = func() []string { return []string{"site=a", "site=b", "site=c", "d"} }
	input.SourceColumns = func() []string { return []string{"site", "site", "site", "d"} }
	return input
}

func ofSignal() *objective.Input { return &objective.Input{Rows: 4, Outputs: 1} }

func TestPenaltiesAreAsDocumented(t *testing.T) {
	w := []float64{1, -2, 2, 4} // ‖w‖₁ = 9 and ‖w‖ = 5
	for _, test := range []struct {
		input         *objective.Input
		command, loss string
		penalty       float64
	}{
		{ofTable(), "lasso mu=2", "squared", 18},
		{ofTable(), "lasso mu=2 l2=4 loss=logistic", "logistic", 18 + 50},
		{ofTable(), "fusedlasso mu=2 graph=chain", "squared", 18 + 2*9},
		{ofTable(), "fusedlasso mu=0 fusion=10 graph=grid:2x2", "squared", 10 * (3 + 2 + 1 + 6)},
		{ofTable(), "fusedlasso mu=1 fusion=10 graph=edges", "squared", 9 + 10*(2*3+4)},
		{ofTable(), "fusedlasso mu=0 fusion=10 graph=estimate", "squared", 10},
		{ofTable(), "fusedlasso mu=0 fusion=10 graph=estimate alpha=0.6", "squared", 0},
		{ofTable(), "multitask", "softmax", 9e-4 + 5e-5},
		{ofTable(), "lasso mu=2 l2=4 factors=factors unpenalized=[d]", "squared", 3*(2+2) + (4 + 8)},
		{ofTable(), "fusedlasso mu=1 graph=chain unpenalized=[a,b]", "squared", 6 + 9},
		{ofTable(), "multitask mu1=0 mu2=1 factors=factors unpenalized=c", "softmax", 5},
		{ofTable(), "grouplasso mu=1 l1=2 l2=4", "squared", 9 + 18 + 50},
		{ofTable(), "grouplasso mu=2 groups=groups", "squared", 2 * (3*math.Sqrt(3) + 4)},
		{ofTable(), "grouplasso mu=1 groups=groups factors=factors", "squared", math.Sqrt(10)*math.Sqrt(5) + 4},
		{ofLevels(), "grouplasso mu=1", "squared", 3*math.Sqrt(3) + 4},
		{ofLevels(), "lasso mu=1 unpenalized=site", "squared", 4},
		{ofLevels(), "lasso mu=1 unpenalized=site factors=reference", "squared", 4},
		{ofLevels(), "lasso mu=1 unpenalized=site=b", "squared", 7},
		{ofSignal(), "lasso mu=1", "squared", 9},
		{ofSignal(), "fusedlasso mu=0 fusion=1 graph=chain", "squared", 9},
		{ofSignal(), "multitask loss=squared mu1=0 mu2=1", "squared", 5},
	} {
		p, err := defineBundled(t, test.input, test.command)
		if err == nil {
			err = p.Check(4, 1)
		}
		if err != nil {
			t.Fatalf("%s: %v", test.command, err)
		}
		penalty := 0.0
		for _, b := range p.Blocks {
			rows, _ := b.A2.Dims()
			mapped := make([]float64, rows)
			b.A2.Apply(mapped, w, 1)
			penalty += b.H1.Value(mapped, 1)
		}
		if math.Abs(penalty-test.penalty) > 1e-12 || p.Loss.Spec().Name != test.loss || p.Signal != (test.input.Features == 0) {
			t.Errorf("%s: penalty %v, loss %s, signal %v", test.command, penalty, p.Loss.Spec().Name, p.Signal)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for command, want := range map[string]string{
		"lasso":                        "admmhost cv",
		"lasso mu=-1":                  "params.mu must",
		"multitask mu=1":               "did you mean params.mu1",
		"lasso mu=1 unpenalized=[a,e]": `params.unpenalized: no feature or categorical column is named "e"`,
		"lasso mu=1 unpenalized=a,b":   "as in [a,b]",
		"lasso mu=1 unpenalized=b factors=factors":         "leaves it out",
		"lasso mu=1 lower=1 upper=0":                       "no weight lies between",
		"lasso mu=1 lower=lower upper=1":                   "d: no weight lies between",
		"lasso mu=1 lower=nan":                             "a file, a list or a number",
		"fusedlasso mu=1":                                  "needs params.graph",
		"fusedlasso mu=1 graph=grid:3x3":                   "has 9 nodes, but the data have 4",
		"fusedlasso mu=1 graph=grid:4":                     "as in grid:8x8",
		"fusedlasso mu=1 graph=grid:4294967296x4294967296": "but the data have 4",
	} {
		if _, err := defineBundled(t, ofTable(), command); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", command, err, want)
		}
	}
}
