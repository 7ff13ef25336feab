package sadmm

import (
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/sdk/method"
)

// images says where in a point a block's residual lies, as sign·a1 + a2. Where an operator is ±I,
// the image is the variable itself.
type images struct {
	sign   float64
	a1, a2 instance.Span // ±A1·x1 and A2·x2 - b
}

// layOut gives each block's images, and the length of a point.
func layOut(in *instance.Instance) (all []images, length int) {
	length = in.X1Size + in.Size
	take := func(count int) instance.Span {
		length += count
		return instance.Span{From: length - count, To: length}
	}
	for _, b := range in.Blocks {
		im := images{sign: -1, a1: b.X1, a2: instance.Span{From: in.X1Size, To: in.X1Size + in.Weights}}
		if !b.Penalty {
			im.sign, im.a1 = 1, take(b.Dual.Len())
		}
		if !b.Identity {
			im.a2 = take(b.Dual.Len())
		}
		all = append(all, im)
	}
	return all, length
}

func cut(v method.Vector, s instance.Span) method.Vector { return v.Slice(s.From, s.To) }

// a1 and a2 are a point's images in block j.
func (s *stepper) a1(p *method.Point, j int) method.Vector { return cut(p.All, s.images[j].a1) }
func (s *stepper) a2(p *method.Point, j int) method.Vector { return cut(p.All, s.images[j].a2) }

// blockResidual returns block j's rows of r(p), in s.gradient or s.residual.
func (s *stepper) blockResidual(p *method.Point, j int) method.Vector {
	rows, count := s.residual, s.Blocks[j].Dual.Len()
	if count <= s.Size { // steps on identity blocks never touch s.residual, whose pages then cost nothing
		rows = s.gradient
	}
	rows = rows.Slice(0, count)
	rows.Combine(s.images[j].sign, s.a1(p, j), 1, s.a2(p, j))
	return rows
}

// vector returns zeros that count towards the method's memory and go into its checkpoints.
func (s *stepper) vector(length int) method.Vector {
	v := method.VectorIn(s.queue, make([]float64, length))
	s.Memory, s.vectors = s.Memory+8*length, append(s.vectors, v)
	return v
}

// populate is for new vectors that will be written whole.
func (s *stepper) populate(vectors ...method.Vector) {
	for _, v := range vectors {
		kernel.Populate(s.Team, v.Entries())
	}
}

// skipVector passes over the number of a vector that older checkpoints hold.
func (s *stepper) skipVector() { s.vectors = append(s.vectors, method.Vector{}) }

// carry puts numbers into the method's checkpoints.
func (s *stepper) carry(values ...*float64) { s.scalars = append(s.scalars, values...) }

func (s *stepper) newPoint() *method.Point {
	all := s.vector(s.pointLength)
	return &method.Point{All: all, X1: all.Slice(0, s.X1Size), X2: all.Slice(s.X1Size, s.X1Size+s.Size)}
}

// isPoint reports whether p is from newPoint.
func (s *stepper) isPoint(p *method.Point) bool {
	return p.All.Len() == s.pointLength && slices.ContainsFunc(s.vectors, func(v method.Vector) bool { return same(v, p.All) })
}

// pointAt returns a new point at the iterate.
func (s *stepper) pointAt(it instance.Iterate) *method.Point {
	p := s.newPoint()
	s.populate(p.All)
	p.X1.Set(method.VectorOf(it.X1))
	p.X2.Set(method.VectorOf(it.X2))
	s.mapX1(p)
	s.mapX2(p)
	return p
}

func (s *stepper) mapX1(p *method.Point) {
	for j := range s.Blocks {
		if b := &s.Blocks[j]; !b.Penalty {
			b.A1.Apply(s.a1(p, j).Entries(), cut(p.X1, b.X1).Entries(), s.Cols)
		}
	}
}

func (s *stepper) mapX2(p *method.Point) {
	for j := range s.Blocks {
		if b := &s.Blocks[j]; !b.Identity {
			s.Image(s.a2(p, j).Entries(), b, p.X2.Entries())
		}
	}
}
