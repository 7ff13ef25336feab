package main

import (
	"math"
	"math/rand/v2"

	"github.com/admmhost/admmhost/internal/kernel"
)

// The variances of a unit's input add up to 1. A class's centre and a row's style lie in the same few hidden
// directions, so that classes can be confused however many units there are. The rest is each unit's own noise.
const (
	hidden                              = 64
	centreShare, styleShare, noiseShare = 0.16, 0.59, 0.25
	// bias leaves about a third of the units active.
	bias = -0.4
	// unitScale makes a feature's root mean square about 1. The paper's mu1 = 1e-4 and mu2 = 1e-5 then leave
	// a sparse model that still tells 1,000 classes apart.
	unitScale = 2
)

// layer makes features as a rectified layer of a network would.
type layer struct {
	shape
	centres, weights []float64 // classes × hidden, and features × hidden
}

func newLayer(s shape) *layer {
	random := rand.New(rand.NewPCG(s.seed, math.MaxUint64))
	normal := func(count int, deviation float64) []float64 {
		v := make([]float64, count)
		for i := range v {
			v[i] = deviation * random.NormFloat64()
		}
		return v
	}
	return &layer{s, normal(s.classes*hidden, math.Sqrt(centreShare)), normal(s.features*hidden, 1/math.Sqrt(hidden))}
}

// draw gives the classes in turn, so that every few rows have them all.
func (l *layer) draw(x []float32, number int) int32 {
	random, class := rand.New(rand.NewPCG(l.seed, uint64(number))), number%l.classes
	var state [hidden]float64
	for k := range state {
		state[k] = l.centres[class*hidden+k] + math.Sqrt(styleShare)*random.NormFloat64()
	}
	var inputs [256]float64
	for first := 0; first < len(x); first += len(inputs) {
		part := inputs[:min(len(inputs), len(x)-first)]
		kernel.RowDots(part, state[:], l.weights[first*hidden:], hidden)
		for j, input := range part {
			x[first+j] = float32(unitScale * max(input+math.Sqrt(noiseShare)*random.NormFloat64()+bias, 0))
		}
	}
	return int32(class)
}
