package kernel

import "math"

// stripWidth is the side of the largest problem solved by rotations alone.
const stripWidth = 32

// side says in which halves of a divided problem a vector is not zero.
type side uint8

const (
	leftSide side = iota
	bothSides
	rightSide
)

// solve diagonalises rows lo..hi. It tears them into two halves and a change of rank one (Cuppen).
func (e *eigenproblem) solve(lo, hi int) bool {
	if hi-lo <= stripWidth {
		return e.rotate(lo, hi)
	}
	mid := (lo + hi) / 2
	link := e.beside[mid-1]
	e.diagonal[mid-1] -= math.Abs(link)
	e.diagonal[mid] -= math.Abs(link)
	if !e.solve(lo, mid) || !e.solve(mid, hi) {
		return false
	}
	z := e.change
	for i := lo; i < hi; i++ {
		if row := e.vectors[i*e.n:]; i < mid {
			z[i], e.sides[i] = row[mid-1]/math.Sqrt2, leftSide
		} else {
			z[i], e.sides[i] = row[mid]/math.Copysign(math.Sqrt2, link), rightSide
		}
	}
	rho := 2 * math.Abs(link)
	return e.join(lo, mid, hi, e.deflate(lo, hi, rho), rho)
}

// deflate lists, in rising order, the eigenpairs that the change moves. It drops those that the
// change hardly touches, and rotates close pairs so that it touches only one.
func (e *eigenproblem) deflate(lo, hi int, rho float64) []int32 {
	d, z, kept, tolerance := e.diagonal, e.change, e.kept[:0], 2*e.negligible
	for _, i := range e.rising(lo, hi) {
		if rho*math.Abs(z[i]) <= tolerance {
			continue
		}
		if len(kept) > 0 {
			p := kept[len(kept)-1]
			square := z[p]*z[p] + z[i]*z[i]
			if math.Abs((d[i]-d[p])*z[p]*z[i]) <= tolerance*square {
				length := math.Sqrt(square)
				c, s := z[i]/length, -z[p]/length
				d[p], d[i], z[i] = d[p]*c*c+d[i]*s*s, d[p]*s*s+d[i]*c*c, length
				e.turn(p, i, lo, hi, c, s)
				kept = kept[:len(kept)-1]
			}
		}
		kept = append(kept, i)
	}
	return kept
}

func (e *eigenproblem) turn(p, i int32, lo, hi int, c, s float64) {
	x, y, turned := e.vector(p)[lo:hi], e.vector(i)[lo:hi], e.first.take(hi-lo)
	combine(turned, c, x, s, y)
	combine(y, c, y, -s, x)
	copy(x, turned)
	if e.sides[p] != e.sides[i] {
		e.sides[i] = bothSides
	}
}

// join replaces the kept eigenpairs by those of the joined problem.
func (e *eigenproblem) join(lo, mid, hi int, kept []int32, rho float64) bool {
	k, cols, s := len(kept), hi-lo, &e.secular
	s.resize(k)
	for j, i := range kept {
		s.poles[j], s.weights[j] = e.diagonal[i], e.change[i]
	}
	if !s.solve(rho) {
		return false
	}
	// Grouping the old vectors by side lets each half of the product skip those that are zero there.
	grouped := e.grouped[:0]
	var ends [rightSide + 1]int
	for group := range ends {
		for j, i := range kept {
			if e.sides[i] == side(group) {
				s.poles[len(grouped)], s.weights[len(grouped)] = e.diagonal[i], s.exact[j]
				grouped = append(grouped, i)
			}
		}
		ends[group] = len(grouped)
	}
	mix, joined := e.first.take(k*k), e.second.take(k*cols)
	for j := range k {
		s.vector(mix[j*k:][:k], j)
	}
	multiply := func(from, to, left, right int) {
		p := product{
			m: k, n: right - left, k: to - from, alpha: 1, c: joined[left-lo:], ldc: cols,
			a: operand{data: mix[from:], ld: k}, b: operand{data: e.vectors[left:], ld: e.n, rows: grouped[from:to]},
		}
		p.runShared(e.teamFor(k))
	}
	if k > 0 {
		multiply(0, ends[bothSides], lo, mid)
		multiply(ends[leftSide], k, mid, hi)
	}
	for j, i := range kept {
		e.diagonal[i] = s.origins[j] + s.offsets[j]
		copy(e.vector(i)[lo:hi], joined[j*cols:])
	}
	return true
}

// rotate diagonalises a few rows by the implicit QR method.
func (e *eigenproblem) rotate(lo, hi int) bool {
	n := hi - lo
	strip := e.first.take(n * stripWidth)
	clear(strip)
	for i := range n {
		strip[i*stripWidth+i] = 1
	}
	ok := e.sweeps(lo, hi, e.second.take(2*n), func(first int, turns []float64) { rotateStrip(strip[first*stripWidth:], turns) })
	for i := range n {
		copy(e.vectors[(lo+i)*e.n:][lo:hi], strip[i*stripWidth:])
	}
	return ok
}

// sweeps finds the eigenvalues of rows lo..hi, and hands each sweep's rotations, from a first row on, to apply.
func (e *eigenproblem) sweeps(lo, hi int, turns []float64, apply func(first int, turns []float64)) bool {
	n, d, beside := hi-lo, e.diagonal[lo:hi], e.beside[lo:hi]
	for last, sweeps := n-1, 0; last > 0; {
		first := last
		for first > 0 && math.Abs(beside[first-1]) > e.negligible/2 {
			first--
		}
		if first == last {
			last--
			continue
		}
		if sweeps++; sweeps > 30*n {
			return false
		}
		if first > 0 {
			beside[first-1] = 0
		}
		chase(d[first:last+1], beside[first:last], turns)
		apply(first, turns[:2*(last-first)])
	}
	return true
}

// chase makes one QR sweep with Wilkinson's shift, and records each rotation's cosine and sine.
func chase(d, beside, turns []float64) {
	last := len(beside)
	gap, link := (d[last-1]-d[last])/2, beside[last-1]
	shift := d[last] - link*link/(gap+math.Copysign(math.Sqrt(gap*gap+link*link), gap))
	x, bulge := d[0]-shift, beside[0]
	for i := range last {
		length := math.Sqrt(x*x + bulge*bulge)
		c, s := 1.0, 0.0
		if length > 0x1p-500 {
			c, s = x/length, bulge/length
		}
		if i > 0 {
			beside[i-1] = length
		}
		t := (d[i+1]-d[i])*s + 2*c*beside[i]
		d[i], d[i+1] = d[i]+s*t, d[i+1]-s*t
		x = c*t - beside[i]
		beside[i] = x
		if i+1 < last {
			bulge = s * beside[i+1]
			beside[i+1] *= c
		}
		turns[2*i], turns[2*i+1] = c, s
	}
}
