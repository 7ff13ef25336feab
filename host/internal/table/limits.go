package table

import (
	"math"
)

// The limits on a data set's shape. Those on a file's bytes are in package stream.
const (
	MaxFeatures = 1 << 28
	MaxClasses  = 100_000
	MaxLevels   = 1 << 20
	maxRows     = math.MaxInt32
)
