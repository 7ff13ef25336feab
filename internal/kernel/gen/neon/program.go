// Package neon writes the arm64 assembly of package kernel, since avo has no such back end.
package neon

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/gotypes"

	"github.com/admmhost/admmhost/internal/kernel/gen/lane"
)

// register stands for a machine register, whose number is chosen once the routine is complete.
type register struct {
	vector      bool
	first, last int // the instructions between which it holds a value
	number      int
}

// Format prints the number, so that an instruction's text can say R%d, F%d or V%d.D2.
func (r *register) Format(to fmt.State, _ rune) { fmt.Fprint(to, r.number) }

// program collects the instructions of one routine at a time.
type program struct {
	routines  map[string]lane.Routine
	written   map[string]bool
	text      strings.Builder
	constants []uint64

	signature *gotypes.Signature
	lines     []func() string // called once the registers have numbers
	registers []*register
	labels    int
	hasPool   bool
}

// Assembly returns the NEON versions of some of the routines, and their names.
func Assembly(routines []lane.Routine) (text string, written map[string]bool) {
	p := &program{routines: map[string]lane.Routine{}, written: map[string]bool{}}
	for _, r := range routines {
		p.routines[r.Name] = r
	}
	p.text.WriteString("//go:build arm64 && !purego\n\n#include \"textflag.h\"\n")
	p.vectorRoutines()
	p.csrRoutines()
	p.rowRoutines()
	p.tileRoutines()
	p.text.WriteString("\n")
	for i, bits := range p.constants {
		fmt.Fprintf(&p.text, "DATA pool<>+%d(SB)/8, $%#016x\nDATA pool<>+%d(SB)/8, $%#016[2]x\n", 16*i, bits, 16*i+8)
	}
	fmt.Fprintf(&p.text, "GLOBL pool<>(SB), RODATA|NOPTR, $%d\n", 16*len(p.constants))
	return p.text.String(), p.written
}

// define emits the named routine.
func (p *program) define(name string, body func()) {
	r := p.routines[name]
	signature, err := gotypes.ParseSignature(r.Signature())
	if err != nil {
		panic(err)
	}
	p.signature, p.lines, p.registers, p.labels, p.hasPool = signature, nil, nil, 0, false
	body()
	p.emit("RET")
	p.allocate(name)
	fmt.Fprintf(&p.text, "\n// %s\n", strings.TrimSpace("func "+name+"NEON("+r.Params+") "+r.Result))
	fmt.Fprintf(&p.text, "TEXT ·%sNEON(SB), NOSPLIT, $0-%d\n", name, signature.Bytes())
	if p.hasPool {
		fmt.Fprintf(&p.text, "\tMOVD $pool<>(SB), R%d\n", poolRegister)
	}
	for _, line := range p.lines {
		p.text.WriteString(line() + "\n")
	}
	p.written[name] = true
}

func (p *program) newRegister(vector bool) *register {
	r := &register{vector: vector, first: -1}
	p.registers = append(p.registers, r)
	return r
}

func (p *program) general() *register { return p.newRegister(false) }
func (p *program) vector() *register  { return p.newRegister(true) }

// add appends a line that reads or writes the registers among args.
func (p *program) add(line func() string, args ...any) {
	for _, arg := range args {
		if r, ok := arg.(*register); ok {
			if r.last = len(p.lines); r.first < 0 {
				r.first = r.last
			}
		}
	}
	p.lines = append(p.lines, line)
}

// emit appends an instruction in Go's syntax.
func (p *program) emit(format string, args ...any) {
	p.add(func() string { return "\t" + fmt.Sprintf(format, args...) }, args...)
}

// encoding is an instruction that Go's assembler lacks: its word with the register fields clear,
// and its text in Arm's syntax.
type encoding struct {
	word uint32
	text string
}

// encode appends such an instruction, with the registers Rd, Rn and, if it has one, Rm.
func (p *program) encode(e encoding, registers ...*register) {
	args := lane.Many(len(registers), func(i int) any { return registers[i] })
	p.add(func() string {
		word := e.word
		for i, r := range registers {
			word |= uint32(r.number) << []int{0, 5, 16}[i]
		}
		return fmt.Sprintf("\tWORD $%#08x // %s", word, fmt.Sprintf(e.text, args...))
	}, args...)
}

// R18 belongs to the platform, and R26 and above to Go.
const (
	platformRegister = 18
	poolRegister     = 25
)

// allocate gives each register the lowest number that no other holds during its life.
func (p *program) allocate(name string) {
	slices.SortStableFunc(p.registers, func(a, b *register) int { return a.first - b.first })
	holders := map[bool][]*register{false: make([]*register, poolRegister), true: make([]*register, 32)}
	holders[false][platformRegister] = &register{last: len(p.lines)}
	for _, r := range p.registers {
		file := holders[r.vector]
		if r.number = slices.IndexFunc(file, func(h *register) bool { return h == nil || h.last < r.first }); r.number < 0 {
			panic(name + " needs too many registers")
		}
		file[r.number] = r
	}
}
