package matrix

import "github.com/admmhost/admmhost/internal/kernel"

// Batch takes the products of many columns with a vector for each output. It reads dense columns several at a time,
// and on all the team's threads.
type Batch struct {
	Team    *kernel.Team
	vectors [][]float64
	factors []float64
}

// Dots sets dst[k] to the product of columns[k] with its output's vector.
func (b *Batch) Dots(dst []float64, columns []Column, byOutput [][]float64) {
	for k := 0; k < len(columns); {
		v := byOutput[columns[k].Output]
		run := denseRun(columns[k:], v)
		if run == 0 {
			dst[k] = columns[k].Dot(v)
			k++
			continue
		}
		b.vectors = b.vectors[:0]
		for _, c := range columns[k:][:run] {
			b.vectors = append(b.vectors, c.Value)
		}
		kernel.Dots(b.teamFor(len(b.vectors)*len(v)), dst[k:], v, b.vectors)
		k += run
	}
}

// AddTo adds each column, times its factor, to its output's vector. It does not read those whose factor is 0.
func (b *Batch) AddTo(byOutput [][]float64, columns []Column, factors []float64) {
	for k := 0; k < len(columns); {
		v := byOutput[columns[k].Output]
		run := denseRun(columns[k:], v)
		if run == 0 {
			if factors[k] != 0 {
				columns[k].AddTo(factors[k], v)
			}
			k++
			continue
		}
		b.vectors, b.factors = b.vectors[:0], b.factors[:0]
		for end := k + run; k < end; k++ {
			if factors[k] != 0 {
				b.vectors, b.factors = append(b.vectors, columns[k].Value), append(b.factors, factors[k])
			}
		}
		kernel.AddVectors(b.teamFor(len(b.vectors)*len(v)), v, b.factors, b.vectors)
	}
}

// teamFor is nil where reading so many entries of dense columns would not pay for waking threads.
func (b *Batch) teamFor(entries int) *kernel.Team {
	if entries < ThreadWork {
		return nil
	}
	return b.Team
}

// denseRun counts the first columns that belong to one output and are as long as v. It is 0 for a single one.
func denseRun(columns []Column, v []float64) (run int) {
	for run < len(columns) && columns[run].full(v) && columns[run].Output == columns[0].Output {
		run++
	}
	if run == 1 {
		return 0
	}
	return run
}
