package matrix

import "github.com/admmhost/admmhost/internal/kernel"

// Panels multiplies the held columns of some features with all outputs at once.
type Panels struct {
	c        *Columns
	features []int32
}

// Panels is nil unless the columns are dense, there are several outputs, and the set has the same features in each.
// It lists them output by output.
func (c *Columns) Panels(set []int32) *Panels {
	const leastOutputs = 5 // that fill most of a vector register
	width := c.d.Width
	if c.d.Sparse || c.d.IsSignal() || width < leastOutputs || len(set)%width != 0 {
		return nil
	}
	features := make([]int32, len(set)/width)
	for k := range features {
		features[k] = set[k] / int32(width)
	}
	for output := range width {
		for k, entry := range set[output*len(features):][:len(features)] {
			if entry != features[k]*int32(width)+int32(output) {
				return nil
			}
		}
	}
	return &Panels{c, features}
}

// each gives the threads some features at a time, with their columns side by side and room for their weights.
func (p *Panels) each(total []float64, visit func(total []float64, features []int32, panel, weights []float64)) {
	const size = 48
	d := p.c.d
	d.Divide(len(p.features), total, func(w *Worker, total []float64, from, to int) {
		w.Spare, w.Other = kernel.Sized(w.Spare, size*d.Held), kernel.Sized(w.Other, size*d.Width)
		for ; from < to; from += size {
			features := p.features[from:min(from+size, to)]
			for k, j := range features {
				copy(w.Spare[k*d.Held:], p.c.Of(j*int32(d.Width)).Value)
			}
			visit(total, features, w.Spare, w.Other)
		}
	})
}

// Margins writes every row's at x, which is 0 in the other features.
func (p *Panels) Margins(z, x []float64) {
	rows, width := p.c.d.Held, p.c.d.Width
	p.each(z, func(z []float64, features []int32, panel, weights []float64) {
		for k, j := range features {
			copy(weights[k*width:], x[int(j)*width:][:width])
		}
		kernel.Gemm(true, false, rows, width, len(features), 1, panel, rows, weights, width, 1, z, width)
	})
}

// Gradient writes the features' entries of the sum of the rows, each times its slopes.
func (p *Panels) Gradient(gradient, slopes []float64) {
	rows, width := p.c.d.Held, p.c.d.Width
	p.each(nil, func(_ []float64, features []int32, panel, sums []float64) {
		kernel.Gemm(false, false, len(features), width, rows, 1, panel, rows, slopes, width, 0, sums, width)
		for k, j := range features {
			copy(gradient[int(j)*width:][:width], sums[k*width:])
		}
	})
}
