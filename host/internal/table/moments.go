package table

import (
	"context"
	"math"

	"github.com/admmhost/admmhost/internal/moments"

	"github.com/admmhost/admmhost/host/internal/memory"
	"github.com/admmhost/admmhost/internal/kernel"
)

// eachRow visits the rows that have weight.
func (t *Table) eachRow(visit func(weight float64, index []int32, values []float64)) {
	_, sparse := t.X.(*kernel.CSR)
	var scratch []float64
	var every []int32
	if !sparse {
		scratch, every = make([]float64, t.Schema.Features), kernel.RowNumbers(t.Schema.Features)
	}
	for i := range t.Rows {
		if weight := t.weight(i); weight > 0 {
			index, values := t.X.Row(i, scratch)
			if !sparse {
				index = every
			}
			visit(weight, index, values)
		}
	}
}

func (t *Table) weight(row int) float64 {
	if t.Weights == nil {
		return 1
	}
	return t.Weights[row]
}

func (t *Table) sumOverShares(values ...[]float64) {
	if t.share.Sum != nil {
		for _, v := range values {
			t.share.Sum(v)
		}
	}
}

// Moments returns the columns' weighted means and variances over all shares, with divisor n. The
// variance of a column that is constant up to rounding is 0.
func (t *Table) Moments(threads int) (mean, variance []float64) {
	rows := t.rowsOn(threads)
	defer rows.Team.Close()
	return rows.Columns()
}

// Quantize is Moments with a quantized copy, for a matrix that is held whole and is worth one.
func Quantize(t *Table, threads int) (mean, variance []float64, copied *kernel.Quantized) {
	rows := t.rowsOn(threads)
	defer rows.Team.Close()
	return rows.Quantize()
}

func (t *Table) rowsOn(threads int) moments.Rows {
	const threadEntries = 1 << 20 // that pay for starting a thread
	team := kernel.NewTeam(min(threads, t.X.Stored()/threadEntries))
	return moments.Rows{Team: team, X: t.X, Weights: t.Weights, Sum: t.share.Sum, Rank: t.share.Rank, Ranks: t.share.Ranks}
}

// Scale returns the multipliers that give columns of those variances a variance of 1, and 1 for a
// constant column.
func Scale(variance []float64) []float64 {
	scale := make([]float64, len(variance))
	for j, v := range variance {
		if scale[j] = 1; v > 0 && v <= math.MaxFloat64 {
			scale[j] = 1 / math.Sqrt(v)
		}
	}
	return scale
}

// Correlation returns the weighted correlations of the columns as they are now, features by
// features. The diagonal is 1, and a constant column is 0 off it.
func (t *Table) Correlation(ctx context.Context) ([]float64, error) {
	p := t.Schema.Features
	if t.X == nil {
		return nil, nil
	}
	if err := memory.CheckFits(t.Name, "the correlation matrix", 8*p*p); err != nil {
		return nil, err
	}
	if x, byColumns := t.X.(*kernel.CSC); byColumns {
		copied := *t
		copied.X = byRows(x)
		return copied.Correlation(ctx)
	}
	means, variance := t.Moments(1)
	scale, total := Scale(variance), []float64{0}
	t.eachRow(func(w float64, _ []int32, _ []float64) { total[0] += w })
	c := make([]float64, p*p)
	// Sparse products are centred afterwards, which loses the digits of a column that lies far from 0.
	_, sparse := t.X.(*kernel.CSR)
	for j, mean := range means {
		sparse = sparse && (variance[j] == 0 || math.Abs(mean)*scale[j] < 1e3)
	}
	if sparse {
		t.eachRow(func(w float64, index []int32, values []float64) {
			if ctx.Err() == nil {
				kernel.SparseOuter(c, p, index, values, w)
			}
		})
	} else {
		t.centredProducts(ctx, c, means)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	t.sumOverShares(c, total)
	for i := range p {
		c[i*p+i] = 1
		for j := i + 1; j < p; j++ {
			covariance := c[i*p+j] / total[0]
			if sparse {
				covariance -= means[i] * means[j]
			}
			if c[i*p+j] = 0; variance[i] > 0 && variance[j] > 0 {
				c[i*p+j] = max(-1, min(1, covariance*scale[i]*scale[j]))
			}
		}
	}
	kernel.Mirror(c, p)
	return c, nil
}

func (t *Table) centredProducts(ctx context.Context, products, mean []float64) {
	const panelRows = 128
	p := len(mean)
	panel, rows := make([]float64, panelRows*p), 0
	t.eachRow(func(w float64, index []int32, values []float64) {
		if ctx.Err() != nil {
			return
		}
		row, root := panel[rows*p:][:p], math.Sqrt(w)
		kernel.Scale(row, -root, mean)
		for k, j := range index {
			row[j] = root * (values[k] - mean[j])
		}
		if rows++; rows == panelRows {
			kernel.Gram(products, p, panel, rows)
			rows = 0
		}
	})
	if rows > 0 {
		kernel.Gram(products, p, panel[:rows*p], rows)
	}
}
