package matrix

import "github.com/admmhost/admmhost/internal/kernel"

// Peers are processes that each hold a share of the rows, and make the same calls in the same order.
type Peers interface {
	Rank() int
	Size() int
	// Sum replaces v by its sum over the peers, the same to the bit on each.
	Sum(v []float64)
}

// fewMargins take a loss less time than waking a thread does.
const fewMargins = 4096

// Passes divides work on the rows among threads and peers. The shares and the order of their sums
// are fixed, so that the same number of threads gives the same bits.
type Passes struct {
	Peers   Peers // nil for one process
	Team    *kernel.Team
	Workers []Worker
	// All numbers this peer's rows.
	All          []int32
	chunk, width int
}

// Worker is one thread's scratch space.
type Worker struct {
	ID int
	// Z and Slope have an entry for each margin of a chunk, and Value one for each row.
	Z, Slope, Value []float64
	// These are for the caller to size.
	Spare, Other, Targets []float64

	total, row  []float64
	ordered     ordered
	sparseChunk kernel.CSR
	denseChunk  kernel.Dense
}

// Reserve sizes the scratch for so many rows.
func (w *Worker) Reserve(rows, width int) {
	w.Z, w.Slope, w.Value = kernel.Sized(w.Z, rows*width), kernel.Sized(w.Slope, rows*width), kernel.Sized(w.Value, rows)
}

func (p *Passes) plan(x kernel.Matrix, width int, team *kernel.Team, calledBack bool) {
	rows, _ := x.Dims()
	p.chunk = min(max(chunkEntries/(1+x.Stored()/max(rows, 1)), leastChunk), mostChunk)
	if width > manyOutputs {
		p.chunk = min(productChunk, max(mostChunkMargins/width, leastChunk))
	} else if calledBack {
		p.chunk *= callbackChunks
	}
	if _, byColumns := x.(*kernel.CSC); byColumns { // each chunk would search every column
		p.chunk = rows
	}
	p.Team, p.Workers, p.chunk, p.width = team, make([]Worker, team.Size()), max(min(p.chunk, rows), 1), width
	for id := range p.Workers {
		p.Workers[id].ID = id
	}
}

// Pass visits every chunk of rows, and sets total to the sum of what the visits add to theirs.
func (p *Passes) Pass(total []float64, visit func(w *Worker, total []float64, from, to int)) {
	p.Divide(len(p.All), total, func(w *Worker, total []float64, from, to int) {
		for ; from < to; from += p.chunk {
			rows := min(p.chunk, to-from)
			w.Reserve(rows, p.width)
			visit(w, total, from, from+rows)
		}
	})
}

// OverMargins is Pass for visits that read no row of the matrix. Those of wide data are too little work to share.
func (p *Passes) OverMargins(total []float64, visit func(w *Worker, total []float64, from, to int)) {
	rows := len(p.All)
	if rows == 0 || rows*p.width > fewMargins {
		p.Pass(total, visit)
		return
	}
	clear(total)
	p.Workers[0].Reserve(rows, p.width)
	visit(&p.Workers[0], total, 0, rows)
	p.Reduce(total)
}

// Divide gives each thread one run of count items, and adds up their totals over all peers.
func (p *Passes) Divide(count int, total []float64, visit func(w *Worker, total []float64, from, to int)) {
	threads := len(p.Workers)
	p.Team.Run(func(id int) {
		w, own := &p.Workers[id], total
		if id > 0 {
			w.total = kernel.Sized(w.total, len(total))
			own = w.total
		}
		clear(own)
		visit(w, own, count*id/threads, count*(id+1)/threads)
	})
	for id := 1; id < threads; id++ {
		kernel.Axpy(1, p.Workers[id].total, total)
	}
	p.Reduce(total)
}

// Reduce adds up v over the peers.
func (p *Passes) Reduce(v []float64) {
	if p.Peers != nil && len(v) > 0 {
		p.Peers.Sum(v)
	}
}

// OverPeers adds up one number.
func (p *Passes) OverPeers(value float64) float64 {
	v := []float64{value}
	p.Reduce(v)
	return v[0]
}

// Join returns every peer's v, one after another.
func (p *Passes) Join(v []float64) []float64 {
	if p.Peers == nil {
		return v
	}
	total, before := p.place(len(v))
	all := make([]float64, total)
	copy(all[before:], v)
	p.Reduce(all)
	return all
}

// place adds up a count over all peers, and over those before this one.
func (p *Passes) place(count int) (total, before int) {
	if p.Peers == nil {
		return count, 0
	}
	shares := make([]float64, p.Peers.Size())
	shares[p.Peers.Rank()] = float64(count)
	p.Reduce(shares)
	return int(kernel.Sum(shares)), int(kernel.Sum(shares[:p.Peers.Rank()]))
}
