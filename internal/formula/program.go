package formula

import (
	"slices"
	"sync"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/scratch"
)

// chunk is the length of a register: long enough to repay a call, short enough to stay in cache.
const chunk = 256

// The registers that hold the inputs. Instruction k writes register inputs + k.
const (
	registerOne = iota
	registerZ
	registerY
	inputs
)

var (
	ones      = sync.OnceValue(func() []float64 { return slices.Repeat([]float64{1}, chunk) })
	minusOnes = sync.OnceValue(func() []float64 { return slices.Repeat([]float64{-1}, chunk) })
)

// instruction applies an operation to the registers a, b and c, with the constants p and q.
type instruction struct {
	op      operation
	a, b, c int
	p, q    float64
}

type output struct {
	register int
	scale    float64
}

// program computes some terms over a batch, one vector operation at a time.
type program struct {
	code    []instruction
	outputs []output
}

// compiler gives each distinct term a register.
type compiler struct {
	program
	registers map[term]int
}

func compile(results ...term) *program {
	c := compiler{registers: map[term]int{}}
	for _, t := range results {
		c.outputs = append(c.outputs, output{c.load(t.unit()), t.scale})
	}
	c.fuseLogistic()
	return &c.program
}

// load emits what is needed to have t in a register, and returns that.
func (c *compiler) load(t term) int {
	if t.node == nil {
		return registerOne
	}
	if t.scale == 1 && t.node.id < inputs {
		return t.node.id
	}
	register, ok := c.registers[t]
	if !ok {
		in := c.instruction(t)
		register = inputs + len(c.code)
		c.code, c.registers[t] = append(c.code, in), register
	}
	return register
}

func (c *compiler) instruction(t term) instruction {
	switch n := t.node; {
	case n.op == opAdd:
		return instruction{op: opAdd, a: c.load(n.a.unit()), b: c.load(n.b.unit()), p: t.scale * n.a.scale, q: t.scale * n.b.scale}
	case t.scale != 1:
		return instruction{op: opScale, a: c.load(t.unit()), p: t.scale}
	case n.op == opPow:
		return instruction{op: opPow, a: c.load(n.a), p: n.b.scale}
	default:
		return instruction{op: n.op, a: c.load(n.a), b: c.load(n.b), c: c.load(n.c)}
	}
}

// fuseLogistic has a softplus write the later sigmoid of the same register, as they share their work.
func (p *program) fuseLogistic() {
	for k, in := range p.code {
		if in.op != opSoftplus {
			continue
		}
		if later := slices.Index(p.code[k:], instruction{op: opSigmoid, a: in.a}); later > 0 {
			p.code[k].op, p.code[k].b = opLogistic, inputs+k+later
			p.code[k+later].op = opDone
		}
	}
}

func (p *program) run(z, y []float64, results ...[]float64) {
	memory, one := scratch.Get(len(p.code)*min(len(z), chunk)), ones()
	defer memory.Release()
	for start := 0; start < len(z); start += chunk {
		n := min(chunk, len(z)-start)
		given := [inputs][]float64{one[:n], z[start:][:n], y[start:][:n]}
		register := func(k int) []float64 {
			if k < inputs {
				return given[k]
			}
			return memory.Data[(k-inputs)*n:][:n]
		}
		for k := range p.code {
			in := &p.code[k]
			in.execute(register(inputs+k), register(in.a), register(in.b), register(in.c))
		}
		for k, out := range p.outputs {
			kernel.Scale(results[k][start:][:n], out.scale, register(out.register))
		}
	}
}
