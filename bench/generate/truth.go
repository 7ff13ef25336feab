package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	correlation = 0.5 // between neighbouring features
	spread      = 3   // about the standard deviation of a margin
)

type shape struct {
	rows, features, classes, rank int
	test                          int
	layer                         bool
	used                          float64
	seed                          uint64
}

// truth is the weights left·rightᵀ, where left has a row for each feature in the support.
type truth struct {
	shape
	support     []int
	left, right *mat.Dense
}

func newTruth(s shape) *truth {
	random := rand.New(rand.NewPCG(s.seed, math.MaxUint64))
	support := random.Perm(s.features)[:int(math.Ceil(s.used*float64(s.features)))]
	s.rank = min(s.rank, s.classes-1, len(support))
	normal := func(rows int) *mat.Dense {
		m := mat.NewDense(rows, s.rank, nil)
		m.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, m)
		return m
	}
	t := &truth{shape: s, support: support, left: normal(len(support)), right: normal(s.classes)}
	for k := range s.rank { // what all classes share has no effect
		column := mat.Col(nil, k, t.right)
		floats.AddConst(-floats.Sum(column)/float64(s.classes), column)
		t.right.SetCol(k, column)
	}
	t.left.Scale(spread*math.Sqrt(float64(s.features*s.classes))/mat.Norm(t.weights(), 2), t.left)
	return t
}

func (t *truth) weights() *mat.Dense {
	var used mat.Dense
	used.Mul(t.left, t.right.T())
	weights := mat.NewDense(t.features, t.classes, nil)
	for i, j := range t.support {
		weights.SetRow(j, used.RawRowView(i))
	}
	return weights
}

// draw fills x with the row of that number, whose length is about 1, and draws its class by softmax.
func (t *truth) draw(x []float32, number int) int32 {
	random := rand.New(rand.NewPCG(t.seed, uint64(number)))
	size := 1 / math.Sqrt(float64(t.features))
	value, fresh := size*random.NormFloat64(), size*math.Sqrt(1-correlation*correlation)
	for j := range x {
		value = correlation*value + fresh*random.NormFloat64()
		x[j] = float32(value)
	}
	factors, odds := make([]float64, t.rank), make([]float64, t.classes)
	for i, j := range t.support {
		floats.AddScaled(factors, float64(x[j]), t.left.RawRowView(i))
	}
	for c := range odds {
		odds[c] = math.Exp(floats.Dot(factors, t.right.RawRowView(c)))
	}
	floats.CumSum(odds, odds)
	class, _ := slices.BinarySearch(odds, random.Float64()*odds[t.classes-1])
	return int32(class)
}
