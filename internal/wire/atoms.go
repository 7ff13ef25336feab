package wire

import (
	"fmt"
	"maps"

	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/internal/spec"
)

// maxNesting bounds the decoder's recursion.
const maxNesting = 1000

// atomWriter encodes problems. It keeps their callbacks, and sends each operator only once.
type atomWriter struct {
	calls []spec.Call
	sent  map[string]int // an operator's encoding, and its number
}

func (w *atomWriter) putProblem(e *encoder, p problem.Spec) {
	w.putAtom(e, p.Loss)
	e.bool(p.Signal)
	w.putAtom(e, p.Sum)
	w.putAtom(e, p.H2)
	putList(e, p.Blocks, func(e *encoder, b problem.BlockSpec) {
		w.putAtom(e, b.H1)
		w.putAtom(e, b.F1)
		w.putOperator(e, b.A1)
		w.putOperator(e, b.A2)
		putArray(e, b.B)
	})
}

// putOperator writes 0 for none; otherwise the operator's number, and after a new one the atom.
func (w *atomWriter) putOperator(e *encoder, operator *spec.Atom) {
	if operator == nil {
		e.int(0)
		return
	}
	e.int(len(w.sent) + 1)
	start := len(e.words)
	w.putAtom(e, *operator)
	content := bytesOf(e.words[start:])
	if number, ok := w.sent[string(content)]; ok {
		e.words = e.words[:start-1]
		e.int(number)
		return
	}
	w.sent[string(content)] = len(w.sent) + 1
}

func (w *atomWriter) forgetAfter(known int) {
	maps.DeleteFunc(w.sent, func(_ string, number int) bool { return number > known })
}

func (w *atomWriter) putAtom(e *encoder, atom spec.Atom) {
	e.text(atom.Name)
	putList(e, atom.Text, (*encoder).text)
	putList(e, atom.Floats, putArray[float64])
	putList(e, atom.Ints, putArray[int])
	putList(e, atom.Parts, w.putAtom)
	if atom.Call == nil {
		e.int(0)
		return
	}
	w.calls = append(w.calls, atom.Call)
	e.int(len(w.calls))
}

// Piece identifies a callback.
type Piece struct {
	Number int
	// Label names it in messages: prox "shrink".
	Label string
}

// atomReader decodes what an atomWriter wrote. An operator sent again is the same *spec.Atom.
type atomReader struct {
	bind      func(Piece) spec.Call
	operators []*spec.Atom
	nesting   int
}

func (r *atomReader) getProblem(d *decoder) problem.Spec {
	return problem.Spec{
		Loss: r.getAtom(d, "loss"), Signal: d.bool(), Sum: r.getAtom(d, "sum"), H2: r.getAtom(d, "prox"),
		Blocks: getList(d, func(d *decoder) problem.BlockSpec {
			return problem.BlockSpec{
				H1: r.getAtom(d, "prox"), F1: r.getAtom(d, "smooth function"),
				A1: r.getOperator(d), A2: r.getOperator(d), B: getArray[float64](d),
			}
		}),
	}
}

func (r *atomReader) getOperator(d *decoder) *spec.Atom {
	number := d.upTo(len(r.operators) + 1)
	if number == 0 {
		return nil
	}
	if number > len(r.operators) {
		r.operators = append(r.operators, new(r.getAtom(d, "operator")))
	}
	return r.operators[number-1]
}

func (r *atomReader) getAtom(d *decoder, kind string) spec.Atom {
	if r.nesting++; r.nesting > maxNesting {
		d.fail()
	}
	atom := spec.Atom{
		Name: d.text(), Text: getList(d, (*decoder).text), Floats: getList(d, getArray[float64]),
		Ints:  getList(d, getArray[int]),
		Parts: getList(d, func(d *decoder) spec.Atom { return r.getAtom(d, kind) }),
	}
	r.nesting--
	if number := d.int(); number != 0 {
		if len(atom.Text) == 0 {
			d.fail()
			return spec.Atom{}
		}
		atom.Call = r.bind(Piece{Number: number, Label: fmt.Sprintf("%s %q", kind, atom.Text[0])})
	}
	return atom
}
