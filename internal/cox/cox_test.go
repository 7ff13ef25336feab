package cox

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/admmhost/admmhost/internal/kernel"
)

// sample has ties, censoring at time 0, and rows of weight 0.
type sample struct {
	random              *rand.Rand
	targets, weights, z []float64
	ties                Ties
}

func newSample(seed uint64, spread float64) sample {
	s := sample{random: rand.New(rand.NewPCG(seed, 1)), ties: Ties(seed % 2)}
	n, times := 2+s.random.IntN(30), 1+s.random.IntN(40)
	for i := range n {
		s.targets = append(s.targets, Target(float64(s.random.IntN(times)), i == 0 || s.random.IntN(3) > 0))
		s.weights = append(s.weights, float64(s.random.IntN(5)+1-min(i, 1))/3)
	}
	s.z = s.vector(spread)
	return s
}

func (s sample) vector(size float64) (v []float64) {
	for range s.targets {
		v = append(v, size*s.random.NormFloat64())
	}
	return v
}

func (s sample) likelihood() (l *Likelihood, value float64, slopes []float64) {
	l, slopes = NewLikelihood(NewRiskSets(s.targets, s.weights, s.ties)), make([]float64, len(s.z))
	return l, l.Evaluate(slopes, s.z), slopes
}

// definition is the loss as a textbook writes it.
func (s sample) definition(z []float64) (value float64) {
	total, present := floats.Sum(s.weights), float64(floats.Count(func(w float64) bool { return w > 0 }, s.weights))
	for i, target := range s.targets {
		if !IsEvent(target) || s.weights[i] == 0 {
			continue
		}
		tied := func(j int) bool { return IsEvent(s.targets[j]) && s.targets[j] == target && s.weights[j] > 0 }
		var count, ahead, weight float64
		for j := range z {
			if j == i {
				ahead = count
			}
			if tied(j) {
				count, weight = count+1, weight+s.weights[j]
			}
		}
		var logs []float64
		for j, w := range s.weights {
			if tied(j) && s.ties == Efron {
				w *= 1 - ahead/count
			}
			if math.Abs(s.targets[j]) >= target && w > 0 {
				logs = append(logs, z[j]+math.Log(w/total*present))
			}
		}
		value += (weight/count*floats.LogSumExp(logs) - s.weights[i]*z[i]) / total
	}
	return value
}

func moved(z []float64, by float64, move []float64) []float64 {
	return floats.AddScaledTo(slices.Clone(z), z, by, move)
}

func times(l *Likelihood, v []float64) []float64 {
	c, product := l.Contrasts(), make([]float64, len(v))
	contrasts := make([]float64, c.Len())
	c.Apply(contrasts, contrasts, v, v)
	floats.Mul(contrasts, c.Curvature)
	c.Transpose(product, contrasts)
	return product
}

func TestDerivativesFollowTheDefinition(t *testing.T) {
	const h = 1e-4
	for seed := range uint64(300) {
		s := newSample(seed, []float64{0.1, 2, 1000}[seed%3])
		l, value, slopes := s.likelihood()
		if want := s.definition(s.z); !(math.Abs(value-want) <= 1e-12*(1+math.Abs(want))) || value < l.Least-1e-12 {
			t.Fatalf("seed %d: the value is %v, not %v, and the least %v", seed, value, want, l.Least)
		}
		v := s.vector(1)
		if want := (s.definition(moved(s.z, h, v)) - s.definition(moved(s.z, -h, v))) / (2 * h); !(math.Abs(floats.Dot(slopes, v)-want) < 1e-7) {
			t.Fatalf("seed %d: the slope is %v, not %v", seed, floats.Dot(slopes, v), want)
		}
		product, behind := times(l, v), slices.Clone(slopes)
		l.Evaluate(slopes, moved(s.z, h, v))
		l.Evaluate(behind, moved(s.z, -h, v))
		if kernel.Combine(slopes, 0.5/h, slopes, -0.5/h, behind); !floats.EqualApprox(product, slopes, 1e-7) {
			t.Fatalf("seed %d: the Hessian's product is %v, not %v", seed, product, slopes)
		}
	}
}

// No margins may beat the bound, and those found by gradient ascent must come near it.
func TestConjugateIsATightUpperBound(t *testing.T) {
	for seed := range uint64(100) {
		s := newSample(seed, []float64{0.5, 6}[seed/2%2])
		l, value, slopes := s.likelihood()
		change := times(l, s.vector(0.02))
		for _, shrink := range []float64{0, 0.5, 0.999, 1} {
			bound, u := l.Conjugate(shrink, s.z, slopes, change), moved(slopes, 1, change)
			floats.Scale(shrink, u)
			other, z, gradient := NewLikelihood(l.RiskSets), slices.Clone(s.z), slices.Clone(u)
			for range 300 {
				other.Evaluate(gradient, z)
				kernel.Combine3(z, 1, z, 2, u, -2, gradient)
			}
			found, first := floats.Dot(u, z)-s.definition(z), floats.Dot(u, s.z)-value
			if !(found <= bound+1e-12) || shrink == 1 && !(bound-first <= 0.001) {
				t.Fatalf("seed %d at %v: the bound is %v, and ascent went from %v to %v", seed, shrink, bound, first, found)
			}
		}
	}
}

func TestPeriodsLieBetweenTheHessianAndItsDiagonalBound(t *testing.T) {
	for seed := range uint64(200) {
		s := newSample(seed, []float64{0.5, 3, 300}[seed%3])
		l, _, _ := s.likelihood()
		v, expected := s.vector(1), make([]float64, len(s.z))
		l.Expected(expected)
		exact, most := floats.Dot(v, times(l, v)), kernel.Dot3(v, expected, v)
		for _, count := range []int{1, 3, 1000} {
			var p Periods
			p.Divide(l, len(v), count)
			q := make([]float64, p.Count())
			p.Apply(q, slices.Clone(q), kernel.RowNumbers(len(v)), v)
			got := most - floats.Dot(q, q)
			if !(got >= exact-1e-12) || count == 1000 && s.ties == Breslow && got > exact+1e-12 {
				t.Fatalf("seed %d, %d periods: the curvature is %v, and the true one %v", seed, count, got, exact)
			}
		}
	}
}

func TestConcordanceCountsEveryPair(t *testing.T) {
	for seed := range uint64(100) {
		s := newSample(seed, 1)
		var ranks []int32
		for range s.targets {
			ranks = append(ranks, s.random.Int32N(int32(len(s.targets))))
		}
		var wins, pairs float64
		for i, first := range s.targets {
			for j, second := range s.targets {
				if weight := s.weights[i] * s.weights[j]; IsEvent(first) && (math.Abs(second) > first || !IsEvent(second) && -second == first) {
					wins, pairs = wins+weight*float64(1+min(max(ranks[i]-ranks[j], -1), 1))/2, pairs+weight
				}
			}
		}
		if got := NewRiskSets(s.targets, s.weights, Efron).Concordance(ranks); math.IsNaN(got) != (pairs == 0) || math.Abs(got-wins/pairs) > 1e-12 {
			t.Fatalf("seed %d: got %v, want %v", seed, got, wins/pairs)
		}
	}
}

func TestFallIsTheDeepestRowInAnyRiskSet(t *testing.T) {
	for seed := range uint64(200) {
		s := newSample(seed, 2)
		l, _, _ := s.likelihood()
		move, want := s.vector(1), 0.0
		for term := 0; term < l.Len(); term++ {
			var total, risk float64
			low := math.Inf(1)
			for k, i := range l.order[:l.end[term]] {
				own := s.weights[i] * math.Exp(s.z[i])
				if k >= int(l.start[term]) {
					own *= l.kept[term]
				}
				total, risk, low = total+own*move[i], risk+own, min(low, move[i])
			}
			if l.event[term] > 0 {
				want = max(want, total/risk-low)
			}
		}
		if got := l.Fall(move); math.Abs(got-want) > 1e-12 {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}
