package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
)

// Precision is that to which the factors of a product are rounded. Each is about twice as fast as the one before.
type Precision int

// The integers have a unit for each row of the left factor and column of the right, in each block of their terms.
const (
	// Single is float32.
	Single Precision = iota
	// Int16 is off by about 4e-4 of the root mean square of the row or column. Its length is scaled to fit
	// 16 bits, so that no sum can overflow.
	Int16
	// Int8 is off by about 3e-3 of the greatest magnitude in the row or column.
	Int8
)

// Available returns p, or a finer precision where the processor would gain nothing from p.
func (p Precision) Available() Precision { return min(p, coarsest()) }

// Bytes is the size of a number.
func (p Precision) Bytes() int { return 4 >> p }

// terms is how many numbers a word of four bytes holds.
func (p Precision) terms() int { return 1 << p }

// scale returns what a row or column is multiplied by before it is rounded, and the inverse, from its columnSizes.
func (p Precision) scale(size float32) (scale, unit float32) {
	if unit = size / 126; p == Int16 {
		unit = float32(math.Sqrt(float64(size))) / 32700
	}
	if unit < 1e-37 {
		return 0, 0
	}
	return 1 / unit, unit + 0*unit // an infinity becomes NaN
}

// Source fills dst with entries of a matrix's row, from a column on. Several threads may call it at once.
type Source func(dst []float32, row, from int)

// Rows64 is the Source of a row-major matrix.
func Rows64(data []float64, ld int) Source {
	return func(dst []float32, row, from int) {
		PrefetchBelow(data[row*ld+from:], ld, len(dst))
		Narrow(dst, data[row*ld+from:])
	}
}

// PrefetchBelow is for a Source that reads x[:count] from a matrix with rows ld apart. If that is a small part of a row,
// it asks for the same part some rows further down.
func PrefetchBelow(x []float64, ld, count int) {
	if at := 3 * ld; 2*count < ld && at+count <= len(x) {
		prefetch(x[at : at+count])
	}
}

// Rows32 is the same in single precision.
func Rows32(data []float32, ld int) Source {
	return func(dst []float32, row, from int) { copy(dst, data[row*ld+from:][:len(dst)]) }
}

// Factor is one side of a Product, rounded and laid out as tiles read it. Its memory serves one matrix after
// another. In integers, magnitudes should lie between 1e-15 and 1e15: far smaller ones count as 0, and far larger as NaN.
type Factor struct {
	precision Precision
	lines     int // the rows of a left factor, or the columns of a right one
	depth     int // the terms of each sum
	right     bool
	// The terms come in blocks of so many words. Word k of a block holds its terms k, k + words and so on.
	blocks, words int
	layout        panels[float32] // of one block
	// The words of integers lie among float32s, so that one set of routines moves both.
	data, units buffer[float32]
	// offsets make up for the 128 that is added to the left factor's bytes, which must be unsigned.
	offsets buffer[int32]
}

const (
	// blockWords keeps a tile's rows of the left factor in the first cache.
	blockWords = 512
	// packLines is how many lines are packed at a time: whole strips of either factor, which stay in the second cache.
	packLines = 192
)

// reset chooses the layout: strips of the given width, or whole rows if that is 0.
func (f *Factor) reset(p Precision, lines, depth, width int) {
	f.precision, f.lines, f.depth, f.right = p.Available(), lines, depth, width > tileRows
	words := (depth + f.precision.terms() - 1) / f.precision.terms()
	f.blocks = (words + blockWords - 1) / blockWords
	if f.words = (words + f.blocks - 1) / max(f.blocks, 1); f.precision != Single {
		f.words = roundUp(f.words, 4)
	}
	if width == 0 {
		ld := roundUp(f.words, 16) | 16
		f.layout, width = panels[float32]{strip: tileRows * ld, across: ld, down: 1}, tileRows
	} else {
		f.layout = panels[float32]{strip: roundUp(width*f.words, 16) + 16, across: 1, down: width}
	}
	f.layout.next = (lines + width - 1) / width * f.layout.strip
	f.layout.data = f.data.take(f.blocks * f.layout.next)
	f.units.take(f.blocks * roundUp(lines, 64))
	clear(f.offsets.take(f.blocks * roundUp(lines, 64)))
}

// block returns a block's words, its lines' units and their offsets.
func (f *Factor) block(b int) (panels[float32], []float32, []int32) {
	p, first := f.layout, b*roundUp(f.lines, 64)
	p.data = p.data[b*p.next:]
	return p, f.units.cells[first:], f.offsets.cells[first:]
}

// span returns a block's first term, and how many it has.
func (f *Factor) span(b int) (first, count int) {
	size := f.words * f.precision.terms()
	return min(b*size, f.depth), max(min(size, f.depth-b*size), 0)
}

// Size is a row's or a column's, to within a factor that is the same for all. In Single it is 1.
func (f *Factor) Size(line int) float64 {
	if f.precision == Single {
		return 1
	}
	var most float32
	for b := range f.blocks {
		_, units, _ := f.block(b)
		most = max(most, units[line])
	}
	return float64(most)
}

// Rounding estimates the Frobenius norm of what rounding to integers has changed. In Single it is 0.
func (f *Factor) Rounding() float64 {
	total := 0.0
	for b := 0; b < f.blocks && f.precision != Single; b++ {
		_, units, _ := f.block(b)
		_, count := f.span(b)
		for _, unit := range units[:f.lines] {
			total += float64(count) * float64(unit) * float64(unit)
		}
	}
	if f.layout.across > 1 { // to the nearest, which has half the variance
		total /= 2
	}
	return math.Sqrt(total / 6)
}

func (f *Factor) flip() uint32 {
	if f.precision == Int8 && !f.right {
		return 0x80808080
	}
	return 0
}

// Left makes f a left factor from a rows×depth matrix. Its entries are rounded to the nearest.
func (f *Factor) Left(team *Team, p Precision, a Source, rows, depth int) {
	f.reset(p, rows, depth, 0)
	team.Each((rows+packLines-1)/packLines, func(part int) {
		s := borrow()
		defer s.release()
		for i := part * packLines; i < min((part+1)*packLines, rows); i++ {
			for b := range f.blocks {
				f.packRow(s, a, i, b)
			}
		}
	})
}

func (f *Factor) packRow(s *scratch, a Source, i, b int) {
	p, units, _ := f.block(b)
	first, count := f.span(b)
	dst, terms := p.data[i*p.across:][:f.words], f.precision.terms()
	if f.precision == Single {
		a(dst[:count], i, first)
		clear(dst[count:])
		return
	}
	const cols = 16
	row, sizes := s.a32.take(roundUp(terms*f.words, cols)+cols), s.tile32.take(cols)
	a(row[:count], i, first)
	clear(row[count:])
	clear(sizes)
	columnSizes(sizes, row, cols, len(row)/cols, terms)
	size := sizes[0]
	for _, part := range sizes[1:] {
		if f.precision == Int16 {
			size += part
		} else if math.Float32bits(part) > math.Float32bits(size) { // which keeps a NaN
			size = part
		}
	}
	scale, unit := f.precision.scale(size)
	units[i] = unit
	t := roundingTables()
	roundToWords(dst[:roundUp(f.words, 16)], s.offsets.take(blockWords), row, f.words, t.ones, t.zeros, scale, f.flip(), terms)
}

// Right makes f a right factor from a depth×cols matrix. Integers are rounded up or down at random, so that
// many small entries beside a large one keep their sum. The same seed gives the same bits.
func (f *Factor) Right(team *Team, p Precision, b Source, depth, cols int, seed uint64) {
	f.reset(p, cols, depth, 2*tileCols())
	packColumns(team, b, seed, f)
}

// LeftTransposed makes f the left factor that is the transpose of a depth×rows matrix. It rounds as Right does.
func (f *Factor) LeftTransposed(team *Team, p Precision, a Source, depth, rows int, seed uint64) {
	f.reset(p, rows, depth, tileRows)
	packColumns(team, a, ^seed, f)
}

// GramFactors makes both factors of xᵀ·x from one rounding of the depth×cols x.
func GramFactors(team *Team, p Precision, left, right *Factor, x Source, depth, cols int, seed uint64) {
	left.reset(p, cols, depth, tileRows)
	right.reset(p, cols, depth, 2*tileCols())
	packColumns(team, x, seed, right, left)
}

// packColumns fills factors of one precision and size.
func packColumns(team *Team, x Source, seed uint64, factors ...*Factor) {
	f := factors[0]
	parts := (f.lines + packLines - 1) / packLines
	team.Each(f.blocks*parts, func(task int) {
		s, b, from := borrow(), task/parts, task%parts*packLines
		defer s.release()
		entries, sizes := f.readColumns(s, x, b, from)
		for _, g := range factors {
			g.putColumns(s, entries, sizes, b, from, rand.NewPCG(seed, uint64(task)))
		}
	})
}

// putColumns rounds what readColumns has read, and deals it out to the strips.
func (f *Factor) putColumns(s *scratch, entries, sizes []float32, b, from int, random *rand.PCG) {
	p, units, offsets := f.block(b)
	ld, cols, strips := len(sizes), min(packLines, f.lines-from), p.data[from/p.down*p.strip:]
	if f.precision == Single {
		for k := range f.words {
			spread32(strips[k*p.down:], entries[k*ld:][:cols], p.down, p.strip)
		}
		return
	}
	room, noise := s.tile32.take(2*ld), roundingTables().noise
	words, scales := room[:ld], room[ld:]
	for j, size := range sizes {
		scales[j], units[from+j] = f.precision.scale(size)
	}
	for k := range f.words {
		roundToWords(words, offsets[from:], entries[k*ld:], f.words*ld, scales, noise[random.Uint64()%noiseStarts:], 1, f.flip(), f.precision.terms())
		spread32(strips[k*p.down:], words[:cols], p.down, p.strip)
	}
}

// readColumns reads some columns of a block, padded with zeros, and finds their columnSizes.
func (f *Factor) readColumns(s *scratch, x Source, b, from int) (entries, sizes []float32) {
	const group = 8 // rows that are measured while they are in the first cache
	first, count := f.span(b)
	cols, terms := min(packLines, f.lines-from), f.precision.terms()
	ld := roundUp(cols, 16)
	entries, sizes = s.a32.take(terms*f.words*ld), s.b32.take(ld)
	clear(sizes)
	for top := 0; top < count; top += group {
		rows := min(group, count-top)
		for k := top; k < top+rows; k++ {
			x(entries[k*ld:][:cols], first+k, from)
			clear(entries[k*ld:][cols:ld])
		}
		if f.precision != Single {
			columnSizes(sizes, entries[top*ld:], ld, rows, terms)
		}
	}
	clear(entries[count*ld:])
	return entries, sizes
}

// noiseStarts is the number of places at which a row's noise may start.
const noiseStarts = 2048

type tables struct{ zeros, ones, noise []float32 }

// roundingTables has noise that is spread evenly between -1/2 and 1/2, and repeats so that every start is alike.
var roundingTables = sync.OnceValue(func() *tables {
	noise := make([]float32, noiseStarts)
	for i, k := range rand.New(rand.NewPCG(1, 2)).Perm(noiseStarts) {
		noise[i] = (float32(k)+0.5)/noiseStarts - 0.5
	}
	return &tables{make([]float32, 2*blockWords), slices.Repeat([]float32{1}, blockWords), slices.Repeat(noise, 2)}
})
