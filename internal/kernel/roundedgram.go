package kernel

// gramRows is how many rows are rounded and multiplied at a time. A tile's columns of them stay in the first cache.
const gramRows = 320

// RoundedGram adds xᵀ·x, for a rows×m x, to the first top rows of an m×m upper triangle h, and changes some
// entries just below it. The entries are rounded to the nearest Int16 where that is Available, and else to Single.
// It asks x for whole rows, in order.
func RoundedGram(h []float64, top, m, rows int, x Source) {
	if h = head(h, top*m); len(h) == 0 || rows == 0 {
		return
	}
	s := borrow()
	defer s.release()
	ld, height := roundUp(m, 16)|16, evenStep(rows, gramRows, 2)
	p := gramPanel{m: m, ld: ld, data: s.a32.take(height * ld), sums: s.tile32.take(2 * tileRows * tileCols())}
	room := s.b32.take(3*ld + 16)
	p.units, p.scales, p.zeros, p.offsets = room[:ld], room[ld:][:roundUp(m, 16)], room[2*ld:], s.offsets.take(ld)
	clear(p.zeros)
	clear(p.offsets)
	for first := 0; first < rows; first += height {
		p.read(x, first, min(height, rows-first))
		p.multiply(h, top)
	}
}

// gramPanel is some rows that serve as both factors of a product, where they lie.
type gramPanel struct {
	m, ld, words         int
	data, sums           []float32
	units, scales, zeros []float32
	offsets              []int32
}

func (p *gramPanel) read(x Source, first, count int) {
	const group = 8 // rows that are measured while they are in the first cache
	rounded := Int16.Available() == Int16
	clear(p.scales)
	for top := 0; top < count; top += group {
		rows := min(group, count-top)
		for k := top; k < top+rows; k++ {
			x(p.data[k*p.ld:][:p.m], first+k, 0)
			clear(p.data[k*p.ld:][p.m:len(p.scales)])
		}
		if rounded {
			columnSizes(p.scales, p.data[top*p.ld:], p.ld, rows, 2)
		}
	}
	if p.words = count; !rounded {
		return
	}
	p.words = (count + 1) / 2
	clear(p.data[count*p.ld : 2*p.words*p.ld])
	for j, size := range p.scales {
		p.scales[j], p.units[j] = Int16.scale(size)
	}
	for k := range p.words {
		row := p.data[k*p.ld:]
		roundToWords(row[:len(p.scales)], p.offsets, row, p.words*p.ld, p.scales, p.zeros, 1, 0, 2)
	}
}

// multiply takes strips of columns from the right, so that the narrow one is the shortest.
func (p *gramPanel) multiply(h []float64, top int) {
	width, register, rounded := 2*tileCols(), 2*lanes(), Int16.Available() == Int16
	for edge := roundUp(p.m, register); edge > 0; edge -= width {
		right, bottom := min(edge, p.m), min(edge, top)
		for i := 0; i < bottom; i += tileRows {
			j := max(edge-width, i&^(register-1))
			a, b, c, rows, cols := p.data[i:], p.data[j:], h[i*p.m+j:], min(tileRows, bottom-i), right-j
			if rounded {
				integerTile(p.sums, width, a, 1, p.ld, b, p.ld, rows, cols, p.words, c, p.m, p.units[i:], p.units[j:], p.offsets, 2)
			} else {
				tile32(p.sums, width, a, 1, p.ld, b, p.ld, rows, cols, p.words, c, p.m)
			}
			addTile(c, p.m, p.sums, width, rows, cols, 1, 1)
		}
	}
}
