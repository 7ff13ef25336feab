package cox

import (
	"math"

	"github.com/admmhost/admmhost/internal/kernel"
)

// Periods is an estimate of the Hessian under which sparse columns stay sparse: diag(Expected) - QᵀQ,
// where Q has a row for each of a few periods with about equally many events. It is the Hessian that
// the loss would have if the baseline hazard could change only by one factor a period, and so lies
// between the true one and diag(Expected).
type Periods struct {
	rows    []periodRow
	periods []period
}

type periodRow struct {
	period   int
	expected float64 // its events within that period
	share    float64 // of the risk at the period's start
}

type period struct {
	// Rows that outlive the period have these expected events in it, and this share of the risk at its start.
	expected, share float64
	scale           float64 // 1 over the root of its events
}

// Count is the number of rows in Q.
func (p *Periods) Count() int { return len(p.periods) }

// Divide cuts time into at most count periods, for data with the given number of rows.
func (p *Periods) Divide(l *Likelihood, rows, count int) {
	p.rows, p.periods = kernel.Sized(p.rows, rows), p.periods[:0]
	clear(p.rows)
	each, events := kernel.Sum(l.event)/float64(count), 0.0
	for first, from := 0, 0; from < l.Len(); from = int(l.end[from]) {
		to := int(l.end[from])
		if events += l.term[from] * float64(to-from); events >= each || to == l.Len() {
			p.add(l, first, from, events)
			first, events = to, 0
		}
	}
}

// add makes a period of the blocks from first to last.
func (p *Periods) add(l *Likelihood, first, last int, events float64) {
	inverse, carried := l.inverse[last], l.earlier[last]/l.inverse[last]
	outliving, factor := events, 0.0 // factor takes a risk to its share of the last block's risk set
	for k := first; k < int(l.end[last]); k++ {
		if k == first || l.shift[k] != l.shift[k-1] {
			factor = math.Exp(l.shift[k]-l.shift[last]) * inverse
		}
		share := l.risk[k] * factor
		row := periodRow{len(p.periods), l.expected[k] - share*carried, share}
		p.rows[l.order[k]], outliving = row, outliving-row.expected
	}
	share := l.before[first] * math.Exp(l.shift[first]-l.shift[last]) * inverse
	p.periods = append(p.periods, period{outliving, share, 1 / math.Sqrt(events)})
}

// Apply writes Q times a sparse column. spare is as long as dst.
func (p *Periods) Apply(dst, spare []float64, index []int32, values []float64) {
	clear(dst)
	clear(spare)
	for k, i := range index {
		row := &p.rows[i]
		dst[row.period] += row.expected * values[k]
		spare[row.period] += row.share * values[k]
	}
	mean := 0.0 // over the rows that outlive a period
	for k, period := range p.periods {
		dst[k], mean = period.scale*(dst[k]+period.expected*mean), period.share*mean+spare[k]
	}
}
