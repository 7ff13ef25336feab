package spline

// sums are all that a fit needs of the entries from one knot up to the next. With u the time since that knot,
// they are those of w, w·u, w·u², w·y and w·u·y. Values are taken from Y[0], so that an offset costs no digits.
type sums struct{ w, wu, wuu, wy, wuy float64 }

func (t *Trend) sumsOver(from, to int) (s sums) {
	start, origin, times := t.Times[from], t.Y[0], t.Times[from:to]
	var w, wu, wuu, wy, wuy float64 // fields would be kept in memory
	for k, y := range t.Y[from:to] {
		weight, u := t.weight(from+k), times[k]-start
		moment := weight * u
		w, wu, wuu, wy, wuy = w+weight, wu+moment, wuu+moment*u, wy+weight*(y-origin), wuy+moment*(y-origin)
	}
	return sums{w, wu, wuu, wy, wuy}
}

// join adds the sums of the entries that follow, whose knot is so much later.
func (s *sums) join(next sums, later float64) {
	s.w, s.wy = s.w+next.w, s.wy+next.wy
	s.wu += next.wu + later*next.w
	s.wuu += next.wuu + later*(2*next.wu+later*next.w)
	s.wuy += next.wuy + later*next.wy
}
