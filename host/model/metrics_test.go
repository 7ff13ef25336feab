package model

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/sdk/loss"
)

func TestAUCIsTheShareOfPairsInOrder(t *testing.T) {
	const rows = 500
	random := rand.New(rand.NewPCG(1, 1))
	tying := []float64{math.Inf(-1), -2, math.Copysign(0, -1), 0, 1, math.Nextafter(1, 2), math.Inf(1)}
	p := &Prediction{Model: &Model{}, Rows: rows, Width: 1, Targets: &table.Targets{}}
	p.Model.Schema.Encoding.Classes = []string{"no", "yes"}
	for i := range rows {
		margin := random.NormFloat64()
		if i%2 == 0 {
			margin = tying[random.IntN(len(tying))]
		}
		p.Margins, p.RowWeights = append(p.Margins, margin), append(p.RowWeights, float64(random.IntN(4)))
		p.Targets.Class = append(p.Targets.Class, random.Int32N(2))
	}
	var wins, pairs float64
	for k := range rows * rows {
		if i, j := k/rows, k%rows; p.Targets.Class[i] > p.Targets.Class[j] {
			weight := p.RowWeights[i] * p.RowWeights[j]
			if pairs += weight; p.Margins[i] > p.Margins[j] {
				wins += weight
			} else if p.Margins[i] == p.Margins[j] {
				wins += weight / 2
			}
		}
	}
	near(t, []float64{p.AUC()}, wins/pairs)
}

func TestLeastLossIsThatOfAPerfectFit(t *testing.T) {
	p := &Prediction{Rows: 3, Width: 1, Targets: &table.Targets{Y: []float64{0, 3, 500}}, RowWeights: []float64{1, 2, 1}}
	counts := (2*(3-3*math.Log(3)) + 500 - 500*math.Log(500)) / 4
	for text, want := range map[string]float64{
		"poisson": counts, "exp(z) - y*z": counts, "squared": 0, "hypot(1, z - y)": 1,
		"y*exp(-z) + z": (2*(1+math.Log(3)) + 1 + math.Log(500)) / 4, // at y = 0 it has no least value
	} {
		if got := p.LeastLoss(loss.Named(text)); math.Abs(got-want) > 1e-9 {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func TestF1AndPinball(t *testing.T) {
	p := &Prediction{Model: &Model{Link: Identity, Quantile: 0.9}, Rows: 4, Width: 1, Margins: []float64{1, 1, -1, -1}, RowWeights: []float64{3, 1, 2, 5}}
	p.Targets = &table.Targets{Y: []float64{1, -1, 1, -1}, Class: []int32{1, 0, 1, 0}}
	near(t, []float64{*p.Measure().Pinball}, (0.1*2+2*0.9*2)/11)
	p.Model.Schema.Encoding.Classes = []string{"no", "yes"}
	near(t, []float64{*p.Measure().F1}, 2*3.0/(2*3+1+2))

	p.Model.Schema.Encoding = Encoding{Classes: []string{"a", "b", "c", "absent"}, OneHot: true}
	p.Width, p.RowWeights, p.Margins = 4, nil, []float64{1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0}
	p.Targets.Class = []int32{0, 0, 1, 2}
	near(t, []float64{p.F1()}, (1+2.0/3+0)/3)
}
