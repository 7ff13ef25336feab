package experiment

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/admmhost/admmhost/host"
	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/plugins/grouplasso"
	"github.com/admmhost/admmhost/plugins/lasso"
)

func written(t *testing.T, text string) (path string) {
	path = filepath.Join(t.TempDir(), "features.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// withOptions gives the diabetes data in five given folds, and settings for files of factors and bounds.
func withOptions(t *testing.T) (data host.Data, file func(param string) string) {
	data = load(t, diabetes)
	data.Names = strings.Fields("age sex bmi bp s1 s2 s3 s4 s5 s6")
	for i := range data.Y {
		data.Split = append(data.Split, fmt.Sprint(i%5+1))
	}
	path := written(t, "feature,factor,lower,upper\nage,1,-0.5\nsex,1,-10\nbmi,2,-0.5,4\nbp,1,-0.5\ns1,1,-0.5\ns2,0.5,-0.5\ns3,1,-0.5\ns4,1,-0.5\ns5,3,-0.5,30\ns6,inf\n")
	return data, func(param string) string { return "params." + param + "=" + path }
}

func checkNumbers(t *testing.T, what string, got, want []float64, tol float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return near(a, b, tol) }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func scores(r *CVResult) (means, deviations []float64) {
	for _, p := range r.Points {
		means, deviations = append(means, float64(p.Score)), append(deviations, float64(p.StandardError))
	}
	return means, deviations
}

// The values are from cv.glmnet 5.0 with thresh = 1e-16, the same foldid, penalty.factor, lower.limits,
// upper.limits and exclude = 10. It rescales the factors to a mean of 1, so its lambda is 1.05 times mu.
func TestFactorsBoundsAndFoldsAgreeWithGlmnet(t *testing.T) {
	data, file := withOptions(t)
	common := []string{"data.standardize=true", "solver.tol=1e-12", "params.unpenalized=[age,sex]", file("factors")}
	bounded := slices.Concat(common, []string{file("lower"), file("upper")})
	folds := []string{"cv.split=given", "cv.metric=deviance"}

	path := must(Path(t.Context(), lasso.Objective(), data, append(bounded, "path.count=1")...))
	if w := path.Points[0].Model().Weights; !near(path.Points[0].Value, 29.9526179631, 1e-6) || kernel.MaxAbs(w[2:]) != 0 {
		t.Errorf("the path starts at %v with %v", path.Points[0].Value, w)
	}
	means, deviations := scores(must(CV(t.Context(), lasso.Objective(), data, slices.Concat(bounded, folds, []string{"path.values=[20,5,1,0.1]"})...)))
	checkNumbers(t, "scores", means, []float64{4783.5204396, 3320.82161248, 3063.98777046, 3062.38984037}, 1e-6)
	checkNumbers(t, "standard errors", deviations, []float64{269.71466605, 226.796478674, 245.800176196, 250.032012231}, 1e-5)
	w := must(host.Solve(t.Context(), lasso.Objective(), data, append(bounded, "params.mu=1")...)).Model.Weights
	checkNumbers(t, "weights", w, []float64{0.0382647528, -10, 4, 1.3010237094, 0, -0.2638372173, -0.5, 9.7848838575, 30, 0}, 1e-5)
	if w[1] < -10 || w[2] > 4 || w[6] < -0.5 || w[8] > 30 {
		t.Errorf("the weights %v pass their bounds", w)
	}

	// The binomial family on y > 200, with alpha = 0.5 and lambda = 0.021.
	for _, y := range data.Y {
		data.Labels = append(data.Labels, fmt.Sprint(y > 200))
	}
	data.Y = nil
	r := must(CV(t.Context(), lasso.Objective(), data, slices.Concat(common, folds, []string{"params.loss=logistic", "params.l2=0.01", "path.values=[0.01]"})...))
	checkNumbers(t, "the deviance", []float64{float64(r.Best.Score)}, []float64{0.780660556869}, 1e-6)
	checkNumbers(t, "logistic weights", r.Refit.Model.Weights,
		[]float64{0.00201585555, -0.456781006, 0.146496759, 0.04352164, 0, -0.00277190487, -0.0193799464, 0.226038663, 0.846761335, 0}, 1e-4)
}

// timesClass multiplies the row weights by hand.
func timesClass(data host.Data, factors map[string]float64) host.Data {
	data.Weights = slices.Clone(data.Weights)
	for i, label := range data.Labels {
		data.Weights[i] *= factors[label]
	}
	return data
}

func balancing(data host.Data) map[string]float64 {
	factors := map[string]float64{}
	for i, label := range data.Labels {
		factors[label] += data.Weights[i]
	}
	for label, total := range factors {
		factors[label] = 1 / total
	}
	return factors
}

func TestClassWeightsAreRowWeights(t *testing.T) {
	data := labelled(3)
	solve := func(data host.Data, settings ...string) []float64 {
		settings = append(settings, "params.loss=softmax", "params.mu=0.02", "data.standardize=true", "solver.tol=1e-12")
		return must(host.Solve(t.Context(), lasso.Objective(), data, settings...)).Model.Weights
	}
	checkNumbers(t, "balanced", solve(data, "data.class_weights=balanced"), solve(timesClass(data, balancing(data))), 1e-4)
	want := solve(timesClass(data, map[string]float64{"class0": 5, "class1": 1, "class2": 0.5}))
	for _, text := range []string{"{class0: 5, class2: 0.5}", "{class0:5,class2:0.5}", "[class0=5,class2=0.5]"} {
		checkNumbers(t, text, solve(data, "data.class_weights="+text), want, 1e-4)
	}
	for text, want := range map[string]string{"balance": "must be balanced", "{class9: 2}": "no row has", "{class0: 0}": "above 0", "[class0=1,class0=2]": "twice"} {
		_, err := host.Solve(t.Context(), lasso.Objective(), data, "params.loss=softmax", "params.mu=1", "data.class_weights="+text)
		if !host.IsInputError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestEachFoldBalancesItsOwnClasses(t *testing.T) {
	data, settings := splitBy(labelled(2), func(row int) string { return fmt.Sprint(row / 30) }), "params.loss=logistic solver.tol=1e-12 "
	var loss, accuracy float64
	for fold := range 2 {
		train, held := rowsOf(data, func(row int) bool { return row/30 != fold }), rowsOf(data, func(row int) bool { return row/30 == fold })
		m := must(host.Solve(t.Context(), lasso.Objective(), timesClass(train, balancing(train)), strings.Fields(settings+"params.mu=0.05")...)).Model
		share := kernel.Sum(held.Weights) / kernel.Sum(data.Weights)
		loss += share * *must(host.Predict(m, timesClass(held, balancing(train)))).Metrics.LogLoss
		accuracy += share * *must(host.Predict(m, held)).Metrics.Accuracy
	}
	large := enlarged(data)
	large.Split = repeatFirst(data.Split, len(large.Labels)-len(data.Labels))
	for _, data := range []host.Data{data, large} {
		score := func(metric string) float64 {
			return float64(cvOf(t, lasso.Objective(), data, settings+"data.class_weights=balanced cv.split=given path.values=[0.05] cv.metric="+metric).Best.Score)
		}
		checkNumbers(t, "loss and accuracy", []float64{score("loss"), score("accuracy")}, []float64{loss, accuracy}, 1e-5)
	}
}

// No point is below a proven bound, however roughly the bound was found.
func TestBoundsOnTheOptimumHoldWithOptions(t *testing.T) {
	for _, options := range []string{
		"params.unpenalized=[1,3]",
		"params.unpenalized=2 params.lower=0",
		"params.unpenalized=[1,6] params.lower=-0.1 params.upper=0.7 params.l2=0.1",
		"params.lower=0.01",
	} {
		for loss, data := range map[string]host.Data{"squared": made(1), "poisson": made(1), "logistic": labelled(2)} {
			solve := func(tol string) []PathPoint {
				settings := options + " data.standardize=true path.max=0.5 path.count=20 params.loss=" + loss + " solver.tol=" + tol
				return must(Path(t.Context(), lasso.Objective(), data, strings.Fields(settings)...)).Points
			}
			best := solve("1e-12")
			for _, tol := range []string{"1e-1", "1e-3", "1e-6"} {
				for i, p := range solve(tol) {
					if excess := float64(p.Objective-best[i].Objective) / math.Abs(float64(p.Objective)); !p.Bounded || excess > float64(p.Gap)+1e-14 {
						t.Errorf("%s, %s, tol %s, point %d: %s with a gap of %v, but %v above another point", options, loss, tol, i, p.Status, p.Gap, excess)
					}
				}
			}
		}
	}
}

// The optima are from CVXPY with Clarabel, on the standardised columns.
func TestGroupLassoWithOptionsAgreesWithCVXPY(t *testing.T) {
	data, _ := withOptions(t)
	common := []string{
		"params.mu=1", "data.standardize=true", "params.unpenalized=s5",
		"params.groups=" + written(t, "age,a\nsex,a\nbmi,b\nbp,b\ns1,c\ns2,c\ns3,c\ns4,c\n"), "params.factors=" + written(t, "s6,inf\nbp,2\n"),
	}
	for settings, want := range map[string]float64{
		"":                                 1542.6133979,
		"params.lower=0":                   1608.6420863,
		"params.lower=-0.3 params.upper=4": 1848.6581190,
		"params.lower=0.1 params.upper=4":  1940.7036096,
		"params.l1=0.5 params.l2=0.1 params.lower=-0.3 params.upper=4":      1942.0659166,
		"params.loss=huber(30) params.l2=0.1 params.lower=0 params.upper=4": 1236.1589078,
		"params.loss=huber(30) params.l1=0.2 params.upper=0":                1421.9812659,
	} {
		r := must(host.Solve(t.Context(), grouplasso.Objective(), data, slices.Concat(common, strings.Fields(settings))...))
		if r.Status != solver.Converged || !r.Bounded || !near(r.Objective, want, 1e-6) || r.Model.Weights[9] != 0 {
			t.Errorf("%s: %s at %v, want %v; weights %v", settings, r.Status, r.Objective, want, r.Model.Weights)
		}
	}
}

// The two levels of sex add up to a constant, which the partial likelihood cannot see. Only their
// difference counts, so the optimum is that with one of them left out.
func TestCoxTakesAnUnpenalisedCategoricalColumn(t *testing.T) {
	const rows = 20_000
	random, x, data := rand.New(rand.NewPCG(3, 3)), mat.NewDense(rows, 3, nil), host.Data{}
	for i := range rows {
		sex, dose := random.IntN(2), random.NormFloat64()
		x.Set(i, sex, 1)
		x.Set(i, 2, dose)
		data.Y = append(data.Y, random.ExpFloat64()*math.Exp(-float64(sex)-dose/2), 1)
	}
	data.X = x
	path := func(settings ...string) []PathPoint {
		settings = append(settings, "params.loss=cox", "data.standardize=true", "path.count=8")
		return must(Path(t.Context(), lasso.Objective(), data, settings...)).Points
	}
	reference := path("params.factors=" + written(t, "1,inf\n2,0\n"))
	for i, p := range path("params.unpenalized=[1,2]") {
		if p.Status != solver.Converged || !near(float64(p.Objective), float64(reference[i].Objective), 1e-6) {
			t.Errorf("point %d: %s at %v, want %v", i, p.Status, p.Objective, reference[i].Objective)
		}
	}
}
