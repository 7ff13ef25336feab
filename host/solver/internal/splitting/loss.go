package splitting

import (
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/cone"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/prox"
)

// lossTerm is a signal's loss if that is a parabola or a corner in each entry, and else nil. The corner's
// mean slope goes into c.
func (f *form) lossTerm() *term {
	l, y := f.Loss, f.Linear.Source.Y
	if masked, ok := l.(problem.Masked); ok {
		l = masked.Observed()
	}
	traits := l.Traits()
	corner, described := l.(cone.Loss)
	if !(traits.Kinked && described || traits.Quadratic && traits.Residual && traits.Lipschitz == 1 && !l.Spec().HasCall()) || f.Linear.Offsets != nil {
		return nil
	}
	t := &term{Span: instance.Span{To: f.Size}, b: y, cols: f.Cols}
	if slices.ContainsFunc(y, math.IsNaN) {
		t.b = slices.Clone(y)
	}
	var tilt []float64
	for i, target := range y {
		s, share := prox.Free(), f.Linear.WeightOf(i/f.Cols)/float64(f.Linear.Count)
		switch {
		case math.IsNaN(target):
			t.b[i] = 0
		case traits.Kinked:
			h := corner.Hinge(target)
			if s.L1 = share * (h.Most - h.Least) / 2; h.Most != -h.Least {
				tilt = kernel.Sized(tilt, f.Size)
				tilt[i] = share * (h.Most + h.Least) / 2
			}
		default:
			s.L2 = share
		}
		if len(t.scalars) != 1 || s != t.scalars[0] {
			for len(t.scalars) < i {
				t.scalars = append(t.scalars, t.scalars[0])
			}
			t.scalars = append(t.scalars, s)
		}
	}
	if len(t.scalars) == 1 {
		t.h = prox.ElasticNet(t.scalars[0].L1, t.scalars[0].L2).Function
	}
	if tilt != nil {
		f.addLinear(t, tilt)
	}
	return t
}
