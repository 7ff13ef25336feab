package wire

import (
	"fmt"
	"maps"
	"unsafe"

	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/internal/spec"
)

// Atoms are numbered from 1 as they are first sent, and each is sent once. A problem is its new
// atoms, parts first, and then its layout in numbers. So a large graph travels once for a whole
// path, even inside an operator that changes.

// maxParts limits an atom's parts at all depths, and with them the recursion of whatever walks it.
const maxParts = 1 << 20

// atomWriter encodes problems, and keeps their callbacks.
type atomWriter struct {
	calls   []spec.Call
	numbers map[string]int // by encoding
}

func (w *atomWriter) putProblem(e *encoder, p problem.Spec) {
	var layout encoder
	put := func(atoms ...*spec.Atom) {
		for _, atom := range atoms {
			layout.int(w.number(e, atom))
		}
	}
	put(&p.Loss, &p.Sum, &p.H2)
	layout.bool(p.Signal)
	putList(&layout, p.Blocks, func(layout *encoder, b problem.BlockSpec) {
		put(&b.H1, &b.F1, b.A1, b.A2)
		putArray(layout, b.B)
	})
	e.bool(false) // no more atoms
	e.words = append(e.words, layout.words...)
}

// number writes an atom and its parts if they are new. An absent atom is 0.
func (w *atomWriter) number(e *encoder, atom *spec.Atom) int {
	if atom == nil || atom.Name == "" {
		return 0
	}
	parts := make([]int, len(atom.Parts))
	for i := range parts {
		parts[i] = w.number(e, &atom.Parts[i])
	}
	start := len(e.words)
	e.bool(true)
	e.text(atom.Name)
	putList(e, atom.Text, (*encoder).text)
	putList(e, atom.Floats, putArray[float64])
	putList(e, atom.Ints, putArray[int])
	putList(e, parts, (*encoder).int)
	if atom.Call == nil {
		e.int(0)
	} else {
		w.calls = append(w.calls, atom.Call)
		e.int(len(w.calls))
	}
	content := bytesOf(e.words[start:])
	if number, sent := w.numbers[string(content)]; sent {
		e.words = e.words[:start]
		return number
	}
	number := len(w.numbers) + 1
	w.numbers[unsafe.String(&content[0], len(content))] = number // nothing writes to these words again
	return number
}

func (w *atomWriter) forgetAfter(known int) {
	maps.DeleteFunc(w.numbers, func(_ string, number int) bool { return number > known })
}

// Piece identifies a callback.
type Piece struct {
	Number int
	// Label names it in messages: prox "shrink".
	Label string
}

// atomReader decodes what an atomWriter wrote.
type atomReader struct {
	bind  func(Piece) spec.Call
	known []received
}

// received is an atom with its parts and its callback still as numbers.
type received struct {
	atom  spec.Atom
	parts []int
	call  int
	size  int // its parts at all depths
}

func (r *atomReader) getProblem(d *decoder) problem.Spec {
	for d.bool() {
		r.receive(d)
	}
	atom := func(kind string) spec.Atom { return r.assemble(d.upTo(len(r.known)), kind) }
	operator := func() *spec.Atom {
		if op := atom("operator"); op.Name != "" {
			return &op
		}
		return nil
	}
	return problem.Spec{
		Loss: atom("loss"), Sum: atom("sum"), H2: atom("prox"), Signal: d.bool(),
		Blocks: getList(d, func(d *decoder) problem.BlockSpec {
			return problem.BlockSpec{
				H1: atom("prox"), F1: atom("smooth function"), A1: operator(), A2: operator(), B: getArray[float64](d),
			}
		}),
	}
}

func (r *atomReader) receive(d *decoder) {
	next := received{atom: spec.Atom{
		Name: d.text(), Text: getList(d, (*decoder).text),
		Floats: getList(d, getArray[float64]), Ints: getList(d, getArray[int]),
	}}
	next.parts = getList(d, func(d *decoder) int {
		number := d.upTo(len(r.known))
		if next.size++; number > 0 {
			next.size += r.known[number-1].size
		}
		return number
	})
	if next.call = d.int(); next.size > maxParts || next.call != 0 && len(next.atom.Text) == 0 {
		d.fail()
		return
	}
	r.known = append(r.known, next)
}

func (r *atomReader) assemble(number int, kind string) spec.Atom {
	if number == 0 {
		return spec.Atom{}
	}
	source := r.known[number-1]
	atom := source.atom
	for _, part := range source.parts {
		atom.Parts = append(atom.Parts, r.assemble(part, kind))
	}
	if source.call != 0 {
		atom.Call = r.bind(Piece{Number: source.call, Label: fmt.Sprintf("%s %q", kind, atom.Text[0])})
	}
	return atom
}
