package lowrank

import (
	"math"
	"sync"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
)

const (
	// trusted is how far below the greatest a singular value can lie and still come out of a Gram
	// matrix with an error near the greatest's rounding.
	trusted = 1e-2
	// trustedToThreshold is the same for thresholding, which is content with errors of 1e-12.
	trustedToThreshold = 1e-4
	// trustedToSum is the same for a sum, to which the least values add little.
	trustedToSum = 1e-3
	// panelRows is how many rows are rebuilt at a time, so that they stay in cache.
	panelRows = 512
)

// decomposition holds the singular values and right vectors of the tall matrix that is left of x
// without its zero rows and columns, transposed if need be.
type decomposition struct {
	tall       []float64 // long × short, and x itself where nothing is left out
	long       int
	short      int
	sigma      []float64 // rising
	vectors    []float64 // short × short, a vector a row
	rows, cols []int     // the places in x of what is kept
	stride     int       // the columns of x
	wide       bool      // tall holds the transpose
	unit       float64   // tall is x over this power of two, so that squares stay in range
	store      *scratch.Vector

	team *kernel.Team
}

var decompositions = sync.Pool{New: func() any { return new(decomposition) }}

// decompose resolves the singular values that matter to a threshold t: all of them if t is 0.
func decompose(x []float64, cols int, t float64) *decomposition {
	d := gathered(nil, x, cols)
	d.resolve(t)
	return d
}

// gathered gives the work to the team, if there is enough of it.
func gathered(team *kernel.Team, x []float64, cols int) *decomposition {
	d := decompositions.Get().(*decomposition)
	if d.findSupport(x, cols); d.long*d.short*d.short >= sharedWork {
		d.team = team
	}
	d.gather(x)
	return d
}

func (d *decomposition) resolve(t float64) {
	if d.short == 0 {
		return
	}
	if d.gram(); !eigen(d.team, d.sigma, d.vectors) {
		for k := range d.sigma {
			d.sigma[k] = math.NaN()
		}
		return
	}
	d.refine(t / d.unit)
	kernel.Scale(d.sigma, d.unit, d.sigma)
}

func (d *decomposition) release() {
	d.store.Release()
	d.tall, d.team = nil, nil
	decompositions.Put(d)
}

// gram writes the upper triangle of tallᵀ·tall in vectors.
func (d *decomposition) gram() {
	if d.team.Size() > 1 {
		d.sumOverRows(func(sum []float64, from, to int) { kernel.Gram(sum, d.short, d.tall[from*d.short:], to-from) })
		return
	}
	clear(d.vectors)
	kernel.Gram(d.vectors, d.short, d.tall, d.long)
}

// sumOverRows sets vectors to the sum of what each thread adds for its rows.
func (d *decomposition) sumOverRows(add func(sum []float64, from, to int)) {
	threads, size := d.team.Size(), len(d.vectors)
	others := scratch.Get((threads - 1) * size)
	defer others.Release()
	d.team.Run(func(id int) {
		sum := d.vectors
		if id > 0 {
			sum = others.Data[(id-1)*size:][:size]
		}
		clear(sum)
		add(sum, d.long*id/threads, d.long*(id+1)/threads)
	})
	for id := 1; id < threads; id++ {
		kernel.Axpy(1, others.Data[(id-1)*size:][:size], d.vectors)
	}
}

// eigen replaces a Gram matrix by its eigenvectors, and finds the singular values.
func eigen(team *kernel.Team, sigma, gram []float64) bool {
	return kernel.SymEigShared(team, sigma, gram, len(sigma)) && roots(sigma)
}

// roots turns eigenvalues into singular values, and reports whether they are finite.
func roots(sigma []float64) bool {
	for k, square := range sigma {
		sigma[k] = math.Sqrt(max(square, 0))
	}
	return kernel.Sum(sigma) <= math.MaxFloat64
}

// exceeds reports whether all of a Gram matrix's eigenvalues are above a floor. It reads the upper triangle.
func exceeds(gram []float64, n int, floor float64) bool {
	lowered := scratch.Copy(gram)
	defer lowered.Release()
	for i := range n {
		lowered.Data[i*(n+1)] -= floor
	}
	return kernel.Cholesky(lowered.Data, n, nil)
}

// valuesOnly is resolve without the vectors, which it finds only if small values must be refined with them.
func (d *decomposition) valuesOnly() {
	if d.short >= leastShort {
		d.gram()
		if kernel.SymEigValues(d.team, d.sigma, d.vectors, d.short) && roots(d.sigma) && d.sigma[0] >= trustedToSum*d.sigma[d.short-1] {
			kernel.Scale(d.sigma, d.unit, d.sigma)
			return
		}
	}
	d.resolve(0)
}

// clearlyFull reports whether the first rows alone have full rank, by a wide margin.
func (d *decomposition) clearlyFull() bool {
	const margin = 1e-10 // of the squared norm
	n, norm := d.short, kernel.Norm(d.tall)
	clear(d.vectors)
	kernel.Gram(d.vectors, n, d.tall, min(d.long, n+n/4))
	return exceeds(d.vectors, n, margin*norm*norm)
}

// refine wins back the small singular values that squaring lost: it takes the matrix onto their
// vectors, where they are the large ones, and decomposes that.
func (d *decomposition) refine(t float64) {
	n, greatest := d.short, d.sigma[d.short-1]
	for m := n; ; {
		top := d.sigma[m-1]
		if t >= trustedToThreshold*top || !(top > 1e-14*greatest) {
			return
		}
		for m > 0 && d.sigma[m-1] >= trusted*top {
			m--
		}
		if m == 0 {
			return
		}
		work := scratch.Get(m * (d.long + m + n))
		part, turn, old := work.Data[:d.long*m], work.Data[d.long*m:][:m*m], work.Data[m*(d.long+m):]
		copy(old, d.vectors)
		kernel.Gemm(false, true, d.long, m, n, 1, d.tall, n, old, n, 0, part, m)
		clear(turn)
		kernel.Gram(turn, m, part, d.long)
		eigen(d.team, d.sigma[:m], turn)
		kernel.Gemm(false, false, m, n, m, 1, turn, m, old, n, 0, d.vectors, n)
		work.Release()
	}
}

// above counts the singular values that exceed t, or are NaN.
func (d *decomposition) above(t float64) (count int) {
	for count < d.short && !(d.sigma[d.short-1-count] <= t) {
		count++
	}
	return count
}

// rebuild writes the matrix with its greatest singular values multiplied by factors, and the rest dropped.
func (d *decomposition) rebuild(dst, factors []float64) {
	n, rank := d.short, len(factors)
	if rank == 0 {
		clear(dst)
		return
	}
	if len(d.tall) < len(dst) {
		clear(dst)
	}
	work := scratch.Get(n * (rank + n))
	defer work.Release()
	weighted, square := work.Data[:n*rank], work.Data[n*rank:]
	for k, factor := range factors {
		kernel.Scale(weighted[k*n:][:n], math.Sqrt(factor*d.unit), d.vectors[(n-rank+k)*n:])
	}
	// Two thin products cost less than one square one while the rank is low.
	if 2*rank*d.long < n*(d.long+rank/2) {
		square = nil
	} else {
		clear(square)
		kernel.Gram(square, n, weighted, rank)
		kernel.Mirror(square, n)
	}
	if threads := d.team.Size(); threads == 1 {
		d.rebuildRows(dst, weighted, square, 0, d.long)
	} else {
		d.team.Run(func(id int) { d.rebuildRows(dst, weighted, square, d.long*id/threads, d.long*(id+1)/threads) })
	}
}

// rebuildRows multiplies some of tall's rows by weightedᵀ·weighted, which is square unless that is nil.
func (d *decomposition) rebuildRows(dst, weighted, square []float64, from, to int) {
	n, rank, height := d.short, len(weighted)/d.short, min(panelRows, to-from)
	work := scratch.Get(height * (rank + n))
	defer work.Release()
	thin, result := work.Data[:height*rank], work.Data[height*rank:]
	for first := from; first < to; first += height {
		rows, panel := min(height, to-first), d.tall[first*n:]
		if square == nil {
			kernel.Gemm(false, true, rows, rank, n, 1, panel, n, weighted, n, 0, thin, rank)
			kernel.Gemm(false, false, rows, n, rank, 1, thin, rank, weighted, n, 0, result, n)
		} else {
			kernel.Gemm(false, false, rows, n, n, 1, panel, n, square, n, 0, result, n)
		}
		d.exchange(dst, result[:rows*n], first, false)
	}
}
