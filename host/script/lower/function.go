package lower

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/ssa"

	"github.com/admmhost/admmhost/host/script/native"
)

// compiledFunction takes its captured variables as leading arguments.
type compiledFunction struct {
	*native.Function
	signature reflect.Type
	// name is the variable that holds it. yaegi's direct calls lose a -0 argument; these do not.
	name     string
	underWay bool
}

// function is the state of one function's translation.
type function struct {
	*lowerer
	body, locals strings.Builder
	text         map[ssa.Value]string
	inlined      map[ssa.Value]bool
	line         int // the value of Line here, or 0 if unknown
	lineAfter    map[*ssa.BasicBlock]int
	spares       int
	deferred     string
}

func (l *lowerer) compile(fn *ssa.Function) *compiledFunction {
	if c := l.compiled[fn]; c != nil {
		return c
	}
	caller := l.pos
	if fn.Syntax() != nil && fn.Pos().IsValid() {
		l.pos = fn.Pos()
	}
	f := &function{lowerer: l, text: map[ssa.Value]string{}, inlined: map[ssa.Value]bool{}, lineAfter: map[*ssa.BasicBlock]int{}}
	c := &compiledFunction{Function: &native.Function{}, underWay: true}
	header := f.header(fn, c)
	l.compiled[fn] = c
	f.blocks(fn)
	// A new frame's variables are already zero, so the jump saves making each one twice.
	fmt.Fprintf(&l.source, "%s {\ngoto b0\n%s%s}\n", header, &f.locals, &f.body)
	c.underWay, l.pos = false, caller
	return c
}

func (f *function) header(fn *ssa.Function, c *compiledFunction) string {
	var in []reflect.Type
	var params, results []string
	add := func(v ssa.Value) {
		f.text[v] = fmt.Sprint("p", len(in))
		in = append(in, f.represent(v.Type()))
		params = append(params, f.text[v]+" "+f.typeName(in[len(in)-1]))
	}
	for _, v := range fn.FreeVars {
		add(v)
	}
	for _, v := range fn.Params {
		add(v)
	}
	out := f.representAll(fn.Signature.Results())
	for _, t := range out {
		results = append(results, f.typeName(t))
	}
	c.signature = reflect.FuncOf(in, out, false)
	c.name = f.declare(c.signature, c.Function)
	f.program.functions = append(f.program.functions, c.Function)
	return fmt.Sprintf("func F%d(%s) (%s)", len(f.program.functions)-1, list(params), list(results))
}

func (f *function) blocks(fn *ssa.Function) {
	f.delayReads(fn)
	if fn.Recover != nil {
		f.deferred = f.spare(reflect.TypeFor[native.Deferred]())
	}
	for _, b := range fn.Blocks {
		if b == fn.Recover {
			continue
		}
		fmt.Fprintf(&f.body, "b%d:\n", b.Index)
		f.line = f.lineBefore(b)
		f.planInlining(b)
		for _, instruction := range b.Instrs {
			if instruction.Pos().IsValid() {
				f.pos = instruction.Pos()
			}
			f.markLine(instruction)
			f.instruction(instruction)
		}
		f.lineAfter[b] = f.line
	}
}

func (f *function) lineBefore(b *ssa.BasicBlock) int {
	line := 0
	for i, pred := range b.Preds {
		if i > 0 && f.lineAfter[pred] != line {
			return 0
		}
		line = f.lineAfter[pred]
	}
	return line
}

// markLine records the user's line before an instruction that can fail.
func (f *function) markLine(instruction ssa.Instruction) {
	if line := f.faultLine(instruction); line != 0 && line != f.line {
		f.emit("Line = %s", f.integer(line))
		f.line = line
	}
}

func (f *function) emit(format string, args ...any) { fmt.Fprintf(&f.body, format+"\n", args...) }

// spare declares a new variable.
func (f *function) spare(t reflect.Type) string {
	f.spares++
	fmt.Fprintf(&f.locals, "var v%d %s\n", f.spares, f.typeName(t))
	return fmt.Sprint("v", f.spares)
}

// variable gives the variable that holds v, or the list of those that hold a tuple.
func (f *function) variable(v ssa.Value) string {
	if f.text[v] == "" {
		var names []string
		for _, t := range f.resultTypes(v) {
			names = append(names, f.spare(t))
		}
		f.text[v] = list(names)
	}
	return f.text[v]
}

// operand spells a value.
func (f *function) operand(v ssa.Value) string {
	switch v := v.(type) {
	case *ssa.Const:
		return f.literal(f.represent(v.Type()), v.Value)
	case *ssa.Global:
		return f.global(v)
	case *ssa.Function:
		return f.functionValue(v)
	case *ssa.Extract:
		return strings.Split(f.variable(v.Tuple), ", ")[v.Index]
	}
	return f.variable(v)
}

// define gives v the value of an expression: now, or where it is used if it is inlined.
func (f *function) define(v ssa.Value, format string, args ...any) {
	expression := fmt.Sprintf(format, args...)
	if f.inlined[v] {
		f.text[v] = expression
	} else if name := f.variable(v); name != "" {
		f.emit("%s = %s", name, expression)
	} else {
		f.emit("%s", expression)
	}
}

// jump leaves a block, setting the next one's φ variables as if all at once.
func (f *function) jump(from, to *ssa.BasicBlock) {
	type move struct {
		phi    *ssa.Phi
		source string
	}
	var moves []move
	for _, instruction := range to.Instrs {
		if phi, ok := instruction.(*ssa.Phi); ok && phi.Edges[slices.Index(to.Preds, from)] != phi {
			moves = append(moves, move{phi, f.operand(phi.Edges[slices.Index(to.Preds, from)])})
		}
	}
	var postponed []string
	for i, m := range moves {
		target := f.variable(m.phi)
		if slices.ContainsFunc(moves[i+1:], func(later move) bool { return mentions(later.source, target) }) {
			spare := f.spare(f.represent(m.phi.Type()))
			postponed, target = append(postponed, target+" = "+spare), spare
		}
		f.emit("%s = %s", target, m.source)
	}
	for _, statement := range postponed {
		f.emit("%s", statement)
	}
	f.emit("goto b%d", to.Index)
}

func mentions(expression, variable string) bool {
	separator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return slices.Contains(strings.FieldsFunc(expression, separator), variable)
}

func list(items []string) string { return strings.Join(items, ", ") }
